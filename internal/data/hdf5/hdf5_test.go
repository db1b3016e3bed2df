package hdf5

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/npy"
	"github.com/anchored/anchored/internal/data/number"
	"github.com/anchored/anchored/internal/testkit/peer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(t testing.TB, name string, opt Options) *File {
	t.Helper()
	f := must(Open(filepath.Join("testdata", name), opt))
	t.Cleanup(f.Close)
	return f
}

func listed(t *testing.T, kind format.Format, file string) map[string]format.Entry {
	t.Helper()
	src := must(format.OpenSource(file, format.Options{}))
	t.Cleanup(src.Close)
	entries := map[string]format.Entry{}
	for _, e := range must(kind.Open(src)) {
		entries[e.Name] = e
	}
	return entries
}

// compareWithH5py checks a file against the archive that make.py wrote beside it.
func compareWithH5py(t *testing.T, stem string) {
	ours, theirs := listed(t, Format, stem+".h5"), listed(t, npy.Archive, stem+".npz")
	for name, entry := range theirs {
		name = "/" + strings.ReplaceAll(name, "|", "/")
		if ours[name].Load == nil {
			t.Errorf("%s: %s is not read: %s", stem, name, ours[name].Refusal)
			continue
		}
		want := must(entry.Load())
		got, err := ours[name].Load()
		switch {
		case err != nil:
			t.Errorf("%s: %s: %v", stem, name, err)
		case !slices.Equal(got.Shape, want.Shape) || got.Complex != want.Complex || !slices.Equal(must(got.Dense()), must(want.Dense())):
			t.Errorf("%s: %s, of shape %v, differs from what h5py reads, of shape %v", stem, name, got.Shape, want.Shape)
		}
	}
	if len(theirs) < 3 {
		t.Errorf("%s: only %d datasets were compared", stem, len(theirs))
	}
}

func TestSamplesReadAsInH5py(t *testing.T) {
	for _, stem := range []string{"oldest", "newest", "shared"} {
		compareWithH5py(t, filepath.Join("testdata", stem))
	}
}

func TestRandomDatasetsReadAsInH5py(t *testing.T) {
	folder := t.TempDir()
	peer.Python(t, "testdata/make.py", folder, "1", "54")
	for _, stem := range []string{"earliest", "v108", "latest"} {
		compareWithH5py(t, filepath.Join(folder, stem))
	}
}

func TestRowsAreThoseOfTheWhole(t *testing.T) {
	for _, name := range []string{"oldest.h5", "newest.h5"} {
		f := sample(t, name, Options{})
		for path, e := range listed(t, Format, f.path) {
			d, err := f.Dataset(path)
			if err != nil || e.Load == nil || len(e.Shape) == 0 || e.Shape[0] < 2 {
				continue
			}
			whole, rows := must(Read[float64](d)), d.Shape[0]
			for _, r := range [][2]int{{0, 1}, {1, rows}, {rows / 2, rows/2 + 1}} {
				if !slices.Equal(must(ReadRows[float64](d, r[0], r[1])), whole[r[0]*len(whole)/rows:r[1]*len(whole)/rows]) {
					t.Errorf("%s: rows %v of %s differ", name, r, path)
				}
			}
		}
	}
}

func TestSlabsMakeUpTheWhole(t *testing.T) {
	f := sample(t, "newest.h5", Options{})
	for _, name := range []string{"types/scalar", "types/empty", "layouts/growing_packed", "layouts/half_written", "indexes/paged", "stacked", "woven"} {
		d := must(f.Dataset(name))
		want, s := number.Bytes(must(Read[float64](d))), newSlabs[float64](d)
		s.step = 2
		if got := must(io.ReadAll(&stream[float64]{slabs: s})); !bytes.Equal(got, want) {
			t.Errorf("%s differs when it is read two rows at a time", name)
		}
		var visited []byte
		if err := d.Visit(func(values []float64) { visited = append(visited, number.Bytes(values)...) }); err != nil || !bytes.Equal(visited, want) {
			t.Errorf("%s differs when it is visited: %v", name, err)
		}
	}
}

func TestOnlyNeededChunksAreDecoded(t *testing.T) {
	data := must(os.ReadFile("testdata/newest.h5"))
	f := must(NewFile(bytes.NewReader(data), int64(len(data)), "", Options{}))
	d := must(f.Dataset("layouts/fixed_packed"))
	want := must(ReadRows[float32](d, 2, 3))
	data[f.base+d.storage.(*chunked).chunks[0].address+9] ^= 1
	if got, err := ReadRows[float32](d, 2, 3); err != nil || !slices.Equal(got, want) {
		t.Errorf("damage to another chunk gave %v", err)
	}
	if _, err := Read[float32](d); err == nil || !strings.Contains(err.Error(), "the chunk at [0 0 0]") {
		t.Errorf("a damaged chunk gave %v", err)
	}
}

func TestAttributesAndText(t *testing.T) {
	for _, name := range []string{"oldest.h5", "newest.h5"} {
		f := sample(t, name, Options{})
		group := must(f.Get("alias/up"))
		attributes := must(group.Attributes())
		got := fmt.Sprint(must(attributes["units"].Strings()), must(attributes["fixed"].Strings()), must(Read[float64](attributes["pixel"])),
			must(Read[float64](attributes["n11"])), must(must(f.Dataset("types/text")).Strings()), must(must(f.Dataset("types/texts")).Strings()))
		if want := "[µm] [NXentry] [1.5 2.5] [11] [Ångström] [ab  cdef]"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		if must(attributes["self"].Objects())[0] != group {
			t.Errorf("%s: a reference leads elsewhere", name)
		}
		if _, err := group.Attribute("other"); !errors.Is(err, ErrNotFound) {
			t.Errorf("%s: a missing attribute gave %v", name, err)
		}
	}
	long := must(Read[float32](must(must(sample(t, "newest.h5", Options{}).Get("a")).Attribute("long"))))
	if len(long) != 5000 || long[4999] != 4999%256 {
		t.Errorf("a long attribute has %d values", len(long))
	}
	if got := must(must(must(sample(t, "shared.h5", Options{}).Get("c")).Attribute("units")).Strings()); got[0] != "m" {
		t.Errorf("a shared attribute is %q", got)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	f := sample(t, "broken.h5", Options{})
	for path, cause := range map[string]string{
		"dangling":     "a link leads to /nowhere, which does not exist",
		"lost":         "gone.h5, which is missing",
		"ping":         "in a cycle",
		"no_file":      "gone.h5, which is missing",
		"no_source":    `there is nothing named "other"`,
		"short_source": "has the shape [2 4 3], which lacks some",
		"own_source":   "in a cycle",
		"absurd":       "would need 800 TB",
		"zfp":          "(number 32013), which is not read",
		"ragged":       "not a known type of number",
	} {
		d, err := f.Dataset(path)
		if err == nil {
			_, err = Read[float64](d)
		}
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave %v, want %q", path, err, cause)
		}
	}
}

func TestValuesNeverWrittenAreReported(t *testing.T) {
	var notes []string
	f := sample(t, "newest.h5", Options{Note: func(text string) { notes = append(notes, text) }})
	for _, name := range []string{"fixed", "half_written", "unwritten"} {
		must(Read[float64](must(f.Dataset("layouts/" + name))))
	}
	if want := []string{
		"1 of 2 chunks were never written, and read as the fill value, 9", "its values were never written, and read as the fill value, -1.5",
	}; !slices.Equal(notes, want) {
		t.Errorf("got %q", notes)
	}
}

func TestReferredFiles(t *testing.T) {
	got := Referred(filepath.Join("testdata", "oldest.h5"))
	for i, path := range got {
		got[i] = filepath.Base(path)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"part0.h5", "part1.h5", "raw.bin"}) {
		t.Errorf("got %q", got)
	}
}

func TestCancelledReadStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	d := must(sample(t, "oldest.h5", Options{Context: ctx}).Dataset("layouts/gzip"))
	must(Read[float64](d))
	cancel()
	if _, err := Read[float64](d); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
