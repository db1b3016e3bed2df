package frames_test

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/scene"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/reg"
)

// rig is a true instrument, and the one that the fit is told.
type rig struct {
	truth, told optics.Instrument
	// spoil, unless nil, changes the frames.
	spoil func(y []float64)
}

const photons = 500

// spiral is a scan of 70 fractional positions with a defocused probe.
func spiral() *rig {
	in := optics.Instrument{Kind: optics.Ptychography, Object: side(56), Frame: side(24), Probes: [][]complex128{scene.Lens(side(24), 0.7, 5)}}
	for k := range 70 {
		p := cmplx.Rect(1.7*math.Sqrt(float64(k)), 2.39996*float64(k))
		in.Positions = append(in.Positions, [2]float64{16 + real(p), 16 + imag(p)})
	}
	return &rig{truth: in, told: in}
}

func microscope() *rig {
	in := optics.Instrument{Kind: optics.FourierPtychography, Object: side(64), Frame: side(24), Probes: [][]complex128{scene.Lens(side(24), 0.7, 1.5)}}
	for k := range 81 {
		in.Positions = append(in.Positions, [2]float64{float64(4 + k/9*4), float64(4 + k%9*4)})
	}
	return &rig{truth: in, told: in}
}

func (r *rig) with(change func(r *rig)) *rig {
	change(r)
	return r
}

func (r *rig) blind() *rig {
	r.told.Probes, r.told.Elastic = nil, true
	return r
}

func mapped(positions [][2]float64, f func(p [2]float64) [2]float64) (to [][2]float64) {
	for _, p := range positions {
		to = append(to, f(p))
	}
	return to
}

// expose returns the problem of the counts, and their means.
func (r *rig) expose() (p anchored.Problem, means []float64) {
	stack := must(r.truth.Stack())
	x := visible(stack)
	kernel.Scale(x, math.Sqrt(photons*float64(stack.Frames()*stack.Frame.Pixels())/kernel.Dot(stack.Light(), squares(x))))
	means = stack.Intensities(x)
	y := synth.Noise{Kind: synth.Poisson}.Apply(means, 1)
	if r.spoil != nil {
		r.spoil(y)
	}
	return problemOf(must(r.told.Stack()), y), means
}

func squares(x []float64) (light []float64) {
	for _, v := range kernel.Complexes(x) {
		light = append(light, real(v*cmplx.Conj(v)))
	}
	return light
}

func amplitudeGap(a, b []float64) float64 {
	var gap, length float64
	for m, y := range b {
		gap, length = gap+math.Pow(math.Sqrt(max(a[m], 0))-math.Sqrt(y), 2), length+y
	}
	return math.Sqrt(gap / length)
}

func codes(e *anchored.Estimate) (all []string) {
	for _, f := range e.Findings {
		all = append(all, f.Code)
	}
	return all
}

func TestInstrumentsAreCorrected(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		*rig
		refined, code string
	}{
		"right":   {spiral(), "", "converged"},
		"unknown": {spiral().blind(), "probe", "converged"},
		"swapped": {spiral().blind().with(func(r *rig) {
			r.told.Positions = mapped(r.told.Positions, func(p [2]float64) [2]float64 { return [2]float64{32 - p[1], p[0]} })
		}), "probe", "scan_axes"},
		"transposed": {spiral().with(func(r *rig) { r.truth.Transposed = true }), "", "transposed_frames"},
		"shaken": {spiral().with(func(r *rig) {
			r.told.Positions = mapped(r.told.Positions, func(p [2]float64) [2]float64 {
				return [2]float64{p[0] + 1.6*(random.Float64()-0.5), p[1] + 1.6*(random.Float64()-0.5)}
			})
		}), "positions", "converged"},
		"two modes": {spiral().blind().with(func(r *rig) {
			second := slices.Clone(r.truth.Probes[0])
			for i := range second {
				second[i] *= complex(float64(i%24-12)/8, 0)
			}
			r.truth.Probes = append(r.truth.Probes, second)
		}), "probe", "converged"},
		"flickering": {spiral().with(func(r *rig) {
			for k := range 70 {
				r.truth.Gains = append(r.truth.Gains, 1+0.3*math.Sin(float64(k*k)))
			}
		}), "gains", "converged"},
		"spoiled": {spiral().blind().with(func(r *rig) {
			r.spoil = func(y []float64) {
				clear(y[9*576:][:576])
				kernel.Scale(y[30*576:][:576], 10)
				for m := 100; m < len(y); m += 576 {
					y[m] = 100 * photons
				}
			}
		}), "probe", "spoiled_frames"},
		"near field": {spiral().with(func(r *rig) {
			r.truth.Kind, r.truth.Transfer = optics.NearField, optics.Beam{Frame: side(24), Wavelength: 0.01, Pixel: [2]float64{1, 1}}.Transfer(1200)
			r.truth.Probes = [][]complex128{scene.Lens(side(24), 0.95, 1)}
			r.told = r.truth
		}).blind(), "probe", "converged"},
		"aberrated":   {microscope().with(func(r *rig) { r.told.Probes = [][]complex128{scene.Lens(side(24), 0.65, 0)} }), "pupil", "converged"},
		"stray light": {microscope().with(func(r *rig) { r.truth.Background = []float64{20} }), "background", "background"},
		"misplaced": {microscope().with(func(r *rig) {
			r.told.Positions = mapped(r.told.Positions, func(p [2]float64) [2]float64 { return [2]float64{p[0] + 0.09*(p[1]-20), p[1] - 0.09*(p[0]-20)} })
		}), "positions", "converged"},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "unknown" {
				t.Skip("one case is enough for a short run")
			}
			p, means := c.expose()
			e := fit(p)
			refined := ""
			for _, part := range e.Instrument.Refined {
				refined += string(part)
			}
			if e.Verdict != anchored.Plausible || !strings.Contains(refined, c.refined) || (c.refined == "" && refined != "") || !slices.Contains(codes(e), c.code) {
				t.Errorf("%s (%s), with %q refined and the findings %v", e.Verdict, e.Reason, refined, codes(e))
			}
			// The fit never sees the means, so only a right picture and instrument come this near them.
			noise := amplitudeGap(synth.Noise{Kind: synth.Poisson}.Apply(means, 2), means)
			if gap := amplitudeGap(e.Instrument.Design.(*optics.Stack).Intensities(e.X.Flat()), means); !(gap < 1.5*noise) {
				t.Errorf("the frames are %.3g from their means, and photons alone leave %.3g", gap, noise)
			}
			if !(e.HeldOut < e.HeldOutBaseline/2) || !(e.Resolution < 4) {
				t.Errorf("held out %.3g, baseline %.3g, resolution %.3g", e.HeldOut, e.HeldOutBaseline, e.Resolution)
			}
			if name == "spoiled" && !slices.Equal(e.Instrument.LeftOut, []int{9, 30}) {
				t.Errorf("frames %v were left out", e.Instrument.LeftOut)
			}
		})
	}
}

func TestBadPicturesAreDoubtful(t *testing.T) {
	none := []anchored.Refinement{anchored.RefineNone}
	for name, c := range map[string]struct {
		*rig
		refine []anchored.Refinement
		code   string
	}{
		"a wrong probe that must stay": {spiral().with(func(r *rig) { r.told.Probes = [][]complex128{scene.Lens(side(24), 0.7, 4)} }), none, "wrong_instrument"},
		"frames out of order": {spiral().blind().with(func(r *rig) {
			r.told.Positions = slices.Concat(r.told.Positions[1:], r.told.Positions[:1])
			rand.New(rand.NewPCG(1, 1)).Shuffle(70, func(i, j int) { r.told.Positions[i], r.told.Positions[j] = r.told.Positions[j], r.told.Positions[i] })
		}), nil, ""},
		"little overlap": {spiral().with(func(r *rig) {
			r.truth.Object, r.truth.Positions = side(88), optics.Positions(scene.Raster(side(88), side(24), 15, 1))
			r.told = r.truth
		}), nil, "little_overlap"},
		"too few frames for a probe": {spiral().with(func(r *rig) {
			r.truth.Positions = r.truth.Positions[:9]
			r.told = r.truth
		}).blind(), nil, "few_frames"},
	} {
		if testing.Short() && c.refine == nil {
			continue
		}
		p, _ := c.expose()
		e := must(anchored.Fit(context.Background(), p, anchored.FitOptions{Refine: c.refine}))
		if e.Verdict != anchored.Doubtful || (c.code != "" && codes(e)[0] != c.code) {
			t.Errorf("%s: %s, with the findings %v", name, e.Verdict, codes(e))
		}
	}
}

func TestFractionalPositionsAreExactWithoutCalibration(t *testing.T) {
	s := must(spiral().truth.Stack())
	e := fit(problemOf(s, s.Intensities(visible(s))))
	if e.Verdict == anchored.Doubtful || e.RMS > 1e-5 || e.Instrument.Light != nil || !math.IsNaN(e.HeldOut) {
		t.Errorf("%s (%s), RMS %.2g, stages %v", e.Verdict, e.Reason, e.RMS, e.Stages)
	}
}

func TestAPriorAppliesUnderAFittedProbeWithModes(t *testing.T) {
	p, _ := spiral().blind().expose()
	variation := func(o anchored.FitOptions) float64 {
		o.Modes = 2
		e := must(anchored.Fit(context.Background(), p, o))
		if e.Verdict != anchored.Plausible || len(e.Instrument.Probes) != 2 {
			t.Errorf("%s (%s), with %d modes", e.Verdict, e.Reason, len(e.Instrument.Probes))
		}
		x, sum := e.X.Complex(), 0.0
		for i, lit := range optics.Lit(e.Instrument.Light, 0.3) {
			if lit {
				sum += cmplx.Abs(x[i+1] - x[i])
			}
		}
		return sum
	}
	plain := variation(anchored.FitOptions{})
	p.Regularizers = []reg.Regularizer{reg.TV(10*anchored.UsualTV(70*576), 56, 56)}
	if smooth := variation(anchored.FitOptions{}); !(smooth < 0.95*plain) {
		t.Errorf("the variation is %.4g with the prior, and %.4g without", smooth, plain)
	}
}

func TestCalibrationDoesNotDependOnTheThreads(t *testing.T) {
	r := spiral().with(func(r *rig) {
		r.truth.Object, r.truth.Frame, r.truth.Probes = side(64), side(16), [][]complex128{scene.Lens(side(16), 0.7, 3)}
		r.truth.Positions = optics.Positions(scene.Raster(side(64), side(16), 4, 1))
		r.told = r.truth
	}).blind()
	p, _ := r.expose()
	on := func(threads int) *anchored.Estimate {
		return must(anchored.Fit(context.Background(), p, anchored.FitOptions{Options: anchored.Options{Threads: threads}}))
	}
	if one, four := on(1), on(4); !slices.Equal(one.X.Flat(), four.X.Flat()) || one.Verdict != anchored.Plausible {
		t.Errorf("the answers differ, or the verdict is %s (%s)", one.Verdict, one.Reason)
	}
}

func TestCalibrationKeepsToLimits(t *testing.T) {
	p, _ := spiral().blind().expose()
	canceled, cancel := context.WithCancel(context.Background())
	cancel()
	for limit, ctx := range map[int]context.Context{0: canceled, 2: context.Background(), 40: context.Background()} {
		e := must(anchored.Fit(ctx, p, anchored.FitOptions{Options: anchored.Options{MaxIter: limit}}))
		if e.Verdict != anchored.Doubtful || e.Stopped == "" || e.Iterations > limit || math.IsNaN(kernel.Norm(e.X.Flat())) {
			t.Errorf("at a limit of %d: %s, stopped %q after %d iterations", limit, e.Verdict, e.Stopped, e.Iterations)
		}
	}
}

func TestWhatCannotBeFittedIsRefused(t *testing.T) {
	p, _ := spiral().blind().expose()
	refused := func(err error, want string) {
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input that says %q", err, want)
		}
	}
	for want, o := range map[string]anchored.FitOptions{
		"not a convex": {ConvexOnly: true}, "sparsity": {Sparsity: 3}, "no pupil": {Refine: []anchored.Refinement{anchored.RefinePupil}},
	} {
		_, err := anchored.Fit(context.Background(), p, o)
		refused(err, want)
	}
	_, err := anchored.Solve(context.Background(), p, anchored.SolveOptions{Options: anchored.Options{MaxIter: 1}})
	refused(err, "probe")
	cluster.Simulate(2, func(ranks cluster.Reducer) {
		s := p.Design.(*optics.Stack)
		own := problemOf(s, slices.Repeat([]float64{1}, 35*576))
		own.Design = design.Distribute(s.Part(35*ranks.Rank(), 35*ranks.Rank()+35), ranks)
		_, err := anchored.Fit(context.Background(), own, anchored.FitOptions{})
		refused(err, "one rank")
	})
}

func TestOnePatternWithALooseSupport(t *testing.T) {
	size, random := side(48), rand.New(rand.NewPCG(3, 3))
	s, truth := must(optics.Coded(size, [][]complex128{slices.Repeat([]complex128{1}, size.Pixels())})), make([]complex128, size.Pixels())
	p := problemOf(s, []float64{0})
	for i := range truth {
		r, c := i/48, i%48
		if p.Support = append(p.Support, r < 24 && c < 24); r < 18 && c < 10+r/2 {
			truth[i] = complex(0.3+random.Float64(), 0)
		}
	}
	p.Observed, p.NonNeg = problemOf(s, s.Intensities(kernel.Reals(truth))).Observed, true
	e := fit(p)
	aligned, _ := optics.Align(e.X.Complex(), truth, size, true)
	if d := distance(e.X, kernel.Reals(aligned)); e.Verdict != anchored.Plausible || !(d < 1e-4) {
		t.Errorf("%s (%s) with error %.2g", e.Verdict, e.Reason, d)
	}
}
