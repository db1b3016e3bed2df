package hdf5

import (
	"io"
	"slices"

	"github.com/anchored/anchored/internal/data/number"
)

// streamBytes is about how much of a stream is decoded at a time, which is enough for many cores.
const streamBytes = 16 << 20

// Stream gives the bytes of what Read would return, without holding them all.
func Stream[T number.Float](d *Dataset) io.Reader {
	s := &stream[T]{d: d, rest: wholeBox(d.space), step: 1}
	if len(d.space) > 0 && !s.rest.isEmpty() {
		// Whole rows of chunks, so that none is decoded twice.
		if c, ok := d.storage.(*chunked); ok {
			s.step = min(c.shape[0], d.space[0])
		}
		s.step *= max(1, streamBytes/(d.storedBytes()/d.space[0]*s.step))
	}
	return s
}

type stream[T number.Float] struct {
	d *Dataset
	// rest is what is still to be decoded, step rows at a time.
	rest    box
	step    int
	pending []byte
}

func (s *stream[T]) Read(dst []byte) (int, error) {
	if len(s.pending) == 0 {
		if s.rest.isEmpty() {
			return 0, io.EOF
		}
		values, err := readBox[T](s.d, s.take())
		if err != nil {
			return 0, err
		}
		s.pending = number.Bytes(values)
	}
	n := copy(dst, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

func (s *stream[T]) take() box {
	part := box{slices.Clone(s.rest.start), slices.Clone(s.rest.size)}
	if len(part.size) == 0 {
		s.rest.size = []int{0}
		return part
	}
	part.size[0] = min(s.step, part.size[0])
	s.rest.start[0] += part.size[0]
	s.rest.size[0] -= part.size[0]
	return part
}
