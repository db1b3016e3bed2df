package estimate

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// rowLoss returns the cost of the value f for the observation y, its derivative
// in f, and a positive stand-in for its second derivative.
type rowLoss func(f, y float64) (value, slope, weight float64)

// descent takes Levenberg-Marquardt steps on a loss, within the constraints on x.
type descent struct {
	*oracle.Equations
	monitor     *monitor.Monitor
	constraints []problem.Term
	// at is the present point.
	at, trial *oracle.Sample
	damping   float64
	// typical is the size of y - f(0).
	typical float64

	gram, factor, gradient, move, sizes []float64
}

func newDescent(m *monitor.Monitor, e *oracle.Equations) *descent {
	n := e.Dim
	d := &descent{
		Equations: e, monitor: m, constraints: problem.Constraints(e.Terms, n), at: e.NewSample(), trial: e.NewSample(),
		gram: make([]float64, n*n), factor: make([]float64, n*n), gradient: make([]float64, n), move: make([]float64, n),
	}
	d.at.CopyFrom(e.Origin)
	if d.typical = d.spread(e.Origin); d.typical == 0 {
		d.typical = e.YScale()
	}
	return d
}

// spread is the size of most residuals. Those of exactly 0, on a flat part of f, say nothing of it.
func (d *descent) spread(s *oracle.Sample) float64 {
	const quantile = 0.7
	d.sizes = d.sizes[:0]
	for m, y := range d.Y {
		if size := math.Abs(s.Values[m] - y); size > 0 || kernel.MaxAbs(s.Slope(m)) > 0 {
			d.sizes = append(d.sizes, size)
		}
	}
	if len(d.sizes) == 0 {
		return 0
	}
	slices.Sort(d.sizes)
	return d.sizes[int(quantile*float64(len(d.sizes)))]
}

// sample evaluates at x, after moving it within the constraints. It reports
// false if the functions overflow there.
func (d *descent) sample(dst *oracle.Sample, x []float64) (finite bool, err error) {
	for _, term := range d.constraints {
		if term.Map == nil {
			term.Nearest(x, slices.Clone(x))
		}
	}
	if err = d.Evaluate(dst, x); errors.Is(err, oracle.ErrOverflow) {
		return false, nil
	}
	return err == nil, err
}

// begin makes x, or the first of its halves at which the functions are finite, the present point.
func (d *descent) begin(x []float64) error {
	d.damping = 1e-2
	for range 60 {
		if finite, err := d.sample(d.at, x); finite || err != nil {
			return err
		}
		kernel.Scale(x, 0.5)
	}
	return d.Evaluate(d.at, x)
}

// robust descends from x on Cauchy's loss, whose width follows the residuals so
// that gross errors lose their pull.
func (d *descent) robust(x []float64) (misfit float64, fits bool, err error) {
	const mostSteps, idleSteps, widthFactor = 100, 4, 2.5
	if err := d.begin(x); err != nil {
		return 0, false, err
	}
	least, narrowest := math.Inf(1), math.Inf(1)
	for steps, idle := 0, 0; ; steps++ {
		width := widthFactor * d.spread(d.at)
		misfit, fits = d.misfit(), width <= 1e-10*d.typical
		if idle++; misfit < 0.99*least || width < 0.8*narrowest {
			idle, least, narrowest = 0, min(least, misfit), min(narrowest, width)
		}
		if fits || idle == idleSteps || steps == mostSteps || !d.monitor.Tick("anchor search", misfit) {
			return misfit, fits, nil
		}
		if gain, err := d.step(cauchy(width)); gain == 0 || err != nil {
			return misfit, fits, err
		}
	}
}

func cauchy(width float64) rowLoss {
	return func(f, y float64) (value, slope, weight float64) {
		r := (f - y) / width
		return math.Log1p(r*r) / 2, r / (1 + r*r) / width, 1 / (1 + r*r) / width / width
	}
}

func (d *descent) misfit() float64 {
	sum := 0.0
	for m, y := range d.Y {
		sum += min(math.Abs(d.at.Values[m]-y)/d.typical, 1)
	}
	return sum / float64(len(d.Y))
}

func (d *descent) cost(loss rowLoss, s *oracle.Sample) float64 {
	sum := 0.0
	for m, y := range d.Y {
		value, _, _ := loss(s.Values[m], y)
		sum += value
	}
	return sum
}

// step moves to a point of lower loss, and returns the share of it that was gained.
func (d *descent) step(loss rowLoss) (gain float64, err error) {
	d.linearize(loss)
	before := d.cost(loss, d.at)
	for ; d.damping < 1e8; d.damping = max(10*d.damping, 1e-6) {
		if !d.solve() {
			continue
		}
		floats.Add(d.move, d.at.X)
		finite, err := d.sample(d.trial, d.move)
		if err != nil {
			return 0, err
		}
		if after := d.cost(loss, d.trial); finite && after < before {
			d.at, d.trial, d.damping = d.trial, d.at, max(d.damping/10, 1e-12)
			return 1 - after/before, nil
		}
	}
	return 0, nil
}

// linearize sets the gradient and the Gauss-Newton matrix. An entry that a
// constraint stops from going downhill is held.
func (d *descent) linearize(loss rowLoss) {
	n := d.Dim
	clear(d.gram)
	clear(d.gradient)
	outer := linalg.NewOuterSum(d.gram, n, d.Threads)
	for m, y := range d.Y {
		_, slope, weight := loss(d.at.Values[m], y)
		kernel.Axpy(d.gradient, slope, d.at.Slope(m))
		outer.Add(d.at.Slope(m), kernel.Times(math.Sqrt(weight)))
	}
	outer.Close()
	for _, term := range d.constraints {
		if term.Map != nil {
			continue
		}
		nudge := 1e-6 * d.Length / max(kernel.Norm(d.gradient), 1e-300)
		term.Nearest(d.move, floats.AddScaledTo(make([]float64, n), d.at.X, -nudge, d.gradient))
		for i, c := range d.move {
			if c == d.at.X[i] && math.Abs(nudge*d.gradient[i]) > 1e-14*math.Abs(c) {
				d.gradient[i] = 0
				d.gram[i*n+i] *= 1e16
			}
		}
	}
}

// solve sets move to the damped Gauss-Newton step.
func (d *descent) solve() bool {
	n := d.Dim
	copy(d.factor, d.gram)
	for i := range n {
		if d.factor[i*n+i] *= 1 + d.damping; d.factor[i*n+i] == 0 {
			d.factor[i*n+i] = 1
		}
	}
	if !linalg.Cholesky(d.factor, n, d.Threads) {
		return false
	}
	floats.ScaleTo(d.move, -1, d.gradient)
	linalg.CholeskySolve(d.factor, n, d.move)
	return kernel.MaxAbs(d.move) < math.Inf(1)
}
