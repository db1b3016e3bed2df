package dataio

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// NPY is the layout of a .npy file, for callers that map it or read a part.
type NPY struct {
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

// StatNPY reads the header of a .npy file, and checks that all the values follow.
func StatNPY(path string) (*NPY, error) {
	f, err := Open(path, Options{})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	h, err := readNPYHeader(io.NewSectionReader(f.source, 0, f.source.Size))
	if err != nil {
		return nil, f.source.blame(errors.New("it is not a plain .npy file; save it with numpy.save"))
	}
	if _, err := f.choose(); err != nil {
		return nil, f.source.blame(err)
	}
	n := &NPY{Shape: h.shape, Complex: h.isComplex, Single: h.dtype.single(), Offset: h.length, path: path, header: h}
	n.Mappable = (h.dtype == dtype{'f', 4, hostIsBigEndian} || h.dtype == dtype{'f', 8, hostIsBigEndian}) &&
		!n.byColumns() && h.length%int64(h.dtype.size) == 0
	return n, nil
}

func (n *NPY) byColumns() bool {
	return n.header.byColumns && len((&Array{Shape: n.Shape}).Squeezed()) > 1
}

// ReadRows reads the entries whose first index is from lo up to hi, and no others.
func (n *NPY) ReadRows(lo, hi int) (*Array, error) {
	if len(n.Shape) == 0 || lo < 0 || hi < lo || hi > n.Shape[0] {
		return nil, fmt.Errorf("%s is %s, and has no rows %d to %d", n.path, ShapeText(n.Shape), lo, hi)
	}
	f, err := Open(n.path, Options{})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	part := n.header
	part.shape = slices.Concat([]int{hi - lo}, n.Shape[1:])
	entryBytes, rowLength := int64(part.dtype.size*part.payload().parts), int64(count(n.Shape[1:]))
	runs, step := int64(1), entryBytes*rowLength
	if n.byColumns() {
		runs, step = rowLength, entryBytes
	}
	pieces := make([]io.Reader, runs)
	for i := range runs {
		pieces[i] = io.NewSectionReader(f.source, n.Offset+(i*int64(n.Shape[0])+int64(lo))*step, int64(hi-lo)*step)
	}
	a, err := part.read(io.MultiReader(pieces...))
	if err != nil {
		return nil, f.source.blame(err)
	}
	a.Source = n.path
	return a, nil
}
