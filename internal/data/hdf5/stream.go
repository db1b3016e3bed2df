package hdf5

import (
	"errors"
	"io"
	"slices"

	"github.com/anchored/anchored/internal/data/number"
	"github.com/anchored/anchored/internal/num/parallel"
)

// slabBytes is about how much of the file each core decodes of a slab.
const slabBytes = 1 << 20

// slabs reads a dataset in order, some rows at a time, into the same memory.
type slabs[T number.Float] struct {
	d *Dataset
	// rest is what is still to be read, step rows at a time.
	rest   box
	step   int
	values []T
}

func newSlabs[T number.Float](d *Dataset) *slabs[T] {
	s := &slabs[T]{d: d, rest: wholeBox(d.space), step: 1}
	if len(d.space) > 0 && !s.rest.isEmpty() {
		// Whole rows of chunks, so that none is decoded twice.
		s.step = min(d.chunkRows(), d.space[0])
		s.step *= parallel.Threads(d.f.Threads) * max(1, slabBytes/(d.storedBytes()/d.space[0]*s.step))
	}
	return s
}

// chunkRows is how many rows are stored together.
func (d *Dataset) chunkRows() int {
	switch s := d.storage.(type) {
	case *chunked:
		return s.shape[0]
	case *virtual:
		if len(s.pieces) > 0 && len(s.pieces[0].source.space) == len(d.space) {
			return s.pieces[0].source.chunkRows()
		}
	}
	return 1
}

// next gives io.EOF after the last slab.
func (s *slabs[T]) next() (_ []T, err error) {
	if s.rest.isEmpty() {
		return nil, io.EOF
	}
	part := box{slices.Clone(s.rest.start), slices.Clone(s.rest.size)}
	if len(part.size) == 0 {
		s.rest.size = []int{0}
	} else {
		part.size[0] = min(s.step, part.size[0])
		s.rest.start[0] += part.size[0]
		s.rest.size[0] -= part.size[0]
	}
	s.values, err = readBox(s.d, part, s.values)
	return s.values, err
}

// Visit hands over what Read would return, piece by piece, without holding it all.
// It refuses what Read would have no memory for, since that might never end.
func (d *Dataset) Visit(take func(values []float64)) error {
	if _, err := room[float32](d, wholeBox(d.space)); err != nil {
		return err
	}
	for s := newSlabs[float64](d); ; {
		values, err := s.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		take(values)
	}
}

// Stream gives the bytes of what Read would return, without holding them all.
func Stream[T number.Float](d *Dataset) io.Reader { return &stream[T]{slabs: newSlabs[T](d)} }

type stream[T number.Float] struct {
	*slabs[T]
	pending []byte
}

func (s *stream[T]) Read(dst []byte) (int, error) {
	if len(s.pending) == 0 {
		values, err := s.next()
		if err != nil {
			return 0, err
		}
		s.pending = number.Bytes(values)
	}
	n := copy(dst, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}
