package reanchor

import (
	"cmp"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// StageName is the name of the rounds in reports.
const StageName = "re-anchor"

const (
	stepsPerRound = 10
	// stepRatio is ADMM's step, as a multiple of the typical residual.
	stepRatio = 8.0
)

// Options steer the rounds.
type Options struct {
	// MaxRounds caps them. Zero means 500.
	MaxRounds int
	// Patience is the number of rounds without progress that ends them. Zero means 3.
	Patience int
	// Enough ends them when the typical residual is that fraction of y.
	Enough float64
}

// rounds holds the state of ADMM on one anchored program after another.
type rounds struct {
	*Splitting
	hinge      *hinge.Hinge
	dual       []float64 // scaled, one block a row
	anchor     []float64 // the sum of the gradients
	t, rescale float64   // the step, and the factor that the duals have yet to take
	typical    float64   // a mean of |residual| that ignores outliers
	sums       []float64
	measure    design.RowFunc
	update     design.RowFunc

	copied, copyDual, shifted []float64 // the prior's side of the splitting
}

// The places in a pass's sums. What follows them is each shard's scratch.
const (
	sumAbsolute = iota
	sumClipped
	sumSize
	sumSlopes
	sumRows
	sumCount
)

// Rounds re-anchors from x. With a the mean gradient at the last answer, a round
// minimises
//
//	mean (f_m(x) - y_m)+ - <a, x>/2 + Penalty Omega(x)/(2M),
//
// which is the anchored program at the budget that it attains, and a
// majorise-minimise step on the sum of |f_m(x) - y_m|. Each takes a few steps
// of ADMM from where the last ended. x becomes the best answer under that sum.
func (s *Splitting) Rounds(x []float64, o Options) objective.Outcome {
	r, current := s.newRounds(), slices.Clone(x)
	if s.prior != nil {
		s.prior.Prox(r.copied, x, 0)
		copy(current, r.copied)
	}
	out := objective.Outcome{Loss: math.Inf(1)}
	mark, markTypical := math.Inf(1), math.Inf(1)
	for idle := 0; ; out.Iterations++ {
		answer := current
		if s.prior != nil {
			answer = r.copied
		}
		value, relative := r.reanchor(answer)
		if out.Iterations == 0 {
			out.Start = value
		}
		if value <= out.Loss {
			out.Loss = value
			copy(x, answer)
		}
		if idle++; value < 0.995*mark || r.typical < 0.9*markTypical {
			idle, mark, markTypical = 0, min(mark, value), min(markTypical, r.typical)
		}
		out.Fits = relative <= o.Enough || r.typical == 0
		out.Converged = out.Fits || idle >= cmp.Or(o.Patience, 3)
		if out.Converged || out.Iterations >= cmp.Or(o.MaxRounds, 500) || !r.solve(current, relative) {
			return out
		}
	}
}

func (s *Splitting) newRounds() *rounds {
	n, w := s.A.Len(), s.A.Width()
	r := &rounds{Splitting: s, hinge: hinge.New(s.Link, w), dual: s.clearState(), anchor: make([]float64, n)}
	r.typical, r.sums = math.Inf(1), make([]float64, sumCount+w)
	r.measure, r.update = r.measureRows, r.updateRows
	if s.IsAmplitude() && s.Kinds == nil && s.Weights == nil && w <= 2 {
		r.update = r.updateAmplitudes
	}
	if s.prior != nil {
		r.copied, r.copyDual, r.shifted = make([]float64, n), make([]float64, n), make([]float64, n)
	}
	return r
}

// reanchor takes the anchor and the step from x. It returns the objective
// there, and the typical residual relative to y.
func (r *rounds) reanchor(x []float64) (value, relative float64) {
	r.Visit(r.anchor, r.sums, x, r.measure)
	r.typical = r.sums[sumClipped] / r.sums[sumRows]
	t := stepRatio * r.typical / cmp.Or(r.sums[sumSlopes]/r.sums[sumRows], 1)
	if r.t > 0 {
		t = min(max(t, r.t/4), 4*r.t)
		r.rescale = t / r.t
	}
	r.t, value = t, r.sums[sumAbsolute]
	if r.prior != nil && r.Penalty > 0 {
		value += r.Penalty * r.prior.Value(x)
	}
	return value, r.sums[sumClipped] / r.sums[sumSize]
}

// solve takes one round's steps, and reports whether no limit stopped it.
func (r *rounds) solve(x []float64, residual float64) bool {
	for range stepsPerRound {
		if !r.Monitor.Tick(StageName, residual) {
			return false
		}
		r.Visit(r.force, r.sums, x, r.update)
		kernel.Axpy(r.force, r.t/2, r.anchor)
		if r.prior != nil {
			r.updateCopy(x)
		}
		r.rescale = 1
		r.yield(x)
	}
	return true
}

func (r *rounds) updateCopy(x []float64) {
	for i, v := range x {
		r.shifted[i] = v + r.rescale*r.copyDual[i]
	}
	r.prior.Prox(r.copied, r.shifted, r.t*r.Penalty/2)
	for i, v := range r.copied {
		r.copyDual[i] = r.shifted[i] - v
		r.force[i] += r.prior.Scale[i] * (v - r.copyDual[i] - x[i])
	}
}

func (r *rounds) measureRows(lo, hi int, z, sums []float64) {
	gradient := sums[sumCount:]
	w, clip := len(gradient), 4*r.typical
	for i, y := range r.Y[lo:hi] {
		block, weight := z[i*w:(i+1)*w], math.Sqrt(r.Weight(lo+i))
		value := r.Link.Value(block)
		r.Link.Subgradient(gradient, block)
		residual := weight * math.Abs(value-y)
		if r.Kind(lo+i) == problem.Saturated && value >= y {
			residual = 0
		}
		sums[sumAbsolute] += residual
		sums[sumClipped] += min(residual, clip)
		sums[sumSize] += weight * min(r.Size(y), r.Size(value))
		if weight > 0 {
			sums[sumRows]++
		}
		for c, g := range gradient {
			block[c] = weight * g
			if weight > 0 {
				sums[sumSlopes] += g * g
			}
		}
	}
}

// updateRows is ADMM's step on the rows and their duals. It leaves in z what
// each row asks of the next projection.
func (r *rounds) updateRows(lo, hi int, z, sums []float64) {
	moved := sums[sumCount:]
	w := len(moved)
	for i, y := range r.Y[lo:hi] {
		block, dual := z[i*w:(i+1)*w], r.dual[(lo+i)*w:][:w]
		for c, v := range block {
			dual[c] = v + r.rescale*dual[c]
		}
		weight, t := r.Weight(lo+i), 0.0
		if weight > 0 {
			t = r.t / math.Sqrt(weight)
		} else if r.Weights == nil {
			weight = 1 // the Gram matrix holds the missing rows too
		}
		if r.Kind(lo+i) == problem.Saturated {
			t /= 2
		}
		r.hinge.Prox(moved, dual, max(y, r.hinge.Infimum), t)
		for c, v := range moved {
			dual[c] -= v
			block[c] = weight * (v - dual[c] - block[c])
		}
	}
}

// updateAmplitudes is updateRows for phase retrieval.
func (r *rounds) updateAmplitudes(lo, hi int, z, _ []float64) {
	t, rescale := r.t, r.rescale
	if len(z) == hi-lo {
		dual := r.dual[lo:hi]
		for i, b := range r.Y[lo:hi] {
			v := z[i] + rescale*dual[i]
			dual[i] = math.Copysign(min(max(math.Abs(v)-b, 0), t), v)
			z[i] = v - 2*dual[i] - z[i]
		}
		return
	}
	dual := r.dual[2*lo : 2*hi]
	for i, b := range r.Y[lo:hi] {
		re, im := z[2*i]+rescale*dual[2*i], z[2*i+1]+rescale*dual[2*i+1]
		length := math.Sqrt(re*re + im*im)
		share := min(max(length-b, 0), t) / (length + 1e-300)
		dual[2*i], dual[2*i+1] = share*re, share*im
		z[2*i], z[2*i+1] = (1-2*share)*re-z[2*i], (1-2*share)*im-z[2*i+1]
	}
}
