package units

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/num/parallel"
)

const (
	// One of folds parts is held out, or each in turn from a sample below fewRows.
	folds   = 5
	fewRows = 2500
	// More units must lower the held-out loss by this share, which is 2% of the
	// RMS, and by this many standard errors.
	worthwhile, significant = 0.04, 1.5
	// lookAhead numbers of units in a row may fail to gain.
	lookAhead = 2
)

// fold is a split of the sample, with the last fit to its training rows.
type fold struct {
	train, held *sample
	fit         point
}

// chooseUnits returns the relative of largest that predicts held-out rows best,
// and its fit to one fold's training rows.
func (o settings) chooseUnits(s *sample, largest model) (chosen model, start point) {
	chosen, _ = largest.resized(1)
	most := min(largest.units, (s.rows-s.rows/folds)/(s.cols+1))
	if s.rows < 2*folds {
		return chosen, point{}
	}
	split := make([]fold, 1, folds)
	if s.rows < fewRows {
		split = split[:folds]
	}
	for i := range split {
		lo, hi := parallel.Split(s.rows, folds, i)
		split[i] = fold{train: s.except(lo, hi), held: s.part(lo, hi)}
	}
	var incumbent []float64
	for k := 1; k <= min(most, chosen.units+lookAhead) && o.tick(math.NaN()); k++ {
		m, _ := largest.resized(k)
		var residuals []float64
		for i := range split {
			residuals = append(residuals, split[i].predict(o, m)...)
		}
		if k == 1 || o.predictsBetter(s, residuals, incumbent) {
			chosen, start, incumbent = m, split[0].fit, residuals
		}
		if stat.MomentAbout(2, incumbent, 0, nil) <= 1e4*exactLoss*s.spread*s.spread {
			break
		}
	}
	return chosen, start
}

// predict fits a model of one unit more than last time, and returns its held-out residuals.
func (f *fold) predict(o settings, m model) []float64 {
	s := o.search(f.train, m)
	if s.hasty = true; m.units > 2 {
		s.fewer = f.fit
	}
	f.fit = s.run()
	d := s.stepper(f.held, 1)
	d.load(f.fit)
	return d.now.residual
}

// predictsBetter compares two models' residuals on the same rows, pair by pair.
func (o settings) predictsBetter(s *sample, rival, incumbent []float64) bool {
	measure := stepper{sample: s, corner: math.Inf(1)}
	if o.robust {
		measure.corner = max(cornerWidth*typical(incumbent), rankingCorner*s.spread/10)
	}
	gains, before := slices.Clone(incumbent), 0.0
	for m, r := range incumbent {
		gains[m] = measure.cost(r) - measure.cost(rival[m])
		before += measure.cost(r) / float64(len(gains))
	}
	gain, deviation := stat.MeanStdDev(gains, nil)
	return gain > worthwhile*before && gain > significant*stat.StdErr(deviation, float64(len(gains)))
}
