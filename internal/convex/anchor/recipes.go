package anchor

import (
	"math"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Loss returns the first and second derivatives in f of a sample loss l(f, y).
type Loss func(f, y float64) (slope, curvature float64)

// SquaredError is the paper's loss, (f - y)^2 / 2.
func SquaredError(f, y float64) (slope, curvature float64) { return f - y, 1 }

// hessianTol makes the anchor the paper's to about the solver's accuracy.
const hessianTol = 1e-9

// Gradient is the paper's first recipe: minus the gradient of the empirical risk
// at the reference point, or at 0 if that is nil, scaled to unit length.
func Gradient(e *problem.Equations, loss Loss, reference []float64) ([]float64, error) {
	anchor := riskDescent(e, loss, reference)
	switch length := kernel.Normalize(anchor); {
	case length == 0:
		return nil, fault.Inputf("the gradient anchor is zero: the risk of the %s model is flat at the reference point; use the hessian or the auto anchor", e.Link.Traits().Name)
	case math.IsNaN(length) || math.IsInf(length, 1):
		return nil, errNotFinite("gradient")
	}
	return anchor, nil
}

func errNotFinite(recipe string) error {
	return fault.Inputf("the %s anchor is not finite: the loss or the link overflows at the reference point; choose another, or use the auto anchor", recipe)
}

// riskDescent is minus the gradient of the summed loss.
func riskDescent(e *problem.Equations, loss Loss, reference []float64) []float64 {
	w, descent := e.A.Width(), make([]float64, e.A.Len())
	e.A.Pass(descent, nil, reference, func(lo, hi int, z, _ []float64) {
		if reference == nil {
			clear(z)
		}
		gradient := make([]float64, w)
		for m := lo; m < hi; m++ {
			block, slope := z[(m-lo)*w:(m-lo+1)*w], 0.0
			if e.Kind(m) == problem.Measured {
				slope, _ = loss(e.Link.Value(block), e.Y[m])
			}
			e.Link.Subgradient(gradient, block)
			for i := range block {
				block[i] = -e.Weight(m) * slope * gradient[i]
			}
		}
	})
	e.ZeroFixed(descent)
	return descent
}

// Hessian is the paper's second recipe (3.4): the top eigenvector of minus the
// Hessian of the empirical risk at the reference point, or at 0 if that is nil.
// Its sign is the one along which the risk falls.
func Hessian(m *monitor.Monitor, e *problem.Equations, loss Loss, reference []float64) ([]float64, error) {
	product, curved := NegatedRiskHessian(e, loss, reference)
	if !curved {
		return nil, fault.Inputf("the hessian anchor holds no information: the %s model has no curvature at the reference point; use the gradient or the auto anchor", e.Link.Traits().Name)
	}
	top := linalg.TopEigen(product, e.A.Len(), 1, linalg.EigenOptions{Tol: hessianTol, MaxIter: 2000, Seed: m.Seed, Stop: m.Stop})
	if math.IsNaN(top.Values[0]) {
		return nil, errNotFinite("hessian")
	}
	anchor := withinRange(product, top.Vectors[0])
	e.ZeroFixed(anchor)
	if kernel.Normalize(anchor) == 0 {
		return nil, fault.Inputf("the hessian anchor is zero on the unknowns that are free; use the auto anchor")
	}
	along := kernel.Dot(anchor, riskDescent(e, loss, reference))
	if along == 0 && e.NonNeg {
		for _, c := range anchor {
			along += c
		}
	}
	if along < 0 {
		kernel.Scale(anchor, -1)
	}
	return anchor, nil
}

// withinRange rids a unit eigenvector of what is left of its random start in directions
// that no equation sees, where any trace of an anchor makes the program unbounded.
func withinRange(product linalg.Map, v []float64) []float64 {
	// The image is this well aligned with v unless the eigenvalue is negative, or rounding.
	const aligned = 0.99
	image := make([]float64, len(v))
	product(image, v)
	if kernel.Normalize(image); kernel.Dot(image, v) > aligned {
		return image
	}
	return v
}

// NegatedRiskHessian returns the product with minus the Hessian of the summed
// loss, and whether the link bends at all there. A kink at the reference point
// counts as a very sharp bend.
func NegatedRiskHessian(e *problem.Equations, loss Loss, reference []float64) (product linalg.Map, curved bool) {
	w := e.A.Width()
	step := 1e-5 * problem.BlockScale(e)
	weights := make([]float64, e.A.Rows()*w*w)
	bends := []float64{0}
	e.A.Pass(nil, bends, reference, func(lo, hi int, z, sums []float64) {
		if reference == nil {
			clear(z)
		}
		scratch := make([]float64, 3*w)
		for m := lo; m < hi; m++ {
			if e.Kind(m) == problem.Measured {
				sums[0] += e.Weight(m) * lossHessian(weights[m*w*w:(m+1)*w*w], e, loss, z[(m-lo)*w:(m-lo+1)*w], e.Y[m], step, scratch)
				kernel.Scale(weights[m*w*w:(m+1)*w*w], e.Weight(m))
			}
		}
	})
	weigh := func(lo, hi int, z, _ []float64) {
		in := make([]float64, w)
		for m := lo; m < hi; m++ {
			block := z[(m-lo)*w : (m-lo+1)*w]
			copy(in, block)
			for i := range block {
				block[i] = -kernel.Dot(in, weights[(m*w+i)*w:])
			}
		}
	}
	x := make([]float64, e.A.Len())
	return func(dst, v []float64) {
		copy(x, v)
		e.ZeroFixed(x)
		e.A.Pass(dst, nil, x, weigh)
		e.ZeroFixed(dst)
	}, bends[0] != 0
}

// lossHessian sets dst to the Hessian of l(g(z), y) in z, with the link's own
// from central differences, and returns the trace of the link's.
func lossHessian(dst []float64, e *problem.Equations, loss Loss, z []float64, y, step float64, scratch []float64) (bend float64) {
	w := len(z)
	gradient, ahead, behind := scratch[:w], scratch[w:2*w], scratch[2*w:]
	slope, curvature := loss(e.Link.Value(z), y)
	e.Link.Subgradient(gradient, z)
	for i, centre := range z {
		z[i] = centre + step
		e.Link.Subgradient(ahead, z)
		z[i] = centre - step
		e.Link.Subgradient(behind, z)
		z[i] = centre
		bend += ahead[i] - behind[i]
		for j := range z {
			half := (curvature*gradient[i]*gradient[j] + slope*(ahead[j]-behind[j])/(2*step)) / 2
			dst[i*w+j] += half
			dst[j*w+i] += half
		}
	}
	return bend
}
