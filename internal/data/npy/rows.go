package npy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

// File is the layout of a .npy file, for callers that map it or read a part.
type File struct {
	Shape   []int
	Complex bool
	// Single is set if Read would give Data32.
	Single bool
	// Mappable is set if the bytes from Offset on are Data or Data32 as they
	// stand: float64 or float32, by rows, aligned, in this machine's byte order.
	Mappable bool
	Offset   int64
	path     string
	header   npyHeader
}

// Stat reads the header of a .npy file, and checks that all the values follow.
func Stat(path string) (*File, error) {
	src, err := format.OpenSource(path, format.Options{})
	if err != nil {
		return nil, err
	}
	defer src.Close()
	h, err := readNPYHeader(io.NewSectionReader(src, 0, src.Size))
	if err != nil {
		return nil, src.Blame(errors.New("it is not a plain .npy file; save it with numpy.save"))
	}
	if e, err := h.entry(src.Size, nil); err != nil || e.Refusal != "" {
		return nil, src.Blame(cmp.Or(err, errors.New(e.Refusal)))
	}
	n := &File{Shape: h.shape, Complex: h.isComplex, Single: h.dtype.Single(), Offset: h.length, path: path, header: h}
	n.Mappable = (h.dtype == number.Native[float32]() || h.dtype == number.Native[float64]()) &&
		!n.byColumns() && h.length%int64(h.dtype.Size) == 0
	return n, nil
}

func (n *File) byColumns() bool {
	return n.header.byColumns && len((&array.Array{Shape: n.Shape}).Squeezed()) > 1
}

// ReadRows reads the entries whose first index is from lo up to hi, and no others.
func (n *File) ReadRows(lo, hi int) (*array.Array, error) {
	if len(n.Shape) == 0 || lo < 0 || hi < lo || hi > n.Shape[0] {
		return nil, fmt.Errorf("%s is %s, and has no rows %d to %d", n.path, array.ShapeText(n.Shape), lo, hi)
	}
	src, err := format.OpenSource(n.path, format.Options{})
	if err != nil {
		return nil, err
	}
	defer src.Close()
	part := n.header
	part.shape = slices.Concat([]int{hi - lo}, n.Shape[1:])
	entryBytes, rowLength := int64(part.dtype.Size*part.payload().Parts), int64(array.Count(n.Shape[1:]))
	runs, step := int64(1), entryBytes*rowLength
	if n.byColumns() {
		runs, step = rowLength, entryBytes
	}
	pieces := make([]io.Reader, runs)
	for i := range runs {
		pieces[i] = io.NewSectionReader(src, n.Offset+(i*int64(n.Shape[0])+int64(lo))*step, int64(hi-lo)*step)
	}
	a, err := part.read(io.MultiReader(pieces...))
	if err != nil {
		return nil, src.Blame(err)
	}
	a.Source = n.path
	return a, nil
}
