package frames

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/convex/reanchor"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/objective"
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

// run takes x through a phase. The candidate's misfit is the residual of the amplitudes, relative to them.
func (r *recovery) run(name string, x []float64, phase func([]float64) objective.Outcome) *state.Candidate {
	out := r.fit.Stage(name, false, x, func() objective.Outcome { return phase(x) })
	c, residual := state.NewCandidate(r.Model, x), r.relative(out.Loss)
	c.Vote = poll.Vote{Misfit: residual, Exact: residual <= r.tol/4, Witnesses: 1}
	return c
}

// approach takes x toward the nearest minimum, and arrive takes it the rest of the way.
func (r *recovery) approach(x []float64) *state.Candidate { return r.run(sweepStage, x, r.rush) }

func (r *recovery) arrive(e *state.Candidate) *state.Candidate {
	// Under a prior this descent only has to show whether the frames need it.
	most := 5000
	if r.hasPrior {
		most = 100
	}
	if !e.Exact {
		e = r.run(polishStage, e.X, func(x []float64) objective.Outcome { return r.polish(x, most) })
	}
	return e
}

// agree reports whether two estimates are as near each other as their residuals allow.
func (r *recovery) agree(a, b *state.Candidate) bool {
	return r.distance(a.X, b.X, r.A.ColumnSquares()) < 1.5*max(a.Misfit, b.Misfit)
}

// plan descends from start, and then from other starts for as long as the best
// minimum might be a false one.
func (r *recovery) plan(start []float64) search.Plan {
	const alike = 0.05
	var others []func(best *state.Candidate) []float64
	first := func() (c *state.Candidate, _ error) {
		c, others = r.first(start)
		return c, nil
	}
	challenge := func(try int, best *state.Candidate) (*state.Candidate, error) {
		if try == len(others) || r.hasPrior {
			return nil, nil
		}
		return r.arrive(r.approach(others[try](best))), nil
	}
	tiedBefore := false
	same := func(best, other *state.Candidate) bool {
		tied := math.Abs(other.Misfit-best.Misfit) < alike*best.Misfit
		defer func() { tiedBefore = tied }()
		// Errors in the model leave many minima, but all of one depth.
		return tied && (r.agree(best, other) || tiedBefore && r.pattern(best.X) > patterned)
	}
	return search.Plan{Starters: []search.Starter{search.Once(first), r.anchored, challenge}, Same: same}
}

// first descends from start, and lists the starts that may challenge the result.
func (r *recovery) first(start []float64) (best *state.Candidate, others []func(*state.Candidate) []float64) {
	if r.energy == 0 {
		best = state.NewCandidate(r.Model, nil)
		best.Exact = true
		return best, nil
	}
	photons := r.photonNoise()
	r.mayWander = r.stack.Kind == optics.CodedDiffraction && photons < bright
	best = r.approach(start)
	r.mayWander = false
	if r.stack.Kind != optics.CodedDiffraction {
		if best.Misfit > quiet {
			// This comes early, so that a limit on the long search leaves a clean picture.
			r.creepIfPatterned(best)
		}
		return r.arrive(best), append(others, r.reflected(150, 0.9), r.spectral, r.reflected(400, 0.97))
	}
	// Where every frame sees every pixel, false minima fit badly, and the
	// spectral start is so often better that it is tried before any long descent.
	agreed := best.Misfit < min(1.2*photons, bright)
	if best.Misfit > quiet && !agreed && r.Monitor.Alive() {
		other := r.approach(r.spectral(best))
		if agreed = r.agree(best, other); other.Misfit < best.Misfit {
			best = other
		}
	}
	if best = r.arrive(best); best.Exact || agreed || (best.Misfit < quiet && r.mixed() && r.pattern(best.X) < patterned) {
		best.Witnesses = 0
	}
	if best.Misfit < photons {
		return best, nil // no lower minimum would be any nearer the truth
	}
	longest := r.reflected(1000, 0.99)
	if best.Misfit < quiet {
		// Relaxed reflections come to rest at a false minimum that fits so well, as one of a through-focus stack can.
		longest = r.reflected(1500, 1)
	}
	return best, append(others, r.reflected(100, 0.9), r.reflected(300, 0.97), longest)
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

// spectral returns the general start of phase retrieval, which suits an object
// whose phases are far from equal.
func (r *recovery) spectral(*state.Candidate) []float64 {
	x := make([]float64, r.A.Len())
	r.fit.Stage(state.AnchorStage, false, x, func() objective.Outcome {
		copy(x, anchor.Spectral(r.Monitor, &r.Equations))
		if r.NonNeg && floats.Sum(x) < 0 {
			kernel.Scale(x, -1)
		}
		confine(&r.Equations, x, 0)
		return objective.Outcome{Start: r.energy / 2, Loss: r.Value(x)}
	})
	return x
}

// reflected returns a start that comes from reflections, which no minimum traps.
// They carry out of the picture the phase vortices that a descent is left with.
func (r *recovery) reflected(steps int, relaxation float64) func(*state.Candidate) []float64 {
	return func(best *state.Candidate) []float64 {
		x := slices.Clone(best.X)
		r.fit.Stage(reanchor.SearchName, false, x, func() objective.Outcome {
			s := reanchor.New(r.Model)
			s.Found = min(2e-3, best.Misfit/30)
			return s.Search(x, steps, relaxation, math.Inf(1))
		})
		confine(&r.Equations, x, 0)
		return x
	}
}

// temper replaces an estimate whose residuals show that the instrument is not as
// stated. The last of a descent then fits the model's errors with the parts of x
// that the frames barely determine, and spoils the picture.
func (r *recovery) temper(best *state.Candidate) (_ *state.Candidate, mismatched bool) {
	if best.Anchored || !r.creepIfPatterned(best) || r.cautious.Misfit > math.Sqrt2*best.Misfit {
		return best, false
	}
	return r.cautious, true
}

// creepIfPatterned reports whether best has patterned residuals and there is a
// cautious estimate to offer in its place, which it makes once.
func (r *recovery) creepIfPatterned(best *state.Candidate) bool {
	if best.Exact || r.pattern(best.X) < patterned {
		return false
	}
	if r.cautious == nil && r.Monitor.Alive() {
		r.cautious = r.run(sweepStage, r.flat(), r.creep)
	}
	return r.cautious != nil
}
