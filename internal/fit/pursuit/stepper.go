package pursuit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// stepper takes Gauss-Newton steps on Cauchy's loss, log(1 + (r/width)^2). The
// width follows the residuals, so gross errors and wrong signs lose their pull.
type stepper struct {
	*objective.Model
	mean objective.MeanFunc
	// typical is the size of y - g(0), and width that of the present residuals.
	typical, width float64
	// misfit is the mean of min(|r|/typical, 1), by which starts are compared.
	misfit float64
	// noise is how far observations reach below the least value of the link.
	noise float64
	// baseline is the misfit of a constant.
	baseline float64
	count    float64

	curvature []float64 // a block for each row
	sizes     []float64 // |r| for each row that has a slope, and otherwise -1
	sums      []float64
	sorted    []float64
	gram      []float64
	cg        linalg.CG
}

const (
	// The width is widthFactor times this quantile of the residuals.
	widthQuantile, widthFactor = 0.7, 2.5
	// quantileSample is the most rows that a quantile is taken from.
	quantileSample = 512
	// mostFactored is the most coordinates whose Gram matrix is formed.
	mostFactored = 400
)

func newStepper(watch *monitor.Monitor, e *problem.Equations) *stepper {
	m := &objective.Model{Equations: straighten(*e), Monitor: watch}
	w := m.A.Width()
	d := &stepper{Model: m, mean: m.Mean(), count: m.Count(), sums: make([]float64, 2+2*w)}
	d.curvature, d.sizes = make([]float64, m.A.Rows()*w*w), make([]float64, m.A.Rows())
	atZero := d.mean(make([]float64, w), make([]float64, w))
	for i, y := range m.Y {
		if d.sizes[i] = math.Abs(y - atZero); d.sizes[i] == 0 || m.Weight(i) == 0 {
			d.sizes[i] = -1
		}
	}
	d.typical = d.quantile()
	if d.typical == 0 {
		d.typical = 1
	}
	d.noise = depth(&m.Equations, hinge.New(m.Link, w).Infimum)
	centre := m.Sum(func(_ int, y float64) float64 { return atZero + min(max(y-atZero, -3*d.typical), 3*d.typical) }) / d.count
	d.baseline = m.Sum(func(_ int, y float64) float64 { return min(math.Abs(y-centre)/d.typical, 1) }) / d.count
	d.reset()
	return d
}

// reset prepares for a new start.
func (d *stepper) reset() { d.width = widthFactor * d.typical }

// tighten sets the width by the residuals of the last evaluation.
func (d *stepper) tighten() { d.width = widthFactor * max(d.quantile(), 1e-13*d.typical) }

// rounding is a residual, over a typical observation, that only rounding leaves.
const rounding = 1e-9

// fits reports whether most equations hold to rounding error. With several units
// all must, as a wrong unit may spoil only a few.
func (d *stepper) fits() bool {
	return d.width <= rounding*d.typical && (d.A.Units() == 1 || d.misfit <= rounding)
}

func (d *stepper) quantile() float64 {
	stride := d.A.TotalRows()/quantileSample | 1
	d.sorted = d.sorted[:0]
	for i, size := range d.sizes {
		if (d.A.FirstRow()+i)%stride == 0 && size >= 0 {
			d.sorted = append(d.sorted, size)
		}
	}
	all := d.A.Gather(d.sorted)
	if len(all) == 0 {
		return 0
	}
	slices.Sort(all)
	return all[int(widthQuantile*float64(len(all)))]
}

// evaluate returns the loss at x for the design a, which is the model's or a
// restriction of it. With a gradient it also sets the curvature.
func (d *stepper) evaluate(a *design.Design, gradient, x []float64) float64 {
	w := a.Width()
	a.Pass(gradient, d.sums, x, d.Shifted(func(lo, hi int, z, sums []float64) {
		slope, mirror := sums[2:2+w], sums[2+w:]
		for i := lo; i < hi; i++ {
			block := z[(i-lo)*w:][:w]
			r := d.residual(i, slope, block, mirror)
			growth := 1 + (r/d.width)*(r/d.width)
			sums[0] += math.Log(growth)
			sums[1] += min(math.Abs(r)/d.typical, 1)
			if gradient == nil {
				continue
			}
			for c, s := range slope {
				block[c] = r / growth * s
				for k, t := range slope {
					d.curvature[(i*w+c)*w+k] = s * t / growth
				}
			}
		}
	}))
	if d.misfit = d.sums[1] / d.count; math.IsNaN(d.sums[0]) {
		d.misfit = math.Inf(1)
		return math.Inf(1)
	}
	return d.sums[0]
}

// residual returns g(z) - y for row i, and sets its slope. On a flat part of
// the link that is below y by more than noise, where the slope would not
// lead out, it takes the tangent at -z instead.
func (d *stepper) residual(i int, slope, z, mirror []float64) float64 {
	r := d.mean(slope, z) - d.Y[i]
	if d.Weight(i) == 0 || (r > 0 && d.Kind(i) == problem.Saturated) {
		r = 0
		clear(slope)
	}
	flat := slope[0] == 0 && kernel.MaxAbs(slope) == 0
	if flat && r < -1.3*d.noise {
		for c := range z {
			mirror[c] = 1e-100 - z[c]
		}
		if value := d.mean(slope, mirror); kernel.MaxAbs(slope) > 0 {
			r, flat = value-d.Y[i]+2*kernel.Dot(slope, z), false
		}
	}
	if d.sizes[i] = math.Abs(r); flat {
		d.sizes[i] = -1
	}
	return r
}

// step moves the coordinates of a space by one Gauss-Newton step.
func (d *stepper) step(s *subspace.Space) {
	n := len(s.Coordinates)
	in := &spaceStep{stepper: d, Space: s, gradient: make([]float64, n), move: make([]float64, n), trial: make([]float64, n)}
	in.loss = d.evaluate(s.A, in.gradient, s.Coordinates)
	// Several units need damping, and the rest only a guard against a symmetry.
	damping := descent.Damping(1e-6)
	if d.A.Units() > 1 {
		damping += descent.Damping(0.1 * min(1, d.width/d.typical))
	}
	if !damping.Advance(in, d.Monitor.Alive).Moved {
		d.evaluate(s.A, nil, s.Coordinates)
	}
}

// spaceStep is the descent.Stepper of one step within a space.
type spaceStep struct {
	stepper *stepper
	*subspace.Space
	loss                  float64
	gradient, move, trial []float64
	tries                 int
}

func (s *spaceStep) Solve(damping float64) (promised float64, ok bool) {
	s.stepper.solve(s.Space, s.move, s.gradient, damping)
	return kernel.Dot(s.move, s.gradient) / (s.stepper.width * s.stepper.width), true
}

func (s *spaceStep) Try(length float64) (gained float64) {
	s.tries++
	floats.AddScaledTo(s.trial, s.Coordinates, -length, s.move)
	for i := s.stepper.firstBounded(s.Space); i < len(s.trial); i++ {
		s.trial[i] = max(s.trial[i], 0)
	}
	if gained = s.loss - s.stepper.evaluate(s.A, nil, s.trial); gained > 0 {
		copy(s.Coordinates, s.trial)
	}
	return gained
}

// firstBounded is the first of a space's coordinates that may not be negative. So may no later one.
func (d *stepper) firstBounded(s *subspace.Space) int {
	switch {
	case !d.NonNeg:
		return len(s.Coordinates)
	case s.KeepsFirst:
		return d.Exempt()
	}
	return 0
}

// Spent gives up early, since another support gains more than a mended step on this one.
func (s *spaceStep) Spent(float64) bool { return s.tries >= 3 }

// solve sets move to the solution of the Gauss-Newton equations.
func (d *stepper) solve(s *subspace.Space, move, gradient []float64, damping float64) {
	n, w := len(move), s.A.Width()
	held := make([]bool, n)
	copy(held, s.Fixed)
	for i, c := range s.Coordinates {
		held[i] = held[i] || (i >= d.firstBounded(s) && c <= 0 && gradient[i] > 0)
	}
	if s.A.HasRows() && n <= mostFactored {
		d.gram = slices.Grow(d.gram[:0], n*n)[:n*n]
		s.A.Gram(d.gram, d.curvature)
		for i := range n {
			d.gram[i*n+i] *= 1 + damping
		}
		s.A.Factor(d.gram, n, held).Solve(move, gradient, make([]float64, n))
		return
	}
	hold := func(v []float64) {
		for i := range v {
			if held[i] {
				v[i] = 0
			}
		}
	}
	weigh := func(lo, hi int, z, in []float64) {
		for i := lo; i < hi; i++ {
			block := z[(i-lo)*w:][:w]
			copy(in, block)
			for c := range block {
				block[c] = kernel.Dot(in, d.curvature[(i*w+c)*w:])
			}
		}
	}
	d.cg.Tol, d.cg.MaxIter, d.cg.Stop = 0.02, 40, d.Monitor.Stop
	d.cg.Apply = func(dst, v []float64) {
		s.A.Pass(dst, d.sums[:w], v, weigh)
		hold(dst)
	}
	hold(gradient)
	d.cg.Solve(move, gradient)
}
