package matrix

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/kernel"
)

// Rounded is a float32 matrix whose Reader also multiplies in float32, to about 1e-6.
type Rounded struct{ *Dense[float32] }

func (a Rounded) reader() Stored {
	if a.RealCols()%2 != 0 || !kernel.Vectorised() {
		return a.Dense
	}
	return &roundedReader{Dense: a.Dense, x: make([]float32, 2*a.RealCols()), sums: make([]float32, 2*a.RealCols())}
}

const (
	// pendingRows is the most rows that are summed in float32.
	pendingRows = 512
	// headroom is how far a weight may exceed the unit that the first ones set.
	headroom = 1 << 10
)

// roundedReader holds its vectors in units of their own, which keep them in float32's range.
type roundedReader struct {
	*Dense[float32]
	x, sums        []float32
	xUnit, sumUnit float64
	pending        int
	blocks         []kernel.Pair
}

func unitOf(largest float64) float64 {
	_, exponent := math.Frexp(largest)
	return math.Ldexp(1, max(exponent-1, -1000))
}

func (a *roundedReader) BeginPass(x []float64) {
	x = x[:min(len(x), len(a.x))]
	a.xUnit = unitOf(kernel.MaxAbs(x))
	for i, c := range x {
		a.x[i] = float32(c / a.xUnit)
	}
}

func (a *roundedReader) pairs(lo, hi, vectors int) kernel.Pairs {
	a.blocks = slices.Grow(a.blocks[:0], (hi-lo)*vectors)[:(hi-lo)*vectors]
	return kernel.Pairs{Data: kernel.AsPairs(a.block(lo, hi).Data), Rows: hi - lo, Cols: a.RealCols() / 2}
}

func (a *roundedReader) Project(z, x []float64, lo, hi, vectors int) {
	if vectors > 2 {
		a.Dense.Project(z, x, lo, hi, vectors)
		return
	}
	rows := a.pairs(lo, hi, vectors)
	rows.Project(a.blocks, kernel.AsPairs(a.x), vectors)
	for i, halves := range a.blocks {
		z[i] = a.xUnit * float64(halves[0]+halves[1])
	}
}

func (a *roundedReader) Accumulate(g, u []float64, lo, hi, vectors int) {
	if vectors > 2 {
		a.Dense.Accumulate(g, u, lo, hi, vectors)
		return
	}
	rows := a.pairs(lo, hi, vectors)
	largest := kernel.MaxAbs(u[:len(a.blocks)])
	if largest == 0 {
		return
	}
	if a.pending == 0 || a.pending >= pendingRows || largest > headroom*a.sumUnit {
		a.EndPass(g)
		a.sumUnit = unitOf(largest)
	}
	scale := 1 / a.sumUnit
	for i := range a.blocks {
		weight := float32(scale * u[i])
		a.blocks[i] = kernel.Pair{weight, weight}
	}
	rows.Accumulate(kernel.AsPairs(a.sums), a.blocks, vectors)
	a.pending += hi - lo
}

func (a *roundedReader) EndPass(g []float64) {
	if a.pending == 0 {
		return
	}
	for i, sum := range a.sums[:min(len(g), len(a.sums))] {
		g[i] += a.sumUnit * float64(sum)
	}
	clear(a.sums)
	a.pending = 0
}
