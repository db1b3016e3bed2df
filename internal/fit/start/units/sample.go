package units

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/linop"
)

// sample holds measured equations in random order, the same on every rank. Its
// rows are whitened, so the search does not depend on the design's units.
type sample struct {
	rows, cols int
	a, y       []float64
	// weights have a mean of 1.
	weights []float64
	// low and high fence off the observations that would swamp a moment.
	low, high float64
	// spread is the standard deviation of y within the fences, or its size if that is 0.
	spread float64
	// basis, whose rows are the design's columns, turns a whitened unknown into the user's.
	basis linalg.Matrix
	// gram is that of the sample's rows before whitening.
	gram linalg.Matrix
	// dependent is set if some columns dropped out.
	dependent bool
	// rowsRead counts the rows in all products with the sample and its parts.
	rowsRead *atomic.Int64
}

const (
	// The sample holds every row up to the larger of these two counts.
	sampleRows     = 20000
	rowsPerUnknown = 15
	// sampleEntries bounds its size, unless that leaves too few rows.
	sampleEntries = 1 << 26
	// mostColumns bounds the designs that are sampled at all.
	mostColumns = 2048
)

// sampleSize returns the number of rows to draw, or 0 if the design is too wide.
func sampleSize(e *problem.Equations) int {
	cols := e.A.Len() / e.A.Units()
	rows := min(max(sampleRows, rowsPerUnknown*e.A.Len()), sampleEntries/cols)
	if cols > mostColumns || (rows < 4*e.A.Len() && float64(rows) < e.Count()) {
		return 0
	}
	return rows
}

// draw copies equations from all ranks. Which rows it takes does not depend on their number.
func draw(e *problem.Equations, seed uint64) *sample {
	a := e.A.With(1, 1)
	defer a.Close()
	share := float64(sampleSize(e)) / e.Count()
	var chosen []int
	var keys []float64
	var source rand.PCG
	random := rand.New(&source)
	for m := range e.Y {
		source.Seed(seed, uint64(a.FirstRow()+m)*0x9e3779b97f4a7c15)
		if key := random.Float64(); key < share && e.Kind(m) == problem.Measured {
			chosen, keys = append(chosen, m), append(keys, key)
		}
	}
	rows, y, weights := copyRows(a, chosen), make([]float64, len(chosen)), make([]float64, len(chosen))
	for i, m := range chosen {
		y[i], weights[i] = e.Y[m], e.Weight(m)
	}
	if a.Ranks().Size() > 1 {
		rows, y, weights, keys = a.Gather(rows), a.Gather(y), a.Gather(weights), a.Gather(keys)
	}
	s := &sample{rows: len(y), rowsRead: new(atomic.Int64)}
	s.whiten(rows, unusedColumns(e), a.Threads())
	order := make([]int, s.rows)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(keys[i], keys[j]) })
	white := s.a
	s.a = rows[:0] // the raw rows are no longer needed
	for _, m := range order {
		s.a, s.y = append(s.a, white[m*s.cols:][:s.cols]...), append(s.y, y[m])
	}
	s.weights = kernel.Pick(weights, order)
	kernel.Scale(s.weights, 1/stat.Mean(weights, nil))
	s.measureSpread()
	return s
}

// copyRows reads the chosen local rows: by columns, if the entries are not stored.
func copyRows(a *design.Design, chosen []int) []float64 {
	n := a.Len()
	rows := make([]float64, len(chosen)*n)
	if a.HasRows() {
		for i, m := range chosen {
			a.Row(rows[i*n:][:n], m, 0)
		}
		return rows
	}
	axis, column := make([]float64, n), make([]float64, a.Rows())
	for j := range n {
		axis[j] = 1
		a.Apply(column, axis)
		axis[j] = 0
		for i, m := range chosen {
			rows[i*n+j] = column[m]
		}
	}
	return rows
}

// unusedColumns marks the design's columns that are outside the support.
func unusedColumns(e *problem.Equations) []bool {
	unused := make([]bool, e.A.Len()/e.A.Units())
	for j := range unused {
		unused[j] = e.Fixed != nil && !slices.Contains(e.Fixed[j*e.A.Units():][:e.A.Units()], false)
	}
	return unused
}

// whiten sets a to the rows in a basis where they have mean square 1 in every
// direction. Dependent columns drop out, though one always remains.
func (s *sample) whiten(rows []float64, unused []bool, threads int) {
	n := len(unused)
	raw := linalg.ByRows(rows, s.rows, n)
	s.gram = linalg.ByRows(make([]float64, n*n), n, n)
	linalg.Syrk(s.gram, 1/float64(s.rows), raw.T(), threads)
	linalg.Symmetrize(s.gram.Data, n)
	factor := linalg.NewFactor(s.gram.Data, n, unused, threads)
	s.cols, s.dependent = max(factor.Rank(), 1), factor.Nullity() > 0
	basis, axis := make([]float64, s.cols*n), make([]float64, s.cols)
	for j := range factor.Rank() {
		clear(axis)
		axis[j] = 1
		factor.Unwhiten(basis[j*n:][:n], axis)
	}
	s.basis, s.a = linalg.ByRows(basis, s.cols, n).T(), make([]float64, s.rows*s.cols)
	linalg.Gemm(linalg.ByRows(s.a, s.rows, s.cols), 1, raw, s.basis, threads)
}

func (s *sample) measureSpread() {
	const fence = 4 // interquartile ranges
	sorted := slices.Sorted(slices.Values(s.y))
	s.low, s.high = sorted[0], sorted[s.rows-1]
	if first, third := sorted[s.rows/4], sorted[3*s.rows/4]; third > first {
		s.low, s.high = first-fence*(third-first), third+fence*(third-first)
	}
	for m, y := range sorted {
		sorted[m] = s.fenced(y)
	}
	if s.spread = stat.PopStdDev(sorted, nil); !(s.spread > 1e-12*kernel.MaxAbs(sorted)) {
		s.spread = cmp.Or(kernel.MaxAbs(sorted), 1)
	}
}

func (s *sample) fenced(y float64) float64 { return math.Min(math.Max(y, s.low), s.high) }

// part returns rows lo to hi, which are a random choice of the equations.
func (s *sample) part(lo, hi int) *sample {
	part := *s
	part.rows, part.a, part.y = hi-lo, s.a[lo*s.cols:hi*s.cols], s.y[lo:hi]
	part.weights = s.weights[lo:hi]
	return &part
}

// except returns all rows but lo to hi.
func (s *sample) except(lo, hi int) *sample {
	rest := *s
	rest.a, rest.y = slices.Concat(s.a[:lo*s.cols], s.a[hi*s.cols:]), slices.Concat(s.y[:lo], s.y[hi:])
	rest.rows, rest.weights = len(rest.y), slices.Concat(s.weights[:lo], s.weights[hi:])
	return &rest
}

func (s *sample) row(m int) []float64 { return s.a[m*s.cols:][:s.cols] }

func (s *sample) design(units, threads int) *design.Design {
	op, _ := linop.FromRows(s.rows, s.cols, s.a) // a sample is never empty
	return design.New(op, design.Config{Threads: threads, Units: units})
}

// toUser turns a whitened unknown into the user's.
func (s *sample) toUser(x []float64) []float64 { return times(s.basis, x) }

// fromUser returns the whitened unknown with the same values on the sample as x.
func (s *sample) fromUser(x []float64) []float64 { return times(s.basis.T(), times(s.gram, x)) }

func times(by linalg.Matrix, x []float64) []float64 {
	units := len(x) / by.Cols
	out := make([]float64, by.Rows*units)
	linalg.Gemm(linalg.ByRows(out, by.Rows, units), 1, by, linalg.ByRows(x, by.Cols, units), 1)
	return out
}
