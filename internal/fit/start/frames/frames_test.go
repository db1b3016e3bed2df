package frames_test

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/scene"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
)

func side(n int) optics.Size { return optics.Size{Rows: n, Cols: n} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func coded(size optics.Size, masks int) *optics.Stack {
	return must(optics.Coded(size, scene.Masks(size, masks, 1)))
}

func scanned(kind optics.Kind, step int) *optics.Stack {
	object, frame := side(32), side(16)
	return must(optics.Scanned(kind, object, frame, scene.Lens(frame, 0.75, 3), scene.Raster(object, frame, step, 1)))
}

func speckle(size optics.Size, seed uint64) []float64 {
	rng, x := rand.New(rand.NewPCG(seed, 7)), make([]float64, 2*size.Pixels())
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

// visible returns the drawn object as the stack's unknown, without what no frame sees.
func visible(s *optics.Stack) []float64 {
	x := kernel.Reals(scene.Object(s.Object))
	if s.IsSpectrum() {
		optics.NewSpectra(s.Object, 1).ToSpectrum(x, slices.Clone(x))
	}
	for i, dark := range optics.Unlit(s.GramDiagonal()) {
		if dark {
			x[2*i], x[2*i+1] = 0, 0
		}
	}
	return x
}

func problemOf(s *optics.Stack, y []float64) anchored.Problem {
	return anchored.Problem{Design: s, Link: link.Square(), Observed: mat.NewVecDense(len(y), y)}
}

func fit(p anchored.Problem) *anchored.Estimate {
	return must(anchored.Fit(context.Background(), p, anchored.FitOptions{}))
}

// distance is the relative error of x at its best global phase.
func distance(x anchored.Point, truth []float64) float64 {
	got, want := x.Complex(), kernel.Complexes(truth)
	var inner complex128
	for i, v := range got {
		inner += want[i] * cmplx.Conj(v)
	}
	for i := range got {
		got[i] *= cmplx.Rect(1, cmplx.Phase(inner))
	}
	return floats.Distance(kernel.Reals(got), truth, 2) / floats.Norm(truth, 2)
}

func wantExact(t *testing.T, e *anchored.Estimate, truth []float64, mostPasses int) {
	t.Helper()
	if d := distance(e.X, truth); e.Verdict != anchored.Exact || !(d < 1e-5) || e.Passes > mostPasses {
		t.Errorf("%s (%s) with error %.1e after %d passes, want exact within %d", e.Verdict, e.Reason, d, e.Passes, mostPasses)
	}
}

func TestFourMasksRecoverAnySize(t *testing.T) {
	for _, size := range []optics.Size{{Rows: 8, Cols: 8}, {Rows: 1, Cols: 200}, {Rows: 31, Cols: 37}, {Rows: 48, Cols: 20}} {
		for name, truth := range map[string][]float64{"drawn": kernel.Reals(scene.Object(size)), "speckle": speckle(size, 1)} {
			t.Run(fmt.Sprint(size, " ", name), func(t *testing.T) {
				s := coded(size, 4)
				wantExact(t, fit(problemOf(s, s.Intensities(truth))), truth, 400)
			})
		}
	}
}

func TestSweepsAloneFindSpeckle(t *testing.T) {
	s, truth := coded(side(64), 6), speckle(side(64), 1)
	wantExact(t, fit(problemOf(s, s.Intensities(truth))), truth, 25)
}

func TestEveryInstrumentFitsAndSolves(t *testing.T) {
	for _, s := range []*optics.Stack{coded(side(32), 4), scanned(optics.Ptychography, 3), scanned(optics.FourierPtychography, 3)} {
		t.Run(s.Kind.String(), func(t *testing.T) {
			truth := visible(s)
			p := problemOf(s, s.Intensities(truth))
			wantExact(t, fit(p), truth, 600)
			solution := must(anchored.Solve(context.Background(), p, anchored.SolveOptions{}))
			if d := distance(solution.X, truth); solution.Status != anchored.Optimal || !(d < 1e-5) {
				t.Errorf("solve is %s with error %.1e", solution.Status, d)
			}
		})
	}
}

func TestThePapersAnchorStartsAFit(t *testing.T) {
	for _, s := range []*optics.Stack{coded(side(32), 4), scanned(optics.Ptychography, 3), scanned(optics.FourierPtychography, 3)} {
		truth := visible(s)
		o := anchored.FitOptions{Anchor: anchored.HessianAnchor(nil, nil)}
		wantExact(t, must(anchored.Fit(context.Background(), problemOf(s, s.Intensities(truth)), o)), truth, 2000)
	}
}

func TestPriorsSaveMasks(t *testing.T) {
	s := coded(side(32), 2)
	truth := visible(s)
	for i := 0; i < len(truth); i += 2 {
		truth[i], truth[i+1] = math.Hypot(truth[i], truth[i+1]), 0
	}
	p := problemOf(s, s.Intensities(truth))
	p.NonNeg = true
	wantExact(t, fit(p), truth, 400)

	truth = speckle(s.Object, 2)
	clear(truth[len(truth)/2:])
	p = problemOf(s, s.Intensities(truth))
	for i := range s.Cols {
		p.Support = append(p.Support, i < s.Cols/2)
	}
	wantExact(t, fit(p), truth, 800)
}

func TestRealObjectUnderFourierPtychography(t *testing.T) {
	s := scanned(optics.FourierPtychography, 3).Pictured()
	truth := make([]float64, 2*s.Cols)
	for i := range s.Cols {
		truth[2*i] = 2 + math.Sin(2*math.Pi*float64(i%32)/8) + math.Cos(2*math.Pi*float64(i/32)*5/32)
	}
	p := problemOf(s, s.Intensities(truth))
	p.Real = true
	// The frames barely determine this object, and the verdict must say so or be right.
	e := fit(p)
	otherDoubt := e.Verdict == anchored.Doubtful && !strings.Contains(e.Reason, "undetermined")
	if d := distance(e.X, truth); otherDoubt || !(d < 1e-3) || (e.Verdict == anchored.Exact && d > 1e-5) {
		t.Errorf("%s (%s) with error %.1e", e.Verdict, e.Reason, d)
	}
}

func TestDeadAndSaturatedPixels(t *testing.T) {
	s := coded(side(32), 6)
	truth := visible(s)
	y := s.Intensities(truth)
	level := 2 * floats.Sum(y) / float64(len(y))
	p := problemOf(s, y)
	p.Missing, p.Saturated = make([]bool, len(y)), make([]bool, len(y))
	for m := range y {
		p.Saturated[m], p.Missing[m] = y[m] >= level, m%17 == 0
		if y[m] = min(y[m], level); p.Missing[m] {
			y[m] = 1e6
		}
	}
	wantExact(t, fit(p), truth, 400)
}

func TestHotPixelsAreLeftOut(t *testing.T) {
	for _, s := range []*optics.Stack{coded(side(32), 6), scanned(optics.Ptychography, 3)} {
		truth := visible(s)
		y := s.Intensities(truth)
		spoiled := synth.Spoil(y, 0.02, 1)
		e := fit(problemOf(s, y))
		if d := distance(e.X, truth); e.Verdict == anchored.Doubtful || !(d < 1e-4) || len(e.Outliers) > len(spoiled) || e.Passes > 2500 {
			t.Errorf("%v: %s (%s) with error %.1e and %d of %d outliers after %d passes", s.Kind, e.Verdict, e.Reason, d, len(e.Outliers), len(spoiled), e.Passes)
		}
	}
}

func TestTotalVariationHelpsAtLowCounts(t *testing.T) {
	s := coded(side(48), 4)
	truth := visible(s)
	kernel.Scale(truth, 6)
	p := problemOf(s, synth.Noise{Kind: synth.Poisson}.Apply(s.Intensities(truth), 1))
	plain := fit(p)
	p.Regularizers = []reg.Regularizer{reg.TV(0.65/math.Sqrt(float64(s.Rows)), 48, 48)}
	smooth := fit(p)
	if with, without := distance(smooth.X, truth), distance(plain.X, truth); !(with < 0.6*without) || smooth.Verdict != anchored.Plausible {
		t.Errorf("the error is %.3g with the prior (%s) and %.3g without", with, smooth.Verdict, without)
	}
	if plain.Noise != anchored.NoisePoisson {
		t.Errorf("photon counts were taken for %s noise", plain.Noise)
	}
}

func TestOpenProblemsAreDoubtful(t *testing.T) {
	size := side(16)
	same := must(optics.Coded(size, slices.Repeat(scene.Masks(size, 1, 1), 4)))
	corners := [][2]int{{0, 0}, {1, 2}, {2, 0}, {3, 3}, {0, 3}, {20, 20}, {21, 22}, {22, 20}, {23, 23}, {20, 23}}
	apart := must(optics.Scanned(optics.Ptychography, side(40), size, scene.Masks(size, 1, 1)[0], corners))
	for name, s := range map[string]*optics.Stack{"one mask": coded(size, 1), "equal masks": same, "two islands": apart} {
		if e := fit(problemOf(s, s.Intensities(visible(s)))); e.Verdict != anchored.Doubtful {
			t.Errorf("%s: the verdict is %s: %s", name, e.Verdict, e.Reason)
		}
	}
}

func TestFramesInTheWrongOrderAreDoubtful(t *testing.T) {
	s := coded(side(24), 6)
	y := s.Intensities(visible(s))
	if e := fit(problemOf(s, slices.Concat(y[s.Cols:], y[:s.Cols]))); e.Verdict != anchored.Doubtful {
		t.Errorf("the verdict is %s: %s", e.Verdict, e.Reason)
	}
}

func TestTheOtherPowerIsSuggested(t *testing.T) {
	s := coded(side(24), 6)
	intensities := s.Intensities(visible(s))
	amplitudes := make([]float64, len(intensities))
	for m, y := range intensities {
		amplitudes[m] = math.Sqrt(y)
	}
	for _, c := range []struct {
		y    []float64
		link link.Link
		want string
	}{{intensities, link.Abs(), "try the square model"}, {amplitudes, link.Square(), "try the abs model"}, {amplitudes, link.Abs(), ""}} {
		p := problemOf(s, c.y)
		p.Link = c.link
		if got := strings.Join(fit(p).Warnings, "\n"); !strings.Contains(got, c.want) || (c.want == "" && got != "") {
			t.Errorf("the warnings are %q, want %q", got, c.want)
		}
	}
}

func TestAWrongPupilIsReportedEvenAtALimit(t *testing.T) {
	s := scanned(optics.FourierPtychography, 3)
	y := s.Intensities(visible(s))
	wrong := must(optics.Scanned(s.Kind, s.Object, s.Frame, scene.Lens(s.Frame, 0.65, 1), scene.Raster(s.Object, s.Frame, 3, 1)))
	o := anchored.FitOptions{Options: anchored.Options{MaxIter: 80}}
	e := must(anchored.Fit(context.Background(), problemOf(wrong, y), o))
	if got := strings.Join(e.Warnings, "\n"); !strings.Contains(got, "patterned") || len(e.Outliers) > 0 {
		t.Errorf("there are %d outliers, and the warnings are %q", len(e.Outliers), got)
	}
}

func TestRanksAgreeWithOneProcess(t *testing.T) {
	s := scanned(optics.FourierPtychography, 4)
	y := s.Intensities(visible(s))
	alone := fit(problemOf(s, y))
	cluster.Simulate(3, func(ranks cluster.Reducer) {
		lo, hi := cluster.Share(ranks, s.Frames())
		p := problemOf(s, y[lo*s.Frame.Pixels():hi*s.Frame.Pixels()])
		p.Design = design.Distribute(s.Part(lo, hi), ranks)
		if e := fit(p); e.Verdict != alone.Verdict || !(distance(e.X, alone.X.Flat()) < 1e-6) {
			t.Errorf("rank %d: %s, and %.1e from the answer of one process", ranks.Rank(), e.Verdict, distance(e.X, alone.X.Flat()))
		}
	})
}
