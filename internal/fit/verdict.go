package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// judgement gathers what the verdict rests on.
type judgement struct {
	*Job
	*survey
	*Result
	jacobian
	// determined is the number of reals that the data must determine.
	determined int
	exactData  bool
	// countsAsTheyAre is set if the noise model fixes its own level, as it does
	// for counts and outcomes but not for a camera's intensities.
	countsAsTheyAre bool
}

// Judge gives the verdict on X, from the data alone.
func (j *Job) Judge() *Result {
	if j.ConvexOnly {
		j.assumeLaplace()
	}
	c := j.examine()
	if c.sharpen() {
		c = j.examine()
	}
	return c.result()
}

func (j *Job) examine() *judgement {
	j.fixPhase()
	c := &judgement{Job: j, survey: j.survey(), determined: j.freedom(j.X)}
	c.exactData = c.holds(j.tol())
	if m := j.Model; (m.Loss.Kind == loss.Poisson || m.Loss.Kind == loss.Binomial) && !m.Link.Traits().Radial {
		c.countsAsTheyAre = describe(&m.Equations).whole
	}
	c.Result = &Result{X: j.X, Link: j.Model.Link, RMS: math.Sqrt(c.squares / c.rows), Noise: j.Model.Loss.Kind, Outliers: c.outliers}
	c.Level = c.level(j.Model.Loss.Kind, c.determined)
	if !j.stopped() && !j.Identified && !math.IsNaN(c.RMS) {
		c.inspectJacobian()
	}
	return c
}

// sharpen goes on with a descent that stopped at a small residual, where the
// equations are too ill-conditioned for that to mean a small error. It reports
// whether X has moved.
func (c *judgement) sharpen() bool {
	j := c.Job
	if !c.exactData || c.uncertainty <= j.tol() || j.enough() == 0 || j.ConvexOnly || j.Model.HasCost() || j.stopped() {
		return false
	}
	options := refine.Options{Stage: LikelihoodStage, Metric: j.Metric, Enough: c.relative() * j.tol() / c.uncertainty / 30}
	out := j.Stage(LikelihoodStage, convexLoss(j.Model.Link, j.Model.Loss.Kind), j.X, func() refine.Outcome { return j.Minimize(j.Model, j.X, options) })
	return out.Loss < out.Start
}

func (c *judgement) result() *Result {
	c.Stopped = c.Model.Monitor.Stopped()
	c.Verdict, c.Reason = c.decide()
	c.warn()
	c.Stages, c.Warnings = slices.Clone(c.stages), slices.Clone(c.warnings)
	return c.Result
}

// assumeLaplace records the loss that the rounds lower, and its outliers.
func (j *Job) assumeLaplace() {
	j.Model = j.Model.With(loss.Loss{Kind: loss.Laplace})
	j.Model.Loss = j.sample(j.Model, j.X).Capped(j.Model.Loss, j.tol())
}

func (c *judgement) decide() (Verdict, string) {
	if doubt := c.basicDoubt(); doubt != "" {
		return Doubtful, doubt
	}
	if doubt := c.ambiguity(); doubt != "" {
		return Doubtful, doubt
	}
	if c.exactData {
		if reason := c.shortOfExact(); reason != "" {
			return Plausible, reason
		}
		return Exact, fmt.Sprintf("%.0f equations hold to %.0e, and they single out the answer", c.inliers, max(c.relative(), 1e-16))
	}
	switch m := c.Model; {
	case c.Doubt != "":
		return Doubtful, c.Doubt
	case !c.Converged:
		return Doubtful, "the last stage did not converge: check the model, and rescale or drop columns that are nearly collinear"
	case c.inliers <= float64(c.determined) && !m.HasCost():
		return Doubtful, c.tooFew()
	case m.Link.Traits().Radial && c.explainsNothing():
		return Doubtful, "the fit explains the observations no better than a fit to unrelated ones would: check the model, and that the rows of the design and of the observations are in the same order"
	}
	return Plausible, "the fit has converged, the data determine it, and what is left looks like noise or model error"
}

// explainsNothing compares the misfit with what the observations' mean leaves,
// less what so many unknowns gain by chance when each row may choose its phase.
func (c *judgement) explainsNothing() bool {
	left := 1.0
	if !c.Model.HasCost() {
		left = math.Pow(1-float64(c.determined)/c.inliers, 2)
	}
	return c.misfit > left*c.variation && c.variation > 1e-9*c.signal
}

// basicDoubt names what rules out trust whatever the residuals are.
func (c *judgement) basicDoubt() string {
	switch {
	case c.Stopped == problem.Canceled:
		return "the work was canceled, and this is the best point so far: run it again, with a checkpoint if it is long"
	case c.Stopped != "":
		return fmt.Sprintf("the work ended at its %s, and this is the best point so far: raise the limit", map[problem.Status]string{
			problem.TimeLimit: "time limit", problem.IterationLimit: "iteration limit"}[c.Stopped])
	case math.IsNaN(c.RMS) || math.IsInf(c.RMS, 1):
		return "the model is not finite at the best point found: check that it suits the observations"
	case c.Model.HasCost() && !c.exactData:
		return "" // the regulariser settles what the data leave open
	case c.rows < float64(c.determined) && !c.Model.HasCost():
		return c.tooFew()
	case len(c.Collinear) > 0:
		return "some columns of the design depend on each other, so the data determine the fitted values but not the coefficients: drop the redundant columns"
	case c.escapes:
		return "the loss keeps falling as some coefficients grow, as when a column separates the outcomes or a category has only zero counts: drop or merge those columns"
	case c.undetermined && !c.Model.HasCost():
		return "the equations that respond to the unknown leave some directions of it undetermined: add equations or a prior, or fit fewer unknowns"
	}
	return ""
}

func (c *judgement) tooFew() string {
	return fmt.Sprintf("%.0f equations are too few to single out %d real unknowns: add equations, or a prior such as sparsity", c.inliers, c.determined)
}

// shortOfExact names what keeps equations that hold from an exact verdict.
func (c *judgement) shortOfExact() string {
	switch {
	case c.NotExact != "":
		return c.NotExact
	case c.undetermined:
		return "the equations hold, but it is the regulariser that singles out the answer"
	case c.inliers == float64(c.determined):
		return "the equations hold, but there are no more of them than unknowns, so noise would go unseen"
	case c.uncertainty > 3*c.tol():
		return fmt.Sprintf("the equations hold, but they are so ill-conditioned that the answer is known only to about %.0e", c.uncertainty)
	}
	return ""
}

func (c *judgement) warn() {
	if c.NotExact != "" && c.Reason != c.NotExact {
		c.Warnf("%s", c.NotExact)
	}
	if len(c.outliers) > 0 {
		c.Warnf("%d of %.0f rows were taken for outliers and left out of the fit", len(c.outliers), c.rows)
	}
	if c.countsAsTheyAre && c.Level > 1.5 && c.Level > 1+5/math.Sqrt(c.inliers) && c.StdErr != nil {
		c.Warnf("the observations vary %.3g times as much as %s noise would, so the standard errors are about %.2g times too small", c.Level, c.Model.Loss.Kind, math.Sqrt(c.Level))
	}
}

// fixPhase picks, among the answers that a radial link cannot tell apart, the one
// nearest the user's anchor, or else the one whose large entries are most positive.
func (j *Job) fixPhase() {
	m, turns := j.Model, j.turns()
	if !m.Link.Traits().Radial || m.NonNeg {
		return
	}
	re, im := signedSquares(j.X), 0.0
	switch {
	case len(j.guide) == len(j.X):
		re, im = innerProduct(j.guide, j.X, turns)
	case turns:
		re = 0
		for i := 0; i < len(j.X); i += 2 {
			length := math.Sqrt(j.X[i]*j.X[i] + j.X[i+1]*j.X[i+1])
			re, im = re+length*j.X[i], im+length*j.X[i+1]
		}
	}
	length, turned := math.Hypot(re, im), slices.Clone(j.X)
	if length == 0 {
		return
	}
	if turns {
		for i, v := range kernel.Complexes(turned) {
			kernel.Complexes(turned)[i] = v * complex(re/length, -im/length)
		}
	} else {
		kernel.Scale(turned, re/length)
	}
	// A user's regulariser need not share the link's symmetry.
	if len(m.Terms) == 0 || m.Omega(turned) <= m.Omega(j.X)*(1+1e-9) {
		j.X = turned
	}
}

func signedSquares(x []float64) (sum float64) {
	for _, v := range x {
		sum += v * math.Abs(v)
	}
	return sum
}
