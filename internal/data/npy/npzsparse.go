package npy

import (
	"fmt"
	"slices"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// sparseParts are the arrays in which SciPy saves one sparse matrix.
type sparseParts []format.Entry

func (p sparseParts) find(name string) format.Entry {
	if i := slices.IndexFunc(p, func(e format.Entry) bool { return e.Name == name }); i >= 0 {
		return p[i]
	}
	return format.Entry{}
}

func (p sparseParts) load(names ...string) ([][]float64, error) {
	parts := make([][]float64, len(names))
	for i, name := range names {
		e := p.find(name)
		if e.Load == nil {
			return nil, fmt.Errorf("the sparse matrix lacks a numeric %q; save it again with scipy.sparse.save_npz", name)
		}
		a, err := e.Array()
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
func (p sparseParts) entry(layout string) (format.Entry, error) {
	data := p.find("data")
	e := format.Entry{Type: data.Type, Complex: data.Complex, Sparse: true}
	if axes := array.Count(p.find("shape").Shape); axes != 1 && axes != 2 {
		return e, fmt.Errorf("the sparse array has %v axes, and a matrix is needed", axes)
	}
	parts, err := p.load("shape")
	if err != nil {
		return e, err
	}
	lengths := slices.Concat([]float64{1}, parts[0])
	for _, length := range lengths[len(lengths)-2:] {
		if !array.IsPosition(length, 1<<53) {
			return e, array.ErrSparseParts
		}
		e.Shape = append(e.Shape, int(length))
	}
	e.Load = func() (*array.Array, error) {
		t, err := p.triplets(layout, e.Shape)
		if err != nil {
			return nil, err
		}
		return t.Compress(e.Shape, e.Complex)
	}
	return e, nil
}

func (p sparseParts) triplets(layout string, shape []int) (*array.Triplets, error) {
	switch {
	case layout == "dia":
		return p.diagonals(shape)
	case layout != "coo":
		return p.compressed(layout)
	case p.find("coords").Load == nil:
		parts, err := p.load("row", "col", "data")
		if err != nil {
			return nil, err
		}
		return &array.Triplets{Rows: parts[0], Cols: parts[1], Values: parts[2]}, nil
	}
	parts, err := p.load("coords", "data")
	if err != nil {
		return nil, err
	}
	if coords := parts[0]; array.Count(p.find("shape").Shape) == 2 {
		return &array.Triplets{Rows: coords[:len(coords)/2], Cols: coords[len(coords)/2:], Values: parts[1]}, nil
	}
	return &array.Triplets{Rows: make([]float64, len(parts[0])), Cols: parts[0], Values: parts[1]}, nil
}

// compressed reads rows, columns or rows of blocks.
func (p sparseParts) compressed(layout string) (*array.Triplets, error) {
	parts, err := p.load("indptr", "indices", "data")
	if err != nil {
		return nil, err
	}
	runs, err := array.Expand(parts[0], len(parts[1]))
	if err != nil {
		return nil, err
	}
	t := &array.Triplets{Rows: runs, Cols: parts[1], Values: parts[2]}
	if layout == "csc" {
		t.Rows, t.Cols = t.Cols, t.Rows
	}
	if layout != "bsr" {
		return t, nil
	}
	blocks := p.find("data").Shape
	if len(blocks) != 3 || blocks[0] != len(runs) || len(t.Cols) != len(runs) {
		return nil, array.ErrSparseParts
	}
	if err := limits.Memory(16*array.Count(blocks), "the indices of the sparse matrix"); err != nil {
		return nil, err
	}
	entries, height, width := &array.Triplets{Values: t.Values}, blocks[1], blocks[2]
	for at := range int(array.Count(blocks)) {
		k := at / (height * width)
		entries.Add(t.Rows[k]*float64(height)+float64(at/width%height), t.Cols[k]*float64(width)+float64(at%width))
	}
	return entries, nil
}

// diagonals reads a matrix whose entry (j - offsets[k], j) is data[k, j].
func (p sparseParts) diagonals(shape []int) (*array.Triplets, error) {
	parts, err := p.load("offsets", "data")
	if err != nil {
		return nil, err
	}
	offsets, data := parts[0], p.find("data")
	if len(data.Shape) != 2 || data.Shape[0] != len(offsets) {
		return nil, array.ErrSparseParts
	}
	if err := limits.Memory(32*array.Count(data.Shape), "the entries of the sparse matrix"); err != nil {
		return nil, err
	}
	t, width := &array.Triplets{}, (&array.Array{Complex: data.Complex}).Width()
	for k, offset := range offsets {
		for j := range min(data.Shape[1], shape[1]) {
			if row := float64(j) - offset; array.IsPosition(row, shape[0]) {
				t.Add(row, float64(j), parts[1][(k*data.Shape[1]+j)*width:][:width]...)
			}
		}
	}
	return t, nil
}
