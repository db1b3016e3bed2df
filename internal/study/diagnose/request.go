package diagnose

import (
	"cmp"
	"context"
	"errors"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/monitor"
)

// Request asks for a diagnosis of each column of observations.
type Request struct {
	// Program is solved in any case, since the theory is about it.
	Program anchored.SolveOptions
	// Truths, if known, has one for each column.
	Truths [][]float64
	// TruthsBudget sets the budget to the largest excess of the Truths, as the paper does.
	TruthsBudget bool
	// Fit explains the estimate of anchored.Fit in place of the program's.
	Fit bool
	// Estimates, one for all columns or one for each, are explained in its place.
	Estimates [][]float64
}

// Findings are the diagnosis of one column.
type Findings struct {
	Solution *anchored.Solution
	// Fit is set if the request asked for it.
	Fit *anchored.Estimate
	// X is the estimate that is explained. If there is none, it and the next three are nil.
	X            []float64
	Conditioning *Conditioning
	Activity     *Activity
	Shape        *Shape
	SpectralGap  float64
	HeldOut      HeldOut
	// Truth is nil unless the truth is known.
	Truth *Truth
}

// Run solves the problem, solves it again without a fifth of its equations, and explains the answers.
func (r Request) Run(ctx context.Context, p anchored.Problem) (_ []*Findings, err error) {
	if r.TruthsBudget {
		if r.Program.Budget, err = r.largestExcess(p); err != nil {
			return nil, err
		}
	}
	program := r.Program
	if r.Fit {
		program.Progress = nil // which follows the estimate that is explained
	}
	solutions, err := anchored.SolveColumns(ctx, p, program)
	if err != nil {
		return nil, err
	}
	all := make([]*Findings, len(solutions))
	for i, s := range solutions {
		all[i] = &Findings{Solution: s, X: answerOf(s)}
	}
	if err := r.replaceEstimates(ctx, p, all); err != nil {
		return nil, err
	}
	r.Program.Progress = nil
	partial := Hide(p, r.Program.Seed)
	refits, err := r.estimates(ctx, partial)
	// What is left may be no problem at all: too few rows, or only zeros.
	if errors.Is(err, anchored.ErrInput) {
		refits, err = make([][]float64, len(all)), nil
	}
	for i := 0; i < len(all) && err == nil; i++ {
		e := New(p, i, r.Program.Threads)
		all[i].HeldOut = e.HeldOut(partial.Missing, refits[i])
		err = cmp.Or(r.examine(ctx, e, all[i], i), ctx.Err())
		e.Close()
	}
	return all, err
}

func (r Request) largestExcess(p anchored.Problem) (float64, error) {
	largest := 0.0
	for i, truth := range r.Truths {
		e := New(p, i, r.Program.Threads)
		_, excess, err := e.Noise(truth)
		if e.Close(); err != nil {
			return 0, err
		}
		largest = max(largest, excess)
	}
	return largest, nil
}

// answerOf returns nil for a program without a maximiser, whose point estimates nothing.
func answerOf(s *anchored.Solution) []float64 {
	if s.Status == anchored.Unbounded || s.Status == anchored.Infeasible {
		return nil
	}
	return s.X.Flat()
}

func (r Request) replaceEstimates(ctx context.Context, p anchored.Problem, all []*Findings) error {
	if r.Fit {
		fits, err := r.fit(ctx, p)
		for i, fit := range fits {
			all[i].Fit, all[i].X = fit, fit.X.Flat()
		}
		return err
	}
	for i := 0; i < len(all) && r.Estimates != nil; i++ {
		all[i].X = r.Estimates[i%len(r.Estimates)]
	}
	return nil
}

func (r Request) fit(ctx context.Context, p anchored.Problem) ([]*anchored.Estimate, error) {
	return anchored.FitColumns(ctx, p, anchored.FitOptions{Options: r.Program.Options, Anchor: r.Program.Anchor})
}

// estimates applies the request's method to another problem.
func (r Request) estimates(ctx context.Context, p anchored.Problem) (all [][]float64, err error) {
	if r.Fit {
		fits, err := r.fit(ctx, p)
		for _, fit := range fits {
			all = append(all, fit.X.Flat())
		}
		return all, err
	}
	solutions, err := anchored.SolveColumns(ctx, p, r.Program)
	for _, s := range solutions {
		all = append(all, answerOf(s))
	}
	return all, err
}

func (r Request) examine(ctx context.Context, e *Equations, f *Findings, column int) (err error) {
	f.SpectralGap = e.SpectralGap(ctx)
	if len(f.X) > 0 {
		// One equation may miss by several times what the tolerance allows their mean.
		tol := 10 * cmp.Or(r.Program.Tol, monitor.DefaultTol)
		activity, err := e.Activity(f.X, tol)
		if err != nil {
			return err
		}
		f.Activity, f.Shape, f.Conditioning = &activity, new(e.Shape(f.X, tol)), new(e.Conditioning(ctx, f.X))
	}
	if r.Truths != nil {
		f.Truth, err = e.compare(ctx, f, r.Truths[column], r.Program.Options)
	}
	return err
}
