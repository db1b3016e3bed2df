package descent

import (
	"math"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

const (
	maxMedianSteps = 200
	// medianGap is the relative duality gap at which the program is solved.
	medianGap = 1e-11
	// boundaryFraction keeps the iterates inside.
	boundaryFraction = 0.9995
)

// medianProgram is the linear program
//
//	minimise sum_m |r_m - (J d)_m|  over d,
//
// with J the model's Jacobian and r its residuals, both weighted. It is solved
// by Mehrotra's interior-point method on the split r - J d = above - below,
// whose multiplier lies in (-1, 1). An iteration costs a Gram matrix and three
// passes, so time and memory are linear in the rows. For a quantile the loss is
// tilted, and it is the multiplier less the tilt that J^T must take to 0.
type medianProgram struct {
	*objective.Model
	tol    float64 // of the relative duality gap
	rows   []medianRow
	slopes []float64 // of each row's mean in its block
	blocks []float64
	gram   []float64

	rhs, direction, scratch []float64
	sums                    [4]float64
	// target is the product of slack and multiplier that the corrector aims at.
	target, primalStep, dualStep float64

	limits inverseSteps

	update, predict, correct, finish design.RowFunc
}

type medianRow struct {
	above, below, dual float64
	// step is the predictor, then what the corrector asks at a fixed dual, and then the whole step.
	step medianMove
}

func newMedianProgram(m *objective.Model, tol float64) *medianProgram {
	n, w, count := m.A.Len(), m.A.Width(), m.A.Rows()
	p := &medianProgram{Model: m, tol: tol, rows: make([]medianRow, count), slopes: make([]float64, count*w)}
	p.blocks, p.gram = make([]float64, count*w*w), make([]float64, n*n)
	p.rhs, p.direction, p.scratch = make([]float64, n), make([]float64, n), make([]float64, n)
	p.update, p.predict, p.correct, p.finish = p.updateRows, p.predictRows, p.correctRows, p.finishRows
	return p
}

// solve returns the best step d from x, and whether the gap closed.
func (p *medianProgram) solve(x []float64, stage string) (d []float64, iterations int, solved bool) {
	d = make([]float64, len(x))
	first := p.linearise(x)
	p.primalStep, p.dualStep = 0, 0
	for ; first > 0 && iterations < maxMedianSteps; iterations++ {
		p.A.Pass(p.rhs, p.sums[:2], nil, p.update)
		gap := p.sums[0]
		if gap <= p.tol*p.sums[1] || gap <= 1e-14*first {
			return d, iterations, true
		}
		if !p.Monitor.Tick(stage, gap/p.sums[1]) {
			break
		}
		var factor *linalg.Factor
		if !p.Monitor.Try(func() {
			p.A.Gram(p.gram, p.blocks)
			factor = p.A.Factor(p.gram, len(x), p.Fixed)
		}) {
			break
		}
		factor.Solve(p.direction, p.rhs, p.scratch)
		p.A.Pass(nil, p.sums[:], p.direction, p.predict)
		p.aim(gap)
		p.A.Pass(p.rhs, nil, nil, p.correct)
		factor.Solve(p.direction, p.rhs, p.scratch)
		p.A.Pass(nil, nil, p.direction, p.finish)
		p.primalStep, p.dualStep = p.limits.take(p.A, boundaryFraction)
		if !(p.primalStep+p.dualStep > 1e-10) {
			break
		}
		kernel.Axpy(d, p.primalStep, p.direction)
	}
	return d, iterations, first == 0 || p.sums[0] <= 1e-7*p.sums[1]
}

// linearise starts the program of the tangent at x, and returns the loss there.
func (p *medianProgram) linearise(x []float64) float64 {
	mean, w := p.Mean(), p.A.Width()
	p.Visit(nil, p.sums[:1], x, func(lo, hi int, z, sums []float64) {
		for i := lo; i < hi; i++ {
			slope := p.slopes[i*w : (i+1)*w]
			r := p.Weight(i) * (p.Y[i] - mean(slope, z[(i-lo)*w:][:w]))
			kernel.Scale(slope, p.Weight(i))
			p.rows[i] = medianRow{above: max(r, 0), below: max(-r, 0), dual: p.Loss.Tilt}
			sums[0] += math.Abs(r) - p.Loss.Tilt*r
		}
	})
	margin := p.sums[0] / float64(p.A.TotalRows())
	for i := range p.rows {
		p.rows[i].above += margin / 2
		p.rows[i].below += margin / 2
	}
	return p.sums[0]
}

// aim sets the corrector's target from the gap that the predictor would leave.
func (p *medianProgram) aim(gap float64) {
	primal, dual := p.limits.take(p.A, 1)
	left := max(gap+primal*p.sums[0]+dual*p.sums[1]+primal*dual*p.sums[2], 0) / gap
	p.target = left * left * left * gap / float64(2*p.A.TotalRows())
}
