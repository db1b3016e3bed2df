// Package blackbox makes anchors and starts from an oracle's values and
// subgradients alone.
package blackbox

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/structure"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Auto returns the unit mean gradient at a rough estimate, and that estimate.
// Where only a regulariser singles out the answer, it adds that one's subgradient.
func Auto(m *monitor.Monitor, e *oracle.Equations) (unit, rough []float64, err error) {
	d := newProber(state.New(objective.OfOracle(e, m), state.Options{Noise: loss.Gaussian}))
	best, err := search.Run(d.fit, func(*state.Fit) (search.Plan, error) { return d.plan(), nil })
	if err != nil {
		return nil, nil, err
	}
	unit = e.MeanSlope(d.At(best.X))
	if _, others := problem.Favored(e.Terms); d.structured() && others == 0 && kernel.MaxAbs(best.X) > 0 {
		unit = structure.Blend(unit, e.Terms, best.X)
	}
	if kernel.Normalize(unit) == 0 {
		// The data favour no direction, so any will do.
		floats.AddConst(1/math.Sqrt(float64(e.Dim)), unit)
	}
	return unit, best.X, m.Err()
}

// Gradient is anchor.Gradient for an oracle.
func Gradient(e *oracle.Equations, loss anchor.Loss, reference []float64) ([]float64, error) {
	descent := make([]float64, e.Dim)
	if err := riskDescent(descent, e, e.NewSample(), loss, orOrigin(e, reference)); err != nil {
		return nil, err
	}
	if length := kernel.Normalize(descent); !(length > 0) || math.IsInf(length, 1) {
		return nil, fault.Inputf("the gradient anchor has the length %g at the reference point: use the hessian or the auto anchor", length)
	}
	return descent, nil
}

// Hessian is anchor.Hessian for an oracle. It takes central differences of the
// risk's gradient, so a corner at the reference point counts as a very sharp bend.
func Hessian(m *monitor.Monitor, e *oracle.Equations, loss anchor.Loss, reference []float64) ([]float64, error) {
	n, at, x := e.Dim, e.NewSample(), orOrigin(e, reference)
	matrix, side := make([]float64, n*n), make([]float64, n)
	for j := 0; j < n && m.Alive(); j++ {
		centre := x[j]
		for _, sign := range []float64{1, -1} {
			x[j] = centre + sign*1e-5*e.Length
			if err := riskDescent(side, e, at, loss, x); err != nil {
				return nil, err
			}
			for i, c := range side {
				matrix[i*n+j] += sign * c
				matrix[j*n+i] += sign * c
			}
		}
		x[j] = centre
	}
	if size := kernel.Normalize(matrix); m.Alive() && (!(size > 0) || math.IsInf(size, 1)) {
		return nil, fault.Inputf("the hessian anchor holds no information: the risk's curvature is %g at the reference point; use the gradient or the auto anchor", size)
	}
	multiply := func(dst, v []float64) { kernel.Project(dst, matrix, v, n, 1) }
	top := linalg.TopEigen(multiply, n, 1, linalg.EigenOptions{Tol: 1e-9, MaxIter: 2000, Seed: m.Seed}).Vectors[0]
	if err := riskDescent(side, e, at, loss, x); err != nil {
		return nil, err
	}
	if along := kernel.Dot(top, side); along < 0 || (along == 0 && floats.Sum(top) < 0) {
		kernel.Scale(top, -1)
	}
	return top, nil
}

func orOrigin(e *oracle.Equations, reference []float64) []float64 {
	if reference == nil {
		return make([]float64, e.Dim)
	}
	return slices.Clone(reference)
}

// riskDescent sets dst to minus the gradient of the summed loss at x.
func riskDescent(dst []float64, e *oracle.Equations, at *oracle.Sample, loss anchor.Loss, x []float64) error {
	if err := e.Evaluate(at, x); err != nil {
		return err
	}
	clear(dst)
	for m, y := range e.Y {
		slope, _ := loss(at.Values[m], y)
		kernel.Axpy(dst, -slope, at.Slope(m))
	}
	return nil
}
