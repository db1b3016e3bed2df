package frames

import (
	"cmp"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit/calibrate"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/link"
)

// Check refuses a correction of the instrument that the fit cannot make.
func Check(f *state.Fit, led bool) error {
	stack, _ := f.Model.A.Operator().(*optics.Stack)
	asked, blind := f.Instrument.Forced != 0 || f.Instrument.Modes > 1, stack != nil && stack.IsBlind()
	what := "a refined instrument"
	if blind {
		what = "an unknown probe"
	}
	switch {
	case !asked && !blind:
		return nil
	case stack == nil:
		return fault.Inputf("only an imaging operator has an instrument to refine, or modes")
	case f.Instrument.Forced&^calibrate.Possible(stack.Kind) != 0 || (f.Instrument.Modes > 1 && !stack.Kind.Scans()):
		return fault.Inputf("%v has only these parts to refine: %v, and only a scanned probe has modes", stack.Kind, calibrate.Possible(stack.Kind).Names(stack.Kind))
	case f.ConvexOnly:
		return fault.Inputf("%s is not a convex problem: fit it first, and give the result to the convex rounds", what)
	case led:
		return fault.Inputf("%s cannot go with a sparsity, a rank or an l1 penalty: fit it first, or use total variation", what)
	case f.Model.A.Ranks().Size() > 1:
		return fault.Inputf("%s needs all the frames in one process: run it on one rank", what)
	case !mayCalibrate(f):
		return fault.Inputf("%s needs frames that are intensities or amplitudes, and no offsets", what)
	case stack.Frames() < 2:
		return fault.Inputf("%s needs more than one frame", what)
	case blind && f.HasGuess():
		return fault.Inputf("an unknown probe finds its own start: leave out the anchor or the start")
	}
	return nil
}

func mayCalibrate(f *state.Fit) bool {
	degree := f.Model.Link.Traits().Degree
	return Suits(f.Model) && (degree == 1 || degree == 2) && f.Model.Offset == nil && f.Model.A.Ranks().Size() == 1
}

// Plan sweeps over the frames. Unless that meets the equations, it asks whether the instrument is as stated.
func Plan(f *state.Fit) (search.Plan, error) {
	stack, _ := stackOf(&f.Model.Equations)
	i := inquiry{Fit: f, stack: stack, certain: stack.IsBlind() || f.Instrument.Forced != 0 || f.Instrument.Modes > 1}
	if !i.certain && (!mayCalibrate(f) || !i.couldTell()) {
		return asStated(f)
	}
	return search.Plan{Starters: []search.Starter{search.Once(func() (*state.Candidate, error) {
		c, err := i.run()
		if err == nil {
			// Any rounds and challenges have had their turn, within.
			c.Vote, c.Anchored = poll.Vote{}, true
		}
		return c, err
	})}}, nil
}

// inquiry is the work on an instrument that may not be as stated.
type inquiry struct {
	*state.Fit
	stack *optics.Stack
	// certain is set if it must be fitted, whatever the frames say.
	certain bool
}

// couldTell reports whether a calibration could learn anything. With no frames to
// hold out, that takes one that is spoiled or a floor of stray light.
func (i inquiry) couldTell() bool {
	// Under random masks one pixel in a hundred is dimmer than a hundredth of the mean.
	const sample, dimmest, floor, odd = 4096, 100, 0.1, 3
	frames, y := i.stack.Frames(), i.Model.Y
	if frames >= calibrate.FewestFrames || frames == 1 {
		return frames > 1
	}
	var some []float64
	means, stride := make([]float64, frames), max(len(y)/sample, 1)|1
	for m := 0; m < len(y); m += stride {
		if i.Model.Kind(m) == problem.Measured {
			intensity := math.Pow(max(y[m], 0), 2/i.Model.Link.Traits().Degree)
			some = append(some, intensity)
			means[m/i.stack.Frame.Pixels()] += intensity
		}
	}
	slices.Sort(some)
	slices.Sort(means)
	if len(some) == 0 {
		return false
	}
	hasFloor := some[len(some)/dimmest] > floor*some[len(some)/2] && i.Instrument.Allowed.Has(calibrate.Background)
	return hasFloor || odd*means[0] < means[frames/2] || means[frames-1] > odd*means[frames/2]
}

// cheap is the number of pixels in all frames up to which a whole search under a wrong instrument takes seconds.
const cheap = 1 << 18

func (i inquiry) run() (*state.Candidate, error) {
	if i.certain {
		return i.adopt(i.calibrate(nil), nil)
	}
	r := newRecovery(i.Fit)
	first, guide, err := r.firstPoint()
	if err != nil {
		return nil, err
	}
	if len(i.Model.Y) > cheap && r.energy > 0 && i.stack.Frames() >= calibrate.FewestFrames {
		if rough := r.approach(first); rough.Misfit > quiet {
			warning := r.otherPower(rough)
			found := i.calibrate(first)
			c, err := i.adopt(found, nil)
			if err == nil && warning != "" && r.otherMisfit < found.Misfit && !slices.ContainsFunc(c.Findings, isOtherPower) {
				c.Notef(verdict.Warning, otherPowerCode, "%s", warning)
			}
			return c, err
		}
	}
	stated, err := r.search(first, guide)
	if err != nil || stated.Misfit < 100*i.Tol() || r.energy == 0 || i.Stopped() {
		return stated, err
	}
	// A background and the wrong power look much alike, so the better fit decides.
	found := i.calibrate(r.fromUnknown(stated.X))
	if slices.ContainsFunc(stated.Findings, isOtherPower) && r.otherMisfit < found.Misfit {
		return stated, nil
	}
	return i.adopt(found, stated)
}

func isOtherPower(f verdict.Finding) bool { return f.Code == otherPowerCode }

func (i inquiry) calibrate(start []float64) *calibrate.Result {
	m, given := i.Model, i.stack.Instrument
	unlit := Unmeasured(m.A)
	// Whatever has the object's shape holds it to that.
	given.Elastic = given.Elastic && len(m.Terms) == 0 && !i.HasGuess() && (m.Fixed == nil || slices.Equal(m.Fixed, unlit))
	options := i.Instrument
	options.Start, options.Threads = kernel.Complexes(start), m.A.Threads()
	found := calibrate.Run(m.Monitor, given, calibrate.Frames{Values: m.Y, Kinds: m.Kinds, Intensities: m.IsIntensity()}, options)
	m.A.AddPasses(found.Passes)
	left := found.HeldOut / found.Baseline
	i.Record(state.Stage{Name: calibrate.Stage, Gain: 1 - left*left, Iterations: found.Sweeps, Passes: found.Passes})
	return found
}

// adopt returns the candidate of a calibration. Stated is that of the instrument as given, or nil.
func (i inquiry) adopt(found *calibrate.Result, stated *state.Candidate) (c *state.Candidate, err error) {
	changed := found.Kept != 0 || found.Axes != calibrate.Axes{} || found.Spoiled != nil
	if !changed && stated != nil && !stated.Final {
		// The choice of the noise finds the outliers of a right instrument more surely.
		found.Hot = nil
	}
	// A fitted instrument has errors of its own, which a full descent would put into the picture.
	settled := found.Kept.Has(calibrate.Probe) || found.Wanted != "" || (found.Kept != 0 && !math.IsNaN(found.HeldOut)) || i.Stopped()
	if c = stated; changed || found.Hot != nil || c == nil {
		m, err := i.corrected(found)
		if err != nil {
			return nil, err
		}
		if inner := i.On(m); settled {
			c = settle(inner, found)
		} else if c, err = newRecovery(inner).search(kernel.Reals(found.Object), nil); err != nil {
			return nil, err
		}
		if stated != nil && len(stated.Guide) == len(c.X) {
			c.Guide = stated.Guide
		}
	}
	c.Calibration, c.Findings = found, append(c.Findings, findings(found)...)
	return c, nil
}

// settle makes a candidate of the calibration's own object. Only a prior, a
// constraint or another loss moves it further.
func settle(f *state.Fit, found *calibrate.Result) *state.Candidate {
	m, x := f.Model, kernel.Reals(found.Object)
	if stack := m.A.Operator().(*optics.Stack); stack.IsPictured() {
		x = make([]float64, len(x))
		optics.NewSpectra(stack.Object, m.A.Threads()).ToPicture(x, kernel.Reals(found.Object))
	}
	c := state.NewCandidate(m, x)
	if c.Converged, c.Identified, c.Minimize = true, true, inBouts; m.IsIntensity() {
		c.Model.Loss.Kind = loss.Amplitude
	}
	optics.FixPhase(x)
	confine(&m.Equations, x, 0)
	asked := f.Noise != loss.Auto && f.Noise != c.Model.Loss.Kind || m.Weights != nil
	c.Final = !asked && c.Turns() && !m.A.Operator().(*optics.Stack).IsPictured() && (m.Fixed == nil || slices.Equal(m.Fixed, unlitReals(found.Light)))
	if m.HasCost() {
		c.Model.Loss.Kind = cmp.Or(f.Noise, c.Model.Loss.Kind)
		regularise(f, c)
	}
	return c
}

func unlitReals(light []float64) (fixed []bool) {
	for _, dark := range optics.Unlit(light) {
		fixed = append(fixed, dark, dark)
	}
	return fixed
}

// modal is a radial link whose block is one pixel of each of a probe's modes.
type modal struct {
	link.Link
	modes int
}

func (g modal) Traits() link.Traits {
	traits := g.Link.Traits()
	traits.Group = g.modes
	return traits
}

// corrected returns the equations of the object under a calibrated instrument.
func (i inquiry) corrected(found *calibrate.Result) (*objective.Model, error) {
	stack, err := found.Instrument.Stack()
	if err != nil {
		return nil, err
	}
	given, pixels := i.Model, stack.Frame.Pixels()
	m := given.With(given.Loss)
	if i.stack.IsPictured() {
		stack = stack.Pictured()
	} else {
		m.Fixed = unlitReals(found.Light)
		if unlit := Unmeasured(given.A); given.Fixed != nil && !slices.Equal(given.Fixed, unlit) {
			m.Fixed = either(m.Fixed, given.Fixed)
		}
	}
	if m.A = given.A.Beside(stack).With(1, stack.Modes()); stack.Modes() > 1 {
		m.Link = modal{given.Link, stack.Modes()}
	}
	if stray := found.Instrument.Background; stray != nil {
		m.Y = make([]float64, len(given.Y))
		for at, y := range given.Y {
			if m.Y[at] = y - stray[at%len(stray)]; !given.IsIntensity() {
				m.Y[at] = math.Sqrt(max(y*max(y, 0)-stray[at%len(stray)], 0))
			}
		}
	}
	if len(found.Spoiled)+len(found.Hot) > 0 {
		m.Kinds = make([]problem.Kind, len(m.Y))
		copy(m.Kinds, given.Kinds)
		for _, at := range found.Hot {
			m.Kinds[at] = problem.Missing
		}
		for _, frame := range found.Spoiled {
			copy(m.Kinds[frame*pixels:], slices.Repeat([]problem.Kind{problem.Missing}, pixels))
		}
	}
	return m, nil
}

// either marks what a, which may be nil, or b does.
func either(a, b []bool) []bool {
	both := slices.Clone(b)
	for i, is := range a {
		both[i] = both[i] || is
	}
	return both
}
