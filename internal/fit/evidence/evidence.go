// Package evidence measures an estimate for the judge, from the data alone: its
// residuals, its Jacobian, and the other points that would fit as well.
package evidence

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Report is the evidence, with the figures that go to the user.
type Report struct {
	verdict.Evidence
	// RMS is that of f(x) - y over all measured rows.
	RMS float64
	// Level is the noise's standard deviation, Laplace's scale, or the variance
	// of Poisson or binomial noise over that of counts.
	Level float64
	// Outliers lists rows, from 0, over all ranks.
	Outliers []int
	// Outlying marks those among the local rows. It may be nil if there are none.
	Outlying []bool
	// StdErr has one value for each real of X, or is nil.
	StdErr []float64
	// Dependent lists the columns of the design that depend on each other.
	Dependent []int
	// Means holds the fitted values of the local rows. Local, if not nil, is the
	// loss at X, which spares the standard errors that work.
	Means []float64
	Local *objective.Derivatives
	// escape is a direction in which the loss falls for ever, if there is one.
	escape []float64
}

// inquiry is the work on one candidate.
type inquiry struct {
	fit *state.Fit
	*state.Candidate
	// whole is the candidate in the coordinates of the design, if it keeps to a set.
	whole *state.Candidate
	*Report
	*survey
	jacobian
	// determined is the number of reals that the data must determine.
	determined int
	// choices is the logarithm of the number of structures, such as supports, among which the search chose.
	choices float64
	// countsAsTheyAre is set if the noise model fixes its own level, as it does
	// for counts and outcomes but not for a camera's intensities.
	countsAsTheyAre bool
}

// Gather measures a candidate. Where several points are the same answer, it first
// moves X to the one that is reported: in the user's phase, and the shortest.
func Gather(f *state.Fit, c *state.Candidate) (r *Report) {
	if c.Model.Monitor.Try(func() { r = gather(f, c) }) {
		return r
	}
	// After a stop only the residuals are measured. A set or a regulariser may need a long SVD even so.
	c.Set, c.Model.Terms = nil, c.Model.Bounds()
	return gather(f, c)
}

func gather(f *state.Fit, c *state.Candidate) *Report {
	c.Model = c.Model.Near(c.X)
	c.FixPhase()
	var r *Report
	if c.Set != nil {
		r = withinSet(f, c)
	}
	if r == nil {
		r = measure(f, c, c, c.Freedom(), 0)
	}
	r.Findings = slices.Clone(c.Findings)
	if c.Review != nil && !f.Stopped() {
		r.Findings = append(c.Review(c, r.Holds(), len(r.Outliers) > 0), c.Findings...)
	}
	if c.Calibration != nil {
		r.Picture = &c.Calibration.Picture
	}
	r.Stopped = c.Model.Monitor.Stopped()
	return r
}

// withinSet measures a structured candidate, or returns nil if it is zero. The set's dimension
// takes the place of the number of unknowns, and its choices must be paid for in equations.
func withinSet(f *state.Fit, c *state.Candidate) *Report {
	freedom, choices := c.Freedom(), c.Set.Choices()
	c.Set = c.Set.Trim(c.X, c.Model.A.ColumnSquares(), pursuit.Negligible)
	c.Model.ZeroFixed(c.X)
	inner, space := c.Within()
	if inner == nil {
		return nil
	}
	if units := c.Model.A.Units(); units > space.A.Units() {
		choices += float64(4*freedom) * math.Log(float64(units))
	}
	inner.Identified, inner.Dropped = c.Identified, c.Dropped
	r := measure(f, inner, c, freedom, choices)
	space.Expand(c.X, inner.X)
	if sparse, ok := c.Set.(pursuit.Sparse); ok {
		r.Dependent = kernel.Pick(sparse.Columns(sparse.Support(c.X)), r.Dependent)
		if errors := r.StdErr; errors != nil {
			r.StdErr = make([]float64, len(c.X))
			space.Expand(r.StdErr, errors)
			if !r.Holds() {
				r.Error = math.Hypot(r.Error, misplaced(c, sparse, r))
			}
		}
	} else {
		r.StdErr, r.Dependent = nil, nil
	}
	if r.Ambiguity.Text == "" && !r.Undetermined && !f.Stopped() {
		r.Ambiguity = rival(c, space)
	}
	if r.Ambiguity.Text == "" && r.Holds() && !r.Regression && !f.Stopped() {
		r.Ambiguity = unseenEntry(f, c, c.Set.Order())
	}
	return r
}

// measure takes a candidate in the coordinates of its set, and the same one whole.
func measure(f *state.Fit, candidate, whole *state.Candidate, freedom int, choices float64) *Report {
	// Observations that vary by less than this share of their squares are one value.
	const constant = 1e-9
	m := candidate.Model
	c := &inquiry{fit: f, Candidate: candidate, whole: whole, survey: newSurvey(candidate), determined: freedom, choices: choices}
	c.Report = &Report{RMS: math.Sqrt(c.squares / c.rows), Level: c.level(m.Loss.Kind, freedom), Outliers: c.outliers, Outlying: c.outlying, Means: c.means}
	c.Evidence = verdict.Evidence{
		Tol: f.Tol(), Finite: c.RMS < math.Inf(1), Converged: candidate.Converged,
		Regularised: m.HasCost() || m.Ridge.Weight > 0, ChoosesPhases: m.Link.Traits().Radial, Opaque: m.Oracle != nil,
		Rows: c.rows, Inliers: c.inliers, Freedom: float64(freedom), Residual: c.relative(),
		Silent: c.silent, Choices: choices, Error: math.NaN(), HeavyTails: m.Loss.Kind == loss.Laplace, Fillers: c.fillers,
	}
	if c.unmet > 0 {
		c.Unmet = c.unmet / math.Sqrt(c.signal/c.inliers)
	}
	if c.variation > constant*c.signal {
		c.Unexplained = c.misfit / c.variation
	}
	if m.Loss.Kind == loss.Poisson && c.ChoosesPhases && shape.Describe(&m.Equations).Whole {
		c.PhotonDispersion = c.Level
	}
	if !c.ChoosesPhases {
		y := shape.Describe(&m.Equations)
		c.countsAsTheyAre = y.Whole && (m.Loss.Kind == loss.Poisson || m.Loss.Kind == loss.Binomial)
		c.Regression = f.Regression || c.countsAsTheyAre || y.Whole && y.Least >= 0 && m.A.Units() == 1
	}
	if f.Stopped() || !c.Finite {
		return c.Report
	}
	if !c.Identified {
		c.inspectJacobian()
	}
	if c.countsAsTheyAre && c.StdErr != nil {
		c.Dispersion = c.Level
	}
	c.Ambiguity, c.Error = c.ambiguity(), c.estimateError()
	if c.inliers == float64(freedom) && c.factor != nil && !c.Undetermined && !m.IsLinear() {
		c.Amplification = c.byFactor() * math.Sqrt(2*c.tangent.Gradient(nil, nil, c.X).Energy/c.inliers)
	}
	return c.Report
}

// Weigh adds what a search for other answers found.
func (r *Report) Weigh(s verdict.Standing) {
	if r.Standing = s; !r.Holds() {
		r.Error = math.Hypot(r.Error, s.Rivalry)
	}
}

// Restate measures the residuals again, for the candidate in the form in which the user gets it.
func (r *Report) Restate(c *state.Candidate) {
	// A change in the third digit of the residuals is more than rounding should make.
	const notable = 1.01
	s, before := newSurvey(c), r.Residual
	r.RMS, r.Residual = math.Sqrt(s.squares/s.rows), s.relative()
	if r.Finite = r.RMS < math.Inf(1); !r.Holds() && r.Residual > notable*before {
		r.Findings = append(r.Findings, verdict.Findingf(verdict.NotExact, "rounded_answer",
			"the coefficients cancel so finely that rounding them makes the residuals %.3g times as large: centre or rescale the columns", r.Residual/before))
	}
}

// NameDependent records the columns of the design that take part in its null
// space, and moves X to the shortest point with the same fitted values.
func (r *Report) NameDependent(c *state.Candidate, null linalg.NullSpace) {
	m := c.Model
	if _, columns := m.A.Operator().Dims(); r.Rows >= float64(columns) {
		r.Dependent = null.Involved()
		for k := range r.Dependent {
			r.Dependent[k] /= m.A.Len() / columns
		}
		r.Dependent = slices.Compact(r.Dependent)
	}
	if r.Collinear, r.StdErr = len(r.Dependent) > 0, nil; len(m.Terms) == 0 && m.Oracle == nil {
		null.Shorten(c.X)
	}
}
