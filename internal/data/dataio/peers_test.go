package dataio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/testkit/peer"
)

// printedArray is an array as another program prints it.
type printedArray struct {
	Shape   []int
	Complex bool
	Values  []string
}

func (p printedArray) array() *Array {
	a := &Array{Shape: p.Shape, Complex: p.Complex}
	for _, text := range p.Values {
		a.Data = append(a.Data, must(strconv.ParseFloat(text, 64)))
	}
	return a
}

// readByPython gives each file's numeric arrays by name, or nil if Python cannot read it.
func readByPython(t *testing.T, paths []string) (files map[string]map[string]printedArray) {
	t.Helper()
	out := peer.Python(t, append([]string{"testdata/peer.py"}, paths...)...)
	if err := json.Unmarshal(out, &files); err != nil {
		t.Fatal(err)
	}
	return files
}

const corpusFolder = "../../../../shared/data/formats"

func corpus(t *testing.T) (paths []string) {
	err := filepath.WalkDir(corpusFolder, func(path string, d fs.DirEntry, err error) error {
		// Tests of their own compare these.
		if err == nil && (d.Name() == "tiff" || d.Name() == "parquet") {
			return fs.SkipDir
		}
		if err == nil && !d.IsDir() && !strings.HasPrefix(d.Name(), "LICENSE") && d.Name() != "INVENTORY.tsv" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Skipf("the third-party files are absent: %v", err)
	}
	return paths
}

func TestCorpusReadsAsInPython(t *testing.T) {
	noNumbers := regexp.MustCompile("not numbers|no numeric array|no members|structured array|MATLAB object")
	files, arrays, refused := readByPython(t, corpus(t)), 0, 0
	for path, want := range files {
		if want == nil {
			want = unreadByPython[filepath.Base(path)]
		}
		for name, printed := range want {
			wantArray(t, strings.TrimSuffix(path+":"+name, ":"), Options{}, printed.array())
			arrays++
		}
		if len(want) == 0 {
			if _, err := Read(path, Options{}); !errors.Is(err, fault.ErrInput) || !noNumbers.MatchString(err.Error()) {
				t.Errorf("%s holds no numbers, and gave %v", path, err)
			}
			refused++
		}
	}
	t.Logf("%d files: %d arrays agree, and %d files without numbers are refused", len(files), arrays, refused)
}

// unreadByPython has the values written in the text files that SciPy cannot read.
var unreadByPython = map[string]map[string]printedArray{
	"windows_newlines.mtx": {"": {[]int{3, 3}, false, strings.Fields("1 0 0 0 1 0 0 0 1")}},
	"octave_default_text.mat": {
		"A": {[]int{3, 4}, true, strings.Fields("1 12 2 11 3 10 4 9 5 8 6 7 7 6 8 5 9 4 10 3 11 2 12 1")},
		"y": {[]int{3, 1}, false, strings.Fields("1 2 3")},
	},
}

// awkward returns arrays whose values need every digit, sign and special case.
func awkward() map[string]*Array {
	reals := []float64{1.0 / 3, -2.5e-300, 5e-324, math.MaxFloat64, 0, 1e15, math.Pi * 1e-5, -7, 123456789.125, math.Inf(1), math.Inf(-1), math.NaN()}
	return map[string]*Array{
		"vector":        {Shape: []int{12}, Data: reals},
		"matrix":        {Shape: []int{3, 4}, Data: reals},
		"complex":       {Shape: []int{6}, Complex: true, Data: reals},
		"complexmatrix": {Shape: []int{2, 3}, Complex: true, Data: reals},
		"stack":         {Shape: []int{2, 3, 2}, Data: reals},
		"single":        {Shape: []int{3, 1}, Data32: []float32{0.1, -2, 3e30}},
	}
}

// writeAwkward returns what each file should read as.
func writeAwkward(t *testing.T, extensions ...string) map[string]*Array {
	folder, written := t.TempDir(), map[string]*Array{}
	for _, extension := range extensions {
		for name, a := range awkward() {
			path := filepath.Join(folder, name+extension)
			if err := Write(path, a); err != nil {
				t.Fatal(err)
			}
			if extension == ".csv" || extension == ".mtx" || extension == ".mat" && len(a.Shape) == 1 {
				rows, cols := a.FlatSize()
				a.Shape = []int{rows, cols}
			}
			written[path] = a
		}
	}
	return written
}

func TestWrittenFilesReadBack(t *testing.T) {
	for path, want := range writeAwkward(t, ".npy", ".npz", ".mat", ".csv", ".mtx") {
		wantArray(t, path, Options{}, want)
	}
}

func TestPythonReadsWrittenFiles(t *testing.T) {
	written := writeAwkward(t, ".npy", ".npz", ".mat", ".csv", ".mtx")
	for path, arrays := range readByPython(t, slices.Collect(maps.Keys(written))) {
		if len(arrays) != 1 {
			t.Errorf("Python finds %d arrays in %s", len(arrays), path)
		}
		for _, got := range arrays {
			compareArrays(t, path, got.array(), written[path])
		}
	}
}

func TestOctaveReadsWrittenFiles(t *testing.T) {
	written := writeAwkward(t, ".mat", ".csv")
	paths, script := slices.Collect(maps.Keys(written)), ""
	for _, path := range paths {
		load := map[string]string{".mat": "load('%s');", ".csv": "x = csvread('%s');"}[extension(path)]
		script += fmt.Sprintf(load, path) + `
			v = double(permute(x, ndims(x):-1:1))(:).';
			if iscomplex(x) v = [real(v); imag(v)]; end
			printf('{"shape": %s, "complex": %s, "values": [%s]}', jsonencode(size(x)), mat2str(iscomplex(x)), sprintf('"%.17g",', v)(1:end-1));
		`
	}
	printed := json.NewDecoder(bytes.NewReader(peer.Output(t, "octave", "--quiet", "--norc", "--eval", script)))
	for _, path := range paths {
		var got printedArray
		if err := printed.Decode(&got); err != nil {
			t.Fatal(err)
		}
		compareArrays(t, path, got.array(), written[path])
	}
}
