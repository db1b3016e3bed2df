// Package frames recovers an object from the magnitudes of a stack of frames.
// It gives the imaging operators their anchor, and their starters.
package frames

import (
	"context"
	"slices"
	"sync"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/link"
)

// stackOf returns the operator of e if the sweeps suit it.
func stackOf(e *problem.Equations) (*optics.Stack, bool) {
	stack, ok := e.A.Operator().(*optics.Stack)
	return stack, ok && e.Link.Traits().Radial && e.A.Width() == 2
}

// Suits reports whether the sweeps take a model.
func Suits(m *objective.Model) bool {
	_, ok := stackOf(&m.Equations)
	return ok
}

// Unmeasured marks the reals of an imaging operator's unknown that no frame
// sees. It returns nil if there are none.
func Unmeasured(a *design.Design) []bool {
	if _, imaging := a.Operator().(*optics.Stack); !imaging || !a.Diagonal() {
		return nil
	}
	return optics.Unlit(a.ColumnSquares())
}

// Anchor is the recipe for the imaging operators: the mean gradient of the
// intensities at the estimate that sweeps over the frames give. The spectral
// recipes fail where windows overlap only their neighbours.
func Anchor(watch *monitor.Monitor, e *problem.Equations) anchor.Made {
	m := &objective.Model{Equations: *e, Monitor: watch}
	if !Suits(m) {
		return anchor.Made{}
	}
	r := newRecovery(state.New(m, state.Options{Noise: loss.Amplitude}))
	// Without a guess to build or rounds to run, no step can fail.
	best, _ := search.Run(r.fit, func(*state.Fit) (search.Plan, error) { return r.plan(r.flat()), nil })
	best, _ = r.temper(best)
	intensities := *e
	intensities.Link = link.Square()
	return anchor.Made{Direction: anchor.MeanGradient(&intensities, r.toUnknown(best.X)), Name: sweepStage}
}

// Spectral returns the spectral estimate of the object that gave these intensities.
func Spectral(ctx context.Context, stack *optics.Stack, intensities []float64, threads int) (x []float64, passes int) {
	e := &problem.Equations{A: design.New(stack, design.Config{Threads: threads}), Link: link.Square(), Y: intensities}
	x = anchor.Spectral(monitor.New(ctx, e.A, monitor.Settings{}), e)
	return x, e.A.Passes()
}

// recovery fits the amplitudes of some equations, without their regularisers. It
// works on the unknown in which the windows lie.
type recovery struct {
	*sweeper
	fit   *state.Fit
	given *problem.Equations
	// hasPrior is set if they have regularisers.
	hasPrior bool
	// mixed reports whether the masks of any rank are wellMixed.
	mixed func() bool
	// cautious is the estimate of short sweeps, once it has been needed.
	cautious *state.Candidate
	// otherMisfit is the relative residual under the other power, once that has been tried.
	otherMisfit float64
	// spectra is nil unless the given unknown is the picture of the sweeper's.
	spectra *optics.Spectra
}

func newRecovery(f *state.Fit) *recovery {
	e := &f.Model.Equations
	stack, _ := stackOf(e)
	r := &recovery{fit: f, given: e}
	model := &objective.Model{Equations: *e, Loss: loss.Loss{Kind: loss.Gaussian}, Monitor: f.Model.Monitor}
	model.Weights = nil // they enter with the likelihood
	r.hasPrior = model.HasCost()
	model.Link, model.Y, model.Terms = link.Abs(), anchor.Amplitudes(e), problem.Terms(nil, e.NonNeg)
	if stack.IsPictured() {
		// Constraints on the picture mean nothing to one window of its spectrum.
		r.spectra, stack = optics.NewSpectra(stack.Object, e.A.Threads()), stack.Windowed()
		model.A, model.Terms, model.NonNeg = e.A.Beside(stack), nil, false
		model.Fixed = Unmeasured(model.A)
	}
	r.sweeper = newSweeper(model, stack)
	r.mixed = sync.OnceValue(func() bool { return r.A.Any(r.wellMixed()) })
	return r
}

// toUnknown turns the sweeper's estimate into one of the given unknown, within its constraints.
func (r *recovery) toUnknown(x []float64) []float64 {
	if r.spectra == nil {
		return x
	}
	picture := make([]float64, len(x))
	r.spectra.ToPicture(picture, x)
	optics.FixPhase(picture)
	confine(r.given, picture, 0)
	return picture
}

// fromUnknown is the inverse of toUnknown. It returns a new slice.
func (r *recovery) fromUnknown(x []float64) []float64 {
	start := slices.Clone(x)
	if r.spectra != nil {
		r.spectra.ToSpectrum(start, x)
	}
	confine(&r.Equations, start, 0)
	return start
}
