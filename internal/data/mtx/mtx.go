// Package mtx reads and writes Matrix Market files.
package mtx

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

// Banner matches the first line of a file.
var Banner = regexp.MustCompile(`(?i)^\x{feff}?\s*%%?MatrixMarket\b`)

// Format is Matrix Market, dense or sparse.
var Format = format.Format{Name: "Matrix Market", Extensions: []string{".mtx"}, Open: openMTX, Write: writeMTX,
	Match: func(src *format.Source) bool { return Banner.Match(src.Head) }}

// mtxReader reads a Matrix Market file: a banner, comments, the size, and an entry a line.
type mtxReader struct {
	*format.LineReader
	words           []string
	field, symmetry string
	sparse          bool
	// indices is how many precede a sparse entry's value: 2, or 1 in a vector.
	indices int
	shape   []int
	entries int
}

// mtxMirrors has, for each symmetry, the factors that take the real and the
// imaginary part across the diagonal.
var mtxMirrors = map[string][]float64{"general": nil, "symmetric": {1, 1}, "skew-symmetric": {-1, -1}, "hermitian": {1, -1}}

// mtxFields has the number of reals that each entry is written with.
var mtxFields = map[string]int{"real": 1, "double": 1, "integer": 1, "unsigned-integer": 1, "complex": 2, "pattern": 0}

func openMTX(src *format.Source) ([]format.Entry, error) {
	m, err := startMTX(src)
	if err != nil {
		return nil, err
	}
	return []format.Entry{{Type: m.field, Shape: m.shape, Complex: m.field == "complex", Sparse: m.sparse, Load: func() (*array.Array, error) {
		m, err := startMTX(src)
		if err != nil {
			return nil, err
		}
		return m.read()
	}}}, nil
}

// nextWords moves to the next line that is neither blank nor a comment.
func (m *mtxReader) nextWords() bool {
	for m.Next() {
		if m.words = format.AppendWords(m.words[:0], m.Text); len(m.words) > 0 && m.words[0][0] != '%' {
			return true
		}
	}
	return false
}

func startMTX(src *format.Source) (*mtxReader, error) {
	m := &mtxReader{LineReader: format.NewLineReader(src.Stream())}
	var banner []string
	for len(banner) == 0 && m.Next() {
		banner = strings.Fields(strings.ToLower(strings.TrimPrefix(m.Text, "\ufeff")))
	}
	if len(banner) < 4 {
		return nil, m.Errorf("the banner must read like %%%%MatrixMarket matrix coordinate real general")
	}
	banner = append(banner, "general")
	m.indices, m.sparse, m.field, m.symmetry = slices.Index([]string{"vector", "matrix"}, banner[1])+1, banner[2] == "coordinate", banner[3], banner[4]
	_, knownField := mtxFields[m.field]
	_, knownSymmetry := mtxMirrors[m.symmetry]
	if m.indices == 0 || !knownField || !knownSymmetry || !m.sparse && (banner[2] != "array" || m.field == "pattern") {
		return nil, m.Errorf("%q is not a kind of Matrix Market file", strings.Join(banner[1:5], " "))
	}
	return m, m.readSize(src.MaxBytes())
}

func (m *mtxReader) readSize(fileBytes int64) error {
	want := m.indices
	if m.sparse {
		want++
	}
	if !m.nextWords() || len(m.words) != want {
		return m.Errorf("a line of %d sizes must follow the banner", want)
	}
	sizes, err := format.ParseShape(m.words)
	if err != nil {
		return m.Errorf("%w", err)
	}
	m.shape = slices.Concat(sizes[:m.indices], []int{1})[:2]
	if m.symmetry != "general" && m.shape[0] != m.shape[1] {
		return m.Errorf("a %s matrix must be square, and this one is %s", m.symmetry, array.ShapeText(m.shape))
	}
	entries := array.Count(m.shape)
	switch {
	case m.sparse:
		entries = float64(sizes[m.indices])
	case m.symmetry == "skew-symmetric":
		entries = (entries - float64(m.shape[0])) / 2
	case m.symmetry != "general":
		entries = (entries + float64(m.shape[0])) / 2
	}
	// An entry takes at least a digit and a line end.
	if 2*entries > float64(fileBytes) {
		return m.Errorf("the header promises %.0f entries, and a file of %s cannot hold them; it is cut short or damaged", entries, limits.Bytes(float64(fileBytes)))
	}
	m.entries = int(entries)
	return nil
}

func (m *mtxReader) read() (a *array.Array, err error) {
	if m.sparse {
		return m.readSparse()
	}
	if a, err = array.NewDense(m.shape, m.field == "complex", false); err != nil {
		return nil, err
	}
	// With a symmetry, each column starts at the diagonal, or below it if that is zero.
	firstRow := func(col int) int {
		switch m.symmetry {
		case "general":
			return 0
		case "skew-symmetric":
			return col + 1
		}
		return col
	}
	row, col, width, mirror := firstRow(0), 0, a.Width(), mtxMirrors[m.symmetry]
	return a, m.eachEntry(width, func(value []float64) error {
		for part, v := range value {
			if mirror != nil {
				a.Data[(col*m.shape[1]+row)*width+part] = mirror[part] * v
			}
			a.Data[(row*m.shape[1]+col)*width+part] = v
		}
		if row++; row == m.shape[0] {
			row, col = firstRow(col+1), col+1
		}
		return nil
	})
}

func (m *mtxReader) readSparse() (*array.Array, error) {
	if err := limits.Memory(64*float64(m.entries), "a sparse matrix of %d entries", m.entries); err != nil {
		return nil, err
	}
	var t array.Triplets
	mirror := mtxMirrors[m.symmetry]
	err := m.eachEntry(m.indices+mtxFields[m.field], func(numbers []float64) error {
		row, col, value := numbers[0]-1, 0.0, numbers[m.indices:]
		if m.indices == 2 {
			col = numbers[1] - 1
		}
		if !array.IsPosition(row, m.shape[0]) || !array.IsPosition(col, m.shape[1]) {
			return m.Errorf("row %v and column %v lie outside the %s matrix, whose indices count from 1", row+1, col+1, array.ShapeText(m.shape))
		}
		if len(value) == 0 {
			value = append(value, 1)
		}
		t.Add(row, col, value...)
		if mirror != nil && row != col {
			for part := range value {
				value[part] *= mirror[part]
			}
			t.Add(col, row, value...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.Compress(m.shape, m.field == "complex")
}

// eachEntry reads the promised lines of n numbers each.
func (m *mtxReader) eachEntry(n int, use func(numbers []float64) error) error {
	numbers := make([]float64, n, n+1)
	for k := range m.entries {
		if !m.nextWords() {
			return m.Errorf("the file ends after %d of its %d entries; it is cut short", k, m.entries)
		}
		if len(m.words) != n {
			return m.Errorf("an entry of this %s matrix has %d numbers, and the line has %d", m.field, n, len(m.words))
		}
		for i, word := range m.words {
			var ok bool
			if numbers[i], ok = number.ParseReal(word); !ok {
				return m.Errorf("%s is not a number", array.Quote(word))
			}
		}
		if err := use(numbers); err != nil {
			return err
		}
	}
	if m.nextWords() {
		return m.Errorf("there are more entries than the %d that the header promises", m.entries)
	}
	return m.Err()
}

// writeMTX writes a dense matrix, with one row for each value of the first index.
func writeMTX(w io.Writer, a *array.Array) error {
	dense, err := a.Dense()
	if err != nil {
		return err
	}
	rows, cols := a.FlatSize()
	field := "real"
	if a.Complex {
		field = "complex"
	}
	if _, err := fmt.Fprintf(w, "%%%%MatrixMarket matrix array %s general\n%d %d\n", field, rows, cols); err != nil {
		return err
	}
	var line []byte
	for k := range rows * cols {
		at := (k%rows*cols + k/rows) * a.Width()
		if line = array.AppendReal(line[:0], dense[at]); a.Complex {
			line = array.AppendReal(append(line, ' '), dense[at+1])
		}
		if _, err := w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}
