package design

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// Each shard sums a Gram matrix of its own, and so never waits for another, if Len is
// at most smallGram or the copies fit in spareGramBytes. Otherwise threads share out
// the entries of one.
const smallGram, spareGramBytes = 256, 16 << 20

// gram holds the arguments of the call of Gram in progress.
type gram struct {
	dst, weights []float64
	method       gramMethod
	index        *columnIndex
	parts        int
	// rough lets byPlainRows sum in float32.
	rough   bool
	runPart func(i int)
}

// gramMethod is a way to sum over equations.
type gramMethod int

const (
	byFactors   gramMethod = iota // W = sum of v v^T, and each v gives a row for Syrk
	byPlainRows                   // W is a multiple of the identity
	byTiles                       // the same, for short rows
	byPairs                       // several units and few columns
	byEntries                     // sparse rows
	byColumns                     // the same, for one real an equation and a large matrix
)

// gramScratch belongs to one shard.
type gramScratch struct {
	sum, row, mixed, sums, block, factors []float64
	places                                []int
}

// Gram sets the lower triangle of dst, which is Len x Len by rows, to the sum over
// all ranks of A_m^T W_m A_m. weights holds the positive semidefinite blocks W_m,
// Rows x Width x Width, or is nil for identities. The upper triangle is scratch.
// A long sum may be abandoned: see StopWhen.
func (d *Design) Gram(dst, weights []float64) {
	n := d.Len()
	dst = dst[:n*n]
	clear(dst)
	switch {
	case weights == nil && d.Width() > d.shape.Parts():
		d.gramOfIdentity(dst)
	case d.stored == nil:
		d.gramByProducts(dst, weights)
	default:
		finished := halt.Try(func() { d.gramByRows(dst, weights) })
		if d.TotalRows() > d.sliceRows() && d.Any(!finished) {
			halt.Abandon()
		}
		d.sumLower(dst)
	}
}

// RoughGram is Gram where seven digits will do, as for the Hessian of well-conditioned
// columns. It takes half the time on a wide dense design.
func (d *Design) RoughGram(dst, weights []float64) {
	// Products of numbers within this range are far from float32's limits.
	const span = 1e12
	within := func(v float64) bool { return v <= 0 || v > 1/span && v < span }
	all := func(values []float64) bool {
		return !slices.ContainsFunc(values, func(v float64) bool { return !within(v) })
	}
	d.gram.rough = d.stored != nil && d.Len() > shortRow && all(d.ColumnSquares()) && all(weights) && kernel.PairsPay()
	defer func() { d.gram.rough = false }()
	d.Gram(dst, weights)
}

func (d *Design) gramByRows(dst, weights []float64) {
	g, shards := &d.gram, d.prepare().shards
	if g.runPart == nil {
		g.runPart = d.runGramPart
	}
	g.dst, g.weights, g.method, g.parts = dst, weights, d.chooseGramMethod(weights), len(shards)
	defer func() { g.dst, g.weights = nil, nil }()
	if g.method == byColumns {
		if g.index == nil {
			g.index = d.Shared(columnIndexKey{}, func() any { return newColumnIndex(d.stored.(*matrix.Sparse)) }).(*columnIndex)
		}
		d.pool.Run(g.parts, g.runPart)
		return
	}
	copiesPay := 8*len(dst)*(g.parts-1) <= spareGramBytes && d.Rows() >= g.parts*smallGram && g.parts == d.cfg.Threads
	if d.Len() > smallGram && g.method != byPairs && !copiesPay {
		g.parts = 1
	}
	d.pool.Run(g.parts, g.runPart)
	for i := 1; i < g.parts; i++ {
		kernel.Axpy(dst, 1, shards[i].gram.sum)
	}
	if (g.method == byPlainRows || g.method == byTiles) && d.IsComplex() {
		complexGramFromParts(dst, d.Len())
	}
}

func (d *Design) chooseGramMethod(weights []float64) gramMethod {
	_, sparse := d.stored.(*matrix.Sparse)
	switch {
	case sparse && d.cfg.Group == 1 && d.stored.RowBytes() < 2*d.shape.RealCols():
		// Under a sixth of the entries are stored.
		if d.Width() == 1 && d.Len() > smallGram && d.Rows() <= math.MaxInt32 {
			return byColumns
		}
		return byEntries
	case d.Width() == 1 || d.Width() == 2 && d.IsComplex() && isotropic(weights):
		if d.Len() <= shortRow {
			return byTiles
		}
		return byPlainRows
	case d.cfg.Group == 1 && !d.IsComplex() && d.shape.Cols <= 64 && d.Len() <= 4*smallGram:
		return byPairs
	default:
		return byFactors
	}
}

func isotropic(weights []float64) bool {
	for ; len(weights) >= 4; weights = weights[4:] {
		if weights[0] != weights[3] || weights[2] != 0 {
			return false
		}
	}
	return true
}

func (d *Design) runGramPart(i int) {
	g, s, sum := &d.gram, &d.pass.shards[i], d.gram.dst
	if g.method == byColumns {
		d.addColumns(i, g.parts)
		return
	}
	if i > 0 {
		sum = grow(&s.gram.sum, len(sum))
		clear(sum)
	}
	grow(&s.gram.row, d.shape.RealCols())
	lo, hi := parallel.Split(d.Rows(), g.parts, i)
	switch g.method {
	case byEntries:
		d.inSlices(lo, hi, func(lo, hi int) { d.addEntries(sum, s, lo, hi) })
	case byPairs:
		d.inSlices(lo, hi, func(lo, hi int) { d.addPairs(sum, s, lo, hi) })
	case byTiles:
		d.inSlices(lo, hi, func(lo, hi int) { d.addTiles(sum, s, lo, hi) })
	default:
		threads := d.cfg.Threads
		if g.parts > 1 {
			threads = 1
		}
		outer := linalg.NewOuterSum(sum, d.Len(), threads)
		if g.method == byPlainRows {
			d.inSlices(lo, hi, func(lo, hi int) { d.addPlainRows(&outer, s, lo, hi) })
		} else {
			d.inSlices(lo, hi, func(lo, hi int) { d.addFactors(&outer, s, lo, hi) })
		}
		outer.Close()
	}
}

// sliceRows is the number of dense equations whose Gram matrix is a halt.Slice of work.
func (d *Design) sliceRows() int { return 1 + 2*halt.Slice/max(d.Len()*d.Len(), 1) }

// inSlices adds up equations, and looks at this rank's own signal between slices.
func (d *Design) inSlices(lo, hi int, add func(lo, hi int)) {
	for step := d.sliceRows(); hi-lo > step; lo += step {
		add(lo, lo+step)
		d.stop.Check()
	}
	add(lo, hi)
}

// gramOfIdentity repeats the operator's own Gram matrix for each unit.
func (d *Design) gramOfIdentity(dst []float64) {
	n, parts, units := d.shape.RealCols(), d.shape.Parts(), d.cfg.Units
	if units == 1 {
		d.With(1, 1).Gram(dst, nil)
		return
	}
	single := make([]float64, n*n)
	d.With(1, 1).Gram(single, nil)
	place := func(j, unit int) int { return (j/parts*units+unit)*parts + j%parts }
	for unit := range units {
		for i := range n {
			for j, v := range single[i*n:][:i+1] {
				dst[place(i, unit)*d.Len()+place(j, unit)] = v
			}
		}
	}
}

// gramByProducts finds each row of the Gram matrix with one pass.
func (d *Design) gramByProducts(dst, weights []float64) {
	n, w := d.Len(), d.Width()
	var weigh RowFunc
	if weights != nil {
		weighted := make([]float64, d.Rows()*w)
		weigh = func(lo, hi int, z, _ []float64) {
			for i := lo * w; i < hi*w; i++ {
				weighted[i] = kernel.Dot(weights[i*w:][:w], z[(i/w-lo)*w:])
			}
			copy(z, weighted[lo*w:hi*w])
		}
	}
	basis := make([]float64, n)
	for i := range n {
		halt.Signal(d.Stopping).Check()
		basis[i] = 1
		d.Pass(dst[i*n:][:n], nil, basis, weigh)
		basis[i] = 0
	}
}
