package anchor

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/link"
)

const (
	// spectralTol is loose because the eigenvector is itself a rough estimate.
	spectralTol     = 1e-2
	spectralMaxIter = 120
	// outlierCap is the multiple of the median at which an intensity stops
	// adding to the mean.
	outlierCap = 30
	// medianSample observations give a median to a tenth or so.
	medianSample = 1 << 9
)

// Spectral estimates x, at its own scale, for a radial link: the top
// eigenvector of the whitened Hessian recipe, with the intensities reweighted.
func Spectral(m *monitor.Monitor, e *problem.Equations) []float64 {
	return SpectralWithin(m, e, spectralTol)
}

// SpectralWithin is Spectral with the eigensolver's tolerance given.
func SpectralWithin(m *monitor.Monitor, e *problem.Equations, tol float64) []float64 {
	intensities := Amplitudes(e)
	rowStep := problem.Equilibrate(e.A).RowStep
	for i, amplitude := range intensities {
		intensities[i] = amplitude * amplitude / rowStep[i]
	}
	mean := RobustMean(e, intensities)
	Reweight(intensities, mean, redundancy(e))
	x := topWhitened(m, e, intensities, tol)
	// A whitened unit vector has sum |z_m|^2 / rowStep = 1.
	kernel.Scale(x, math.Sqrt(mean*e.Count()))
	return x
}

// Reweight turns non-negative intensities into the weights
// (u - 1)/(u + sqrt(d) - 1), with u = intensity/mean. d is the number of
// equations for each complex unknown, or for each two real ones.
func Reweight(intensities []float64, mean, d float64) {
	// The weights have a pole at d = 1.
	shift := math.Sqrt(max(d, 1.5)) - 1
	for i, intensity := range intensities {
		u := 0.0
		if mean > 0 {
			u = intensity / mean
		}
		intensities[i] = (u - 1) / (u + shift)
	}
}

func redundancy(e *problem.Equations) float64 {
	free := 0
	for i := range e.A.Len() {
		if !e.IsFixed(i) {
			free++
		}
	}
	return 2 * e.Count() / float64(free)
}

// Amplitudes returns the length of z_m that each local observation implies under
// a radial link, and 0 for one below the link's least value.
func Amplitudes(e *problem.Equations) []float64 {
	w := e.A.Width()
	h := hinge.New(e.Link, w)
	leveler, _ := e.Link.(hinge.Leveler)
	amplitudes := pages.Make[float64](len(e.Y))
	if e.Link == link.Square() && e.Kinds == nil {
		parallel.Ranges(e.A.Threads(), len(e.Y), func(lo, hi int) { kernel.Root(amplitudes[lo:hi], e.Y[lo:hi]) })
		return amplitudes
	}
	above, level := make([]float64, w), make([]float64, w)
	for m, y := range e.Y {
		switch {
		case y <= h.Infimum || e.Kind(m) == problem.Missing:
		case leveler != nil:
			amplitudes[m], _ = leveler.Level(y)
		default:
			for above[0] = 1; e.Link.Value(above) <= y && above[0] < 1e100; {
				above[0] *= 2
			}
			h.Prox(level, above, y, math.Inf(1))
			amplitudes[m] = level[0]
		}
	}
	return amplitudes
}

// RobustMean is the mean of non-negative values, one a row, with gross ones capped.
func RobustMean(e *problem.Equations, values []float64) float64 {
	stride := e.A.TotalRows()/medianSample | 1
	var sample []float64
	for m, v := range values {
		if (e.A.FirstRow()+m)%stride == 0 && v > 0 {
			sample = append(sample, v)
		}
	}
	sample = e.A.Gather(sample)
	limit := math.Inf(1)
	if len(sample) > 0 {
		slices.Sort(sample)
		limit = outlierCap * sample[len(sample)/2]
	}
	return e.Sum(func(m int, _ float64) float64 { return min(values[m], limit) }) / e.Count()
}

// topWhitened returns the x that maximises sum weight_m |z_m|^2 subject to
// sum |z_m|^2 = 1, with rows scaled to equal length. It overwrites weights.
func topWhitened(m *monitor.Monitor, e *problem.Equations, weights []float64, tol float64) []float64 {
	rowStep := problem.Equilibrate(e.A).RowStep
	for i := range weights {
		weights[i] /= rowStep[i]
		if e.Kind(i) == problem.Missing {
			weights[i] = 0
		}
	}
	white, x := NewWhitener(e), make([]float64, e.A.Len())
	weigh := ScaleRows(weights, e.A.Width())
	top := linalg.TopEigen(func(dst, v []float64) {
		copy(x, v)
		white.Unwhiten(x)
		e.A.Pass(dst, nil, x, weigh)
		white.WhitenGradient(dst)
	}, len(x), 1, linalg.EigenOptions{Tol: tol, MaxIter: spectralMaxIter, Seed: m.Seed, Stop: m.Stop})
	copy(x, top.Vectors[0])
	white.Unwhiten(x)
	return x
}

// ScaleRows returns the row function that multiplies each block by its weight.
func ScaleRows(weights []float64, width int) func(lo, hi int, z, sums []float64) {
	return func(lo, hi int, z, _ []float64) { kernel.ScaleBlocks(z, z, weights[lo:hi], width) }
}

// amplitudeGradient sums the gradients of the squares at points that have the
// observed amplitudes and the phases of A x.
func amplitudeGradient(e *problem.Equations, x []float64) []float64 {
	w, amplitudes, rowStep := e.A.Width(), Amplitudes(e), problem.Equilibrate(e.A).RowStep
	// Gross errors would otherwise take the anchor over.
	squares := make([]float64, len(amplitudes))
	for m, amplitude := range amplitudes {
		squares[m] = amplitude * amplitude / rowStep[m]
	}
	limit := outlierCap * RobustMean(e, squares)
	gradient := make([]float64, len(x))
	e.A.Pass(gradient, nil, x, func(lo, hi int, z, _ []float64) {
		for m := lo; m < hi; m++ {
			block := z[(m-lo)*w : (m-lo+1)*w]
			factor := 0.0
			if now := kernel.Dot(block, block); now > 0 && e.Kind(m) == problem.Measured {
				factor = math.Sqrt(min(squares[m], limit) / (rowStep[m] * now))
			}
			kernel.Scale(block, factor)
		}
	})
	return gradient
}
