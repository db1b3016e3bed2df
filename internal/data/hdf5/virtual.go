package hdf5

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
)

// virtual is the storage of a dataset that is pieced together from others.
// Where no piece lies, as in the gaps between a detector's modules, it has its fill value.
type virtual struct {
	mappings []mapping
	// pieces are the mappings with their sources found, or err says why not.
	pieces []piece
	err    error
	state  resolution
	// visits counts the pieces, with those of the sources.
	visits int
}

type resolution int

const (
	unresolved resolution = iota
	resolving
	resolved
)

// mapping pairs the elements selected from a source with those of the virtual dataset, in order.
type mapping struct {
	file, path string
	from, to   storedSelection
}

type piece struct {
	source   *Dataset
	from, to selection
}

func parseVirtual(layout *fields, rank int) *virtual {
	const earlierFile, earlierPath, sameFile = 1, 2, 4
	stored, err := layout.f.globalObject(layout.address(), layout.uint(4))
	b := layout.f.parse(stored, "virtual dataset")
	b.fail(err)
	version, n := b.byte(), b.length()
	b.require(version <= 1)
	v := &virtual{}
	earlier := func() (m mapping) {
		if i := b.length(); b.require(i < uint64(len(v.mappings))) {
			m = v.mappings[i]
		}
		return m
	}
	for ; n > 0 && b.err == nil; n-- {
		m, flags := mapping{file: "."}, b.int(version)
		if flags&earlierFile != 0 {
			m.file = earlier().file
		} else if flags&sameFile == 0 {
			m.file = b.name()
		}
		if flags&earlierPath != 0 {
			m.path = earlier().path
		} else {
			m.path = b.name()
		}
		m.from, m.to = parseSelection(b), parseSelection(b)
		b.require(m.to.fitsRank(rank))
		v.mappings = append(v.mappings, m)
	}
	b.checksum()
	layout.fail(b.err)
	return v
}

// grow gives a dataset with unlimited mappings the shape that its sources now have.
func (v *virtual) grow(d *Dataset) {
	if slices.ContainsFunc(v.mappings, func(m mapping) bool { return m.to.unlimitedAxis() >= 0 }) {
		_ = v.check(d)
	}
}

func (v *virtual) check(d *Dataset) error {
	switch v.state {
	case resolving:
		return errors.New("its virtual datasets are made of each other, in a cycle")
	case unresolved:
		if d.f.virtualDepth++; d.f.virtualDepth > limits.Nesting {
			v.err = fmt.Errorf("its virtual datasets are nested more than %d deep", limits.Nesting)
		} else {
			v.state = resolving
			v.err = v.resolve(d)
		}
		d.f.virtualDepth--
		v.state = resolved
	}
	return v.err
}

func (v *virtual) resolve(d *Dataset) error {
	for _, m := range v.mappings {
		if err := v.resolveMapping(d, m); err != nil {
			return err
		}
	}
	space := slices.Clone(d.space)
	for _, m := range v.mappings {
		if axis := m.to.unlimitedAxis(); axis >= 0 && space[axis] == d.space[axis] {
			space[axis] = 0
			for _, p := range v.pieces {
				b := p.to.bounds()
				space[axis] = max(space[axis], b.start[axis]+b.size[axis])
			}
			// Data that the file once had and that are now gone would pass unseen.
			if space[axis] < d.space[axis] && m.isSeries() {
				return fmt.Errorf("its sources, %s, fill only %d of its %d positions; one of them is missing", m, space[axis], d.space[axis])
			}
		}
	}
	return d.setSpace(space)
}

func (m mapping) String() string { return m.file + ":" + m.path }

// isSeries reports whether each block comes from a source of its own, whose name has the block's number for %b.
func (m mapping) isSeries() bool { return m.to.unlimitedAxis() >= 0 && m.from.unlimitedAxis() < 0 }

func (v *virtual) resolveMapping(d *Dataset, m mapping) error {
	if m.isSeries() {
		return v.resolveSeries(d, m)
	}
	source, err := d.source(m, 0)
	if err != nil {
		return err
	}
	var from, to axisSet
	if axis := m.to.unlimitedAxis(); axis >= 0 {
		p := m.from.slabs[0][m.from.unlimitedAxis()]
		n := p.before(source.space[m.from.unlimitedAxis()])
		q := m.to.slabs[0][axis]
		if float64(n/max(1, q.block))*float64(q.stride) > mostBytes {
			return damaged("a virtual dataset is too long")
		}
		from, to = p.first(n), q.first(n)
	}
	return v.add(m, piece{source, m.from.in(source.space, from), m.to.in(d.space, to)})
}

func (v *virtual) resolveSeries(d *Dataset, m mapping) error {
	p := m.to.slabs[0][m.to.unlimitedAxis()]
	if m.numbered(0).String() == m.numbered(1).String() || p.block == unlimited {
		return damaged("the sources of a virtual dataset are not numbered")
	}
	for block := 0; ; block++ {
		source, err := d.source(m, block)
		if _, missing := errors.AsType[missingFileError](err); block > 0 && (missing || errors.Is(err, ErrNotFound)) {
			// The series ends here, unless this is a hole in it.
			if _, later := d.source(m, block+1); later != nil {
				return nil
			}
		}
		if err != nil {
			return err
		}
		if err := v.add(m, piece{source, m.from.in(source.space, axisSet{}), m.to.in(d.space, interval(p.start+block*p.stride, p.block))}); err != nil {
			return err
		}
	}
}

func (m mapping) numbered(block int) mapping {
	expand := strings.NewReplacer("%%", "%", "%b", strconv.Itoa(block)).Replace
	m.file, m.path = expand(m.file), expand(m.path)
	return m
}

// source opens the dataset that a mapping, or one block of a series, takes its elements from.
func (d *Dataset) source(m mapping, block int) (*Dataset, error) {
	m = m.numbered(block)
	f, err := d.f.neighbour(m.file)
	if err != nil {
		return nil, err
	}
	source, err := f.Dataset(m.path)
	if err == nil {
		err = f.blame(source.storage.check(source))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("its source %s: %w", m.path, err)
	case !m.from.fitsRank(len(source.space)):
		return nil, fmt.Errorf("its source %s has the shape %v, with other axes than it expects", m, source.Shape)
	case !d.stored.takes(source.stored):
		return nil, fmt.Errorf("its source %s holds %s, which does not convert to %s", m, source.stored.Name, d.stored.Name)
	}
	return source, nil
}

// takes reports whether elements of another type can stand for those of this one.
func (t Type) takes(other Type) bool {
	if t.Class == Numbers && other.Class == Numbers {
		return t.Complex == other.Complex && slices.Equal(t.shape, other.shape)
	}
	return reflect.DeepEqual(t, other) && !t.inHeap && t.Class != References
}

func (v *virtual) add(m mapping, p piece) error {
	if p.from.count() != p.to.count() || len(p.from) > 0 && !wholeBox(p.source.space).contains(p.from.bounds()) {
		return fmt.Errorf("its source %s has the shape %v, which lacks some of what it expects; the source may be unfinished", m, p.source.Shape)
	}
	if len(p.to) == 0 {
		return nil
	}
	// Sources that are virtual multiply the work, however small the file is.
	if inner, ok := p.source.storage.(*virtual); ok {
		v.visits += inner.visits
	}
	if v.visits++; v.visits > limits.Entries || array.Count(p.to.bounds().size) > mostBytes {
		return fmt.Errorf("it is a virtual dataset of more than %d pieces, which is the limit", limits.Entries)
	}
	v.pieces = append(v.pieces, p)
	return nil
}

func (v *virtual) read(d *Dataset, from box, to target) error {
	if err := to.fillWith(d, from.size); err != nil {
		return err
	}
	// Pieces may overlap, and the last one wins.
	to.isZero = false
	for _, p := range v.pieces {
		part := p.to.bounds().intersect(from)
		if part.isEmpty() {
			continue
		}
		var err error
		if inSource, moved, ok := p.asBox(part, to.within(from, part)); ok {
			err = p.source.storage.read(p.source, inSource, moved)
		} else {
			err = p.scatter(from, to)
		}
		if err != nil {
			return p.source.f.blame(err)
		}
	}
	return nil
}

// asBox turns a part of a piece into a box of its source, if the piece is one box
// in both, with the same shape but for axes of length 1. Nearly all are.
func (p piece) asBox(part box, to target) (box, target, bool) {
	if !p.from.isBox() || !p.to.isBox() {
		return box{}, to, false
	}
	inSource, whole := p.from.bounds(), p.to.bounds()
	strides, axis := make([]int, len(inSource.size)), 0
	for i, length := range inSource.size {
		if length == 1 {
			continue
		}
		for axis < len(whole.size) && whole.size[axis] == 1 {
			axis++
		}
		if axis == len(whole.size) || whole.size[axis] != length {
			return box{}, to, false
		}
		inSource.start[i] += part.start[axis] - whole.start[axis]
		inSource.size[i], strides[i] = part.size[axis], to.strides[axis]
		axis++
	}
	to.strides = strides
	return inSource, to, true
}

// scatter reads all that a piece spans of its source, and deals it out run by run.
func (p piece) scatter(from box, to target) error {
	spanned, stored := p.from.bounds(), &p.source.stored
	width := stored.bytes()
	if err := limits.Memory(array.Count(spanned.size)*float64(width), "a source of a virtual dataset"); err != nil {
		return err
	}
	elements := make([]byte, int(array.Count(spanned.size))*width)
	gather := func(at int, part []byte, t *Type) error {
		if t.bytes() != width || t.Number != stored.Number {
			return errors.New("its virtual datasets are nested and differ in type, which is not read")
		}
		copy(elements[at*width:], part)
		return nil
	}
	if err := p.source.storage.read(p.source, spanned, target{denseGrid(spanned.size), gather, true}); err != nil {
		return err
	}
	sources, err := p.from.runs()
	if err != nil {
		return err
	}
	places, err := p.to.runs()
	if err != nil {
		return err
	}
	bounds := p.to.bounds()
	order, line := denseGrid(bounds.size), wholeBox(slices.Repeat([]int{1}, len(bounds.size)))
	for last := len(bounds.size) - 1; len(places) > 0; {
		n := min(sources[0].length, places[0].length)
		order.position(line.start, places[0].first)
		for axis, start := range bounds.start {
			line.start[axis] += start
		}
		line.size[last] = n
		if part := line.intersect(from); !part.isEmpty() {
			first := sources[0].first + part.start[last] - line.start[last]
			if err := to.within(from, part).copyFrom(elements, grid{first, order.strides}, part.size, stored); err != nil {
				return err
			}
		}
		sources, places = advance(sources, n), advance(places, n)
	}
	return nil
}

func advance(runs []run, n int) []run {
	if runs[0] = (run{runs[0].first + n, runs[0].length - n}); runs[0].length == 0 {
		return runs[1:]
	}
	return runs
}
