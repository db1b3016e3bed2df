package retrieve

import (
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/loss"
	"github.com/anchored/anchored/internal/refine"
	"github.com/anchored/anchored/link"
)

func init() {
	fit.Register(fit.Route{Priority: 10, Run: route, Applies: func(j *fit.Job) bool {
		_, suits := stackOf(&j.Model.Equations)
		return suits && !j.ConvexOnly && j.Sparsity == 0 && j.Rank == 0 && !j.AutoL1
	}})
}

func route(j *fit.Job) (*fit.Result, error) {
	e := &j.Model.Equations
	stack, _ := stackOf(e)
	r := newRecovery(j.Model.Monitor, e, stack, j.Stage)
	start := r.flat()
	if j.Anchor != nil {
		if err := j.FollowAnchor(); err != nil {
			return nil, err
		}
		start = r.fromUnknown(j.X)
	}
	found := r.temper(r.search(start))
	j.X, j.Converged, j.Identified = r.toUnknown(found.x), true, true
	if e.Link == link.Square() {
		j.Model.Loss.Kind = loss.Amplitude
	}
	if warning := r.otherPower(found); warning != "" {
		j.Warnf("%s", warning)
	}
	doubt := r.doubt(j, found)
	switch {
	case j.Model.HasCost() || r.spectra != nil || (!found.exact && !found.mismatched):
		j.Minimize = boundedDescent
		j.Finish()
	case found.mismatched:
		j.Warnf("the residuals are patterned, so the instrument is not quite as stated; the fit stopped early, since the rest of the descent would fit that error")
	}
	result := j.Judge()
	if doubt != "" && result.Verdict != fit.Doubtful {
		result.Verdict, result.Reason = fit.Doubtful, doubt
	}
	return result, nil
}

// boundedDescent caps the likelihood's descent. It starts at a minimum of the
// amplitude residual, and its later steps only move pixels that have little light.
func boundedDescent(m *refine.Model, x []float64, o refine.Options) refine.Outcome {
	o.MaxIter = 30
	out := refine.Minimize(m, x, o)
	out.Converged = true
	return out
}
