package reanchor

import (
	"cmp"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

// SearchName is the name of the search in reports.
const SearchName = "search"

// search holds the state of relaxed averaged alternating reflections (Luke, 2005).
type search struct {
	*Splitting
	relaxation, ceiling float64
	point               []float64 // the iterate, one block a row
	begun               bool
	sums                [2]float64
	rows                design.RowFunc

	copyPoint, copied []float64 // the prior's side of the iterate, and its projection
}

// Search looks for a solution of |z_m| = b_m by reflections, which unlike a
// descent are not trapped by a local minimum. The model's link must be Abs.
// Amplitudes above the ceiling count only as lower bounds. The search ends
// early once it has all but met the equations, and x becomes the point where it
// came closest.
func (s *Splitting) Search(x []float64, steps int, relaxation, ceiling float64) objective.Outcome {
	found := cmp.Or(s.Found, 2e-3)
	r := &search{Splitting: s, relaxation: relaxation, ceiling: ceiling, point: s.clearState()}
	r.rows = r.reflectRows
	current := slices.Clone(x)
	if s.prior != nil {
		r.copyPoint, r.copied = slices.Clone(x), make([]float64, len(x))
	}
	out := objective.Outcome{Loss: math.Inf(1)}
	for gap := 1.0; !out.Fits && out.Iterations < steps && s.Monitor.Tick(SearchName, gap); out.Iterations++ {
		s.A.Pass(s.force, r.sums[:], current, r.rows)
		if s.prior != nil {
			r.reflectCopy(current)
		}
		gap = math.Sqrt(r.sums[0] / r.sums[1])
		if !r.begun {
			out.Start, r.begun = gap, true
			if w := s.A.Width(); w <= 2 && s.Kinds == nil && s.Weights == nil {
				r.rows = [...]design.RowFunc{r.reflectReal, r.reflectComplex}[w-1]
			}
		} else if gap < out.Loss {
			out.Loss, out.Fits = gap, gap < found
			copy(x, current)
		}
		s.yield(current)
	}
	return out
}

// target returns the amplitude nearest to length that an observation b allows.
func (r *search) target(length, b float64) float64 {
	if b > r.ceiling {
		return min(max(length, r.ceiling/2), b)
	}
	return b
}

// stretch returns the factor that takes a block to the nearest that meets equation i.
func (r *search) stretch(i int, block []float64) float64 {
	squares := 0.0
	for _, c := range block {
		squares += c * c
	}
	length, b := math.Sqrt(squares), r.Y[i]
	switch kind := r.Kind(i); {
	case length == 0 || kind == problem.Missing || kind == problem.Saturated && length >= b:
		return 1
	case r.Weights != nil:
		root := math.Sqrt(r.Weights[i])
		return r.target(root*length, root*b) / (root*length + 1e-300)
	}
	return r.target(length, b) / length
}

// reflectRows takes the step v <- beta (v + z - p) + (1 - beta) p, where p is the
// point nearest v that meets the equations. It leaves in z the reflection
// 2p - v of the new v, less z, for the projection on the design's range.
func (r *search) reflectRows(lo, hi int, z, sums []float64) {
	w, beta := len(z)/(hi-lo), r.relaxation
	for i := lo; i < hi; i++ {
		block, v := z[(i-lo)*w:][:w], r.point[i*w:][:w]
		weight := 1.0
		if r.Weights != nil {
			weight = r.Weights[i]
		}
		if !r.begun {
			copy(v, block)
		}
		stretch := r.stretch(i, v)
		for c, fitted := range block {
			p := stretch * v[c]
			sums[0] += weight * (fitted - p) * (fitted - p)
			sums[1] += weight * p * p
			if r.begun {
				v[c] = beta*(v[c]+fitted) + (1-2*beta)*p
			}
		}
		stretch = r.stretch(i, v)
		for c, fitted := range block {
			block[c] = weight * ((2*stretch-1)*v[c] - fitted)
		}
	}
}

func (r *search) reflectReal(lo, hi int, z, sums []float64) {
	var gap, size float64
	beta, point := r.relaxation, r.point[lo:hi]
	for i, b := range r.Y[lo:hi] {
		v := point[i]
		p := math.Copysign(r.target(math.Abs(v), b), v)
		gap += (z[i] - p) * (z[i] - p)
		size += p * p
		v = beta*(v+z[i]) + (1-2*beta)*p
		point[i], z[i] = v, 2*math.Copysign(r.target(math.Abs(v), b), v)-v-z[i]
	}
	sums[0] += gap
	sums[1] += size
}

func (r *search) reflectComplex(lo, hi int, z, sums []float64) {
	var gap, size float64
	beta, point := r.relaxation, r.point[2*lo:2*hi]
	for i, b := range r.Y[lo:hi] {
		re, im, zRe, zIm := point[2*i], point[2*i+1], z[2*i], z[2*i+1]
		length := math.Sqrt(re*re+im*im) + 1e-300
		amplitude := r.target(length, b)
		pRe, pIm := re/length*amplitude, im/length*amplitude
		gap += (zRe-pRe)*(zRe-pRe) + (zIm-pIm)*(zIm-pIm)
		size += amplitude * amplitude
		re, im = beta*(re+zRe)+(1-2*beta)*pRe, beta*(im+zIm)+(1-2*beta)*pIm
		length = math.Sqrt(re*re+im*im) + 1e-300
		mirror := min(2*r.target(length, b)/length, 1e300) - 1
		point[2*i], point[2*i+1], z[2*i], z[2*i+1] = re, im, mirror*re-zRe, mirror*im-zIm
	}
	sums[0] += gap
	sums[1] += size
}

// reflectCopy is reflectRows for the constraints on x.
func (r *search) reflectCopy(x []float64) {
	if r.begun {
		for i, p := range r.copied {
			r.copyPoint[i] = r.relaxation*(r.copyPoint[i]+x[i]) + (1-2*r.relaxation)*p
		}
	}
	r.prior.Prox(r.copied, r.copyPoint, 0)
	for i, p := range r.copied {
		r.force[i] += r.prior.Scale[i] * (2*p - r.copyPoint[i] - x[i])
	}
}
