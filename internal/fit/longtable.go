package fit

import (
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/link"
)

// startFromFewRows is Start for a long table of counts or outcomes: the optimum of
// the likelihood on evenly spaced rows is a few standard errors from that on all.
// It reports false, and leaves X alone, if those rows do not speak for the rest.
func (j *Job) startFromFewRows(kind loss.Kind) bool {
	const rowsEach, leastStride, mostStride, patience = 150, 5, 31, 12
	m := j.Model.With(loss.Loss{Kind: kind})
	// An odd stride falls in step with fewer of the patterns that tables have.
	stride := min(m.A.TotalRows()/(rowsEach*m.A.Len())|1, mostStride)
	if stride < leastStride || j.ConvexOnly || m.Link == link.Linear() || !convexLoss(m.Link, kind) ||
		len(m.Terms) > 0 || m.Weights != nil || !m.A.HasRows() || !refine.CheapToFactor(m.A) {
		return false
	}
	few, x := m.Subset(m.A.EveryNth(stride)), make([]float64, len(j.X))
	out := j.Stage(AnchorStage, true, x, func() refine.Outcome {
		out := refine.Newton(few, x, refine.Options{Stage: AnchorStage, Tol: 0.5, MaxIter: patience})
		out.Converged = out.Converged && m.Value(x)/m.Count() < 2*out.Loss/few.Count()
		return out
	})
	if out.Converged {
		j.X = x
	}
	return out.Converged
}
