package matrix

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
)

// Rounded is a matrix with a copy in fewer bits, by which its Reader multiplies
// one or two vectors in float32.
type Rounded struct {
	Stored
	copied kernel.Pairs
	// unit is the entry that 1 stands for in the copy.
	unit float64
}

// InSingles returns a copy of a in float32, whose products are good to about 1e-6.
func InSingles(a *Dense[float64], threads int) Stored {
	single := &Dense[float32]{Shape: a.Shape, Data: pages.Make[float32](len(a.Data))}
	parallel.For(threads, threads, func(i int) {
		lo, hi := parallel.Split(len(a.Data), threads, i)
		kernel.Singles(single.Data[lo:hi], 1, a.Data[lo:hi])
	})
	if a.RealCols()%2 != 0 {
		return single
	}
	return Rounded{single, kernel.Pairs{Data: kernel.AsPairs(single.Data), Rows: a.Rows, Cols: a.RealCols() / 2}, 1}
}

// InHalves returns a with a copy in 16 bits, whose products are good to about 2e-4.
// No entry may exceed largest. It serves a single unit.
func InHalves(a *Dense[float64], largest float64, threads int) Stored {
	n, pairs, unit := a.RealCols(), (a.RealCols()+1)/2, unitOf(largest)*0x1p-14
	halves := pages.Make[kernel.Half](2 * pairs * a.Rows)
	parallel.For(threads, threads, func(i int) {
		lo, hi := parallel.Split(a.Rows, threads, i)
		for r := lo; r < hi; r++ {
			kernel.Halve(halves[2*pairs*r:], 1/unit, a.Data[r*n:][:n])
		}
	})
	return Rounded{a, kernel.Pairs{Halves: halves, Rows: a.Rows, Cols: pairs}, unit}
}

// RowBytes implements Stored.
func (a Rounded) RowBytes() int {
	return (8*len(a.copied.Data) + 2*len(a.copied.Halves)) / max(a.copied.Rows, 1)
}

func (a Rounded) reader() Stored {
	return &roundedReader{Rounded: a, x: make([]float32, 4*a.copied.Cols), sums: make([]float32, 4*a.copied.Cols)}
}

const (
	// pendingRows is the most rows that are summed in float32.
	pendingRows = 512
	// headroom is how far a weight may exceed the unit that the first ones set.
	headroom = 1 << 10
)

// roundedReader holds its vectors in units of their own, which keep them in float32's range.
type roundedReader struct {
	Rounded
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
	kernel.Singles(a.x, 1/a.xUnit, x)
}

func (a *roundedReader) pairs(lo, hi, vectors int) kernel.Pairs {
	a.blocks = slices.Grow(a.blocks[:0], (hi-lo)*vectors)[:(hi-lo)*vectors]
	return a.copied.Slice(lo, hi)
}

func (a *roundedReader) Project(z, x []float64, lo, hi, vectors int) {
	if vectors > 2 {
		a.Stored.Project(z, x, lo, hi, vectors)
		return
	}
	rows := a.pairs(lo, hi, vectors)
	rows.Project(a.blocks, kernel.AsPairs(a.x), vectors)
	kernel.JoinPairs(z, a.unit*a.xUnit, a.blocks)
}

func (a *roundedReader) Accumulate(g, u []float64, lo, hi, vectors int) {
	if vectors > 2 {
		a.Stored.Accumulate(g, u, lo, hi, vectors)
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
	kernel.Twice(a.blocks, 1/a.sumUnit, u)
	rows.Accumulate(kernel.AsPairs(a.sums), a.blocks, vectors)
	a.pending += hi - lo
}

func (a *roundedReader) EndPass(g []float64) {
	if a.pending == 0 {
		return
	}
	for i, sum := range a.sums[:min(len(g), len(a.sums))] {
		g[i] += a.unit * a.sumUnit * float64(sum)
	}
	clear(a.sums)
	a.pending = 0
}
