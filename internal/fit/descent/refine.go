package descent

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
)

// refine ends a small least-squares fit on correlated columns with a step that is too
// short for the loss to show. Beside large residuals the rounding of an ordinary gradient
// grows with the square of the condition number, so this one is summed without it.
func (s *newton) refine() {
	// A squared pivot above wellConditioned loses too few digits to matter, and one below dependent has none left.
	const mostEntries, wellConditioned, dependent = 1 << 18, 1e-2, 1e-10
	n := len(s.x)
	if !s.IsLinear() || s.Loss != (loss.Loss{Kind: loss.Gaussian}) || s.Ridge.Weight > 0 || len(s.constraints) > 0 ||
		!s.A.HasRows() || s.A.TotalRows()*n > mostEntries || s.A.Any(slices.Contains(s.Kinds, problem.Saturated)) {
		return
	}
	pivot := 1.0
	for i := range n {
		pivot = min(pivot, s.chol[i*n+i]*s.chol[i*n+i])
	}
	if !(dependent < pivot && pivot < wellConditioned) {
		return
	}
	rows := s.A.Rows()
	pulls, row, columns := make([]float64, rows), make([]float64, n), make([]float64, n*rows)
	for m := range pulls {
		s.A.Row(row, m, 0)
		high, low := exact.Dot(row, s.x)
		if s.Offset != nil {
			low += s.Offset[m]
		}
		pulls[m] = s.Weight(m) * (high - s.Y[m] + low)
		for j, entry := range row {
			columns[j*rows+m] = entry
		}
	}
	for j := range s.grad {
		s.grad[j], _ = exact.Dot(columns[j*rows:][:rows], pulls)
	}
	s.A.Sum(s.grad)
	if _, ok := s.Solve(float64(Slight)); ok {
		floats.Add(s.x, s.step)
	}
}
