package start

import (
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
)

// fromFewRows starts a long table of counts or outcomes: the optimum of
// the likelihood on evenly spaced rows is a few standard errors from that on all.
// It reports false, and leaves X alone, if those rows do not speak for the rest.
func (s inversion) fromFewRows(kind loss.Kind) bool {
	const rowsEach, leastStride, mostStride, patience = 150, 5, 31, 12
	m := s.Model.With(loss.Loss{Kind: kind})
	// An odd stride falls in step with fewer of the patterns that tables have.
	stride := min(m.A.TotalRows()/(rowsEach*m.A.Len())|1, mostStride)
	if stride < leastStride || s.ConvexOnly || m.IsLinear() || !m.IsConvexUnder(kind) ||
		len(m.Terms) > 0 || m.Weights != nil || !m.A.HasRows() || !objective.CheapToFactor(m.A) {
		return false
	}
	few, x := m.Subset(m.A.EveryNth(stride)), make([]float64, len(s.c.X))
	out := s.Stage(state.AnchorStage, true, x, func() objective.Outcome {
		out := descent.Newton(few, x, descent.Options{Stage: state.AnchorStage, Tol: 0.5, MaxIter: patience})
		out.Converged = out.Converged && m.Value(x)/m.Count() < 2*out.Loss/few.Count()
		return out
	})
	if out.Converged {
		s.c.X = x
	}
	return out.Converged
}
