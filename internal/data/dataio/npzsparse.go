package dataio

import (
	"fmt"
	"slices"

	"github.com/anchored/anchored/internal/base/limits"
)

// sparseParts are the arrays in which SciPy saves one sparse matrix.
type sparseParts []Entry

func (p sparseParts) find(name string) Entry {
	if i := slices.IndexFunc(p, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return p[i]
	}
	return Entry{}
}

func (p sparseParts) load(names ...string) ([][]float64, error) {
	parts := make([][]float64, len(names))
	for i, name := range names {
		e := p.find(name)
		if e.Load == nil {
			return nil, fmt.Errorf("the sparse matrix lacks a numeric %q; save it again with scipy.sparse.save_npz", name)
		}
		a, err := e.array()
		if err != nil {
			return nil, err
		}
		if parts[i], err = a.Dense(); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// entry describes the matrix. A 1-D array is a row.
func (p sparseParts) entry(format string) (Entry, error) {
	data := p.find("data")
	e := Entry{Type: data.Type, Complex: data.Complex, Sparse: true}
	if axes := count(p.find("shape").Shape); axes != 1 && axes != 2 {
		return e, fmt.Errorf("the sparse array has %v axes, and a matrix is needed", axes)
	}
	parts, err := p.load("shape")
	if err != nil {
		return e, err
	}
	lengths := slices.Concat([]float64{1}, parts[0])
	for _, length := range lengths[len(lengths)-2:] {
		if !isPosition(length, 1<<53) {
			return e, errSparseParts
		}
		e.Shape = append(e.Shape, int(length))
	}
	e.Load = func() (*Array, error) {
		t, err := p.triplets(format, e.Shape)
		if err != nil {
			return nil, err
		}
		return t.compress(e.Shape, e.Complex)
	}
	return e, nil
}

func (p sparseParts) triplets(format string, shape []int) (*triplets, error) {
	switch {
	case format == "dia":
		return p.diagonals(shape)
	case format != "coo":
		return p.compressed(format)
	case p.find("coords").Load == nil:
		parts, err := p.load("row", "col", "data")
		if err != nil {
			return nil, err
		}
		return &triplets{parts[0], parts[1], parts[2]}, nil
	}
	parts, err := p.load("coords", "data")
	if err != nil {
		return nil, err
	}
	if coords := parts[0]; count(p.find("shape").Shape) == 2 {
		return &triplets{coords[:len(coords)/2], coords[len(coords)/2:], parts[1]}, nil
	}
	return &triplets{make([]float64, len(parts[0])), parts[0], parts[1]}, nil
}

// compressed reads rows, columns or rows of blocks.
func (p sparseParts) compressed(format string) (*triplets, error) {
	parts, err := p.load("indptr", "indices", "data")
	if err != nil {
		return nil, err
	}
	runs, err := expand(parts[0], len(parts[1]))
	if err != nil {
		return nil, err
	}
	t := &triplets{runs, parts[1], parts[2]}
	if format == "csc" {
		t.rows, t.cols = t.cols, t.rows
	}
	if format != "bsr" {
		return t, nil
	}
	blocks := p.find("data").Shape
	if len(blocks) != 3 || blocks[0] != len(runs) || len(t.cols) != len(runs) {
		return nil, errSparseParts
	}
	if err := limits.Memory(16*count(blocks), "the indices of the sparse matrix"); err != nil {
		return nil, err
	}
	entries, height, width := &triplets{values: t.values}, blocks[1], blocks[2]
	for at := range int(count(blocks)) {
		k := at / (height * width)
		entries.add(t.rows[k]*float64(height)+float64(at/width%height), t.cols[k]*float64(width)+float64(at%width))
	}
	return entries, nil
}

// diagonals reads a matrix whose entry (j - offsets[k], j) is data[k, j].
func (p sparseParts) diagonals(shape []int) (*triplets, error) {
	parts, err := p.load("offsets", "data")
	if err != nil {
		return nil, err
	}
	offsets, data := parts[0], p.find("data")
	if len(data.Shape) != 2 || data.Shape[0] != len(offsets) {
		return nil, errSparseParts
	}
	if err := limits.Memory(32*count(data.Shape), "the entries of the sparse matrix"); err != nil {
		return nil, err
	}
	t, width := &triplets{}, (&Array{Complex: data.Complex}).Width()
	for k, offset := range offsets {
		for j := range min(data.Shape[1], shape[1]) {
			if row := float64(j) - offset; isPosition(row, shape[0]) {
				t.add(row, float64(j), parts[1][(k*data.Shape[1]+j)*width:][:width]...)
			}
		}
	}
	return t, nil
}
