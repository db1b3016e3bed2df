package matlab

import (
	"io"
	"math"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

// Version4 is the format of MATLAB 4.
var Version4 = format.Format{Name: "MATLAB 4", Open: openMAT4, Match: func(src *format.Source) bool {
	_, ok := parseMAT4Header(src.Head)
	return ok
}}

// A MAT-file of version 4 is a run of matrices, each after five integers and its name.
const mat4HeaderBytes = 20

// The kinds of matrix, other than numeric.
const (
	mat4Text   = 1
	mat4Sparse = 2
)

type mat4Header struct {
	dtype     number.Type
	kind      int
	shape     []int
	planes    int
	nameBytes int64
}

var mat4Types = []number.Type{{Kind: 'f', Size: 8}, {Kind: 'f', Size: 4}, {Kind: 'i', Size: 4}, {Kind: 'i', Size: 2}, {Kind: 'u', Size: 2}, {Kind: 'u', Size: 1}}

// parseMAT4Header reads the five integers. The decimal digits of the first give
// the byte order, a zero, the type and the kind.
func parseMAT4Header(raw []byte) (mat4Header, bool) {
	if len(raw) < mat4HeaderBytes {
		return mat4Header{}, false
	}
	for machine, bigEndian := range []bool{false, true} {
		word := func(i int) int { return int(number.Order(bigEndian).Uint32(raw[4*i:])) }
		code := word(0) - 1000*machine
		if code < 0 || code/10 >= len(mat4Types) || code%10 > mat4Sparse || word(3) > 1 || word(4) < 1 || word(4) > limits.HeaderBytes {
			continue
		}
		h := mat4Header{mat4Types[code/10], code % 10, []int{word(1), word(2)}, 1 + word(3), int64(word(4))}
		h.dtype.BigEndian = bigEndian
		return h, true
	}
	return mat4Header{}, false
}

func openMAT4(src *format.Source) ([]format.Entry, error) {
	if err := src.NeedUnpacked(); err != nil {
		return nil, err
	}
	var l format.Listing
	for at := int64(0); at < src.Size; {
		raw := make([]byte, mat4HeaderBytes)
		if _, err := src.ReadAt(raw, at); err != nil {
			return nil, err
		}
		h, ok := parseMAT4Header(raw)
		if !ok {
			return nil, errMATDamaged
		}
		name := make([]byte, h.nameBytes)
		if _, err := src.ReadAt(name, at+mat4HeaderBytes); err != nil {
			return nil, err
		}
		at += mat4HeaderBytes + h.nameBytes
		size := array.Count(h.shape) * float64(h.dtype.Size*h.planes)
		if err := format.Promised(h.shape, size, src.Size-at); err != nil {
			return nil, err
		}
		e, err := h.entry(io.NewSectionReader(src, at, int64(size)))
		if err != nil {
			return nil, err
		}
		e.Name = cString(name)
		if err := l.Add(e); err != nil {
			return nil, err
		}
		at += int64(size)
	}
	return l.Entries, nil
}

func (h mat4Header) entry(data *io.SectionReader) (format.Entry, error) {
	e := format.Entry{Type: h.dtype.Name(false), Shape: h.shape, Complex: h.planes == 2}
	switch h.kind {
	case mat4Text:
		e.Type, e.Refusal = "char", format.RefuseText
	case mat4Sparse:
		return h.sparseEntry(data)
	default:
		e.Load = func() (*array.Array, error) {
			a, err := array.NewDense(h.shape, e.Complex, h.dtype.Single())
			r := io.NewSectionReader(data, 0, data.Size())
			for plane := 0; plane < h.planes && err == nil; plane++ {
				err = format.Payload{Type: h.dtype, Parts: 1, First: plane, ByColumns: true}.ReadInto(a, r)
			}
			return a, err
		}
	}
	return e, nil
}

// sparseEntry reads a table with the columns i, j, real part and perhaps
// imaginary part. Its last row holds the matrix's size.
func (h mat4Header) sparseEntry(data *io.SectionReader) (format.Entry, error) {
	n, width := h.shape[0]-1, h.shape[1]
	if n < 0 || width != 3 && width != 4 {
		return format.Entry{}, array.ErrSparseParts
	}
	read := func(dst []float64, column, row int) error {
		return format.ReadNumbers(dst, io.NewSectionReader(data, int64((column*(n+1)+row)*h.dtype.Size), data.Size()), h.dtype)
	}
	e := format.Entry{Type: h.dtype.Name(false), Complex: width == 4, Sparse: true}
	for axis := range 2 {
		var length [1]float64
		if read(length[:], axis, n) != nil || !array.IsPosition(length[0], math.MaxInt32) {
			return e, array.ErrSparseParts
		}
		e.Shape = append(e.Shape, int(length[0]))
	}
	e.Load = func() (a *array.Array, err error) {
		columns := make([][]float64, width)
		for j := range columns {
			if columns[j], err = array.Allocate[float64]([]int{n}, 1); err != nil {
				return nil, err
			}
			if err := read(columns[j], j, 0); err != nil {
				return nil, err
			}
		}
		t := array.Triplets{Rows: columns[0], Cols: columns[1], Values: columns[2]}
		for k := range n {
			t.Rows[k]--
			t.Cols[k]--
		}
		if e.Complex {
			t.Values = array.Interleave(columns[2], columns[3])
		}
		return t.Compress(e.Shape, e.Complex)
	}
	return e, nil
}
