package dataio

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/matlab"
	"github.com/anchored/anchored/internal/data/npy"
	"github.com/anchored/anchored/internal/data/number"
)

// sampleArrays are those of testdata/arrays/arrays.py.
func sampleArrays() map[string]*Array {
	a := matrixOf(3, 4, 1, 0, 3, 4, 0, 6, 0, 8, 9, 10, 0, 100)
	z, stack := &Array{Shape: a.Shape, Complex: true}, &Array{Shape: []int{2, 3, 4}}
	for _, v := range a.Data {
		z.Data = append(z.Data, v, -v/2)
	}
	for i := range 24 {
		stack.Data = append(stack.Data, float64(i))
	}
	return map[string]*Array{"A": a, "Z": z, "T": stack}
}

func TestFilesOfOneArray(t *testing.T) {
	for name, want := range sampleArrays() {
		paths := must(filepath.Glob(samplePath(name + ".*")))
		if len(paths) == 0 {
			t.Errorf("no sample holds %s", name)
		}
		for _, path := range paths {
			wantArray(t, path, Options{}, want)
		}
	}
}

func TestContainers(t *testing.T) {
	arrays := sampleArrays()
	for name, want := range arrays {
		for _, file := range []string{"stored.npz", "deflated.npz", "scipy4.mat", "scipy5.mat", "octave6.mat", "octave7.mat", "octave-text.mat", "version73.mat"} {
			if file != "scipy4.mat" || name != "T" {
				wantArray(t, samplePath(file+":"+name), Options{}, want)
			}
		}
	}
	for _, file := range []string{"octave6.mat", "octave7.mat", "octave-text.mat", "version73.mat"} {
		for member, name := range map[string]string{"s.A": "A", "s.z": "Z", "s.inner": "Z", "c{1}": "A", "c{2}": "T", "runs(1).A": "A"} {
			wantArray(t, samplePath(file+":"+member), Options{}, arrays[name])
		}
		wantArray(t, samplePath(file+":mask"), Options{}, matrixOf(3, 4, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 0, 1))
		wantRefusal(t, samplePath(file+":note"), Options{}, "text, not numbers")
		wantRefusal(t, samplePath(file+":B"), Options{}, `nothing named "B"`)
		wantRefusal(t, samplePath(file), Options{}, "name one, as in")
	}
}

func TestSparseLogicalKeepsItsFalseEntries(t *testing.T) {
	// MATLAB tags the bytes as doubles.
	for _, tag := range []int{miUint8, miDouble} {
		var file bytes.Buffer
		must(0, matlab.Version5.WriteAll(&file, nil))
		file.Write(matElement(miMatrix, slices.Concat(matElement(miUint32, matWords(mxSparse|mxLogical, 3)), matElement(miInt32, matWords(2, 2)),
			matElement(miInt8, []byte("a")), matElement(miInt32, matWords(0, 1, 1)), matElement(miInt32, matWords(0, 2, 3)), matElement(tag, []byte{1, 0, 1}))))
		wantArray(t, tempFile(t, file.Bytes()), Options{}, matrixOf(2, 2, 1, 0, 0, 1))
	}
}

func TestVersion73(t *testing.T) {
	path := samplePath("version73.mat")
	wantArray(t, path+":sparse", Options{}, sampleArrays()["Z"])
	wantArray(t, path+":none", Options{}, matrixOf(0, 3))
	wantRefusal(t, path+":table", Options{}, "MATLAB object")
	wantRefusal(t, samplePath("cycle73.mat"), Options{}, "nested more than 64 deep")
	if got, want := cellsOf(must(ReadTable(path+":data", Options{}))), "y,x / 1,3 / 2,4"; got != want {
		t.Errorf("a struct of vectors is %s, want %s", got, want)
	}
}

func TestNamesWithinHDF5(t *testing.T) {
	const file = "../hdf5/testdata/newest.h5"
	for _, name := range []string{"/a/b/data", "a/b/data", "a//b/data/", "alias/up/relative", "A/B/Data"} {
		wantArray(t, file+":"+name, Options{}, matrixOf(2, 2, 65516, 65523, 65530, 1))
	}
	wantArray(t, file+":types/records.x", Options{}, &Array{Shape: []int{3}, Data: []float64{1, 2, 3}})
	wantRefusal(t, file, Options{}, "name one, as in")
	wantRefusal(t, file+":types/text", Options{}, "text, not numbers")
	wantRefusal(t, file+":a/other", Options{}, `nothing named "/a/other"`)
	if got, want := cellsOf(must(ReadTable(file+":types/records", Options{}))), "x,z / 1,0+1j / 2,2+0j / 3,3+0j"; got != want {
		t.Errorf("records are %s, want %s", got, want)
	}
}

func TestOctaveSpecialMatrices(t *testing.T) {
	for name, want := range map[string]*Array{
		"range": matrixOf(1, 5, 0, 0.5, 1, 1.5, 2), "diagonal": matrixOf(2, 2, 2, 0, 0, 3), "permutation": matrixOf(3, 3, 0, 0, 1, 1, 0, 0, 0, 1, 0),
	} {
		wantArray(t, samplePath("octave-text.mat:"+name), Options{}, want)
	}
}

func TestOctaveTextWithOtherLineEnds(t *testing.T) {
	for _, end := range []string{"\r", "\r\n"} {
		text := bytes.ReplaceAll(must(os.ReadFile(samplePath("octave-text.mat"))), []byte("\n"), []byte(end))
		wantArray(t, tempFile(t, text)+":Z", Options{}, sampleArrays()["Z"])
	}
}

func TestMatrixMarketVarieties(t *testing.T) {
	for text, want := range map[string]*Array{
		"matrix array real symmetric\n2 2\n1\n2\n3\n":                        matrixOf(2, 2, 1, 2, 2, 3),
		"matrix array integer skew-symmetric\n3 3\n1\n2\n3\n":                matrixOf(3, 3, 0, -1, -2, 1, 0, -3, 2, 3, 0),
		"matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0\n":               matrixOf(2, 2, 1, 0, 2, -3, 2, 3, 4, 0),
		"matrix coordinate complex skew-symmetric\n2 2 1\n2 1 2 3\n":         matrixOf(2, 2, 0, 0, -2, -3, 2, 3, 0, 0),
		"matrix coordinate pattern symmetric\n2 2 2\n2 1\n2 2":               matrixOf(2, 2, 0, 1, 1, 1),
		"MATRIX Coordinate Real General\r% a\r\r1 2 2\r1 2 1.5D+01\r1 2 1\r": matrixOf(1, 2, 0, 16),
		"vector coordinate real general\n3 1\n2 7\n":                         matrixOf(3, 1, 0, 7, 0),
	} {
		wantArray(t, tempFile(t, "%%MatrixMarket "+text), Options{}, want)
	}
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(data))
	must(0, w.Close())
	return packed.Bytes()
}

func TestGzippedFiles(t *testing.T) {
	for _, name := range []string{"A.f8.npy", "A.coordinate.mtx", "A.savetxt.txt"} {
		wantArray(t, tempFile(t, gzipped(must(os.ReadFile(samplePath(name))))), Options{}, sampleArrays()["A"])
	}
}

// The shapes cross the sizes at which columns are read in groups.
func TestColumnOrderAtManyShapes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][]int{{1, 1}, {700, 33}, {3, 20000}, {17000, 2}, {5, 1, 7, 65}} {
		for _, isComplex := range []bool{false, true} {
			want := must(array.NewDense(shape, isComplex, false))
			for i := range want.Data {
				want.Data[i] = rng.Float64()
			}
			path := filepath.Join(t.TempDir(), "a.mat")
			must(0, Write(path, want))
			if got := must(Read(path, Options{})); !slices.Equal(got.Data, want.Data) {
				t.Errorf("a %v array, complex %v, came back changed", shape, isComplex)
			}
		}
	}
}

func TestTallMatricesInFortranOrder(t *testing.T) {
	// The reader takes bands of so many rows, in tiles of so many columns.
	const bandRows, tileColumns = 4088, 32
	for _, c := range []struct {
		rows, cols, threads int
		isComplex, single   bool
	}{{bandRows + 1, tileColumns + 9, 1, false, false}, {2*bandRows + 3, 5, 2, true, false}, {600, 9, 3, false, true}, {600, tileColumns + 1, 0, true, true}} {
		want := must(array.NewDense([]int{c.rows, c.cols}, c.isComplex, false))
		transposed := must(array.NewDense([]int{c.cols, c.rows}, c.isComplex, c.single))
		for i, w := 0, want.Width(); i < len(want.Data); i++ {
			at := (i/w%c.cols*c.rows+i/w/c.cols)*w + i%w
			if want.Data[i] = float64(i); c.single {
				transposed.Data32[at] = float32(i)
			} else {
				transposed.Data[at] = float64(i)
			}
		}
		header := bytes.Replace(NPYHeaderBytes(want.Shape, c.isComplex, c.single), []byte("False"), []byte("True "), 1)
		got := must(Read(tempFile(t, slices.Concat(header, number.Bytes(transposed.Data), number.Bytes(transposed.Data32))), Options{Threads: c.threads}))
		if !slices.Equal(must(got.Dense()), want.Data) {
			t.Errorf("%+v came back changed", c)
		}
	}
}

// The gap before the member is a hole, which takes no room on the disk.
func TestArchiveMemberPast4GB(t *testing.T) {
	path, want := tempFile(t, "PK\x03\x04"), sampleArrays()["Z"]
	file := must(os.OpenFile(path, os.O_WRONLY, 0))
	archive := zip.NewWriter(file)
	archive.SetOffset(must(file.Seek(1<<32+7, io.SeekStart)))
	must(0, errors.Join(npy.Format.Write(must(archive.Create("Z.npy")), want), archive.Close(), file.Close()))
	wantArray(t, path, Options{}, want)
}

func TestVectorsOfAContainerMakeATable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.mat")
	must(0, Write(path, &Array{Name: "u", Shape: []int{1, 2}, Data: []float64{1, 2}}, &Array{Name: "v", Shape: []int{2, 1}, Data: []float64{3, 4}}))
	got := must(must(ReadTable(path, Options{})).Array())
	if compareArrays(t, path, got, matrixOf(2, 2, 1, 3, 2, 4)); !slices.Equal(got.Columns, []string{"u", "v"}) {
		t.Errorf("the columns are %v", got.Columns)
	}
}
