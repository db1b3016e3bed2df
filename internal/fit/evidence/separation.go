package evidence

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

// NameSeparating says, of a loss with no minimum, which columns let it fall for ever.
// The model is in the user's coordinates, and names may be nil.
func (r *Report) NameSeparating(m *objective.Model, x []float64, names []string) {
	if r.hasEscaped(m) {
		r.Escapes, r.escape = true, x
	}
	if !r.Escapes || m.Oracle != nil || m.A.Width() > 1 || !m.A.HasRows() {
		return
	}
	columns, together := separateAlone(m), false
	if columns == nil {
		columns, together = leading(m, r.escape), true
	}
	const shown = 6
	var words []string
	for _, j := range columns[:min(len(columns), shown)] {
		if j < len(names) {
			words = append(words, names[j])
		} else {
			words = append(words, fmt.Sprint("column ", j+1))
		}
	}
	if r.Separating = strings.Join(words, ", "); len(columns) > shown {
		r.Separating += fmt.Sprintf(" and %d more", len(columns)-shown)
	}
	if together && len(columns) > 1 {
		r.Separating += " together"
	}
}

// hasEscaped reports a fit that has run so far that the rows which it separates have
// lost all curvature, and show no direction any more.
func (r *Report) hasEscaped(m *objective.Model) bool {
	if kind := m.Loss.Kind; r.Escapes || r.Collinear || r.Regularised || r.Rows < r.Freedom || kind != loss.Binomial && kind != loss.Poisson {
		return false
	}
	span, y := shape.SpanOf(m), shape.Describe(&m.Equations)
	outcomes := m.Loss.Kind == loss.Binomial && y.Whole
	return span.Monotone && !span.Flat && (r.Undetermined && (y.Least == span.Low || y.Most == span.High) || r.Holds() && outcomes)
}

// separateAlone lists the columns that vary, and have a threshold with the observations
// at the low end of the link's range on one side and those at its high end on the other.
// Any between the ends lie on the threshold.
func separateAlone(m *objective.Model) (columns []int) {
	n, span := m.A.Len(), shape.SpanOf(m)
	// Each column has the largest of its values, and of their negatives, among the rows
	// that are below the high end, and among those above the low end.
	extremes, row := slices.Repeat([]float64{math.Inf(-1)}, 4*n), make([]float64, n)
	for i, y := range m.Y {
		m.A.Row(row, i, 0)
		for side, among := range []bool{y < span.High, y > span.Low} {
			for j := 0; among && m.Kind(i) == problem.Measured && j < n; j++ {
				e := extremes[4*j+2*side:]
				e[0], e[1] = max(e[0], row[j]), max(e[1], -row[j])
			}
		}
	}
	m.A.Max(extremes)
	for j := range n {
		e := extremes[4*j:]
		if varies := max(e[0], e[2]) > -max(e[1], e[3]); varies && !m.IsFixed(j) && (e[0] <= -e[3] || e[2] <= -e[1]) {
			columns = append(columns, j)
		}
	}
	return columns
}

// leading lists the varying columns that carry a direction, the weightiest first.
func leading(m *objective.Model, direction []float64) (columns []int) {
	const notable = 0.1
	if len(direction) != m.A.Len() {
		return nil
	}
	sums, sizes := make([]float64, len(direction)), make([]float64, len(direction))
	m.A.Adjoint(sums, slices.Repeat([]float64{1}, m.A.Rows()))
	for j, square := range m.A.ColumnSquares() {
		sizes[j] = math.Abs(direction[j]) * math.Sqrt(max(square*(1-1e-12)-sums[j]*sums[j]/float64(m.A.TotalRows()), 0))
	}
	for least := notable * slices.Max(sizes); slices.Max(sizes) > least; {
		j := slices.Index(sizes, slices.Max(sizes))
		columns, sizes[j] = append(columns, j), 0
	}
	return columns
}
