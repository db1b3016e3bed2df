package frames

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/num/disjoint"
	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

// fewPoints is the number of pixels below which an object may fit its frames
// as well in another place.
const fewPoints = 8

// doubt returns a reason not to trust an estimate that only the sweeps can see, if there is one.
func (r *recovery) doubt(c, found *state.Candidate, confirmed bool) (none verdict.Finding) {
	switch stray := r.strayFrame(); {
	case !r.Monitor.Alive():
	case stray > 0:
		return verdict.Findingf(verdict.Doubt, "no_overlap", "no chain of overlapping windows joins frame %d to the brightest, so their parts of the object have unrelated phases: let the windows overlap", stray)
	case found.Exact:
		return r.identify(c, found.X)
	case r.isPattern() && confirmed:
		c.Notef(verdict.NotExact, "picture_repeats", "two random starts gave this picture, up to a shift and its twin, which one pattern cannot tell apart")
	case !confirmed:
		// The likelihood may yet find an answer that meets all but some outliers, and that must be tested.
		c.Identified = r.mixed() || r.stack.Kind != optics.CodedDiffraction || r.isPattern()
		effect := verdict.Doubt
		if r.stack.Kind == optics.CodedDiffraction && len(r.energies) > 1 {
			effect = verdict.DoubtUnlessMet
		}
		return verdict.Findingf(effect, "starts_disagree", "different starts ended at different objects, so this may be a false minimum: add frames, let the windows overlap more, or give a support, a prior or an anchor")
	case found.Anchored:
		// The sweeps cannot test an answer that has outliers.
		c.Identified = r.mixed() || r.stack.Kind != optics.CodedDiffraction
	}
	return none
}

// identify settles whether frames that x fits exactly single it out, at less cost
// than the general test of the Jacobian. It returns a doubt if they do not, and may improve x.
func (r *recovery) identify(c *state.Candidate, x []float64) (none verdict.Finding) {
	switch {
	case len(r.energies) == 1:
		c.Notef(verdict.NotExact, "one_frame", "the equations hold, but one frame often fits a shifted or mirrored object as well")
	case r.stack.Kind == optics.CodedDiffraction && r.energy > 0 && countPoints(x) < fewPoints:
		c.Notef(verdict.NotExact, "few_points", "the equations hold, but the object is a few points, which might fit them in other places too")
	}
	if r.energy == 0 || r.mixed() {
		return none
	}
	// A large disturbance dies away only if nothing nearby fits as well.
	disturbed, random := slices.Clone(x), r.fit.Random(0)
	size := kernel.Norm(x) / math.Sqrt(float64(r.Free())) / 2
	for i := range disturbed {
		disturbed[i] += size * random.NormFloat64()
	}
	confine(&r.Equations, disturbed, 0)
	again := r.arrive(r.approach(disturbed))
	distance, tol := r.distance(x, again.X, nil), r.Monitor.Tol
	if again.Exact && tol < distance && distance <= 0.01 {
		// Where some pixels have little light, a small residual is not yet a small error.
		r.tol = max(tol*tol/distance/10, 1e-13)
		r.arrive(r.approach(x))
		distance = r.distance(x, r.arrive(r.approach(again.X)).X, nil)
	}
	switch {
	case !again.Exact:
		c.Identified = false
	case distance > max(0.01, 100*tol):
		return verdict.Findingf(verdict.Doubt, "undetermined", "the equations hold, but so they do for an object that differs by %.2g of this one: add frames that differ more, let the windows overlap more, or give a support or a prior", distance)
	case distance > 10*tol:
		c.Notef(verdict.NotExact, "dim_pixels", "the equations hold, but some pixels have so little light that the answer is known only to about %.0e", distance)
	}
	return none
}

func countPoints(x []float64) (count int) {
	floor := 1e-4 * kernel.MaxAbs(x)
	for _, v := range kernel.Complexes(x) {
		if square(v) > floor*floor {
			count++
		}
	}
	return count
}

// wellMixed reports whether this rank's first three masks are as unlike as random
// ones, and all pixels are well lit. Such frames determine an object.
func (r *recovery) wellMixed() bool {
	const (
		masks, leastPixels = 3, 1024
		// peak is far above the largest of any number of exponential variates of mean 1.
		peak = 50
	)
	s, light := r.stack, r.A.ColumnSquares()
	if s.Kind != optics.CodedDiffraction || s.Frames() < masks || s.Cols < leastPixels || floats.Min(light) < dimmest*kernel.MaxAbs(light) {
		return false
	}
	team, mixed := fft.New(s.Frame.Rows, s.Frame.Cols).NewTeam(r.A.Threads()), pages.Make[complex128](s.Cols)
	for k := range masks {
		clear(mixed)
		fft.AddConjProduct(mixed, s.Mask(k), s.Mask((k+1)%masks))
		team.Transform(mixed, fft.Forward)
		parts := kernel.Reals(mixed)
		if top := kernel.MaxAbs(parts); top*top >= peak*kernel.Dot(parts, parts)/float64(s.Cols) {
			return false
		}
	}
	return true
}

// strayFrame returns the first frame, from 1, that no chain of overlapping windows
// joins to the brightest, or 0. Its part of the object has a phase of its own.
func (r *recovery) strayFrame() int {
	s := r.stack
	if s.Kind == optics.CodedDiffraction || r.given.NonNeg {
		return 0
	}
	var corners []float64
	for k := range s.Frames() {
		corners = append(corners, float64(s.Corner(k)[0]*s.Object.Cols+s.Corner(k)[1]))
	}
	var lit []int
	for i, v := range s.Mask(0) {
		if v != 0 {
			lit = append(lit, i/s.Frame.Cols*s.Object.Cols+i%s.Frame.Cols)
		}
	}
	groups, lastSeenBy := disjoint.New(len(r.energies)), slices.Repeat([]int{-1}, s.Cols)
	for k, corner := range r.A.Gather(corners) {
		for _, offset := range lit {
			if pixel := int(corner) + offset; !r.IsFixed(2 * pixel) {
				if other := lastSeenBy[pixel]; other >= 0 {
					groups.Join(other, k)
				}
				lastSeenBy[pixel] = k
			}
		}
	}
	for k, energy := range r.energies {
		if energy > 0 && groups.Root(k) != groups.Root(r.brightFirst[0]) {
			return k + 1
		}
	}
	return 0
}
