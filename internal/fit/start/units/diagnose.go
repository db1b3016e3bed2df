package units

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/link"
)

// diagnosis is what the sample says about how well it determines a fit.
type diagnosis struct {
	// Holds is set if the equations are met, outliers aside.
	Holds bool `checkpoint:"Holds"`
	// Spare counts the units that can go with no significant loss.
	Spare int `checkpoint:"Spare"`
	// Thin is set if some unit responds to too few rows to be tested by them.
	Thin bool `checkpoint:"Thin"`
	// Loose is set if the coefficients can move, other than by a symmetry, at no cost.
	Loose bool `checkpoint:"Loose"`
	// Linear is set if a ReLU is active on every row. It can then make up for the
	// linear term by which any other differs from its mirror image.
	Linear bool `checkpoint:"Linear"`
	// Lone is set if no other start came near the fit.
	Lone bool `checkpoint:"Lone"`
	// Poor is set if the observations' mean would fit far better.
	Poor bool `checkpoint:"Poor"`
	// Collinear is set if the design's columns depend on each other.
	Collinear bool `checkpoint:"Collinear"`
}

func (s *hunt) diagnose(best point, tol float64) diagnosis {
	inliers := s.inliers(best, s.corner)
	d := newStepper(inliers, s.model, math.Inf(1), s.threads, s.alive)
	d.load(best)
	fit := d.now.clone()
	result := diagnosis{Holds: fit.loss <= tol*tol, Loose: s.isLoose(d), Collinear: s.dependent}
	result.Lone = !result.Holds && s.model.units > 1 && s.isLone(best)
	result.Poor = fit.loss > 2
	for _, rows := range d.responding() {
		result.Thin = result.Thin || (rows <= s.cols && s.model.units > 1)
		result.Linear = result.Linear || (rows == d.rows && s.model.activation == link.ReLU() && s.model.units > 1)
	}
	if spareRows := inliers.rows - s.cols*s.model.units; spareRows > 0 && s.model.isResizable() {
		// Schwarz's criterion, for the coefficients of one unit.
		slack := fit.loss * float64(s.cols) * math.Log(float64(inliers.rows)) / float64(spareRows)
		result.Spare = s.spareUnits(inliers, fit, max(slack, 100*tol*tol))
	}
	return result
}

// inliers returns the rows whose residuals at p are within twice the corner.
func (s *hunt) inliers(p point, corner float64) *sample {
	if math.IsInf(corner, 1) {
		return s.sample
	}
	d, kept := s.stepper(s.sample, s.threads), *s.sample
	d.load(p)
	kept.a, kept.y, kept.weights = nil, nil, nil
	limit := 2 * max(corner, typical(d.now.residual))
	for m, r := range d.now.residual {
		if !(math.Abs(r) > limit) {
			kept.a, kept.y, kept.weights = append(kept.a, s.row(m)...), append(kept.y, s.y[m]), append(kept.weights, s.weights[m])
		}
	}
	kept.rows = len(kept.y)
	return &kept
}

// responding counts, for each unit, the rows whose values depend on it.
func (d *stepper) responding() []int {
	rows := make([]int, d.model.units)
	for i, slope := range d.now.slopes {
		if k := i % len(rows); math.Abs(slope) > 1e-6*d.model.weights[k] || (slope != 0 && d.model.isEven()) {
			rows[k]++
		}
	}
	return rows
}

func (s *hunt) isLoose(d *stepper) bool {
	n := &d.normal
	if n.gram == nil {
		return false // left to the verdict's own test of the rank
	}
	n.linearise(false)
	held := make([]bool, n.size)
	held[n.size-1] = true
	return linalg.NewFactor(n.gram, n.size, held, 1).Nullity() > s.model.symmetry()
}

// spareUnits drops one unit after another, while each costs no more than the slack.
func (s *hunt) spareUnits(on *sample, fit point, slack float64) (spare int) {
	type option struct {
		*stepper
		from point
	}
	const mostTried = 3
	for m := s.model; m.units > 1 && s.alive(); spare++ {
		var options []option
		for k := range m.units {
			if fewer, ok := m.without(k); ok {
				d := newStepper(on, fewer, math.Inf(1), s.threads, s.alive)
				d.load(point{x: withoutUnit(fit.x, m.units, k), temperature: fit.temperature})
				options = append(options, option{d, d.now.clone()})
				slices.SortFunc(options, func(a, b option) int { return cmp.Compare(a.from.loss, b.from.loss) })
				options = options[:min(len(options), mostTried)]
			}
		}
		e := effort{steps: 30, gain: 1e-4, rival: fit.loss + slack, fitTemperature: s.fitTemperature && m.units > 2}
		if !slices.ContainsFunc(options, func(o option) bool {
			m, fit = o.model, o.run(o.from, e)
			return fit.loss <= e.rival
		}) {
			break
		}
	}
	return spare
}

// lacksUnit reports whether one more unit explains the rows that p misses by more
// than the corner, better than it could by interpolation. No unit explains gross errors.
func (s *hunt) lacksUnit(p point, corner float64) bool {
	const mostLeft = 0.1
	d := s.stepper(s.sample, s.threads)
	misses := func(p point) (squares []float64) {
		d.load(p)
		for _, r := range d.now.residual {
			if !(math.Abs(r) <= 2*corner) {
				squares = append(squares, r*r)
			}
		}
		slices.Sort(squares)
		return squares
	}
	missed := misses(p)
	if len(missed) <= s.cols {
		return false
	}
	larger, _ := s.model.resized(s.model.units + 1)
	stillMissed := func(robust bool) []float64 {
		settings := s.settings
		settings.robust = robust
		more := settings.search(s.sample, larger)
		more.hasty, more.fewer = true, p
		d = more.stepper(s.sample, s.threads)
		return misses(more.run())
	}
	// A robust search may never feel the pull of the rows that are missed, so least squares follow.
	return len(missed)-len(stillMissed(true)) > max(s.cols, len(missed)/10) ||
		floats.Sum(stillMissed(false)) < mostLeft*floats.Sum(missed[:len(missed)-s.cols/2])
}

// isLone reports whether the best loss stands out from where fresh starts end.
// Noise and model error leave a floor that many starts reach; among the minima
// that a failed search ends in, there is none.
func (s *hunt) isLone(best point) bool {
	const near, negligible = 1.1, 1e-4
	d := s.stepper(s.sample, s.threads)
	floor := d.run(best, s.fullEffort()).loss
	reached := 0
	for _, loss := range s.freshLosses {
		if loss <= near*floor+negligible {
			reached++
		}
	}
	return reached < 2
}
