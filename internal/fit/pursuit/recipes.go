package pursuit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Recipe is one of section 3.1's ways to solve or relax (3.5) over the sparse
// vectors. It returns the support on which the top eigenvector is taken.
type Recipe func(m *monitor.Monitor, h *hessian, set Sparse) ([]int, error)

// Anchor returns the unit anchor with count entries that a recipe gives. For a
// monotone link (3.5) holds the gradient, not the Hessian, and all recipes give
// its exact solution: the gradient's largest entries.
func Anchor(m *monitor.Monitor, e *problem.Equations, recipe Recipe, count int) ([]float64, error) {
	_, cols := e.A.Operator().Dims()
	switch {
	case e.A.Units() > 1:
		return nil, fault.Inputf("the sparse anchors take a model of one unit, and this one has %d: use the auto anchor", e.A.Units())
	case count < 1 || count > cols:
		return nil, fault.Inputf("the sparsity is %d, but the unknown has %d entries: give a number from 1 to that", count, cols)
	}
	set := SparseEntries(e.A, count)
	h := newHessian(e, set.Dimension())
	var x []float64
	if anchor.IsMonotone(e) {
		var err error
		if x, err = anchor.Gradient(e, anchor.SquaredError, nil); err != nil {
			return nil, err
		}
		floats.Mul(x, h.units)
		set.Project(x, nil)
		floats.Mul(x, h.units)
	} else {
		support, err := recipe(m, h, set)
		if err != nil {
			return nil, err
		}
		if x = h.topOn(&subspace.Maker{A: e.A}, support); floats.Sum(x) < 0 {
			floats.Scale(-1, x)
		}
	}
	if length := kernel.Normalize(x); !(length > 0) || math.IsInf(length, 1) {
		return nil, fault.Inputf("the sparse anchor is zero, as the data favour no direction: use the auto anchor")
	}
	return x, nil
}

// Diagonal keeps the entries at which the Hessian's diagonal is largest.
func Diagonal(_ *monitor.Monitor, h *hessian, set Sparse) ([]int, error) {
	return largest(h.diagonal(), set.Count), nil
}

// Columns grows a support from each of the largest entries of the diagonal, by
// the Hessian's columns, and keeps the one with the largest eigenvalue.
func Columns(m *monitor.Monitor, h *hessian, set Sparse) ([]int, error) {
	const seeds = 20
	maker, multiply := &subspace.Maker{A: h.A}, h.product(h.A, indicator(h.units))
	product := make([]float64, len(h.units))
	var best []int
	highest := math.Inf(-1)
	diagonal := h.diagonal()
	for _, seed := range largest(diagonal, seeds) {
		x := set.grow(h, maker, diagonal, seed)
		if multiply(product, x); best == nil || kernel.Dot(product, x) > highest {
			best, highest = append(set.Support(x), seed)[:max(1, len(set.Support(x)))], kernel.Dot(product, x)
		}
		if !m.Alive() {
			break
		}
	}
	return best, nil
}
