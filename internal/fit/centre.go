package fit

import (
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// A penalty or a bound acts on the user's own coefficients, so their columns cannot be
// mixed as rebase mixes them. They can still be centred.

// centring holds the multiple of the intercept's column that was taken from each column.
// That changes no coefficient but the intercept, which no penalty sees.
type centring []float64

// centre returns the model on centred columns, or itself and nil.
func centre(given *objective.Model, o *state.Options) (*objective.Model, centring, error) {
	penalised := len(given.Terms) > 0 || o.Ridge > 0 || o.AutoL1
	if !given.Intercept || !penalised {
		return given, nil, nil
	}
	plain := given.A.With(1, 1)
	sums := make([]float64, plain.Len())
	plain.Adjoint(sums, slices.Repeat([]float64{1}, plain.Rows()))
	const rounding = 1e-9
	if !(sums[0]*sums[0] > (1-rounding)*plain.ColumnSquares()[0]*float64(plain.TotalRows())) {
		return nil, nil, fault.Inputf("an intercept is a first column that is constant, and this design's is not: put a column of ones first, or do not call it an intercept")
	}
	// A sparsity or a rank counts the intercept as an entry, which centring would change.
	if !subspace.IsDense(plain) || given.IsFixed(0) || o.Sparsity+o.Rank > 0 {
		return given, nil, nil
	}
	shares, rows := make(centring, len(sums)), &matrix.Dense[float64]{Shape: matrix.Shape{Rows: plain.Rows(), Cols: len(sums)}}
	for j := 1; j < len(sums); j++ {
		shares[j] = sums[j] / sums[0]
	}
	rows.Data = make([]float64, rows.Rows*rows.Cols)
	for i := range rows.Rows {
		row := rows.Data[i*rows.Cols:][:rows.Cols]
		plain.Row(row, i, 0)
		kernel.Axpy(row, -row[0], shares)
	}
	m := given.With(given.Loss)
	m.A = given.A.Beside(rows)
	moveStarts(o, func(x []float64) { shares.move(x, 1) })
	m.Monitor.Name += "/centred"
	return m, shares, nil
}

// move takes x to the centred columns, or with a sign of -1 back.
func (c centring) move(x []float64, sign float64) {
	units := len(x) / len(c)
	for i := units; i < len(x); i++ {
		x[i%units] += sign * c[i/units] * x[i]
	}
}

// undo takes a candidate back to the given columns.
func (c centring) undo(given *objective.Model, candidate *state.Candidate) {
	if c != nil {
		c.move(candidate.X, -1)
		candidate.Model.A = given.A.With(candidate.Model.A.Units(), given.A.Group())
	}
}

// suitsRidge reports whether a ridge can be stated in a basis. It cannot share out a
// coefficient among columns that the basis has dropped, and it must not swamp the data.
// A ridge that would swamp them conditions the problem by itself.
func suitsRidge(b *basis.Basis, weight float64) bool {
	const swamping = 1e13
	t := b.Matrix()
	return weight == 0 || len(b.Dependent) == 0 && weight*kernel.Dot(t, t) < swamping
}
