package structure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// standardL1 is the l1 norm that x would have if the design's columns were all
// as long as their mean, so that their units do not matter. With a constant column
// it takes them as centred too, which leaves the intercept free.
type standardL1 struct {
	// weights has an entry for each column of the design, which owns size reals.
	weights []float64
	size    int
	// bounded is the first of the reals that may not be negative.
	bounded int
}

func newStandardL1(e *problem.Equations, size int) standardL1 {
	a, all := e.A, e.A.ColumnSquares()
	sums, rows := make([]float64, a.Len()), float64(a.TotalRows()*a.Group())
	if !a.IsComplex() {
		a.Adjoint(sums, slices.Repeat([]float64{1}, a.Rows()*a.Width()))
	}
	var squares, centred []float64
	hasIntercept := false
	for i := 0; i < len(all); i += size {
		rest := all[i] - sums[i]*sums[i]/rows
		if rest <= 1e-12*all[i] {
			rest, hasIntercept = 0, hasIntercept || (all[i] > 0 && a.HasRows())
		}
		squares, centred = append(squares, all[i]), append(centred, rest)
	}
	mean := floats.Sum(squares) / float64(len(squares))
	if hasIntercept {
		squares = centred
	}
	for j, square := range squares {
		squares[j] = math.Sqrt(square / mean)
	}
	if e.Intercept {
		squares[0] = 0
	}
	if !e.NonNeg {
		return standardL1{squares, size, a.Len()}
	}
	return standardL1{squares, size, e.Exempt()}
}

func (r standardL1) Value(x []float64) float64 {
	sum := 0.0
	for j, weight := range r.weights {
		sum += weight * groupLength(x[j*r.size:][:r.size])
	}
	return sum
}

func (r standardL1) Prox(dst, v []float64, t float64) {
	r.ProxEach(dst, v, slices.Repeat([]float64{t}, len(v)))
}

func (r standardL1) ProxEach(dst, v, t []float64) {
	copy(dst, v)
	for i := r.bounded; i < len(dst); i++ {
		dst[i] = max(dst[i], 0)
	}
	for j, weight := range r.weights {
		group := dst[j*r.size:][:r.size]
		if length, cut := groupLength(group), weight*t[j*r.size]; length > cut {
			kernel.Scale(group, 1-cut/length)
		} else {
			clear(group)
		}
	}
}

// IgnoresSigns marks the norm as one whose zeros are held.
func (standardL1) IgnoresSigns() {}

// groupLength is inlined, which for a few reals beats a kernel.
func groupLength(group []float64) float64 {
	squares := 0.0
	for _, c := range group {
		squares += c * c
	}
	return math.Sqrt(squares)
}
