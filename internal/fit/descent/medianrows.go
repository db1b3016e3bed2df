package descent

import (
	"sync"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/objective"
)

// The row updates of medianProgram. A row's complementary pairs are
// (above, 1 - dual) and (below, 1 + dual).

// medianMove is a change of a row's three variables.
type medianMove struct{ above, below, dual float64 }

// medianSystem is a row's share of the Newton system.
type medianSystem struct {
	*medianRow
	overUpper, overLower float64 // 1/(1 - dual) and 1/(1 + dual)
	weight               float64
}

func (r *medianRow) system() medianSystem {
	upper, lower := 1-r.dual, 1+r.dual
	both, spread := upper*lower, r.above*lower+r.below*upper
	over := 1 / (both * spread)
	return medianSystem{r, lower * spread * over, upper * spread * over, both * both * over}
}

// move completes a step, given what it asks of above and below at a fixed dual, and J times the step in d.
func (s medianSystem) move(above, below, fitted float64) medianMove {
	dual := s.weight * (below - above - fitted)
	return medianMove{above + s.above*s.overUpper*dual, below - s.below*s.overLower*dual, dual}
}

// updateRows takes the last step, and sets up the next predictor's system.
func (p *medianProgram) updateRows(lo, hi int, z, sums []float64) {
	var gap, total float64
	w := p.A.Width()
	for i := lo; i < hi; i++ {
		r := &p.rows[i]
		if p.primalStep+p.dualStep > 0 {
			r.above += p.primalStep * r.step.above
			r.below += p.primalStep * r.step.below
			r.dual = min(max(r.dual+p.dualStep*r.step.dual, -1+2e-16), 1-2e-16)
		}
		weight := r.system().weight
		gap += r.above*(1-r.dual) + r.below*(1+r.dual)
		total += r.above + r.below - p.Loss.Tilt*(r.above-r.below)
		p.spread(z, i, lo, w, r.dual-p.Loss.Tilt+weight*(r.above-r.below))
		objective.SetOuter(p.blocks[i*w*w:][:w*w], p.slopes[i*w:][:w], weight)
	}
	sums[0] += gap
	sums[1] += total
}

// predictRows sums the terms of the gap after the predictor, as a polynomial in
// the primal and dual step lengths.
func (p *medianProgram) predictRows(lo, hi int, z, sums []float64) {
	var limit stepLimit
	var primal, dual, mixed float64
	w := p.A.Width()
	for i := lo; i < hi; i++ {
		r := &p.rows[i]
		s := r.system()
		move := s.move(-r.above, -r.below, p.fitted(z, i, lo, w))
		r.step = move
		limit.include(s, move)
		primal += move.above*(1-r.dual) + move.below*(1+r.dual)
		dual += (r.below - r.above) * move.dual
		mixed += (move.below - move.above) * move.dual
	}
	sums[0] += primal
	sums[1] += dual
	sums[2] += mixed
	p.limits.merge(limit)
}

func (p *medianProgram) correctRows(lo, hi int, z, _ []float64) {
	w := p.A.Width()
	for i := lo; i < hi; i++ {
		s := p.rows[i].system()
		above := (p.target+s.step.above*s.step.dual)*s.overUpper - s.above
		below := (p.target-s.step.below*s.step.dual)*s.overLower - s.below
		s.step = medianMove{above: above, below: below}
		p.spread(z, i, lo, w, s.dual-p.Loss.Tilt+s.weight*(below-above))
	}
}

func (p *medianProgram) finishRows(lo, hi int, z, _ []float64) {
	var limit stepLimit
	w := p.A.Width()
	for i := lo; i < hi; i++ {
		s := p.rows[i].system()
		s.step = s.move(s.step.above, s.step.below, p.fitted(z, i, lo, w))
		limit.include(s, s.step)
	}
	p.limits.merge(limit)
}

// fitted returns row i of J d, given the blocks of A d from row lo on.
func (p *medianProgram) fitted(z []float64, i, lo, w int) float64 {
	sum := 0.0
	for c, slope := range p.slopes[i*w:][:w] {
		sum += slope * z[(i-lo)*w+c]
	}
	return sum
}

// spread is the adjoint of fitted.
func (p *medianProgram) spread(z []float64, i, lo, w int, value float64) {
	for c, slope := range p.slopes[i*w:][:w] {
		z[(i-lo)*w+c] = slope * value
	}
}

// stepLimit holds the inverses of the longest steps that keep some rows inside.
type stepLimit struct{ primal, dual float64 }

func (l *stepLimit) include(s medianSystem, move medianMove) {
	if -move.above > l.primal*s.above {
		l.primal = -move.above / s.above
	}
	if -move.below > l.primal*s.below {
		l.primal = -move.below / s.below
	}
	if v := move.dual * s.overUpper; v > l.dual {
		l.dual = v
	}
	if v := -move.dual * s.overLower; v > l.dual {
		l.dual = v
	}
}

// inverseSteps gathers the limits of all shards. A maximum does not depend on their order.
type inverseSteps struct {
	sync.Mutex
	largest [2]float64
}

func (s *inverseSteps) merge(l stepLimit) {
	s.Lock()
	defer s.Unlock()
	s.largest = [2]float64{max(s.largest[0], l.primal), max(s.largest[1], l.dual)}
}

// take returns the given fraction of the longest steps, up to 1, and starts afresh.
func (s *inverseSteps) take(a *design.Design, fraction float64) (primal, dual float64) {
	a.Max(s.largest[:])
	primal, dual = min(fraction/s.largest[0], 1), min(fraction/s.largest[1], 1)
	s.largest = [2]float64{}
	return primal, dual
}
