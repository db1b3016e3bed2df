package retrieve

import (
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/model/loss"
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
	j.Converged, j.Identified = true, true
	doubt := r.doubt(j, found)
	j.X = r.toUnknown(found.x)
	if e.Link == link.Square() {
		j.Model.Loss.Kind = loss.Amplitude
	}
	if warning := r.otherPower(found); warning != "" {
		j.Warnf("%s", warning)
	}
	if found.mismatched {
		j.Warnf("the residuals are patterned, so the instrument is not quite as stated; the sweeps stopped early, since more would fit that error")
	}
	switch {
	case r.hasPrior:
		if r.finishWithPrior(j, found, doubt != "" || j.NotExact != ""); doubt != "" && found.exact {
			j.NotExact = "the equations hold, but it is the regulariser that singles out the answer"
		}
		doubt = ""
	case !found.exact && !found.mismatched, r.spectra != nil:
		// The sweeps of a spectrum have left out the constraints on its picture.
		chooseLoss(j)
	}
	result := j.Judge()
	if doubt != "" && result.Verdict != fit.Doubtful {
		result.Verdict, result.Reason = fit.Doubtful, doubt
	}
	return result, nil
}
