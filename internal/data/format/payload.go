package format

import (
	"io"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/number"
)

const (
	// chunkValues is how many numbers are converted at a time.
	chunkValues = 1 << 14
	// tileValues bounds the buffer that turns columns into rows.
	tileValues = 1 << 22
)

// Payload is a run of binary numbers that fills a dense array, or one of its
// real and imaginary planes.
type Payload struct {
	number.Type
	// Parts is the number of reals that the run holds for each entry, and
	// First says which of the entry's reals they start at.
	Parts, First int
	// ByColumns is set if the first index is the fastest.
	ByColumns bool
}

// ReadInto fills the array from r.
func (p Payload) ReadInto(a *array.Array, r io.Reader) error {
	if a.Data32 != nil {
		return readPayload(a.Data32, a, r, p)
	}
	return readPayload(a.Data, a, r, p)
}

func readPayload[T number.Float](dst []T, a *array.Array, r io.Reader, p Payload) error {
	shape := a.Squeezed()
	switch {
	case len(dst) == 0:
		return nil
	case p.Parts == a.Width() && (!p.ByColumns || len(shape) < 2):
		return ReadNumbers(dst, r, p.Type)
	case len(shape) < 2:
		shape = []int{len(dst) / a.Width()}
	}
	return readColumns(dst, shape, a.Width(), r, p)
}

// ReadNumbers fills dst in order, straight from r where the types agree.
func ReadNumbers[T number.Float](dst []T, r io.Reader, d number.Type) error {
	if d == number.Native[T]() {
		_, err := io.ReadFull(r, number.Bytes(dst))
		return err
	}
	raw := make([]byte, min(len(dst), chunkValues)*d.Size)
	for len(dst) > 0 {
		n := min(len(dst), chunkValues)
		if _, err := io.ReadFull(r, raw[:n*d.Size]); err != nil {
			return err
		}
		if err := number.Decode(dst[:n], raw, d); err != nil {
			return err
		}
		dst = dst[n:]
	}
	return nil
}

// readColumns reorders as it reads. A slab is all the entries with one last
// index. Several are read at once, so that each write fills a line of cache.
func readColumns[T number.Float](dst []T, shape []int, width int, r io.Reader, p Payload) error {
	inner, slabs := shape[:len(shape)-1], shape[len(shape)-1]
	slab := int(array.Count(inner)) * p.Parts
	group := min(slabs, max(tileValues/slab, 1), max(chunkValues/slab, 32))
	tile := make([]T, group*slab)
	for start := 0; start < slabs; start += group {
		n := min(group, slabs-start)
		if err := ReadNumbers(tile[:n*slab], r, p.Type); err != nil {
			return err
		}
		walk := array.NewColumnWalk(inner)
		for i := 0; i < slab; i += p.Parts {
			out := dst[(walk.Next()*slabs+start)*width+p.First:]
			for part := range p.Parts {
				for k := range n {
					out[k*width+part] = tile[k*slab+i+part]
				}
			}
		}
	}
	return nil
}
