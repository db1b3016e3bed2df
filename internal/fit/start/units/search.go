package units

import (
	"math"
	"math/rand/v2"

	"github.com/anchored/anchored/internal/num/parallel"
)

// settings are what all the searches of one job share.
type settings struct {
	// robust lets gross errors go. Otherwise the loss is least squares.
	robust         bool
	fitTemperature bool
	// slack, if positive, is the mean excess that noise explains. A fit that gets
	// down to it ends the search.
	slack   float64
	seed    uint64
	threads int
	// alive may be called from several goroutines. tick is called once a round.
	alive func() bool
	tick  func(residual float64) bool
}

// hunt looks for the least loss on a sample. Each trial descends from a fresh
// start, or from the best point so far with one unit moved.
type hunt struct {
	settings
	*sample
	model model
	// hasty is set where the fit is only to be compared with another model's, or
	// only to give an anchor.
	hasty bool
	// given, and fewer with a unit added, are tried first if they are set.
	given, fewer point

	moments moments
	// corner is that of the loss by which candidates are ranked. It follows the
	// best one's residuals down.
	corner float64
	trials int
	// freshLosses lists where the trials from fresh starts ended.
	freshLosses []float64
}

// candidate is a point with its loss at the search's corner, and with the least
// loss nearby at the widest corner, where every trial begins.
type candidate struct {
	point
	wide float64
	// enough is set if its residuals are down to the slack.
	enough bool
}

const (
	// A trial begins on this many rows, or screenRowsPerUnknown for each unknown if that is more.
	screenRows           = 800
	screenRowsPerUnknown = 5
	// progress is the relative fall in the loss that renews the patience.
	progress, hastyProgress = 3e-4, 1e-2
	// patientWork, in the units of stepWork, is spent on trials that gain nothing.
	patientWork = 6e7
	// mostAtOnce trials make a round. It is not the number of threads, so that
	// those do not change the answer.
	mostAtOnce = 4
	// A robust corner is cornerWidth typical residuals: 4 deviations of Gaussian noise.
	cornerWidth = 6
	// While trials are compared, it is at least rankingCorner spreads.
	rankingCorner = 0.01
)

func (o settings) search(on *sample, m model) *hunt {
	o.fitTemperature = o.fitTemperature && m.units > 1
	s := &hunt{settings: o, sample: on, model: m}
	s.corner = s.widest()
	return s
}

func (s *hunt) widest() float64 {
	if s.robust {
		return s.spread
	}
	return math.Inf(1)
}

// stepWork estimates the cost of one step on every row, in about nanoseconds.
func (s *hunt) stepWork() float64 {
	unknowns := float64(s.cols * s.model.units)
	return float64(s.rows) * (20*float64(s.model.units) + unknowns*(1+min(unknowns, mostFactored)/30))
}

// patience is how many trials in a row may fail to gain.
func (s *hunt) patience() int {
	k := s.model.units
	if k == 1 || s.cols*k >= s.rows {
		return 2
	}
	trials := min(max(int(patientWork/s.stepWork()), 2*k+4), 14*k)
	if s.hasty {
		return max(trials/8, 2)
	}
	return trials
}

func (s *hunt) gains(before, after candidate) bool {
	if s.hasty {
		return after.loss < before.loss*(1-hastyProgress)
	}
	return after.loss < before.loss*(1-progress)
}

// run returns the best point found.
func (s *hunt) run() point {
	s.moments = s.sample.moments(s.model.units, s.seed, func() bool { return !s.alive() })
	best := s.adopt(s.trial(0, candidate{}, s.threads))
	s.trials, s.freshLosses = 1, []float64{best.wide}
	for idle := 0; idle < s.patience() && s.trials < 5*s.patience() && best.loss > exactLoss && !best.enough && s.tick(math.Sqrt(best.loss)); {
		found, before := make([]candidate, min(s.trials+s.trials%2, mostAtOnce)), best
		parallel.For(s.threads, len(found), func(i int) { found[i] = s.trial(s.trials+i, before, 1) })
		for _, c := range found {
			if s.isFresh(s.trials) {
				s.freshLosses = append(s.freshLosses, c.wide)
			}
			if s.trials++; !best.enough && (c.loss < best.loss || c.enough) {
				best = c
			}
		}
		if idle += len(found); s.gains(before, best) {
			idle, best = 0, s.adopt(best)
		}
	}
	if best.enough {
		return best.point
	}
	return s.conclude(best.point)
}

// adopt narrows the corner to a new best candidate's residuals. If those are near
// the slack, little is left to find.
func (s *hunt) adopt(c candidate) candidate {
	if s.robust && c.loss > exactLoss && !c.enough {
		d := s.stepper(s.sample, s.threads)
		d.corner = s.corner
		c.point = s.narrow(d, c.point, rankingCorner*s.spread, s.fullEffort())
		s.corner, s.hasty = d.corner, s.hasty || d.isWithin(3)
	}
	return c
}

// conclude descends to the end. Gross errors among exact data are left with no pull.
func (s *hunt) conclude(p point) point {
	d, e := s.stepper(s.sample, s.threads), s.fullEffort()
	if !s.hasty {
		e.steps, e.gain = 200, 1e-9
	}
	d.corner = s.corner
	if p = d.run(p, e); s.robust && p.loss > exactLoss {
		p = s.narrow(d, p, 1e-9*s.spread, s.fullEffort())
		s.corner = d.corner
	}
	return p
}

// narrow lets the corner follow the residuals, for as long as they keep falling.
func (s *hunt) narrow(d *stepper, p point, floor float64, e effort) point {
	for d.load(p); ; {
		next := max(cornerWidth*typical(d.now.residual), floor)
		if !(next < 0.7*d.corner) {
			return d.now.clone()
		}
		d.corner = max(next, d.corner/30)
		p = d.run(p, e)
	}
}

func (s *hunt) stepper(on *sample, threads int) *stepper {
	d := newStepper(on, s.model, s.widest(), threads, s.alive)
	d.slack = s.slack
	return d
}

func (s *hunt) fullEffort() effort {
	if s.hasty {
		return effort{steps: 30, gain: 1e-3, fitTemperature: s.fitTemperature}
	}
	return effort{steps: 80, gain: 1e-5, fitTemperature: s.fitTemperature}
}

func (s *hunt) isFresh(number int) bool { return number%3 == 0 }

// trial makes one attempt to beat best, whose x is nil at first.
func (s *hunt) trial(number int, best candidate, threads int) candidate {
	rng := rand.New(rand.NewPCG(s.seed, uint64(number)))
	whole := s.stepper(s.sample, threads)
	screen := whole
	if rows := max(screenRows, screenRowsPerUnknown*s.cols*s.model.units); 2*rows <= s.rows {
		first := rng.IntN(s.rows - rows)
		screen = s.stepper(s.part(first, first+rows), threads)
	}
	p := s.cool(screen, s.start(rng, number, best.point, screen), 12)
	if screen != whole {
		p = screen.run(p, effort{steps: 30, gain: 1e-3, fitTemperature: s.fitTemperature})
	}
	// The small margin lets a near tie go on.
	last := s.fullEffort()
	last.rival = 1.01 * best.wide
	p = whole.run(p, last)
	if whole.isWithin(1) {
		return candidate{point: p, wide: p.loss, enough: true}
	}
	if best.x != nil && p.loss >= last.rival {
		return candidate{point: point{loss: math.Inf(1)}, wide: p.loss}
	}
	if s.isKinked() && !s.hasty && p.loss > exactLoss && math.Abs(p.loss-best.wide) > 1e-5*p.loss {
		p = s.polish(whole, p)
	}
	c := candidate{point: p, wide: p.loss}
	for whole.corner > s.corner {
		whole.corner = max(whole.corner/4, s.corner)
		c.point = whole.run(c.point, s.fullEffort())
	}
	return c
}

func (s *hunt) start(rng *rand.Rand, number int, best point, d *stepper) point {
	switch {
	case number == 0 && s.given.x != nil:
		return s.given
	case number < 3 && s.fewer.x != nil:
		return s.grown(rng, s.fewer, d)
	case s.isFresh(number) || s.model.units == 1:
		return s.fresh(rng, number)
	}
	return s.moved(rng, best, d)
}

func (s *hunt) isKinked() bool {
	return s.model.pieces && s.model.units > 1 && !s.fitTemperature && s.model.temperature == 0
}

// cool follows the minimum down from p's temperature to the model's. Warm
// pieces share their rows, which smooths away most local minima.
func (s *hunt) cool(d *stepper, p point, steps int) point {
	if s.fitTemperature {
		return d.run(p, effort{steps: steps / 2, gain: 1e-2})
	}
	gain := 1e-3
	if s.slack > 0 {
		gain = roughGain
	}
	for stage := 0; stage < 2 && p.temperature > 2*s.model.temperature; stage++ {
		p = d.run(p, effort{steps: steps, gain: gain})
		p.temperature /= 3
	}
	p.temperature = s.model.temperature
	return p
}

// polish shakes a max-affine fit free of the kinks that single rows put in its loss.
func (s *hunt) polish(d *stepper, p point) point {
	warm := p
	warm.temperature = 0.3 * math.Sqrt(p.loss) * s.spread
	if shaken := d.run(s.cool(d, warm, 8), s.fullEffort()); shaken.loss < p.loss {
		return shaken
	}
	return p
}
