package basis

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/exact"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/operator/matrix"
)

const (
	// A combination of columns that is shorter than dependence times its terms is
	// what the rounding of a few operations on each entry leaves of zero.
	dependence = 8 * exact.Epsilon
	// A Gram matrix resolves a combination down to this share of its terms.
	resolved = 1e-6
	// A round that magnifies no column by more than gentle leaves Q orthonormal to about 1e-8.
	gentle = 1e4
	// Each round gains about six digits, so few are ever needed.
	mostRounds = 8
)

// factoring is Gram-Schmidt on the Gram matrix of Q = A T, repeated. A round
// trusts that matrix only as far as it resolves, and the next forms Q afresh from A.
type factoring struct {
	a, given *design.Design
	weights  []float64 // of each row of the operator, or nil
	n, parts int
	// mixed lists the first real of each column that takes part, in the order of elimination.
	mixed    []int
	realOnly bool

	// gram is that of the last design measured, whole, and lengths the roots of its diagonal.
	gram, lengths []float64
	givenLengths  []float64
	columns       []float64 // T, by columns
	dependent     []bool
}

func newFactoring(a *design.Design, o Options) *factoring {
	f := &factoring{a: a, given: readable(a)}
	f.n, f.parts = f.given.Len(), f.given.Width()
	f.gram, f.lengths = make([]float64, f.n*f.n), make([]float64, f.n)
	for _, weight := range o.RowWeights {
		for range a.Group() {
			f.weights = append(f.weights, weight)
		}
	}
	for j := 0; j < f.n; j += f.parts {
		held, imaginaryHeld := false, false
		for i := j * a.Units(); o.Fixed != nil && i < (j+f.parts)*a.Units(); i += f.parts {
			held, imaginaryHeld = held || o.Fixed[i], imaginaryHeld || o.Fixed[i+f.parts-1]
		}
		if !held {
			f.mixed, f.realOnly = append(f.mixed, j), f.realOnly || imaginaryHeld
		}
	}
	return f
}

func (f *factoring) measure(d *design.Design, weights []float64) {
	if weights != nil && f.parts == 2 {
		blocks := make([]float64, 4*len(weights))
		for m, weight := range weights {
			blocks[4*m], blocks[4*m+3] = weight, weight
		}
		weights = blocks
	}
	d.Gram(f.gram, weights)
	linalg.Symmetrize(f.gram, f.n)
	for i := range f.n {
		f.lengths[i] = math.Sqrt(f.gram[i*f.n+i])
	}
}

// finish goes on from the Gram matrix of the given design.
func (f *factoring) finish() *Basis {
	f.leadWithConstant()
	f.givenLengths, f.dependent = slices.Clone(f.lengths), make([]bool, f.n)
	f.columns = make([]float64, f.n*f.n)
	for j := range f.n {
		f.columns[j*f.n+j] = 1
	}
	f.markDependent()
	for round := 1; ; round++ {
		growth := f.eliminate()
		q := f.product()
		if growth <= gentle || round == mostRounds {
			return f.basis(q)
		}
		f.measure(f.given.Beside(q), f.weights)
		f.markDependent()
	}
}

// leadWithConstant moves a constant column to the front, which centres the others.
func (f *factoring) leadWithConstant() {
	// The largest of each entry and of its negative agree only if it never varies.
	extremes, row := slices.Repeat([]float64{math.Inf(-1)}, 2*f.n), make([]float64, f.n)
	stored := matrix.Reader(f.given.Operator().(matrix.Stored))
	for m := range f.given.Rows() {
		for j, c := range stored.View(m, row) {
			extremes[j], extremes[f.n+j] = max(extremes[j], c), max(extremes[f.n+j], -c)
		}
	}
	f.given.Max(extremes)
	if at := slices.IndexFunc(f.mixed, func(j int) bool { return extremes[j] != 0 && extremes[j] == -extremes[f.n+j] }); at > 0 {
		constant := f.mixed[at]
		f.mixed = slices.Insert(slices.Delete(f.mixed, at, at+1), 0, constant)
	}
}

func (f *factoring) column(j int) []float64 { return f.columns[j*f.n:][:f.n] }

// terms is the summed length of the given columns that make column j of Q.
func (f *factoring) terms(j int) (sum float64) {
	for i, t := range f.column(j) {
		sum += math.Abs(t) * f.givenLengths[i]
	}
	return sum
}

func (f *factoring) markDependent() {
	for _, j := range f.mixed {
		f.dependent[j] = f.dependent[j] || f.lengths[j] <= dependence*f.terms(j)
	}
}

// eliminate takes from each column its part along the trusted ones before it,
// and returns the most that this magnifies any.
func (f *factoring) eliminate() (growth float64) {
	n := f.n
	// The rows of step are the new columns in terms of the old, and trusted repeats the sound ones.
	step, trusted := make([]float64, n*n), kernel.Block[float64]{Data: make([]float64, n*n), Cols: n, Stride: n}
	along, products := make([]float64, n), make([]float64, n)
	for j := range n {
		step[j*n+j] = 1
	}
	meter := halt.Meter{Signal: f.a.Stopping}
	for _, j := range f.mixed {
		if f.dependent[j] {
			continue
		}
		meter.Spend(2 * halt.VectorCost * trusted.Rows * n)
		copy(products, f.gram[j*n:][:n])
		for i := 1; f.realOnly && i < n; i += 2 {
			products[i] = 0
		}
		row, shares := step[j*n:][:n], along[:trusted.Rows]
		trusted.Project(shares, products, 1)
		kernel.Scale(shares, -1)
		trusted.Accumulate(row, shares, 1)
		left, terms := math.Sqrt(max(products[j]-kernel.Dot(shares, shares), 0)), 0.0
		for i, c := range row {
			terms += math.Abs(c) * f.lengths[i]
		}
		growth = max(growth, terms/left)
		sound := left > resolved*terms
		if sound && left <= dependence*f.terms(j) {
			sound, f.dependent[j] = false, true
		}
		if sound {
			kernel.Scale(row, 1/left)
		}
		for i := 0; f.parts == 2 && i < n; i += 2 {
			step[(j+1)*n+i], step[(j+1)*n+i+1] = -row[i+1], row[i]
		}
		if sound {
			copy(trusted.Data[trusted.Rows*n:], step[j*n:][:f.parts*n])
			trusted.Rows += f.parts
		}
	}
	next := make([]float64, n*n)
	for first := 0; first < n; first += blockRows {
		rows := min(blockRows, n-first)
		meter.Spend(rows * n * n)
		linalg.Gemm(linalg.ByRows(next[first*n:], rows, n), 1, linalg.ByRows(step[first*n:], rows, n), linalg.ByRows(f.columns, n, n), f.given.Threads())
	}
	f.columns = next
	return growth
}

func (f *factoring) basis(q matrix.Operator) *Basis {
	for _, j := range f.mixed {
		if terms := f.terms(j); f.dependent[j] && terms > 0 {
			kernel.Scale(f.columns[j*f.n:][:f.parts*f.n], 1/terms)
		}
	}
	b := &Basis{Design: f.a.Beside(q), Condition: 1, columns: f.columns, rows: make([]float64, f.n*f.n), n: f.n, parts: f.parts, units: f.a.Units(), mixed: len(f.mixed) * f.parts}
	for i, c := range f.columns {
		b.rows[i%f.n*f.n+i/f.n] = c
	}
	listed := make([]bool, f.n)
	for _, j := range f.mixed {
		for i := j; i < j+f.parts; i++ {
			b.order, listed[i] = append(b.order, i), true
		}
		if f.dependent[j] {
			b.Dependent = append(b.Dependent, j/f.parts)
		} else {
			b.Condition = max(b.Condition, f.terms(j))
		}
	}
	for i, done := range listed {
		if !done {
			b.order = append(b.order, i)
		}
	}
	return b
}
