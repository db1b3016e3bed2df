package solver

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// boxBarrier holds the interior-point method's part for a regulariser whose
// multiplier w lies between low and high in each entry. With x = above - below,
// entry i has the pairs 2i, (above, high - w), and 2i+1, (below, w - low). The
// second is unused where low is -Inf, which keeps x non-negative.
type boxBarrier struct {
	pairs
	p         *problem.Reduced
	low, high float64
	// curvature is the derivative of w in x, as of the last weigh.
	curvature []float64
}

// boxOf returns the range of the multiplier of p's regulariser, if it has one of that form.
func boxOf(p *problem.Reduced) (low, high float64, ok bool) {
	if len(p.Terms) != 1 || p.Terms[0].Map != nil {
		return 0, 0, false
	}
	boxed, ok := p.Terms[0].Reg.(problem.Boxed)
	if !ok {
		return 0, 0, false
	}
	low, high = boxed.Slopes()
	return low, high, low < high
}

func newBoxBarrier(p *problem.Reduced, x []float64, tau, share float64) *boxBarrier {
	b := &boxBarrier{p: p}
	if len(p.Terms) == 0 {
		return b
	}
	b.low, b.high, _ = boxOf(p)
	b.pairs, b.curvature = newPairs(2*len(x)), make([]float64, len(x))
	for i, c := range x {
		switch {
		case p.IsFixed(i):
		case b.oneSided():
			b.slack[2*i] = max(c, 0) + share*p.Column[i]*p.XScale/math.Sqrt(float64(len(x)))
			b.mult[2*i] = tau / b.slack[2*i]
		default:
			above, below := splitEvenly(c, tau/(b.high-b.low))
			b.slack[2*i], b.mult[2*i] = above, tau/above
			b.slack[2*i+1], b.mult[2*i+1] = below, tau/below
		}
	}
	return b
}

func (b *boxBarrier) oneSided() bool { return math.IsInf(b.low, -1) }

func (b *boxBarrier) compliances(i int) (above, below float64) {
	if above = b.slack[2*i] / b.mult[2*i]; b.oneSided() {
		return above, 0
	}
	return above, b.slack[2*i+1] / b.mult[2*i+1]
}

// weigh sets the curvature.
func (b *boxBarrier) weigh() {
	for i := range b.curvature {
		if !b.p.IsFixed(i) {
			above, below := b.compliances(i)
			b.curvature[i] = 1 / (above + below)
		}
	}
}

func (b *boxBarrier) addCurvature(matrix []float64) {
	for i, c := range b.curvature {
		matrix[i*len(b.curvature)+i] += c
	}
}

func (b *boxBarrier) addDiagonal(diagonal []float64) { kernel.Axpy(diagonal, 1, b.curvature) }

func (b *boxBarrier) products() []func(sum, direction []float64) {
	return []func(sum, direction []float64){func(sum, direction []float64) {
		for i, c := range b.curvature {
			sum[i] += c * direction[i]
		}
	}}
}

// respond sets the next pairs for the point x + move, and adds the next w to gradient.
func (b *boxBarrier) respond(gradient, x, move []float64) {
	for i := range len(b.slack) / 2 {
		if b.p.IsFixed(i) {
			continue
		}
		above, below := b.compliances(i)
		miss := x[i] + move[i] - b.free(2*i)
		if b.oneSided() {
			b.setNext(2*i, -miss/above)
		} else {
			miss += b.free(2*i + 1)
			b.setNext(2*i, (below*(b.high-b.low)-miss)/(above+below))
			b.setNext(2*i+1, (above*(b.high-b.low)+miss)/(above+below))
		}
		gradient[i] += b.high - b.multNext[2*i]
	}
}

// multiplier sets w.
func (b *boxBarrier) multiplier(w []float64) {
	for i := range w {
		if w[i] = 0; !b.p.IsFixed(i) {
			w[i] = b.high - b.mult[2*i]
		}
	}
}

// sharpen gives x the exact zeros that the barrier only approaches: those of the
// entries that are small beside their multiplier's distance from its bounds.
func (b *boxBarrier) sharpen(x []float64) {
	natural := b.p.DualScale / b.p.XScale
	for i := range len(b.slack) / 2 {
		room := b.mult[2*i]
		if x[i] < 0 {
			room = b.mult[2*i+1]
		}
		unit := b.p.Column[i]
		if math.Abs(x[i])*natural < room*unit*unit || (x[i] < 0 && b.oneSided()) {
			x[i] = 0
		}
	}
}
