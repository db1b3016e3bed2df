// Package matlab reads MAT-files of every version, and writes those of version 5.
package matlab

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// Version5 is the format of MATLAB 5 to 7.
var Version5 = format.Format{Name: "MATLAB 5 to 7", Extensions: []string{".mat"}, Match: matVersion(1), Open: openMAT5, WriteAll: writeMAT5}

// A MAT-file of versions 5 to 7 is a header and a run of elements, one for each
// variable. A variable is a matrix element, perhaps within a compressed one.
const matHeaderBytes = 128

// matVersion matches the version that ends a header: 1 for MATLAB 5 to 7, and 2 for 7.3.
func matVersion(version byte) func(*format.Source) bool {
	return func(src *format.Source) bool {
		end := src.Head[min(len(src.Head), matHeaderBytes-4):]
		return bytes.HasPrefix(end, []byte{0, version, 'I', 'M'}) || bytes.HasPrefix(end, []byte{version, 0, 'M', 'I'})
	}
}

// The classes of arrays, and the flags that share a word with the class.
const (
	mxCell   = 1
	mxStruct = 2
	mxObject = 3
	mxChar   = 4
	mxSparse = 5
	mxDouble = 6
	mxSingle = 7
	mxOpaque = 17

	mxLogical = 0x200
	mxComplex = 0x800
)

var mxNumeric = map[uint32]string{
	mxSparse: "double", mxDouble: "double", mxSingle: "single", 8: "int8", 9: "uint8",
	10: "int16", 11: "uint16", 12: "int32", 13: "uint32", 14: "int64", 15: "uint64",
}

// matHead is the start of a matrix element.
type matHead struct {
	flags uint32
	shape []int
	name  string
}

func (h matHead) class() uint32   { return h.flags & 0xff }
func (h matHead) isComplex() bool { return h.flags&mxComplex != 0 }

type matFile struct {
	format.Listing
	src       *format.Source
	bigEndian bool
	// last is the stream of the last load. The next field of a compressed struct
	// goes on from there, or else loading them all would take quadratic time.
	last *matStream
}

func openMAT5(src *format.Source) ([]format.Entry, error) {
	if err := src.NeedUnpacked(); err != nil {
		return nil, err
	}
	f := &matFile{src: src, bigEndian: src.Head[matHeaderBytes-2] == 'M'}
	for at := int64(matHeaderBytes); at < src.Size; {
		s, err := f.stream(at)
		if err != nil {
			return nil, err
		}
		if err := f.list(s, "", 0); err != nil {
			return nil, err
		}
		at = s.next
	}
	return f.Entries, nil
}

// list adds the matrix element at s, or its members. A variable, at depth 0,
// names itself, and is read only as far as the listing needs.
func (f *matFile) list(s *matStream, name string, depth int) error {
	if err := format.CheckNesting(depth); err != nil {
		return err
	}
	tag, err := s.tag()
	switch {
	case err != nil:
		return err
	case tag.kind != miMatrix:
		return errMATDamaged
	case tag.size == 0:
		return f.Add(format.Entry{Name: name, Type: "double", Shape: []int{0, 0}, Refusal: refuseEmpty})
	}
	end := s.at + tag.size
	h, err := s.head()
	if err != nil {
		return err
	}
	if depth == 0 {
		// The variable without a name is MATLAB's own store for objects.
		if name = h.name; name == "" {
			return nil
		}
	}
	if err := f.listClass(s, h, name, depth); err != nil || depth == 0 {
		return err
	}
	return s.skipTo(end)
}

func (f *matFile) listClass(s *matStream, h matHead, name string, depth int) error {
	e := format.Entry{Name: name, Shape: h.shape}
	switch class := h.class(); {
	case class == mxCell || class == mxStruct || class == mxObject:
		return f.listMembers(s, h, name, depth)
	case class == mxChar:
		e.Type, e.Refusal = "char", format.RefuseText
	case mxNumeric[class] != "":
		e.Type, e.Complex, e.Sparse = mxNumeric[class], h.isComplex(), class == mxSparse
		if h.flags&mxLogical != 0 {
			e.Type = "logical"
		}
		variable, at := s.start, s.at
		e.Load = func() (*array.Array, error) { return f.load(variable, at, h, depth == 0) }
	case class == mxOpaque:
		e.Type, e.Refusal = "object", refuseObject
	default:
		e.Type, e.Refusal = "function", refuseFunction
	}
	return f.Add(e)
}

func (f *matFile) listMembers(s *matStream, h matHead, name string, depth int) (err error) {
	class, fields := "cell", []string{""}
	if h.class() != mxCell {
		class = "struct"
		if fields, err = s.fieldNames(h.class() == mxObject); err != nil {
			return err
		}
	}
	if whole, ok := unlisted(name, class, h.shape, len(fields)); ok {
		return f.Add(whole)
	}
	for i := range int(array.Count(h.shape)) {
		for _, field := range fields {
			member := format.CellName(name, i)
			if h.class() != mxCell {
				member = format.FieldName(name, i, array.Count(h.shape) > 1, field)
			}
			if err := f.list(s, member, depth+1); err != nil {
				return err
			}
		}
	}
	if depth == 0 {
		return s.verify()
	}
	return nil
}

func (s *matStream) head() (h matHead, err error) {
	flags, err := s.short()
	if err != nil {
		return h, err
	}
	if len(flags) != 8 {
		return h, errMATDamaged
	}
	h.flags = s.order.Uint32(flags)
	if h.class() != mxOpaque {
		lengths, err := s.short()
		if err != nil {
			return h, err
		}
		if len(lengths)%4 != 0 || len(lengths) > 4*limits.Dimensions {
			return h, errMATDamaged
		}
		for length := range slices.Chunk(lengths, 4) {
			h.shape = append(h.shape, int(s.order.Uint32(length)))
		}
	}
	name, err := s.short()
	h.name = cString(name)
	return h, err
}

func cString(raw []byte) string {
	text, _, _ := bytes.Cut(raw, []byte{0})
	return strings.ToValidUTF8(string(text), "?")
}

func (s *matStream) fieldNames(afterClassName bool) ([]string, error) {
	if afterClassName {
		if _, err := s.short(); err != nil {
			return nil, err
		}
	}
	length, err := s.short()
	if err != nil {
		return nil, err
	}
	packed, err := s.short()
	switch {
	case err != nil || len(packed) == 0:
		return nil, err
	case len(length) != 4 || s.order.Uint32(length) == 0:
		return nil, errMATDamaged
	}
	var names []string
	for name := range slices.Chunk(packed, int(s.order.Uint32(length))) {
		names = append(names, cString(name))
	}
	return names, nil
}

// load reads the values that start at a position within a variable.
func (f *matFile) load(variable, at int64, h matHead, isWhole bool) (a *array.Array, err error) {
	if f.last == nil || f.last.start != variable || f.last.at > at {
		if f.last, err = f.stream(variable); err != nil {
			return nil, err
		}
	}
	s := f.last
	if err := s.skipTo(at); err != nil {
		return nil, err
	}
	if h.class() == mxSparse {
		a, err = s.sparse(h)
	} else {
		a, err = s.dense(h)
	}
	if err == nil && isWhole {
		err = s.verify()
	}
	return a, err
}

// dense reads the real plane and then the imaginary one. MATLAB stores each in
// the smallest type that holds it.
func (s *matStream) dense(h matHead) (*array.Array, error) {
	var a *array.Array
	for plane := 0; plane == 0 || plane < a.Width(); plane++ {
		err := s.element(func(tag matTag, r io.Reader) (err error) {
			d, ok := s.dtype(tag)
			if !ok || array.Count(h.shape)*float64(d.Size) != float64(tag.size) {
				return fmt.Errorf("its %s of values do not make a %s array; the file is damaged", limits.Bytes(float64(tag.size)), array.ShapeText(h.shape))
			}
			if plane == 0 {
				if a, err = array.NewDense(h.shape, h.isComplex(), h.class() == mxSingle); err != nil {
					return err
				}
			}
			return format.Payload{Type: d, Parts: 1, First: plane, ByColumns: true}.ReadInto(a, r)
		})
		if err != nil {
			return nil, err
		}
	}
	return a, nil
}

// sparse reads the row of each entry, the start of each column, and the values.
func (s *matStream) sparse(h matHead) (*array.Array, error) {
	rows, err := s.numbers()
	if err != nil {
		return nil, err
	}
	starts, err := s.numbers()
	if err != nil {
		return nil, err
	}
	values, err := s.sparseValues(h, len(rows))
	if err != nil {
		return nil, err
	}
	return fromColumns(h.shape, h.isComplex(), starts, rows, values)
}

func (s *matStream) sparseValues(h matHead, room int) (values []float64, err error) {
	if h.flags&mxLogical != 0 {
		// MATLAB tags these values as doubles and writes bytes.
		return s.numbersAs(func(tag matTag) uint32 {
			if tag.kind == miDouble && (tag.size == int64(room) || tag.size%8 != 0) {
				return miUint8
			}
			return tag.kind
		})
	}
	if values, err = s.numbers(); err != nil || !h.isComplex() {
		return values, err
	}
	imaginary, err := s.numbers()
	n := min(len(values), len(imaginary))
	return array.Interleave(values[:n], imaginary[:n]), err
}
