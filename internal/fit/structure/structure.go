// Package structure keeps a fit to a sparse or low-rank unknown, and gives Solve
// its automatic anchor for one.
package structure

import (
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/lifting"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/singular"
)

// plenty is the number of equations for each real unknown from which an anchor
// needs no help from the structure.
const plenty = 4

// scarce reports whether only the structure can lead to the answer.
func scarce(e *problem.Equations) bool {
	if hasOwnAnchor(e) {
		return 2*e.Count() < plenty*float64(e.A.Len())
	}
	// Without its rank a lifted unknown is never determined.
	return e.A.Units() > 1 || e.Count() < plenty*float64(e.A.Len())
}

// hasOwnAnchor reports whether the link is one of several units that the moment
// method serves.
func hasOwnAnchor(e *problem.Equations) bool {
	return e.A.Units() > 1 && e.Link.Traits().Name != lifting.Name
}

// SetOf returns the set that the options name or, where it will be used, the kind
// that the regularisers stand for. It is otherwise nil.
func SetOf(m *objective.Model, o state.Options) (pursuit.Set, error) {
	switch e := &m.Equations; {
	case o.StatesSet():
		return stated(e, o)
	case m.Oracle == nil && len(e.Terms) > 0 && (scarce(e) || e.A.Units() == 1 && e.A.HasRows()):
		return favored(e), nil
	}
	return nil, nil
}

// Leads reports whether the search must keep to the set.
func Leads(f *state.Fit) bool { return f.Set != nil && (f.StatesSet() || scarce(&f.Model.Equations)) }

// favored returns a set of the kind that the regularisers stand for, or nil if
// there is no one kind that a search can keep to.
func favored(e *problem.Equations) pursuit.Set {
	favors, others := problem.Favored(e.Terms)
	if len(favors) != 1 || others > 0 {
		return nil
	}
	switch f, units := favors[0], e.A.Units(); {
	case f.LowRank && takesRank(e):
		return lowRank(e, f.Rows, f.Cols, 1)
	case f.LowRank:
	case f.Rows == 0 && units == 1:
		return pursuit.SparseEntries(e.A, 1)
	case f.Rows > 0 && f.Cols%units == 0:
		return pursuit.Sparse{Count: 1, Groups: f.Rows, Span: f.Cols / units, Size: e.A.Len() / f.Rows}
	}
	return nil
}

func lowRank(e *problem.Equations, rows, cols, rank int) pursuit.Set {
	svd := singular.New(singular.Shape{Rows: rows, Cols: cols, Complex: e.A.IsComplex()})
	svd.Stop = e.A.Stopping
	return pursuit.LowRank{SVD: svd, Rank: rank}
}

// takesRank reports whether the only constraint on x, if any, is that it is real.
func takesRank(e *problem.Equations) bool {
	for i, fixed := range e.Fixed {
		if fixed != (e.A.IsComplex() && i%2 == 1) {
			return false
		}
	}
	return !e.NonNeg
}

// stated returns the set that the user's options name.
func stated(e *problem.Equations, o state.Options) (pursuit.Set, error) {
	favors, others := problem.Favored(e.Terms)
	sparse := pursuit.SparseEntries(e.A, o.Sparsity)
	switch {
	case o.Sparsity > 0 && o.Rank > 0, o.AutoL1 && o.Sparsity+o.Rank > 0:
		return nil, fault.Inputf("a sparsity, a rank and an automatic l1 weight exclude each other: give one of them")
	case len(favors)+others > 0:
		return nil, fault.Inputf("a sparsity, a rank or an automatic l1 weight takes the place of a regulariser: give one or the other")
	case o.Sparsity > sparse.Groups:
		return nil, fault.Inputf("the sparsity is %d, but the design has %d columns: give a number from 1 to that", o.Sparsity, sparse.Groups)
	case o.Rank == 0:
		return sparse, nil
	}
	rows, cols, entries := o.Shape[0], o.Shape[1], sparse.Groups*e.A.Units()
	if o.Shape == [2]int{} {
		rows, cols = sparse.Groups, e.A.Units()
	}
	switch {
	case o.Shape == [2]int{} && cols == 1:
		return nil, fault.Inputf("a rank needs a matrix, but the unknown is a vector of %d entries: give its shape", entries)
	case rows < 1 || cols < 1 || entries%rows != 0 || entries/rows != cols:
		return nil, fault.Inputf("the shape is %d x %d, but the unknown has %d entries: give a shape with that many", rows, cols, entries)
	case o.Rank > min(rows, cols):
		return nil, fault.Inputf("the rank is %d, but a %d x %d matrix has at most %d: give a smaller one", o.Rank, rows, cols, min(rows, cols))
	case !takesRank(e):
		return nil, fault.Inputf("a rank cannot be kept together with non-negativity or a support: use the nuclear norm, which can")
	}
	return lowRank(e, rows, cols, o.Rank), nil
}
