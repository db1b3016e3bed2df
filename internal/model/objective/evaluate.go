package objective

import (
	"math"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Totals are sums over the rows of all ranks.
type Totals struct {
	// Loss leaves out the outliers, whose constant cost is Capped. In one sum
	// that cost would drown the small residuals of the other rows.
	Loss, Capped float64
	// Energy is about the loss that a residual as large as y would have.
	Energy float64
	// Pull is the squared length of the loss's gradient in z.
	Pull float64
}

// Total is the whole loss.
func (t Totals) Total() float64 { return t.Loss + t.Capped }

// Above returns how far the whole loss exceeds another.
func (t Totals) Above(other Totals) float64 {
	capped := t.Capped - other.Capped
	if math.Abs(capped) <= 1e-12*t.Capped {
		capped = 0 // the same outliers, summed in another order
	}
	return t.Loss - other.Loss + capped
}

// Relative is the residual's size beside that of the observations.
func (t Totals) Relative() float64 { return math.Sqrt(t.Loss / t.Energy) }

// The places in a pass's sums. What follows them is each shard's scratch.
const (
	sumLoss = iota
	sumCapped
	sumEnergy
	sumPull
	sumCount
)

// Evaluator computes a model's loss and derivatives without allocating.
type Evaluator struct {
	*Model
	mean      MeanFunc
	rows      design.RowFunc
	fast      design.RowFunc // rows, for calls that want no curvature
	sums      []float64
	curvature []float64
}

// NewEvaluator returns an evaluator of m, for one goroutine.
func (m *Model) NewEvaluator() *Evaluator {
	e := &Evaluator{Model: m, mean: m.Mean(), sums: make([]float64, sumCount+m.A.Width())}
	e.chooseRows()
	return e
}

// At is Model.Gradient.
func (e *Evaluator) At(grad, curvature, x []float64) Totals {
	rows := e.fast
	if e.curvature = curvature; curvature != nil {
		rows = e.rows
	}
	e.Visit(grad, e.sums, x, rows)
	e.sums[sumLoss] += e.addRidge(grad, x)
	if grad != nil {
		e.ZeroFixed(grad)
	}
	t := Totals{Loss: e.sums[sumLoss], Capped: e.sums[sumCapped], Energy: e.sums[sumEnergy], Pull: e.sums[sumPull]}
	if !(t.Total() < math.Inf(1)) {
		t.Loss, t.Capped, t.Energy = math.Inf(1), 0, 0
	}
	return t
}

func (e *Evaluator) anyRows(lo, hi int, z, sums []float64) {
	gradient := sums[sumCount:]
	w := len(gradient)
	var total, capped, energy, pull float64
	for i, y := range e.Y[lo:hi] {
		block := z[i*w : (i+1)*w]
		mean := e.mean(gradient, block)
		value, slope, weight := e.rowLoss(lo+i, mean, y)
		if weight == 0 {
			capped += value
			clear(gradient)
		} else {
			total += value
			size := min(e.Size(y), 2*e.Size(mean))
			energy += weight * size * size / 2
		}
		for c, g := range gradient {
			block[c] = slope * g
			pull += block[c] * block[c]
		}
		if e.curvature != nil {
			SetOuter(e.curvature[(lo+i)*w*w:][:w*w], gradient, weight)
		}
	}
	sums[sumLoss] += total
	sums[sumCapped] += capped
	sums[sumEnergy] += energy
	sums[sumPull] += pull
}

// rowLoss is Loss.At with the row's weight and kind taken into account.
func (m *Model) rowLoss(i int, mean, y float64) (value, slope, weight float64) {
	if m.Kinds == nil && m.Weights == nil {
		return m.Loss.At(mean, y)
	}
	scale := m.Weight(i)
	if scale == 0 || m.Kind(i) == problem.Saturated && mean >= y {
		return 0, 0, 0
	}
	// The cap is on the weighted loss, since a weight makes a residual more telling.
	l := m.Loss
	l.Cap /= scale
	value, slope, weight = l.At(mean, y)
	return scale * value, scale * slope, scale * weight
}

// SetOuter sets dst to scale times v v^T.
func SetOuter(dst, v []float64, scale float64) {
	for i, vi := range v {
		for j, vj := range v {
			dst[i*len(v)+j] = scale * vi * vj
		}
	}
}

// Curvature returns the product with the loss's Gauss-Newton matrix at x. It
// keeps one block a row, and takes one pass, as does each product.
func (m *Model) Curvature(x []float64) linalg.Map {
	mean, w := m.Mean(), m.A.Width()
	roots := make([]float64, m.A.Rows()*w)
	m.Visit(nil, make([]float64, w), x, func(lo, hi int, z, gradient []float64) {
		for i := lo; i < hi; i++ {
			_, _, weight := m.rowLoss(i, mean(gradient, z[(i-lo)*w:][:w]), m.Y[i])
			for c, g := range gradient {
				roots[i*w+c] = math.Sqrt(weight) * g
			}
		}
	})
	weigh := InRuns(w, func(lo, hi int, z, _ []float64) {
		var along [loss.Run]float64
		kernel.BlockDots(along[:hi-lo], roots[lo*w:], z, w)
		kernel.ScaleBlocks(z, roots[lo*w:], along[:hi-lo], w)
	})
	return func(dst, v []float64) { m.A.Pass(dst, nil, v, weigh) }
}
