package units

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// normalEquations are those of a descent's current state. The unknowns are the
// step in X, by rows, and then spread times the step in the log of the temperature.
//
// Where logsumexp is much softer than the data's spread, its best fit may lie far
// along a curved valley, on which the units' distances from the leading one grow
// with the temperature. There those distances are measured in temperatures,
// which makes the valley straight.
type normalEquations struct {
	*stepper
	size int
	// leader is the unit that the others are measured from, or -1.
	leader int
	// Row m of the Jacobian is a_m times slopes[m], and then last[m].
	slopes, last, target []float64
	gradient, step       []float64
	// scale is the mean of the Gram matrix's diagonal, which damping is relative to.
	scale, ridge float64

	gram, factor, tile []float64 // nil where conjugate gradients solve
	cg                 linalg.CG
	operand, unitShare []float64
	pull, square       design.RowFunc
}

const (
	// mostFactored is the number of unknowns above which conjugate gradients are faster.
	mostFactored = 400
	// They win sooner on a wide design, if kinks keep the units' slopes apart.
	mostFactoredIfKinked, wideColumns = 150, 32
	tileRows                          = 128
	// mostWarming bounds a step in the log of the temperature.
	mostWarming = 1.5
)

func (n *normalEquations) init(d *stepper) {
	k := d.model.units
	*n = normalEquations{stepper: d, size: d.cols*k + 1, unitShare: make([]float64, k)}
	n.slopes, n.last, n.target = make([]float64, d.rows*k), make([]float64, d.rows), make([]float64, d.rows)
	n.gradient, n.step = make([]float64, n.size), make([]float64, n.size)
	n.pull = func(lo, hi int, z, sums []float64) { n.rowProducts(lo, hi, z, sums, false) }
	n.square = func(lo, hi int, z, sums []float64) { n.rowProducts(lo, hi, z, sums, true) }
	most := mostFactored
	if d.model.link.Traits().Degree == 1 && d.cols >= wideColumns {
		most = mostFactoredIfKinked
	}
	if n.size <= most {
		n.gram, n.factor = make([]float64, n.size*n.size), make([]float64, n.size*n.size)
		n.tile = make([]float64, tileRows*n.size)
		return
	}
	n.cg = linalg.CG{Apply: n.apply, Tol: 0.02, MaxIter: 60, Stop: func() bool { return !d.alive() }}
}

func (n *normalEquations) linearise(fitTemperature bool) {
	n.leader = -1
	if fitTemperature && n.now.temperature > n.spread {
		n.leader = floats.MaxIdx(n.shares(n.unitShare))
	}
	copy(n.slopes, n.now.slopes)
	clear(n.last)
	if fitTemperature {
		kernel.Axpy(n.last, 1/n.spread, n.now.warming)
	}
	if n.leader >= 0 {
		n.measureFromLeader()
	}
	k := n.model.units
	for m, r := range n.now.residual {
		n.target[m] = -r
		if stretch := n.stretch(r) / n.weights[m]; stretch != 1 {
			weight := 1 / math.Sqrt(stretch)
			kernel.Scale(n.slopes[m*k:][:k], weight)
			n.last[m] *= weight
			n.target[m] *= weight
		}
	}
	n.pass(n.gradient, n.gradient[n.size-1:], nil, n.pull)
	heat, push := n.now.temperature/n.spread, n.gradient[n.size-1]
	if (heat >= hottest && push > 0) || (heat <= coldest && push < 0) {
		clear(n.last)
		n.gradient[n.size-1] = 0
	}
	n.scale = kernel.Dot(n.slopes, n.slopes)/float64(k) + math.SmallestNonzeroFloat64
	if n.gram != nil {
		n.formGram()
	}
}

func (n *normalEquations) measureFromLeader() {
	k := n.model.units
	kernel.Scale(n.slopes, n.now.temperature/n.spread)
	for m, y := range n.y {
		n.slopes[m*k+n.leader] = 1
		above := y + n.now.residual[m]
		for j, entry := range n.row(m) {
			above -= entry * n.now.x[j*k+n.leader]
		}
		n.last[m] = above / n.spread
	}
}

// rowProducts applies the Jacobian's transpose to the target or, if squared, to
// the Jacobian times the operand.
func (n *normalEquations) rowProducts(lo, hi int, z, sums []float64, squared bool) {
	k := n.model.units
	for m := lo; m < hi; m++ {
		block, slopes, u := z[(m-lo)*k:][:k], n.slopes[m*k:][:k], n.target[m]
		if squared {
			u = kernel.Dot(block, slopes) + n.last[m]*n.operand[n.size-1]
		}
		for i, slope := range slopes {
			block[i] = u * slope
		}
		sums[0] += u * n.last[m]
	}
}

func (n *normalEquations) apply(dst, v []float64) {
	n.operand = v
	n.pass(dst, dst[n.size-1:], v[:n.size-1], n.square)
	kernel.Axpy(dst, n.ridge, v)
}

func (n *normalEquations) formGram() {
	clear(n.gram)
	k := n.model.units
	for lo := 0; lo < n.rows; lo += tileRows {
		count := min(tileRows, n.rows-lo)
		for i := range count {
			out, slopes := n.tile[i*n.size:][:n.size], n.slopes[(lo+i)*k:][:k]
			for j, entry := range n.row(lo + i) {
				part := out[j*k:][:k]
				for c, slope := range slopes {
					part[c] = entry * slope
				}
			}
			out[n.size-1] = n.last[lo+i]
		}
		linalg.Syrk(linalg.ByRows(n.gram, n.size, n.size), 1, linalg.ByRows(n.tile, count, n.size).T(), 1)
	}
}

// solve sets the step, and reports whether the damped equations had a solution.
func (n *normalEquations) solve(damping float64) bool {
	n.ridge = damping * n.scale
	if n.gram == nil {
		clear(n.step)
		n.cg.Solve(n.step, n.gradient)
		return true
	}
	copy(n.factor, n.gram)
	for i := range n.size {
		n.factor[i*n.size+i] += n.ridge
	}
	if !linalg.Cholesky(n.factor, n.size, 1) {
		return false
	}
	copy(n.step, n.gradient)
	linalg.CholeskySolve(n.factor, n.size, n.step)
	return true
}

// move sets dst to the current point after a multiple of the step.
func (n *normalEquations) move(dst *point, length float64) {
	from, warming := n.now.point, n.step[n.size-1]/n.spread
	length = min(length, mostWarming/math.Abs(warming))
	dst.temperature = from.temperature
	if warming != 0 {
		dst.temperature = min(max(from.temperature*math.Exp(length*warming), coldest*n.spread), hottest*n.spread)
	}
	floats.AddScaledTo(dst.x, from.x, length, n.step[:n.size-1])
	if n.leader < 0 {
		return
	}
	k, heat, growth := n.model.units, from.temperature/n.spread, dst.temperature/from.temperature
	for i := range dst.x {
		if leader := i - i%k + n.leader; i != leader {
			dst.x[i] = dst.x[leader] + growth*(from.x[i]-from.x[leader]+heat*length*n.step[i])
		}
	}
}
