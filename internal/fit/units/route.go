package units

import (
	"fmt"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/model/loss"
)

func init() {
	fit.Register(fit.Route{Priority: 20, Run: runFit, Applies: func(j *fit.Job) bool {
		m := describe(j.Model.Link)
		return j.Model.A.Group() == 1 && (m.units > 1 || m.isResizable()) || j.FitSharpness || j.AutoUnits
	}})
}

func runFit(j *fit.Job) (*fit.Result, error) {
	r, err := requestOf(j)
	if err != nil {
		return nil, err
	}
	given := describe(j.Model.Link)
	f := find(j.Model.Monitor, &j.Model.Equations, r)
	j = adopt(j, &f)
	if j.ConvexOnly {
		if err := j.Reanchor(); err != nil {
			return nil, err
		}
	} else {
		j.Finish()
	}
	if j.AutoUnits && f.Units == given.units {
		j.Warnf("the held-out error was still falling at %d units, the most that were tried: ask for more if you need a closer fit", f.Units)
	}
	return judge(j, f.Diagnosis, r.fitSharpness && f.Units > 1), nil
}

func requestOf(j *fit.Job) (r request, err error) {
	e, m := &j.Model.Equations, describe(j.Model.Link)
	r = request{robust: j.Noise == loss.Auto || j.Noise == loss.Laplace, fitSharpness: j.FitSharpness, chooseUnits: j.AutoUnits, diagnose: true}
	switch name := m.link.Traits().Name; {
	case j.FitSharpness && m.temperature == 0:
		return r, fault.Inputf("only logsumexp has a sharpness to fit, and the model is %s", name)
	case j.AutoUnits && !m.isResizable():
		return r, fault.Inputf("the number of units can be chosen only for network, max and logsumexp, and the model is %s", name)
	case j.AutoUnits && slices.Min(m.weights) != slices.Max(m.weights):
		return r, fault.Inputf("the output weights differ, which fixes the number of units: give equal weights, or do not ask for that number to be chosen")
	case j.AutoUnits && (j.Anchor != nil || len(e.Terms) > 0):
		return r, fault.Inputf("an anchor, a regulariser or a sign constraint needs a fixed number of units: give that number")
	case (j.AutoUnits || j.FitSharpness) && sampleSize(e) == 0:
		return r, fault.Inputf("a design of %d columns is too wide to choose the units or the sharpness for: give them", e.A.Len()/m.units)
	case j.Anchor != nil:
		r.start, err = j.Anchor()
	}
	return r, err
}

// adopt returns the job that goes on from a finding, whose link may be another.
func adopt(j *fit.Job, f *finding) *fit.Job {
	j.Record(fit.Stage{Name: SearchName, Gain: max(1-f.Loss/f.FirstLoss, 0), Iterations: f.Trials, Passes: j.Model.A.Passes()})
	e := j.Model.Equations
	e.Link = f.link(e.Link)
	if before := e.A.Units(); f.Units != before {
		e.A, e.Fixed = e.A.With(f.Units, 1), nil
		for column := range slices.Chunk(j.Model.Fixed, before) {
			e.Fixed = append(e.Fixed, column[:f.Units]...)
		}
	}
	return j.On(&e, f.X)
}

// ampleRows for each coefficient make a small residual mean good predictions,
// even at a minimum that is only local.
const ampleRows = 8

// judge gives the verdict, with the diagnosis taken into account.
func judge(j *fit.Job, d diagnosis, fittedSharpness bool) *fit.Result {
	m := describe(j.Model.Link)
	j.Symmetry = m.symmetry()
	free := j.Model.Free() - j.Symmetry
	if fittedSharpness {
		j.Freedom = free + 1
	}
	rows, excess := j.Model.Count(), ""
	switch {
	case j.Model.HasCost() || d.Collinear:
	case rows <= float64(free) && m.units > 1:
		excess = fmt.Sprintf("they have %d coefficients, and there are %.0f equations", j.Model.Free(), rows)
	default:
		excess = d.excess(m.units)
	}
	if excess != "" {
		j.NotExact = fmt.Sprintf("%d units are more than the data determine (%s): fit fewer, or add equations", m.units, excess)
		// A surrogate's values can be sound although its coefficients are not.
		j.Identified = true
	} else if d.Linear {
		j.NotExact = "one unit is active on every row, so the others can be mirrored without changing the fit: the values are determined, the units are not"
	}
	const lone = "different starts end at different losses, so the search may have missed the best fit: try another seed or fewer units, or add equations"
	switch {
	case d.Poor:
		j.Doubt = "the fit explains the observations less well than their mean does: check the model, since a network is never negative, and max and logsumexp need an intercept to follow an offset"
	case !d.Lone || j.Model.HasCost():
	case rows < ampleRows*float64(free):
		j.Doubt = lone
	default:
		j.Warnf(lone)
	}
	warnOfSymmetry(j, m)
	result := j.Judge()
	if d.Holds && result.Verdict == fit.Plausible && result.Reason == j.NotExact {
		result.Verdict = fit.Doubtful
	}
	if (d.Holds || result.Verdict == fit.Exact) && len(result.Outliers) > 0 && lacksUnit(j.Model.Monitor, &j.Model.Equations, result.X) {
		result.Verdict = fit.Doubtful
		result.Reason = fmt.Sprintf("the rows that were taken for outliers follow one more unit: fit at least %d", m.units+1)
	}
	return result
}

// excess says what shows that there are too many units, if anything does.
func (d diagnosis) excess(units int) string {
	switch {
	case d.Spare > 0:
		return fmt.Sprintf("%d would fit as well", units-d.Spare)
	case d.Thin:
		return "one responds to no more rows than it has coefficients"
	case d.Loose && units > 1:
		return "some coefficients can change without changing the fit"
	}
	return ""
}

func warnOfSymmetry(j *fit.Job, m model) {
	switch {
	case m.symmetry() > 0:
		j.Warnf("a network of squares sees only X W X^T, so its units are determined only up to a rotation")
	case m.activation != nil && m.link.Traits().Degree > 0 && slices.Min(m.weights) != slices.Max(m.weights):
		j.Warnf("%s is homogeneous, so units may change places and rescale to suit their new weights: compare each unit times its weight", m.activation.Traits().Name)
	}
}
