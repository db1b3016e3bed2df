package retrieve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/fit/reanchor"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

const (
	// patterned is the correlation of neighbouring residuals above which they are not noise.
	patterned = 0.4
	// quiet is a relative residual that no false minimum with unpatterned residuals reaches.
	quiet = 0.03
	// bright is a residual of photon noise that no false minimum could hide in.
	bright = 0.12
)

// estimate is an object, and how it fits the amplitudes.
type estimate struct {
	x []float64
	// residual is that of the amplitudes, relative to them.
	residual float64
	// exact is set if it is within the tolerance.
	exact bool
	// confirmed is set if there is reason to think this minimum the lowest.
	confirmed bool
	// mismatched is set if the frames depart from the model by more than noise,
	// so that the descent was cut short.
	mismatched bool
}

func (r *recovery) run(name string, x []float64, phase func([]float64) refine.Outcome) estimate {
	out := r.stage(name, false, x, func() refine.Outcome { return phase(x) })
	residual := r.relative(out.Loss)
	return estimate{x: x, residual: residual, exact: residual <= r.tol/4}
}

// approach takes x toward the nearest minimum, and arrive takes it the rest of the way.
func (r *recovery) approach(x []float64) estimate { return r.run(sweepStage, x, r.rush) }

func (r *recovery) arrive(e estimate) estimate {
	// Under a prior this descent only has to show whether the frames need it.
	most := 5000
	if r.hasPrior {
		most = 100
	}
	if !e.exact {
		e = r.run(polishStage, e.x, func(x []float64) refine.Outcome { return r.polish(x, most) })
	}
	e.confirmed = e.exact
	return e
}

// agree reports whether two estimates are as near each other as their residuals allow.
func (r *recovery) agree(a, b estimate) bool {
	return r.distance(a.x, b.x, r.A.ColumnSquares()) < 1.5*max(a.residual, b.residual)
}

// search descends from start, and then from other starts for as long as the best
// minimum might be a false one.
func (r *recovery) search(start []float64) estimate {
	if r.energy == 0 {
		return estimate{x: make([]float64, len(start)), exact: true, confirmed: true}
	}
	photons := r.photonNoise()
	r.mayWander = r.stack.Kind == optics.CodedDiffraction && photons < bright
	best := r.approach(start)
	r.mayWander = false
	if r.stack.Kind != optics.CodedDiffraction {
		if best.residual > quiet {
			// This comes early, so that a limit on the long search leaves a clean picture.
			r.creepIfPatterned(best)
		}
		return r.challenge(r.arrive(best), r.reflected(150, 0.9), r.spectral, r.reflected(400, 0.97))
	}
	// Where every frame sees every pixel, false minima fit badly, and the
	// spectral start is so often better that it is tried before any long descent.
	agreed := best.residual < min(1.2*photons, bright)
	if best.residual > quiet && !agreed && r.Monitor.Alive() {
		other := r.approach(r.spectral(best))
		if agreed = r.agree(best, other); other.residual < best.residual {
			best = other
		}
	}
	best = r.arrive(best)
	best.confirmed = best.confirmed || agreed || (best.residual < quiet && r.pattern(best.x) < patterned)
	if best.residual < photons {
		// No lower minimum would be any nearer the truth.
		return best
	}
	return r.challenge(best, r.reflected(100, 0.9), r.reflected(300, 0.97), r.reflected(1000, 0.99))
}

// countsPhotons reports whether all intensities are whole numbers.
func (r *recovery) countsPhotons() bool {
	return !r.A.Any(slices.ContainsFunc(r.Y, func(b float64) bool { return math.Abs(b*b-math.Round(b*b)) > 1e-6*b*b }))
}

// photonNoise returns the relative residual that photon counts leave at the true
// minimum, or 0 if the intensities are not counts.
func (r *recovery) photonNoise() float64 {
	if !r.countsPhotons() {
		return 0
	}
	// The root of a count has a variance of about 1/4, and up to 0.42 near one photon.
	const variance = 0.42
	return math.Sqrt(variance * max(r.Count()-float64(r.Free()), 0) / r.energy)
}

// challenge tries one start after another, until one confirms the best estimate
// by reaching it too.
func (r *recovery) challenge(best estimate, starts ...func(best estimate) []float64) estimate {
	const alike = 0.05
	ties := 0
	for _, start := range starts {
		if best.confirmed || r.hasPrior || !r.Monitor.Alive() {
			break
		}
		other := r.arrive(r.approach(start(best)))
		tied := math.Abs(other.residual-best.residual) < alike*best.residual
		agreed := tied && r.agree(best, other)
		if ties++; !tied {
			ties = 0
		}
		if other.residual < best.residual {
			best = other
		}
		// Errors in the model leave many minima, but all of one depth.
		best.confirmed = best.confirmed || agreed || (ties >= 2 && r.pattern(best.x) > patterned)
	}
	return best
}

// spectral returns the general start of phase retrieval, which suits an object
// whose phases are far from equal.
func (r *recovery) spectral(estimate) []float64 {
	x := make([]float64, r.A.Len())
	r.stage(fit.AnchorStage, false, x, func() refine.Outcome {
		copy(x, anchor.Spectral(r.Monitor, &r.Equations))
		if r.NonNeg && floats.Sum(x) < 0 {
			kernel.Scale(x, -1)
		}
		confine(&r.Equations, x, 0)
		return refine.Outcome{Start: r.energy / 2, Loss: r.Value(x)}
	})
	return x
}

// reflected returns a start that comes from reflections, which no minimum traps.
// They carry out of the picture the phase vortices that a descent is left with.
func (r *recovery) reflected(steps int, relaxation float64) func(estimate) []float64 {
	return func(best estimate) []float64 {
		x := slices.Clone(best.x)
		r.stage(reanchor.SearchName, false, x, func() refine.Outcome {
			s := reanchor.New(r.Model)
			s.Found = min(2e-3, best.residual/30)
			return s.Search(x, steps, relaxation, math.Inf(1))
		})
		confine(&r.Equations, x, 0)
		return x
	}
}

// temper replaces an estimate whose residuals show that the instrument is not as
// stated. The last of a descent then fits the model's errors with the parts of x
// that the frames barely determine, and spoils the picture.
func (r *recovery) temper(best estimate) estimate {
	if !r.creepIfPatterned(best) {
		return best
	}
	cautious := r.cautious
	if cautious.residual > math.Sqrt2*best.residual {
		return best
	}
	cautious.confirmed, cautious.mismatched = best.confirmed, true
	return cautious
}

// creepIfPatterned reports whether best has patterned residuals and there is a
// cautious estimate to offer in its place, which it makes once.
func (r *recovery) creepIfPatterned(best estimate) bool {
	if best.exact || r.pattern(best.x) < patterned {
		return false
	}
	if r.cautious.x == nil && r.Monitor.Alive() {
		r.cautious = r.run(sweepStage, r.flat(), r.creep)
	}
	return r.cautious.x != nil
}
