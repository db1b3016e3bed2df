package dataio

import (
	"io"
	"unsafe"
)

const (
	// chunkValues is how many numbers are converted at a time.
	chunkValues = 1 << 14
	// tileValues bounds the buffer that turns columns into rows.
	tileValues = 1 << 22
)

// payload is a run of binary numbers that fills a dense array, or one of its
// real and imaginary planes.
type payload struct {
	dtype
	// parts is the number of reals that the run holds for each entry, and
	// first says which of the entry's reals they start at.
	parts, first int
	// byColumns is set if the first index is the fastest.
	byColumns bool
}

// newDense returns an array of zeros.
func newDense(shape []int, isComplex, single bool) (a *Array, err error) {
	a = &Array{Shape: shape, Complex: isComplex}
	if single {
		a.Data32, err = allocate[float32](shape, a.Width())
	} else {
		a.Data, err = allocate[float64](shape, a.Width())
	}
	return a, err
}

func (p payload) readInto(a *Array, r io.Reader) error {
	if a.Data32 != nil {
		return readPayload(a.Data32, a, r, p)
	}
	return readPayload(a.Data, a, r, p)
}

func readPayload[T float](dst []T, a *Array, r io.Reader, p payload) error {
	shape := a.Squeezed()
	switch {
	case len(dst) == 0:
		return nil
	case p.parts == a.Width() && (!p.byColumns || len(shape) < 2):
		return readNumbers(dst, r, p.dtype)
	case len(shape) < 2:
		shape = []int{len(dst) / a.Width()}
	}
	return readColumns(dst, shape, a.Width(), r, p)
}

// readNumbers fills dst in order, straight from r where the types agree.
func readNumbers[T float](dst []T, r io.Reader, d dtype) error {
	if d == (dtype{'f', int(unsafe.Sizeof(T(0))), hostIsBigEndian}) {
		_, err := io.ReadFull(r, bytesOf(dst))
		return err
	}
	raw := make([]byte, min(len(dst), chunkValues)*d.size)
	for len(dst) > 0 {
		n := min(len(dst), chunkValues)
		if _, err := io.ReadFull(r, raw[:n*d.size]); err != nil {
			return err
		}
		if err := decode(dst[:n], raw, d); err != nil {
			return err
		}
		dst = dst[n:]
	}
	return nil
}

// readColumns reorders as it reads. A slab is all the entries with one last
// index. Several are read at once, so that each write fills a line of cache.
func readColumns[T float](dst []T, shape []int, width int, r io.Reader, p payload) error {
	inner, slabs := shape[:len(shape)-1], shape[len(shape)-1]
	slab := int(count(inner)) * p.parts
	group := min(slabs, max(tileValues/slab, 1), max(chunkValues/slab, 32))
	tile := make([]T, group*slab)
	for start := 0; start < slabs; start += group {
		n := min(group, slabs-start)
		if err := readNumbers(tile[:n*slab], r, p.dtype); err != nil {
			return err
		}
		walk := newColumnWalk(inner)
		for i := 0; i < slab; i += p.parts {
			out := dst[(walk.next()*slabs+start)*width+p.first:]
			for part := range p.parts {
				for k := range n {
					out[k*width+part] = tile[k*slab+i+part]
				}
			}
		}
	}
	return nil
}

// columnWalk visits an array's entries with the first index fastest.
type columnWalk struct {
	shape, stride, index []int
	position             int
}

func newColumnWalk(shape []int) *columnWalk {
	w := &columnWalk{shape: shape, stride: make([]int, len(shape)), index: make([]int, len(shape))}
	for axis, stride := len(shape)-1, 1; axis >= 0; axis-- {
		w.stride[axis] = stride
		stride *= shape[axis]
	}
	return w
}

// next returns the next entry's position when the last index is fastest.
func (w *columnWalk) next() int {
	position := w.position
	for axis, length := range w.shape {
		w.position += w.stride[axis]
		if w.index[axis]++; w.index[axis] < length {
			break
		}
		w.position -= length * w.stride[axis]
		w.index[axis] = 0
	}
	return position
}
