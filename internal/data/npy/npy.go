// Package npy reads and writes NumPy's arrays and archives, and reads SciPy's sparse matrices.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

// Format is one array.
var Format = format.Format{Name: "NumPy", Extensions: []string{".npy"}, Match: format.Magic(npyMagic), Open: openNPY, Write: writeNPY}

const npyMagic = "\x93NUMPY"

// npyHeader is what precedes the values in a .npy file.
type npyHeader struct {
	// descr is the type as written, or "[" for a structured one.
	descr     string
	shape     []int
	byColumns bool
	// length is the header's own size in bytes.
	length int64
	// dtype is valid only for an array of numbers.
	dtype     number.Type
	isComplex bool
}

// The header is a Python dict with three keys.
var (
	npyDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|(\[))`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	npyType  = regexp.MustCompile(`^([<>|=]?)([biufc])(\d{1,2})$`)
)

func readNPYHeader(r io.Reader) (npyHeader, error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return npyHeader{}, err
	}
	prefix := 10
	switch major := start[6]; {
	case string(start[:6]) != npyMagic:
		return npyHeader{}, errors.New("it is not a .npy file")
	case major == 2 || major == 3:
		prefix = 12
	case major != 1:
		return npyHeader{}, fmt.Errorf("it has .npy format version %d, and versions 1 to 3 are known", major)
	}
	if _, err := io.ReadFull(r, start[10:prefix]); err != nil {
		return npyHeader{}, err
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > limits.HeaderBytes {
		return npyHeader{}, fmt.Errorf("its header claims %s, and the limit is %s", limits.Bytes(float64(length)), limits.Bytes(limits.HeaderBytes))
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return npyHeader{}, err
	}
	h, err := parseNPYHeader(string(text))
	h.length = int64(prefix + len(text))
	return h, err
}

func parseNPYHeader(text string) (h npyHeader, err error) {
	descr, order, shape := npyDescr.FindStringSubmatch(text), npyOrder.FindStringSubmatch(text), npyShape.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return h, errors.New("its header is damaged: it lacks the type, the order or the shape")
	}
	h.descr, h.byColumns = descr[1]+descr[2], order[1] == "True"
	// Python 2 wrote long integers as 3L.
	if h.shape, err = format.ParseShape(strings.Fields(strings.NewReplacer(",", " ", "L", "").Replace(shape[1]))); err != nil {
		return h, err
	}
	if parts := npyType.FindStringSubmatch(h.descr); parts != nil {
		size, _ := strconv.Atoi(parts[3])
		h.dtype = number.Type{Kind: parts[2][0], Size: size, BigEndian: parts[1] == ">" || (parts[1] != "<" && number.HostIsBigEndian)}
		if h.dtype.Kind == 'c' && size%8 == 0 {
			h.dtype.Kind, h.dtype.Size, h.isComplex = 'f', size/2, true
		}
	}
	return h, nil
}

func (h npyHeader) payload() format.Payload {
	p := format.Payload{Type: h.dtype, Parts: 1, ByColumns: h.byColumns}
	if h.isComplex {
		p.Parts = 2
	}
	return p
}

// entry describes the array, in a file of at most size bytes. Its values are
// read by load.
func (h npyHeader) entry(size int64, load func() (*array.Array, error)) (format.Entry, error) {
	e := format.Entry{Shape: h.shape}
	switch kind := strings.TrimLeft(h.descr, "<>|="); {
	case h.dtype.Valid():
		e.Type, e.Complex, e.Load = h.dtype.Name(h.isComplex), h.isComplex, load
		return e, format.Promised(h.shape, array.Count(h.shape)*float64(h.dtype.Size*h.payload().Parts), size-h.length)
	case kind == "[":
		e.Type, e.Refusal = "structured", "it is a structured array of records, not an array of numbers; save one field, or numpy.lib.recfunctions.structured_to_unstructured(a)"
	case strings.HasPrefix(kind, "O"):
		e.Type, e.Refusal = "object", "it holds pickled Python objects, which are never loaded; save numpy.asarray(a, dtype=float), or use scipy.sparse.save_npz for a sparse matrix"
	case strings.HasPrefix(kind, "U") || strings.HasPrefix(kind, "S"):
		e.Type, e.Refusal = "text", "it holds text, not numbers; save a.astype(float)"
	default:
		e.Type, e.Refusal = "unknown", fmt.Sprintf("its type %s is not a known type of number; save a.astype(float)", array.Quote(h.descr))
	}
	return e, nil
}

// read reads the values that follow the header.
func (h npyHeader) read(r io.Reader) (*array.Array, error) {
	a, err := array.NewDense(h.shape, h.isComplex, h.dtype.Single())
	if err != nil {
		return nil, err
	}
	return a, h.payload().ReadInto(a, r)
}

// readTall is read for a matrix by columns, of which any part can be reached.
func (h npyHeader) readTall(values io.ReaderAt, rows, cols, threads int) (*array.Array, error) {
	a, err := array.NewDense(h.shape, h.isComplex, h.dtype.Single())
	switch {
	case err != nil:
		return nil, err
	case a.Data32 != nil:
		return a, readBands(a.Data32, rows, cols, values, h.payload(), threads)
	}
	return a, readBands(a.Data, rows, cols, values, h.payload(), threads)
}

func openNPY(src *format.Source) ([]format.Entry, error) {
	h, err := readNPYHeader(src.Stream())
	if err != nil {
		return nil, err
	}
	entry, err := h.entry(src.MaxBytes(), func() (*array.Array, error) {
		if shape := (&array.Array{Shape: h.shape}).Squeezed(); h.byColumns && !src.IsPacked() && len(shape) == 2 && shape[0] >= bandRows/8 && shape[1] > 0 {
			return h.readTall(io.NewSectionReader(src, h.length, src.Size), shape[0], shape[1], src.Options.Threads)
		}
		r := src.Stream()
		if _, err := io.CopyN(io.Discard, r, h.length); err != nil {
			return nil, err
		}
		return h.read(r)
	})
	return []format.Entry{entry}, err
}

// HeaderBytes returns the header of a .npy file whose values follow by rows,
// in this machine's byte order, for a writer that streams them.
func HeaderBytes(shape []int, isComplex, single bool) []byte {
	order, kind, size := "<", "f", 8
	if number.HostIsBigEndian {
		order = ">"
	}
	if single {
		size = 4
	}
	if isComplex {
		kind, size = "c", 2*size
	}
	lengths := array.JoinInts(shape, ", ")
	if len(shape) == 1 {
		lengths += ","
	}
	text := fmt.Sprintf("{'descr': '%s%s%d', 'fortran_order': False, 'shape': (%s), }", order, kind, size, lengths)
	// The values start at a multiple of 64 bytes.
	text += strings.Repeat(" ", 63-(10+len(text))%64) + "\n"
	return slices.Concat(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text))), []byte(text))
}

func writeNPY(w io.Writer, a *array.Array) error {
	values := number.Bytes(a.Data32)
	if a.Data32 == nil {
		dense, err := a.Dense()
		if err != nil {
			return err
		}
		values = number.Bytes(dense)
	}
	if _, err := w.Write(HeaderBytes(a.Shape, a.Complex, a.Data32 != nil)); err != nil {
		return err
	}
	_, err := w.Write(values)
	return err
}
