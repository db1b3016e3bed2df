package dataio

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
)

var mtxBanner = regexp.MustCompile(`(?i)^\x{feff}?\s*%%?MatrixMarket\b`)

func init() {
	Register(Format{Name: "Matrix Market", Extensions: []string{".mtx"}, Open: openMTX, Write: writeMTX,
		Match: func(src *Source) bool { return mtxBanner.Match(src.Head) }})
}

// mtxReader reads a Matrix Market file: a banner, comments, the size, and an entry a line.
type mtxReader struct {
	*lineReader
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

func openMTX(src *Source) ([]Entry, error) {
	m, err := startMTX(src)
	if err != nil {
		return nil, err
	}
	return []Entry{{Type: m.field, Shape: m.shape, Complex: m.field == "complex", Sparse: m.sparse, Load: func() (*Array, error) {
		m, err := startMTX(src)
		if err != nil {
			return nil, err
		}
		return m.read()
	}}}, nil
}

// nextWords moves to the next line that is neither blank nor a comment.
func (m *mtxReader) nextWords() bool {
	for m.next() {
		if m.words = appendWords(m.words[:0], m.text); len(m.words) > 0 && m.words[0][0] != '%' {
			return true
		}
	}
	return false
}

func startMTX(src *Source) (*mtxReader, error) {
	m := &mtxReader{lineReader: newLineReader(src.Stream())}
	var banner []string
	for len(banner) == 0 && m.next() {
		banner = strings.Fields(strings.ToLower(strings.TrimPrefix(m.text, "\ufeff")))
	}
	if len(banner) < 4 {
		return nil, m.errorf("the banner must read like %%%%MatrixMarket matrix coordinate real general")
	}
	banner = append(banner, "general")
	m.indices, m.sparse, m.field, m.symmetry = slices.Index([]string{"vector", "matrix"}, banner[1])+1, banner[2] == "coordinate", banner[3], banner[4]
	_, knownField := mtxFields[m.field]
	_, knownSymmetry := mtxMirrors[m.symmetry]
	if m.indices == 0 || !knownField || !knownSymmetry || !m.sparse && (banner[2] != "array" || m.field == "pattern") {
		return nil, m.errorf("%q is not a kind of Matrix Market file", strings.Join(banner[1:5], " "))
	}
	return m, m.readSize(src.maxBytes())
}

func (m *mtxReader) readSize(fileBytes int64) error {
	want := m.indices
	if m.sparse {
		want++
	}
	if !m.nextWords() || len(m.words) != want {
		return m.errorf("a line of %d sizes must follow the banner", want)
	}
	sizes, err := parseShape(m.words)
	if err != nil {
		return m.errorf("%w", err)
	}
	m.shape = slices.Concat(sizes[:m.indices], []int{1})[:2]
	if m.symmetry != "general" && m.shape[0] != m.shape[1] {
		return m.errorf("a %s matrix must be square, and this one is %s", m.symmetry, ShapeText(m.shape))
	}
	entries := count(m.shape)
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
		return m.errorf("the header promises %.0f entries, and a file of %s cannot hold them; it is cut short or damaged", entries, limits.Bytes(float64(fileBytes)))
	}
	m.entries = int(entries)
	return nil
}

func (m *mtxReader) read() (a *Array, err error) {
	if m.sparse {
		return m.readSparse()
	}
	if a, err = newDense(m.shape, m.field == "complex", false); err != nil {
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

func (m *mtxReader) readSparse() (*Array, error) {
	if err := limits.Memory(64*float64(m.entries), "a sparse matrix of %d entries", m.entries); err != nil {
		return nil, err
	}
	var t triplets
	mirror := mtxMirrors[m.symmetry]
	err := m.eachEntry(m.indices+mtxFields[m.field], func(numbers []float64) error {
		row, col, value := numbers[0]-1, 0.0, numbers[m.indices:]
		if m.indices == 2 {
			col = numbers[1] - 1
		}
		if !isPosition(row, m.shape[0]) || !isPosition(col, m.shape[1]) {
			return m.errorf("row %v and column %v lie outside the %s matrix, whose indices count from 1", row+1, col+1, ShapeText(m.shape))
		}
		if len(value) == 0 {
			value = append(value, 1)
		}
		t.add(row, col, value...)
		if mirror != nil && row != col {
			for part := range value {
				value[part] *= mirror[part]
			}
			t.add(col, row, value...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.compress(m.shape, m.field == "complex")
}

// eachEntry reads the promised lines of n numbers each.
func (m *mtxReader) eachEntry(n int, use func(numbers []float64) error) error {
	numbers := make([]float64, n, n+1)
	for k := range m.entries {
		if !m.nextWords() {
			return m.errorf("the file ends after %d of its %d entries; it is cut short", k, m.entries)
		}
		if len(m.words) != n {
			return m.errorf("an entry of this %s matrix has %d numbers, and the line has %d", m.field, n, len(m.words))
		}
		for i, word := range m.words {
			var ok bool
			if numbers[i], ok = parseReal(word); !ok {
				return m.errorf("%s is not a number", quote(word))
			}
		}
		if err := use(numbers); err != nil {
			return err
		}
	}
	if m.nextWords() {
		return m.errorf("there are more entries than the %d that the header promises", m.entries)
	}
	return m.err()
}

// writeMTX writes a dense matrix, with one row for each value of the first index.
func writeMTX(w io.Writer, a *Array) error {
	dense, err := a.Dense()
	if err != nil {
		return err
	}
	rows, cols := a.flatSize()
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
		if line = appendReal(line[:0], dense[at]); a.Complex {
			line = appendReal(append(line, ' '), dense[at+1])
		}
		if _, err := w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}
