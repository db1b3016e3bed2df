package experiment

import (
	"cmp"
	"context"
	"math"

	"github.com/anchored/anchored/internal/num/parallel"
)

// Forecast is what a quick simulation expects of a setting. Its numbers of
// equations are scaled from the simulated size to the setting's.
type Forecast struct {
	// Dim is the N that was simulated.
	Dim    int `json:"unknowns"`
	Trials int `json:"trials"`
	// Least, Median and Most are the equations that the noiseless trials needed,
	// or +Inf if that was more than Tried.
	Least  float64 `json:"least"`
	Median float64 `json:"median"`
	Most   float64 `json:"most"`
	Tried  float64 `json:"-"`
	// The rest are medians under the setting's noise, at Equations. They are NaN if no size suits.
	Equations    float64 `json:"equations"`
	MeanNoise    float64 `json:"mean_noise"`
	ProgramError float64 `json:"solve_error"`
	FitError     float64 `json:"fit_error"`
}

// mostQuickEntries bounds the gradients of one trial of a quick simulation.
const mostQuickEntries = 2e6

// Forecast simulates a miniature of the setting, or returns nil if there is
// none. The errors are at that many equations, or if 0 at twice what is needed.
func (s Setting) Forecast(ctx context.Context, equations, trials, threads int, series uint64) (*Forecast, error) {
	small, ok := s.miniature()
	if !ok {
		return nil, nil
	}
	ratios, tried, err := small.FindOnsets(ctx, trials, threads, series)
	if err != nil {
		return nil, err
	}
	n, unknown := float64(s.Dim), math.NaN()
	f := &Forecast{small.Dim, trials, n * ratios[0], n * Median(ratios), n * ratios[trials-1], n * tried, unknown, unknown, unknown, unknown}
	wanted := cmp.Or(float64(equations), math.Ceil(2*f.Median))
	if small.Ratio = wanted / n; !small.isQuick() || small.Rows() < 1 {
		return f, nil
	}
	small.Fit = false
	programs, err := small.Trials(ctx, trials, threads, series)
	if err != nil {
		return nil, err
	}
	small.Fit = true
	fits, err := small.Trials(ctx, trials, threads, series)
	f.Equations, f.MeanNoise = wanted, MedianOf(programs, func(o Outcome) float64 { return o.Noise })
	f.ProgramError, f.FitError = MedianError(programs), MedianError(fits)
	return f, err
}

func (s Setting) isQuick() bool {
	return s.Ratio*float64(s.Dim)*float64(s.Dim*s.Units()) <= mostQuickEntries
}

// miniature returns the setting at a size that simulates in about a second, with
// the same share of nonzero entries, or false if there is none.
func (s Setting) miniature() (Setting, bool) {
	const dense, mostSparse, enoughNonzeros, mostUnknowns = 48, 1000, 5, 400
	if s.Units() > mostUnits {
		return s, false
	}
	small := s
	small.Dim = min(s.Dim, max(dense/s.Units(), 12))
	if s.Sparsity > 0 {
		share := float64(s.Sparsity) / float64(s.Dim)
		small.Dim = min(s.Dim, mostSparse, max(small.Dim, int(math.Round(enoughNonzeros/share))))
		small.Sparsity = int(math.Round(share * float64(small.Dim)))
		small.L1 = min(s.L1*math.Sqrt(float64(s.Sparsity)/float64(max(small.Sparsity, 1))), 0.99)
		return small, small.Sparsity >= min(s.Sparsity, 2) && small.Sparsity*s.Units() <= mostUnknowns && small.Dim > 1
	}
	return small, small.Dim > 1 && small.Dim*s.Units() <= mostUnknowns
}

// FindOnsets is Onsets with a ratio that grows until it holds them all, or the
// designs would be too large for a quick answer. It also returns that ratio.
func (s Setting) FindOnsets(ctx context.Context, trials, threads int, series uint64) (ratios []float64, tried float64, err error) {
	s.Ratio = 12 * float64(s.Units())
	if s.Sparsity > 0 {
		s.Ratio *= min(1, 4*float64(s.Sparsity)/float64(s.Dim))
	}
	for {
		tried = s.Ratio
		ratios, err = s.Onsets(ctx, trials, threads, series)
		if s.Ratio *= 3; err != nil || !math.IsInf(ratios[trials-1], 1) || !s.isQuick() {
			return ratios, tried, err
		}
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

// MedianError returns the median of the outcomes' errors.
func MedianError(outcomes []Outcome) float64 {
	return MedianOf(outcomes, func(o Outcome) float64 { return o.Error })
}
