package hdf5

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/number"
	"github.com/anchored/anchored/internal/num/parallel"
)

// Read returns all of a dataset's numbers, with the last index fastest and complex ones interleaved.
func Read[T number.Float](d *Dataset) ([]T, error) { return readBox[T](d, wholeBox(d.space), nil) }

// ReadRows is Read for the entries whose first index is from lo up to hi. It decodes no others.
func ReadRows[T number.Float](d *Dataset, lo, hi int) ([]T, error) {
	if len(d.space) == 0 || lo < 0 || hi < lo || hi > d.space[0] {
		return nil, fmt.Errorf("its shape is %v, so it has no rows %d to %d", d.Shape, lo, hi)
	}
	rows := wholeBox(d.space)
	rows.start[0], rows.size[0] = lo, hi-lo
	return readBox[T](d, rows, nil)
}

// room counts the reals in a box, if they can be read and there is memory for them.
func room[T number.Float](d *Dataset, from box) (int, error) {
	if err := d.Check(); err != nil {
		return 0, err
	}
	total := array.Count(from.size) * float64(d.Type.bytes()/d.Type.Number.Size)
	return int(total), limits.Memory(total*float64(number.Native[T]().Size), "a dense %s array", array.ShapeText(slices.Concat(from.size, d.Type.shape)))
}

// readBox reuses the memory of earlier values, if there are enough.
func readBox[T number.Float](d *Dataset, from box, values []T) ([]T, error) {
	total, err := room[T](d, from)
	if err != nil {
		return nil, err
	}
	if values == nil || len(values) < total {
		values = pages.Make[T](total)
	} else {
		values = values[:total]
		clear(values)
	}
	width := d.Type.bytes() / d.Type.Number.Size
	put := func(at int, elements []byte, stored *Type) error {
		return decode(values[at*width:][:len(elements)/stored.Number.Size], elements, *stored)
	}
	if d.stored.Class == Records {
		put = d.eachField(func(at int, value []byte) error { return decode(values[at*width:][:width], value, d.Type) })
	}
	return values, d.read(from, put)
}

// eachField is a sink that picks the dataset's own part from each element.
func (d *Dataset) eachField(take func(at int, value []byte) error) sink {
	width, stride := d.Type.bytes(), d.stored.bytes()
	return func(at int, elements []byte, _ *Type) error {
		for i := range len(elements) / stride {
			if err := take(at+i, elements[i*stride+d.offset:][:width]); err != nil {
				return err
			}
		}
		return nil
	}
}

func (d *Dataset) read(from box, put sink) error {
	if from.isEmpty() {
		return nil
	}
	return d.f.blame(d.storage.read(d, from, target{denseGrid(from.size), put, true}))
}

func decode[T number.Float](dst []T, raw []byte, t Type) error {
	if t.precision == 0 {
		return number.Decode(dst, raw, t.Number)
	}
	for i := range dst {
		var bits uint64
		for k, digit := range raw[i*t.size:][:t.size] {
			if t.Number.BigEndian {
				k = t.size - 1 - k
			}
			bits |= uint64(digit) << (8 * k)
		}
		bits <<= 64 - t.lowBit - t.precision
		if dst[i] = T(bits >> (64 - t.precision)); t.Number.Kind == 'i' {
			dst[i] = T(int64(bits) >> (64 - t.precision))
		}
	}
	return nil
}

// rawValues returns the bytes of all the values, for the types that are no numbers.
func (d *Dataset) rawValues(class Class) ([]byte, error) {
	const bookkeeping = 16
	if d.Type.Class != class {
		return nil, fmt.Errorf("it holds %s, which is not what is needed", d.Type.Name)
	}
	if err := d.storage.check(d); err != nil {
		return nil, d.f.blame(err)
	}
	if err := limits.Memory(array.Count(d.Shape)*float64(2*d.Type.size+bookkeeping), "an array of shape %v", d.Shape); err != nil {
		return nil, err
	}
	raw := make([]byte, int(array.Count(d.Shape))*d.Type.size)
	return raw, d.read(wholeBox(d.space), d.eachField(func(at int, value []byte) error {
		copy(raw[at*len(value):], value)
		return nil
	}))
}

// Strings returns the values of a dataset of text.
func (d *Dataset) Strings() ([]string, error) {
	raw, err := d.rawValues(Text)
	if err != nil {
		return nil, err
	}
	texts := make([]string, 0, len(raw)/d.Type.size)
	// Equal references share one string, so that many to a long one take no more memory than the file.
	known := map[string]string{}
	for value := range slices.Chunk(raw, d.Type.size) {
		text, found := known[string(value)]
		if !found {
			if text, err = d.text(value); err != nil {
				return nil, d.f.blame(err)
			}
			known[string(value)] = text
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func (d *Dataset) text(value []byte) (_ string, err error) {
	if d.Type.inHeap {
		b := d.f.parse(value, "text")
		length, heap, index := b.int(4), b.address(), b.uint(4)
		if length == 0 || b.err != nil {
			return "", b.err
		}
		if value, err = d.f.globalObject(heap, index); err != nil {
			return "", err
		}
		if length != len(value) {
			return "", damaged("a text has two lengths")
		}
	}
	value, _, _ = bytes.Cut(value, []byte{0})
	return string(bytes.TrimRight(value, string(rune(d.Type.padding)))), nil
}

// Objects returns what a dataset of references refers to.
func (d *Dataset) Objects() ([]*Object, error) {
	raw, err := d.rawValues(References)
	if err != nil {
		return nil, err
	}
	var objects []*Object
	for value := range slices.Chunk(raw, d.Type.size) {
		o, err := d.f.object(d.f.parse(value, "reference").address())
		if err != nil {
			return nil, d.f.blame(err)
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// inParallel runs numbered tasks until one fails, and returns the error of the earliest that did.
func (fam *family) inParallel(tasks int, run func(task int, s *scratch) error) error {
	var (
		next     atomic.Int64
		lock     sync.Mutex
		failure  error
		failedAt = tasks
	)
	workers := min(tasks, parallel.Threads(fam.Threads))
	parallel.For(workers, workers, func(int) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		for task := int(next.Add(1) - 1); task < tasks; task = int(next.Add(1) - 1) {
			err := fam.Context.Err()
			if err == nil {
				err = run(task, s)
			}
			if err != nil {
				next.Store(int64(tasks))
				lock.Lock()
				if task < failedAt {
					failure, failedAt = err, task
				}
				lock.Unlock()
			}
		}
	})
	return failure
}

var errShortStorage = errors.New("the file is cut short or damaged: it holds fewer values than the shape needs")
