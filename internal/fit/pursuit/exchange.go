package pursuit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

// mostExchanged is the most entries of a Jacobian that Exchange forms.
const mostExchanged = 1 << 20

// Exchange admits so many groups, refits, and keeps the best. It picks each for what
// it adds to the span of the others, and not by its pull alone, which misleads where
// the rows are few. It reports false if the design is too large, or has no rows.
func (p Sparse) Exchange(m *objective.Model, x []float64, guests int) bool {
	support := p.Support(x)
	if !m.A.HasRows() || m.A.TotalRows()*len(x) > mostExchanged || len(support) == 0 {
		return false
	}
	columns := linearise(m, x)
	residual := columns[len(x)]
	admit := func(group int) {
		for _, column := range columns[group*p.Size:][:p.Size] {
			unit := slices.Clone(column)
			kernel.Normalize(unit)
			for _, other := range columns {
				before := kernel.Norm(other)
				if kernel.Axpy(other, -kernel.Dot(unit, other), unit); kernel.Norm(other) < Negligible*before {
					clear(other)
				}
			}
		}
	}
	for _, group := range support {
		admit(group)
	}
	for range guests {
		gains := make([]float64, p.Groups)
		for i, column := range columns[:len(x)] {
			if square := kernel.Dot(column, column); square > 0 && !m.IsFixed(i) {
				gains[i/p.Size] += math.Pow(kernel.Dot(column, residual), 2) / square
			}
		}
		if best := largest(gains, 1)[0]; gains[best] > 0 {
			admit(best)
			support = append(support, best)
		}
	}
	minimizeIn((&subspace.Maker{A: m.A, Fixed: m.Fixed}).Columns(p.Columns(support), x), m, x, descent.Options{Stage: StageName})
	p.Project(x, m.A.ColumnSquares())
	return true
}

// linearise returns the columns of the weighted Jacobian over all ranks, and after them the weighted residuals.
func linearise(m *objective.Model, x []float64) [][]float64 {
	n, w, mean := len(x), m.A.Width(), m.Mean()
	slopes, rows, row := make([]float64, len(m.Y)*w), make([]float64, len(m.Y)*(n+1)), make([]float64, n)
	m.Visit(nil, nil, x, func(lo, hi int, z, _ []float64) {
		for i := lo; i < hi; i++ {
			slope := slopes[i*w:][:w]
			if _, force, weight := m.Loss.At(mean(slope, z[(i-lo)*w:][:w]), m.Y[i]); weight > 0 {
				rows[i*(n+1)+n] = force * math.Sqrt(m.Weight(i)/weight)
				kernel.Scale(slope, math.Sqrt(m.Weight(i)*weight))
			} else {
				clear(slope)
			}
		}
	})
	for k, slope := range slopes {
		m.A.Row(row, k/w, k%w)
		kernel.Axpy(rows[k/w*(n+1):], slope, row)
	}
	columns := make([][]float64, n+1)
	for k, entry := range m.A.Gather(rows) {
		columns[k%(n+1)] = append(columns[k%(n+1)], entry)
	}
	return columns
}
