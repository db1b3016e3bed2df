package experiment

import (
	"cmp"
	"context"
	"math"

	"github.com/anchored/anchored/internal/parallel"
	"github.com/anchored/anchored/theory"
)

// Promise is the paper's guarantee for a setting.
type Promise struct {
	theory.Guarantee
	theory.Constants
	// L1 is the weight that it holds for.
	L1 float64
}

// Promise applies Corollary 2.2, on the tighter ascent set if asked, or Corollary
// 2.3 to a sparse truth. Without a given l1 weight it takes the most favourable.
func (s Setting) Promise(confidence float64, tight bool) (Promise, error) {
	g, err := s.Gaussian()
	if err != nil {
		return Promise{}, err
	}
	at := func(weight float64) (p Promise, err error) {
		if p.L1 = weight; s.Sparsity > 0 {
			p.Constants, err = g.Sparse(s.Delta, s.Sparsity, weight)
		} else {
			p.Constants, err = g.Unstructured(s.Delta, tight)
		}
		if err == nil {
			p.Guarantee, err = p.Constants.Guarantee(confidence)
		}
		return p, err
	}
	best, err := at(s.Weight())
	if err != nil || s.Sparsity == 0 || s.L1 > 0 {
		return best, err
	}
	for weight := s.Weight(); weight > 1e-4*s.Weight(); weight *= 0.9 {
		if p, err := at(weight); err == nil && p.Equations < best.Equations {
			best = p
		}
	}
	return best, nil
}

// Miniature returns the setting at a size that simulates in about a second, with
// the same ratio and share of nonzero entries, or false if there is none.
func (s Setting) Miniature() (Setting, bool) {
	const dense, mostSparse, enoughNonzeros, mostUnknowns = 64, 1000, 8, 400
	units := max(s.Model.Units, len(s.Model.Weights), 1)
	small := s
	small.Dim = min(s.Dim, max(dense/units, 16))
	if s.Sparsity > 0 {
		share := float64(s.Sparsity) / float64(s.Dim)
		small.Dim = min(s.Dim, mostSparse, max(small.Dim, int(enoughNonzeros/share)))
		small.Sparsity = int(math.Round(share * float64(small.Dim)))
		small.L1 = min(s.L1*math.Sqrt(float64(s.Sparsity)/float64(max(small.Sparsity, 1))), 0.99)
		return small, small.Sparsity >= min(s.Sparsity, 2) && small.Sparsity*units <= mostUnknowns && small.Dim > 1
	}
	return small, small.Dim > 1 && small.Dim*units <= mostUnknowns
}

// FindOnsets is Onsets with a ratio that grows until it holds them all, or the
// designs would be too large for a quick answer. It also returns that ratio.
func (s Setting) FindOnsets(ctx context.Context, trials, threads int, series uint64) (ratios []float64, tried float64, err error) {
	const mostGradients = 2e6
	unknowns := float64(s.Dim * max(s.Model.Units, len(s.Model.Weights), 1))
	s.Ratio = 8 * unknowns / float64(s.Dim)
	if s.Sparsity > 0 {
		s.Ratio *= min(1, 4*float64(s.Sparsity)/float64(s.Dim))
	}
	for {
		ratios, err = s.Onsets(ctx, trials, threads, series)
		if err != nil || !math.IsInf(ratios[trials-1], 1) || 3*s.Ratio*float64(s.Dim)*unknowns > mostGradients {
			return ratios, s.Ratio, err
		}
		s.Ratio *= 3
	}
}

// Trials runs a series of trials.
func (s Setting) Trials(ctx context.Context, count, threads int, series uint64) ([]Outcome, error) {
	outcomes, errs := make([]Outcome, count), make([]error, count)
	parallel.For(threads, count, func(i int) { outcomes[i], errs[i] = s.Trial(ctx, Seed(series, i)) })
	return outcomes, cmp.Or(errs...)
}

// MedianOf returns the median of one figure of the outcomes.
func MedianOf(outcomes []Outcome, figure func(Outcome) float64) float64 {
	values := make([]float64, len(outcomes))
	for i, o := range outcomes {
		values[i] = figure(o)
	}
	return Median(values)
}
