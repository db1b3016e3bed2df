package hdf5

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/anchored/anchored/internal/data/array"
)

// testMemory is the memory that the reader is told of. What it would need beyond that it must refuse.
const testMemory = 256 << 20

// countedReader counts the bytes that are asked of a file.
type countedReader struct {
	*bytes.Reader
	asked atomic.Int64
}

func (c *countedReader) ReadAt(dst []byte, at int64) (int, error) {
	c.asked.Add(int64(len(dst)))
	return c.Reader.ReadAt(dst, at)
}

// readAll reads every dataset and attribute that it can, checks their lengths, and returns the numbers by path.
func readAll(t *testing.T, data []byte, opt Options) map[string][]float64 {
	const mostValues, mostRereads = 1 << 18, 200
	r, found := &countedReader{Reader: bytes.NewReader(data)}, map[string][]float64{}
	f, err := NewFile(r, r.Size(), filepath.Join("testdata", "damaged.h5"), opt)
	if err != nil {
		return found
	}
	defer f.Close()
	read := func(name string, d *Dataset) {
		if d == nil || array.Count(d.Shape)*float64(d.stored.bytes()) > mostValues {
			return
		}
		_, _ = d.Strings()
		_, _ = d.Objects()
		if values, err := Read[float64](d); err == nil {
			if found[name] = values; float64(len(values)) != array.Count(d.Shape)*float64((&array.Array{Complex: d.Type.Complex}).Width()) {
				t.Errorf("%s has %d values for the shape %v", name, len(values), d.Shape)
			}
		}
	}
	seen := map[*Object]bool{}
	var visit func(name string, o *Object, err error)
	visit = func(name string, o *Object, err error) {
		if err != nil || seen[o] {
			return
		}
		seen[o] = true
		attributes, _ := o.Attributes()
		for key, d := range attributes {
			read(name+"@"+key, d)
		}
		if d, err := o.Dataset(); err == nil {
			read(name, d)
			for _, field := range d.Type.Fields {
				read(name+"."+field.Name, d.Field(field))
			}
		}
		links, _ := o.Links()
		for _, link := range links {
			child, err := o.Follow(link)
			visit(name+"/"+link.Name, child, err)
		}
	}
	root, err := f.Root()
	if visit("", root, err); r.asked.Load() > mostRereads*(r.Size()+1024) {
		t.Errorf("%d bytes were read from a file of %d", r.asked.Load(), r.Size())
	}
	return found
}

func changed(rng *rand.Rand, b byte) byte {
	return []byte{0, 0xff, b + 1, b - 1, b ^ 1<<rng.IntN(8), byte(rng.Uint32())}[rng.IntN(6)]
}

// damage changes a few bytes that are not zero, and so are likely to matter.
func damage(rng *rand.Rand, data []byte) []byte {
	data = slices.Clone(data)
	for left := 1 + rng.IntN(40); left > 0; {
		if at := rng.IntN(len(data) - 8); data[at] != 0 {
			at += rng.IntN(3) * rng.IntN(4)
			data[at] = changed(rng, data[at])
			left--
		}
	}
	return data
}

var damagedSamples = []string{"oldest.h5", "newest.h5", "shared.h5", "broken.h5"}

func TestDamageNeverPanicsOrRunsAway(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(testMemory))
	trials := 40
	if testing.Short() {
		trials = 4
	}
	for _, name := range damagedSamples {
		data, rng := must(os.ReadFile(filepath.Join("testdata", name))), rand.New(rand.NewPCG(1, 2))
		for range trials {
			readAll(t, damage(rng, data), Options{ignoreChecksums: true})
		}
	}
}

// tracedReader lists the stretches that are asked of a file.
type tracedReader struct {
	io.ReaderAt
	stretches [][2]int
}

func (r *tracedReader) ReadAt(dst []byte, at int64) (int, error) {
	r.stretches = append(r.stretches, [2]int{int(at), len(dst)})
	return r.ReaderAt.ReadAt(dst, at)
}

// Damage that is aimed at the bytes of one dataset reaches every field of every structure.
func TestAimedDamageNeverPanics(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(testMemory))
	rng, trials := rand.New(rand.NewPCG(5, 6)), 60
	if testing.Short() {
		trials = 5
	}
	for _, name := range damagedSamples[:3] {
		path := filepath.Join("testdata", name)
		data := must(os.ReadFile(path))
		read := func(r io.ReaderAt, dataset string) {
			f, err := NewFile(r, int64(len(data)), path, Options{Threads: 1, ignoreChecksums: true})
			if err != nil {
				return
			}
			defer f.Close()
			if d, err := f.Dataset(dataset); err == nil && array.Count(d.Shape) < 2e5 {
				_, _ = Read[float32](d)
				_, _ = d.Strings()
			}
		}
		for _, dataset := range slices.Sorted(maps.Keys(listed(t, Format, path))) {
			if strings.HasPrefix(dataset, "/many/") && !strings.HasPrefix(dataset, "/many/08") {
				continue
			}
			traced := &tracedReader{ReaderAt: bytes.NewReader(data)}
			read(traced, dataset)
			for range trials {
				// The last stretches are the dataset's own, and their first bytes matter most.
				s := traced.stretches[int(float64(len(traced.stretches))*math.Sqrt(rng.Float64()))]
				at := s[0] + int(float64(min(s[1], 600))*rng.Float64()*rng.Float64())
				sound := data[at]
				data[at] = changed(rng, sound)
				read(bytes.NewReader(data), dataset)
				data[at] = sound
			}
		}
	}
}

func TestChecksumsCatchDamage(t *testing.T) {
	data, rng := must(os.ReadFile("testdata/newest.h5")), rand.New(rand.NewPCG(3, 4))
	sound, refused := readAll(t, data, Options{}), 0
	for range 40 {
		found := readAll(t, damage(rng, data), Options{})
		// The values of these have checksums too.
		for _, name := range []string{"/layouts/shuffle", "/layouts/fletcher", "/layouts/compact", "/layouts/growing_twice_packed", "/a@pixel"} {
			if found[name] == nil {
				refused++
			} else if !slices.Equal(found[name], sound[name]) {
				t.Errorf("%s was misread", name)
			}
		}
	}
	if refused == 0 || refused == 200 {
		t.Errorf("%d reads of 200 were refused", refused)
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	for _, name := range []string{"oldest.h5", "newest.h5"} {
		data := must(os.ReadFile(filepath.Join("testdata", name)))
		for size := len(data) - 1; size > 2000; size -= 997 {
			if _, err := NewFile(bytes.NewReader(data), int64(size), "", Options{}); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%s cut to %d bytes gave %v", name, size, err)
			}
		}
	}
}

func TestTreeThatHoldsItselfIsRefused(t *testing.T) {
	data := must(os.ReadFile("testdata/oldest.h5"))
	root := must(sample(t, "oldest.h5", Options{}).Dataset("indexes/tree")).storage.(*chunked).indexAddress
	const firstChild = 24 + 32
	binary.LittleEndian.PutUint64(data[root+firstChild:], root)
	f := must(NewFile(bytes.NewReader(data), int64(len(data)), "", Options{}))
	if _, err := Read[float64](must(f.Dataset("indexes/tree"))); err == nil || !strings.Contains(err.Error(), "in a cycle") {
		t.Errorf("got %v", err)
	}
}

func FuzzHDF5(f *testing.F) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(testMemory))
	for _, name := range append([]string{"part0.h5"}, damagedSamples...) {
		f.Add(must(os.ReadFile(filepath.Join("testdata", name))))
	}
	f.Fuzz(func(t *testing.T, data []byte) { readAll(t, data, Options{ignoreChecksums: true}) })
}
