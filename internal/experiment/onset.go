package experiment

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/parallel"
	"github.com/anchored/anchored/theory"
)

// Onsets returns, in increasing order, the ratio M/N from which one noiseless
// program recovers the truth in each trial, to about 1%. It is +Inf for a trial
// that needs more than the setting's Ratio.
func (s Setting) Onsets(ctx context.Context, trials, threads int, series uint64) ([]float64, error) {
	ratios, errs := make([]float64, trials), make([]error, trials)
	parallel.For(threads, trials, func(i int) { ratios[i], errs[i] = s.onset(ctx, Seed(series, i)) })
	slices.Sort(ratios)
	return ratios, cmp.Or(errs...)
}

// onset bisects on the number of rows: one more can only widen the cone.
func (s Setting) onset(ctx context.Context, seed uint64) (float64, error) {
	p, err := s.Draw(seed)
	if err != nil {
		return 0, err
	}
	gradients, err := theory.Gradients(p.Operator(), p.Link, p.Truth)
	if err != nil {
		return 0, err
	}
	set := theory.AscentSet{Truth: p.Truth, Anchor: p.Anchor(s.Delta), Regularizer: s.regularizer(), Complex: s.Complex}
	fails, works := 0, p.Rows+1
	for works-fails > max(1, works/100) || works > p.Rows && fails < p.Rows {
		rows := (fails + works) / 2
		cone, err := set.ConeTest(ctx, gradients.Slice(0, rows, 0, len(p.Truth)).(*mat.Dense))
		if err != nil && !errors.Is(err, theory.ErrUndecided) {
			return 0, err
		}
		if cone.Inside {
			works = rows
		} else {
			fails = rows
		}
	}
	if works > p.Rows {
		return math.Inf(1), nil
	}
	return float64(works) / float64(s.Dim), nil
}

// Median returns the middle of some values, which it sorts.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
