package units

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/num/kernel"
)

// point is a candidate, in whitened coordinates.
type point struct {
	x           []float64
	temperature float64
	// loss is the mean loss on the sample that last saw the point, over spread^2.
	loss float64
}

func (p point) clone() point {
	p.x = slices.Clone(p.x)
	return p
}

// effort bounds one descent.
type effort struct {
	steps int
	// gain is the relative fall in the loss below which a step is the last.
	gain float64
	// rival, if positive, is a loss to beat. The descent ends once it plainly will not.
	rival float64
	// fitTemperature makes the temperature an unknown.
	fitTemperature bool
}

const (
	// exactLoss is a relative residual of 1e-11.
	exactLoss = 1e-22
	// roughGain replaces an effort's gain once the residuals are down to the slack.
	roughGain = 0.1
	// horizon is how many more steps like the last are credited against a rival.
	horizon = 25
	// The temperature stays between these multiples of the sample's spread.
	coldest, hottest = 1e-7, 3e3
)

// evaluated is the model on every row.
type evaluated struct {
	point
	residual, slopes []float64
	// warming is the derivative of each value in the log of the temperature.
	warming []float64
}

// stepper takes damped Gauss-Newton steps on one sample.
type stepper struct {
	*sample
	model model
	// corner is the scale of Cauchy's loss, beyond which a residual soon loses
	// its pull. It is +Inf for least squares.
	corner float64
	// slack is that of the settings.
	slack float64
	alive func() bool

	design     *design.Design
	now, trial *evaluated
	normal     normalEquations
	sum        [1]float64
	visit      design.RowFunc
}

func newStepper(s *sample, m model, corner float64, threads int, alive func() bool) *stepper {
	d := &stepper{sample: s, model: m, corner: corner, alive: alive}
	d.design = s.design(m.units, threads)
	for _, st := range []**evaluated{&d.now, &d.trial} {
		*st = &evaluated{
			point:    point{x: make([]float64, s.cols*m.units)},
			residual: make([]float64, s.rows), warming: make([]float64, s.rows), slopes: make([]float64, s.rows*m.units),
		}
	}
	d.visit = d.evaluateRows
	d.normal.init(d)
	return d
}

// load makes p the current state.
func (d *stepper) load(p point) {
	copy(d.trial.x, p.x)
	d.trial.temperature = p.temperature
	d.evaluate()
	d.now, d.trial = d.trial, d.now
}

func (d *stepper) pass(grad, sums, x []float64, f design.RowFunc) {
	d.rowsRead.Add(int64(d.rows))
	d.design.Pass(grad, sums, x, f)
}

// evaluate fills the trial state from its point.
func (d *stepper) evaluate() {
	d.pass(nil, d.sum[:], d.trial.x, d.visit)
	d.trial.loss = d.sum[0] / float64(d.rows)
	if math.IsNaN(d.trial.loss) {
		d.trial.loss = math.Inf(1)
	}
}

func (d *stepper) evaluateRows(lo, hi int, z, sums []float64) {
	t, k, sum := d.trial, d.model.units, 0.0
	for m := lo; m < hi; m++ {
		block, slopes := z[(m-lo)*k:][:k], t.slopes[m*k:][:k]
		value := d.model.evaluate(slopes, block, t.temperature)
		if t.temperature > 0 {
			warming := value
			for i, share := range slopes {
				warming -= share * block[i]
			}
			t.warming[m] = warming
		}
		t.residual[m] = value - d.y[m]
		sum += d.weights[m] * d.cost(t.residual[m])
	}
	sums[0] += sum
}

// cost is a residual's loss, which for a small one is its square over spread^2.
func (d *stepper) cost(residual float64) float64 {
	square := (residual / d.spread) * (residual / d.spread)
	if d.corner > math.MaxFloat64 {
		return square
	}
	bend := (d.corner / d.spread) * (d.corner / d.spread)
	return bend * math.Log1p(square/bend)
}

// stretch is the inverse of a residual's weight in a Gauss-Newton step.
func (d *stepper) stretch(residual float64) float64 {
	return 1 + (residual/d.corner)*(residual/d.corner)
}

// typical is the median magnitude of residuals that are in random order.
func typical(residuals []float64) float64 {
	const enough = 2000
	sizes := slices.Clone(residuals[:min(len(residuals), enough)])
	for m, r := range sizes {
		sizes[m] = math.Abs(r)
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// run descends from p, and returns a new point.
func (d *stepper) run(p point, e effort) point {
	d.load(p)
	damping := descent.Wary / 10
	for range e.steps {
		before := d.now.loss
		if before <= exactLoss || !d.alive() {
			break
		}
		d.normal.linearise(e.fitTemperature)
		if !damping.Advance(d, d.alive).Moved {
			break
		}
		fall := before - d.now.loss
		if fall < e.gain*before || (fall < roughGain*before && d.isWithin(1)) || (e.rival > 0 && d.now.loss-horizon*fall > e.rival) {
			break
		}
	}
	return d.now.clone()
}

// isWithin reports whether the residuals are at most those of symmetric noise
// whose mean excess is so many times the slack.
func (d *stepper) isWithin(times float64) bool {
	const margin = 1.1
	return d.slack > 0 && floats.Norm(d.now.residual, 1)/float64(2*d.rows) <= margin*times*d.slack
}

// Solve implements descent.Stepper.
func (d *stepper) Solve(damping float64) (promised float64, ok bool) {
	ok = d.normal.solve(damping)
	return kernel.Dot(d.normal.step, d.normal.gradient) / (d.spread * d.spread * float64(d.rows)), ok
}

// Try implements descent.Stepper.
func (d *stepper) Try(length float64) (gained float64) {
	d.normal.move(&d.trial.point, length)
	d.evaluate()
	if gained = d.now.loss - d.trial.loss; gained > 0 {
		d.now, d.trial = d.trial, d.now
	}
	return gained
}

// Spent implements descent.Stepper.
func (d *stepper) Spent(promised float64) bool {
	const trifle = 1e-9
	return promised < trifle*d.now.loss
}

// shares returns each unit's mean slope in magnitude, at the current state.
func (d *stepper) shares(dst []float64) []float64 {
	clear(dst)
	for slopes := range slices.Chunk(d.now.slopes, len(dst)) {
		for k, slope := range slopes {
			dst[k] += math.Abs(slope)
		}
	}
	kernel.Scale(dst, 1/float64(d.rows))
	return dst
}
