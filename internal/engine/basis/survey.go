package basis

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/operator/matrix"
)

const (
	// illConditioned is the condition number from which a normal matrix, which
	// squares it, leaves its solver too few digits.
	illConditioned = 1e3
	// sampleRows rows for each column show that most sound designs are so.
	sampleRows = 3
	// Beyond mostReals in a row, or mostWork products in A T, a basis would take minutes.
	mostReals, mostWork = 4000, 4e11
	// mostCopied bounds the entries of an operator that is copied to be read.
	mostCopied = 1 << 24
	// A Gram matrix does gramSpeed products in the time that a pass takes for one entry.
	gramSpeed = 10
	// Quick spends at most quickPasses passes, or quickWork products, on a look.
	quickPasses, quickWork = 4, 4e6
	// A column whose squared mean is this share of its mean square, on offsetRows rows, is nearly constant.
	nearlyConstant, offsetRows = 0.99, 24
)

// Of returns a basis for a, or nil if its columns are well conditioned as they
// are, or it is too large for one. Their lengths do not count: every solver
// scales them. The look costs a Gram matrix of a few rows for each column, and
// of all rows if those leave a doubt. Every rank must call it.
func Of(a *design.Design, o Options) *Basis {
	if !Possible(a) {
		return nil
	}
	f := newFactoring(a, o)
	if f.looksSound() {
		return nil
	}
	return f.finish()
}

// Quick is Of where the look costs next to nothing, in time and in memory. Of a wider
// design it asks only whether two columns are nearly constant, as a timestamp and
// an intercept are. A caller whose solver then proves slow should ask Of.
func Quick(a *design.Design, o Options) *Basis {
	if !Possible(a) {
		return nil
	}
	rows, n := size(a)
	work, pass := min(rows, sampleRows*n)*n*n, rows*n*a.Density()
	if !a.HasRows() {
		work += gramSpeed * n * pass
	}
	// The look holds the sample, its Gram matrix and a factor.
	cheap := work <= quickWork || work <= quickPasses*gramSpeed*pass && !a.Any(!limits.Affords(8*(sampleRows+2)*n*n))
	if cheap || a.HasRows() && hasOffset(a.With(1, 1)) {
		return Of(a, o)
	}
	return nil
}

// Possible reports whether a design is small enough for a basis, and might need one.
func Possible(a *design.Design) bool {
	rows, n := size(a)
	return n <= mostReals && rows*n*n <= mostWork && (a.HasRows() || rows*n <= mostCopied && !a.Diagonal())
}

// size returns the rows of the operator over all ranks, and the reals in each.
func size(a *design.Design) (rows, reals float64) {
	return float64(a.TotalRows() * a.Group()), float64(a.Len() / a.Units())
}

func hasOffset(plain *design.Design) bool {
	few := plain.Subset(plain.EveryNth(plain.TotalRows()/offsetRows | 1))
	sums, parts, count := make([]float64, plain.Len()), plain.Width(), 0
	few.Pass(sums, nil, nil, func(_, _ int, u, _ []float64) {
		for i := range u {
			u[i] = float64(1 - i%parts)
		}
	})
	for j, squares := range few.ColumnSquares() {
		if sums[j]*sums[j] > nearlyConstant*squares*float64(few.TotalRows()) {
			count++
		}
	}
	return count > 1
}

// readable returns the design of one unit and one row an equation, with stored rows.
func readable(a *design.Design) *design.Design {
	plain := a.With(1, 1)
	if a.HasRows() {
		return plain
	}
	rows, n, parts := plain.Rows(), plain.Len(), plain.Width()
	copied := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: n / parts, Complex: a.IsComplex()}, Data: make([]float64, rows*n)}
	unit, column := make([]float64, n), make([]float64, rows*parts)
	for j := 0; j < n; j += parts {
		unit[j] = 1
		plain.Apply(column, unit)
		unit[j] = 0
		for i, c := range column {
			copied.Data[i/parts*n+j+i%parts] = c
		}
	}
	return plain.Beside(copied)
}

// looksSound tries a sample of the rows first. More rows only add to a Gram
// matrix, so the whole is as sound as its sample, given the whole's column lengths.
func (f *factoring) looksSound() bool {
	if stride := f.given.TotalRows() / (sampleRows*f.n + 16); stride > 1 && f.given.Density() > 0.2 {
		rows := f.given.EveryNth(stride)
		f.measure(f.given.Subset(rows), kernel.Pick(f.weights, rows))
		lengths := slices.Clone(f.lengths)
		if f.weights == nil {
			for j, squares := range f.given.ColumnSquares() {
				lengths[j] = max(lengths[j], math.Sqrt(squares/float64(stride)))
			}
		}
		if f.condition(lengths) < illConditioned {
			return true
		}
	}
	f.measure(f.given, f.weights)
	return f.condition(f.lengths) < illConditioned
}

// condition estimates, by inverse iteration, 1 over the least singular value of
// the mixed columns, when they are measured in the given lengths.
func (f *factoring) condition(lengths []float64) float64 {
	var free []int
	for _, j := range f.mixed {
		if free = append(free, j); f.parts == 2 && !f.realOnly {
			free = append(free, j+1)
		}
	}
	n := len(free)
	factor, v := make([]float64, n*n), make([]float64, n)
	for r, i := range free {
		for c, j := range free[:r+1] {
			factor[r*n+c] = f.gram[i*f.n+j] / lengths[i] / lengths[j]
		}
		v[r] = math.Sin(float64(1 + r*r))
	}
	if !f.a.Cholesky(factor, n) {
		return math.Inf(1)
	}
	for range 3 {
		kernel.Normalize(v)
		linalg.CholeskySolve(factor, n, v)
	}
	return math.Sqrt(kernel.Norm(v))
}

// Always is Of for a caller that does not scale the columns itself. It gives a basis for sound ones too.
func Always(a *design.Design, o Options) *Basis {
	if !Possible(a) {
		return nil
	}
	f := newFactoring(a, o)
	f.measure(f.given, f.weights)
	return f.finish()
}
