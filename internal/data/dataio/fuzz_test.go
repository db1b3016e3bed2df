package dataio

import (
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/text"
)

// fuzzMemory is the memory that the readers are told of. What they would need
// beyond it they must refuse.
const fuzzMemory = 128 << 20

func seedFromSamples(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("testdata", "arrays", pattern))
		if len(paths) == 0 {
			f.Fatalf("no sample matches %s", pattern)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(data)
		}
	}
}

// fuzzReader reads each input in every way that a command might.
func fuzzReader(f *testing.F) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(fuzzMemory))
	f.Fuzz(func(t *testing.T, data []byte) { readEverything(t, data, Options{}) })
}

func readEverything(t *testing.T, data []byte, opt Options) {
	src, err := format.InMemory(data, opt)
	if err != nil {
		return
	}
	file, err := list(src)
	if err != nil {
		return
	}
	for _, e := range file.Entries {
		if !e.Readable() {
			continue
		}
		if a, err := e.Array(); err == nil {
			checkArray(t, a)
		}
	}
	if table, err := file.table(); err == nil {
		checkTable(t, table)
	}
}

func checkArray(t *testing.T, a *Array) {
	stored := array.Count(a.Shape)
	if a.IsSparse() {
		stored = float64(len(a.Index))
		if len(a.RowStart) != a.Shape[0]+1 || !slices.IsSorted(a.RowStart) || a.RowStart[a.Shape[0]] != len(a.Index) {
			t.Fatalf("the row starts do not fit a %v matrix of %v entries", a.Shape, stored)
		}
		if len(a.Index) > 0 && (slices.Min(a.Index) < 0 || slices.Max(a.Index) >= a.Shape[1]) {
			t.Fatalf("a column lies outside the %v matrix", a.Shape)
		}
	}
	if got := len(a.Data) + len(a.Data32); float64(got) != stored*float64(a.Width()) {
		t.Fatalf("%d reals for %v entries", got, stored)
	}
}

func checkTable(t *testing.T, table *Table) {
	for _, c := range table.Columns {
		if len(c.Values) != table.Rows || c.Imag != nil && len(c.Imag) != table.Rows || c.Codes != nil && len(c.Codes) != table.Rows {
			t.Fatalf("column %s does not have %d rows", c.Name, table.Rows)
		}
	}
	if table.Rows*len(table.Columns) > 1000 {
		return
	}
	if err := text.Format(".csv", ',').WriteTable(io.Discard, table); err != nil {
		t.Fatal(err)
	}
}

func FuzzNumPy(f *testing.F) {
	seedFromSamples(f, "*.npy", "*.npz")
	fuzzReader(f)
}

func FuzzMAT(f *testing.F) {
	seedFromSamples(f, "scipy?.mat", "octave?.mat", "version73.mat")
	fuzzReader(f)
}

func FuzzOctave(f *testing.F) {
	seedFromSamples(f, "octave-text.mat")
	f.Add([]byte("# name: a\n# type: sparse matrix\n# nnz: 1\n# rows: 2\n# columns: 2\n1 2 3\n"))
	f.Add([]byte("# name: a\n# type: cell\n# rows: 1\n# columns: 1\n# name: b\n# type: matrix\n# ndims: 2\n1 1\n5\n"))
	fuzzReader(f)
}

func FuzzMatrixMarket(f *testing.F) {
	seedFromSamples(f, "*.mtx")
	for _, rest := range []string{
		"matrix array real skew-symmetric\n2 2\n1\n", "matrix coordinate pattern symmetric\n2 2 1\n2 1\n",
		"matrix array complex hermitian\n1 1\n1 0\n", "vector coordinate integer\n3 1\n2 7\n",
	} {
		f.Add([]byte("%%MatrixMarket " + rest))
	}
	fuzzReader(f)
}

func FuzzText(f *testing.F) {
	for i, text := range []string{
		"a,b\n1,2\n3,4\n", "Title\r\n\r\n;a;b\r\n0;1,5;2\r\n1;1.000,5;x\r\nTotal;2;3\r\n", "# a b\n1 + 2i  3\n(1+-2j) 4\n",
		"\"a\" \"b\"\n\"1\" 2 NA\n\"2\" 3 TRUE\n", "sep=|\na|b\n[m]|[s]\n1|\"x\ny\"\nend\n", "0\t1\t2\n0.5\t1\t2\n1.5\t#N/A\ti\n", "12,5\n13\n",
	} {
		f.Add([]byte(text), byte(i), byte(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, header, marks byte) {
		readEverything(t, data, Options{
			Header:    []string{"", "", "", "none", "1", "2", "3"}[header%7],
			Separator: []string{"", "", ",", "space", "tab"}[marks%5],
			Decimal:   []string{"", "", "comma", "point"}[marks/5%4],
		})
	})
}
