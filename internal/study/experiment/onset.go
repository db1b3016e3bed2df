package experiment

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/theory"
)

// Onsets returns, in increasing order, the ratio M/N from which the setting
// recovers the truth of each noiseless trial, to about 1%. It is +Inf for a trial
// that needs more than the setting's Ratio.
func (s Setting) Onsets(ctx context.Context, trials, threads int, series uint64) ([]float64, error) {
	ratios, errs := make([]float64, trials), make([]error, trials)
	parallel.For(threads, trials, func(i int) { ratios[i], errs[i] = s.onset(ctx, Seed(series, i)) })
	slices.Sort(ratios)
	return ratios, cmp.Or(errs...)
}

// onset bisects on the number of rows. The first rows of a seed's problem are the
// same at every size, and one more can only widen the cone.
func (s Setting) onset(ctx context.Context, seed uint64) (float64, error) {
	recovers, err := s.recovery(ctx, seed)
	if err != nil {
		return 0, err
	}
	fails, works := 0, s.Rows()
	if ok, err := recovers(works); !ok {
		return math.Inf(1), err
	}
	for works-fails > max(1, works/100) {
		rows := (fails + works) / 2
		ok, err := recovers(rows)
		switch {
		case err != nil:
			return 0, err
		case ok:
			works = rows
		default:
			fails = rows
		}
	}
	return float64(works) / float64(s.Dim), nil
}

// recovery returns a test of whether some rows suffice without noise. For one
// program with an independent anchor that is the cone test, which needs no solver.
func (s Setting) recovery(ctx context.Context, seed uint64) (func(rows int) (bool, error), error) {
	s.Noise.Level, s.Outliers, s.Slack = 0, 0, 0
	if s.Fit || s.Anchor != "" {
		return func(rows int) (bool, error) {
			o, err := s.WithRows(rows).Trial(ctx, seed)
			return err == nil && o.Error <= Exact, err
		}, nil
	}
	p, err := s.Draw(seed)
	if err != nil {
		return nil, err
	}
	gradients, err := theory.Gradients(p.Operator(), p.Link, p.Truth)
	set := theory.AscentSet{Truth: p.Truth, Anchor: p.Anchor(s.Delta), Regularizer: s.regularizer(), Complex: s.Complex}
	return func(rows int) (bool, error) {
		cone, err := set.ConeTest(ctx, gradients.Slice(0, rows, 0, len(p.Truth)).(*mat.Dense))
		if errors.Is(err, theory.ErrUndecided) {
			return false, nil
		}
		return cone.Inside, err
	}, err
}

// Median returns the middle of some values, which it sorts.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
