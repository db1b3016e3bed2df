package anchored_test

import (
	"context"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

// cancelAt returns a context that ends at an iteration, and the options that make it so.
func cancelAt(t *testing.T, iteration int) (context.Context, anchored.Options) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return ctx, anchored.Options{Threads: 1, Progress: func(p anchored.Progress) {
		if p.Iteration >= iteration {
			cancel()
		}
	}}
}

func TestAStopBeginsNoFurtherColumn(t *testing.T) {
	const columns = 50
	p := longerProblem(1)
	rows, _ := p.Observed.Dims()
	many := mat.NewDense(rows, columns, nil)
	many.Apply(func(m, _ int, _ float64) float64 { return p.Observed.At(m, 0) }, many)
	p.Observed = many

	ctx, o := cancelAt(t, 3)
	estimates, err := anchored.FitColumns(ctx, p, anchored.FitOptions{Options: o})
	if err != nil {
		t.Fatal(err)
	}
	ctx, o = cancelAt(t, 3)
	solutions, err := anchored.SolveColumns(ctx, p, anchored.SolveOptions{Options: o})
	if err != nil {
		t.Fatal(err)
	}
	for i := range columns {
		e, s, begun := estimates[i], solutions[i], i == 0
		if e.Stopped != anchored.Canceled || e.Verdict != anchored.Doubtful || e.Passes > 0 != begun || len(e.X.Flat()) != 120 {
			t.Errorf("fit, column %d: %+v", i, e)
		}
		if s.Status != anchored.Canceled || s.Passes > 0 != begun || floats.Norm(s.X.Flat(), 2) > 0 != begun {
			t.Errorf("solve, column %d: %+v", i, s)
		}
	}
}

// The design is so large that its Gram matrices are abandoned, wherever the stop comes.
func TestAStopWithinALongKernelKeepsThePoint(t *testing.T) {
	if testing.Short() {
		t.Skip("only long work is abandoned")
	}
	p := synth.New(synth.Spec{Rows: 3600, Cols: 600, Link: link.ReLU(), Seed: 1})
	for m := range p.Y {
		p.Y[m] += 0.05 * float64(m%3-1)
	}
	for _, iteration := range []int{9, 10, 14} {
		ctx, o := cancelAt(t, iteration)
		s, err := anchored.Solve(ctx, stated(p), anchored.SolveOptions{Options: o, Budget: 0.03})
		if err != nil || s.Status != anchored.Canceled || s.Iterations != iteration || p.Error(s.X.Flat()) > 0.7 {
			t.Fatalf("solve, stopped at %d: %v after %d, with the error %v", iteration, s.Status, s.Iterations, err)
		}
		ctx, o = cancelAt(t, iteration)
		e, err := anchored.Fit(ctx, stated(p), anchored.FitOptions{Options: o, Noise: anchored.NoiseLaplace})
		if err != nil || e.Stopped != anchored.Canceled || e.Iterations != iteration || p.Error(e.X.Flat()) > 0.7 {
			t.Fatalf("fit, stopped at %d: %q after %d, %g from the truth, with the error %v", iteration, e.Stopped, e.Iterations, p.Error(e.X.Flat()), err)
		}
	}
}
