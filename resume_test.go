package anchored_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

func fitOf(ctx context.Context, t *testing.T, p anchored.Problem, o anchored.FitOptions) *anchored.Estimate {
	t.Helper()
	e, err := anchored.Fit(ctx, p, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// stopAt returns a context, and options that cancel it at an iteration.
func stopAt(t *testing.T, iteration int, o anchored.Options) (context.Context, anchored.Options) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	o.Progress = func(p anchored.Progress) {
		if p.Iteration >= iteration {
			cancel()
		}
	}
	return ctx, o
}

func TestFitResumesToTheSameBits(t *testing.T) {
	for name, c := range map[string]struct {
		link    link.Link
		options anchored.FitOptions
	}{
		"square": {link: link.Square()}, "sparse": {link.Abs(), anchored.FitOptions{Sparsity: 6}}, "max": {link: link.Max(2)},
	} {
		s := synth.New(synth.Spec{Rows: 120, Cols: 6, Link: c.link, Seed: 3})
		for m := range s.Y {
			s.Y[m] += 0.02 * math.Sin(float64(m*m))
		}
		whole := fitOf(t.Context(), t, stated(s), c.options)
		for stop := 1; stop < whole.Iterations-1; stop += 1 + whole.Iterations/5 {
			o := c.options
			o.Checkpoint = filepath.Join(t.TempDir(), "state")
			ctx, stopping := stopAt(t, stop, o.Options)
			first := o
			first.Options = stopping
			if e := fitOf(ctx, t, stated(s), first); e.Stopped != anchored.Canceled || e.Verdict != anchored.Doubtful {
				t.Errorf("%s, stopped at %d: %q and %s", name, stop, e.Stopped, e.Verdict)
			}
			if e := fitOf(t.Context(), t, stated(s), o); !slices.Equal(e.X.Flat(), whole.X.Flat()) || e.Verdict != whole.Verdict {
				t.Errorf("%s, resumed from %d: %s %v, want %s %v", name, stop, e.Verdict, e.X.Flat(), whole.Verdict, whole.X.Flat())
			}
			other := stated(s)
			other.Observed = mat.NewVecDense(len(s.Y), append([]float64{7}, s.Y[1:]...))
			if _, err := anchored.Fit(t.Context(), other, o); !errors.Is(err, anchored.ErrInput) {
				t.Errorf("%s: other observations get the error %v", name, err)
			}
		}
	}
}

// wholeNumbers is a problem that is the same, bit for bit, on every processor.
func wholeNumbers() (p anchored.Problem, truth []float64) {
	truth = []float64{3, -1, 2, 5, 1, -2}
	source, a := rand.NewPCG(1, 1), mat.NewDense(60, len(truth), nil)
	a.Apply(func(_, _ int, _ float64) float64 { return float64(source.Uint64()%19) - 9 }, a)
	var y mat.VecDense
	y.MulVec(a, mat.NewVecDense(len(truth), truth))
	y.MulElemVec(&y, &y)
	return anchored.Problem{Design: linop.Dense(a), Link: link.Square(), Observed: &y}, truth
}

// Release ba75e4e wrote the samples. They were stopped shortly before their end, and this release must go on from there.
func TestCheckpointsOfVersion1Resume(t *testing.T) {
	p, truth := wholeNumbers()
	for name, run := range map[string]func(context.Context, anchored.Options) ([]float64, int){
		"fit": func(ctx context.Context, o anchored.Options) ([]float64, int) {
			e := fitOf(ctx, t, p, anchored.FitOptions{Options: o})
			return e.X.Flat(), e.Iterations
		},
		"solve": func(ctx context.Context, o anchored.Options) ([]float64, int) {
			s, err := anchored.Solve(ctx, p, anchored.SolveOptions{Options: o})
			if err != nil {
				t.Fatal(err)
			}
			return s.X.Flat(), s.Iterations
		},
	} {
		sample, path := filepath.Join("testdata", "checkpoints", name+".v1"), filepath.Join(t.TempDir(), "state")
		_, whole := run(t.Context(), anchored.Options{})
		data, err := os.ReadFile(sample)
		if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
			t.Fatal(err)
		}
		x, resumed := run(t.Context(), anchored.Options{Checkpoint: path})
		if floats.Scale(math.Copysign(1, x[0]), x); resumed >= whole || !floats.EqualApprox(x, truth, 1e-5) {
			t.Errorf("%s: %v after %d iterations, where a fresh run takes %d", name, x, resumed, whole)
		}
	}
}

// wholePieces is wholeNumbers for a model of several units, whose search has a state of its own.
func wholePieces() anchored.Problem {
	p, truth := wholeNumbers()
	first, second := make([]float64, 60), make([]float64, 60)
	p.Design.Apply(first, truth)
	p.Design.Apply(second, []float64{-2, 4, 1, 0, -3, 2})
	for m := range first {
		first[m] = max(first[m], second[m]) + float64(m%3-1)
	}
	p.Link, p.Observed = link.Max(2), mat.NewVecDense(60, first)
	return p
}

func TestAUnitSearchOfVersion1Resumes(t *testing.T) {
	sample, path := filepath.Join("testdata", "checkpoints", "units.v1"), filepath.Join(t.TempDir(), "state")
	whole := fitOf(t.Context(), t, wholePieces(), anchored.FitOptions{})
	data, err := os.ReadFile(sample)
	if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	e := fitOf(t.Context(), t, wholePieces(), anchored.FitOptions{Options: anchored.Options{Checkpoint: path}})
	if e.Iterations >= whole.Iterations || e.Verdict != whole.Verdict || synth.UnitError(e.X.Flat(), whole.X.Flat(), 2, false) > 1e-4 {
		t.Errorf("%v after %d iterations, where a fresh run gives %v after %d", e.X.Flat(), e.Iterations, whole.X.Flat(), whole.Iterations)
	}
}
