package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/infer"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Inference is what a statistician reports beside the estimate.
type Inference struct {
	// Errors are of the kind ErrorKind. They are empty if that is NoErrors.
	Errors    infer.Errors
	ErrorKind state.ErrorKind
	// Explained is the share of the deviance about a constant that the fit removes, or NaN.
	Explained float64
}

// The causes for which a fit has no errors at all.
const (
	shrunk     infer.Cause = "a penalty shrinks the estimate, so no interval around it would hold the truth"
	escaping   infer.Cause = "the loss has no minimum"
	symmetric  infer.Cause = "the model's symmetry leaves the coefficients undetermined"
	unfinished infer.Cause = "the fit did not finish"
	lowRank    infer.Cause = "the estimate is held to a rank"
	tooWide    infer.Cause = "there are too many unknowns to form their covariance"
)

// inferErrors works in the user's coordinates, on the rows that were fitted. Unless
// errors are asked for, it spends time on them only where the evidence has formed the
// same matrix, and not on equations that hold, whose errors are rounding.
func (a *answer) inferErrors(o state.Options) Inference {
	asked := o.Regression || o.WantsErrors()
	result := Inference{ErrorKind: state.NoErrors, Explained: math.NaN()}
	dispersion := a.Dispersion
	a.Dispersion = 0
	if !asked && (a.StdErr == nil || o.Errors == state.NoErrors) {
		return result
	}
	if !asked && a.Holds() {
		result.ErrorKind, result.Errors, a.Dispersion = state.ModelErrors, infer.Errors{StdErr: a.StdErr, Freedom: a.Inliers - a.Report.Freedom}, dispersion
		return result
	}
	var inner *state.Candidate
	var space *subspace.Space
	if _, sparse := a.Set.(pursuit.Sparse); sparse {
		inner, space = a.Within()
	}
	if inner == nil {
		result = a.inferOnColumns(o)
	} else {
		result = (&answer{a.fit, inner, a.Report}).inferOnColumns(o)
		result.Errors = spread(result.Errors, space, len(a.X))
	}
	for i, cause := range result.Errors.Why {
		// A signal is taken to be 0 off its support. A table's coefficient is only not measured there.
		if cause == infer.Held && !o.Regression {
			result.Errors.StdErr[i], result.Errors.Why[i] = 0, ""
		}
	}
	return result
}

// spread takes errors from some columns to the whole unknown of n reals.
func spread(few infer.Errors, space *subspace.Space, n int) infer.Errors {
	if few.StdErr == nil {
		return few
	}
	all, places := infer.Undefined(n, infer.Held), make([]float64, n)
	space.Expand(places, floats.Span(make([]float64, len(few.StdErr)+1), 1, float64(len(few.StdErr)+1)))
	for i, place := range places {
		if k := int(math.Round(place)) - 1; k >= 0 {
			all.StdErr[i], all.Why[i] = few.StdErr[k], few.Why[k]
		}
	}
	all.Freedom = few.Freedom
	return all
}

func (a *answer) inferOnColumns(o state.Options) Inference {
	result := Inference{ErrorKind: state.NoErrors, Explained: math.NaN()}
	fitted := withoutRows(a.Model, a.outlying(), false).With(a.Model.Loss)
	fitted.Loss.Cap, fitted.Ridge = 0, objective.Ridge{}
	if o.Regression {
		result.Explained = a.explained(fitted)
	}
	var rows fittedRows
	cause := a.lacksErrors()
	if cause == "" && a.Model.Loss.Kind == loss.Laplace {
		rows = a.fittedRows(fitted)
		a.checkUnique(rows)
	}
	if o.Errors == state.NoErrors {
		return result
	}
	if result.ErrorKind = state.RobustErrors; o.Errors == state.ModelErrors {
		result.ErrorKind = o.Errors
	}
	switch {
	case cause != "":
		result.Errors = infer.Undefined(len(a.X), cause)
	case a.Model.Loss.Kind == loss.Laplace:
		result.Errors = a.quantileErrors(rows, o)
	default:
		result.Errors = a.likelihoodErrors(fitted, o)
	}
	return result
}

func (a *answer) lacksErrors() infer.Cause {
	_, ranked := a.Set.(pursuit.LowRank)
	switch m := a.Model; {
	case a.fit.Stopped() || !a.Finite:
		return unfinished
	case m.HasCost() || m.Ridge.Weight > 0:
		return shrunk
	case a.Escapes:
		return escaping
	case a.Symmetry > 0:
		return symmetric
	case ranked:
		return lowRank
	case !objective.CanFactor(m.A):
		return tooWide
	}
	return ""
}

// fittedRows is the model at the estimate, row by row.
type fittedRows struct {
	infer.Jacobian
	// weights is 0 for a row that was not fitted.
	means, weights []float64
}

func (a *answer) fittedRows(m *objective.Model) fittedRows {
	mean, w := m.Mean(), m.A.Width()
	rows := fittedRows{infer.Jacobian{A: m.A, Slopes: make([]float64, len(m.Y)*w), Fixed: a.Held()}, make([]float64, len(m.Y)), make([]float64, len(m.Y))}
	m.Visit(nil, nil, a.X, func(lo, hi int, z, _ []float64) {
		for i := lo; i < hi; i++ {
			slopes := rows.Slopes[i*w:][:w]
			rows.means[i], rows.weights[i] = mean(slopes, z[(i-lo)*w:][:w]), m.Weight(i)
			if rows.weights[i] == 0 || m.Kind(i) == problem.Saturated && rows.means[i] >= m.Y[i] {
				rows.means[i], rows.weights[i] = m.Y[i], 0
				clear(slopes)
			}
		}
	})
	if m.IsLinear() {
		rows.Slopes = nil
	}
	return rows
}

// pins holds the global phase, if the answer has one.
func (a *answer) pins() [][]float64 {
	if !a.Turns() {
		return nil
	}
	turned, size := make([]float64, len(a.X)), 0.0
	for i, square := range a.Model.A.ColumnSquares() {
		turned[i] = square * a.X[i^1] * float64(2*(i&1)-1)
		size += square * a.X[i] * a.X[i]
	}
	kernel.Scale(turned, 1/math.Sqrt(size))
	return [][]float64{turned}
}

// sample gives the scores of a smooth loss. A row of one real needs no slope of its own.
func (a *answer) sample(m *objective.Model) infer.Sample {
	if m.A.Width() == 1 {
		local, j := a.Local, infer.Jacobian{A: m.A, Fixed: a.Held()}
		if local == nil {
			local = m.Derivatives(nil, a.X)
		}
		if local.On == m.A {
			j.Gram = local.Gram
		}
		return infer.Sample{Basis: infer.NewBasis(j, local.Curvature), Scores: local.Scores, Rows: a.Inliers}
	}
	rows, scores := a.fittedRows(m), make([]float64, len(m.Y))
	for i, y := range m.Y {
		_, slope, weight := m.Loss.At(rows.means[i], y)
		scores[i], rows.weights[i] = rows.weights[i]*slope, rows.weights[i]*weight
	}
	return infer.Sample{Basis: infer.NewBasis(rows.Jacobian, rows.weights, a.pins()...), Scores: scores, Rows: a.Inliers}
}

func (a *answer) likelihoodErrors(m *objective.Model, o state.Options) infer.Errors {
	s, known := a.sample(m), knowsVariance(m)
	var e infer.Errors
	switch {
	case o.Clusters != nil:
		return s.Clustered(o.Clusters, countClusters(m.A, o.Clusters))
	case o.Errors != state.ModelErrors:
		e = s.Robust()
	case known:
		e, a.Dispersion = s.Model(1), s.Dispersion()
	default:
		e = s.Model(s.Dispersion())
	}
	if known {
		e.Freedom = math.Inf(1)
	}
	return e
}

// knowsVariance reports whether the observations are counts or shares of counts, whose
// law fixes their variance. A camera's gain, or a price's unit, does not.
func knowsVariance(m *objective.Model) bool {
	if m.Loss.Kind != loss.Poisson && m.Loss.Kind != loss.Binomial || m.Link.Traits().Radial {
		return false
	}
	if m.Weights == nil {
		return shape.Describe(&m.Equations).Whole
	}
	// A share that was printed to three decimals is that near to a count.
	const printed = 5e-4
	return m.Sum(func(i int, y float64) float64 {
		if count := y * m.Weights[i]; y == math.Trunc(y) || math.Abs(count-math.Round(count)) <= printed*m.Weights[i] {
			return 0
		}
		return m.Weights[i]
	}) == 0
}

func countClusters(a *design.Design, clusters []int) int {
	last := []float64{float64(slices.Max(clusters))}
	a.Max(last)
	return int(last[0]) + 1
}

func (a *answer) quantileErrors(rows fittedRows, o state.Options) infer.Errors {
	q := infer.Quantile{Jacobian: rows.Jacobian, Pins: a.pins(), Level: a.Model.Loss.Quantile(), Weights: rows.weights, Residuals: a.residuals(rows)}
	switch {
	case o.Clusters != nil:
		return q.Robust(o.Clusters, countClusters(a.Model.A, o.Clusters))
	case o.Errors == state.ModelErrors:
		return q.Model()
	}
	return q.Robust(nil, 0)
}

func (a *answer) residuals(rows fittedRows) []float64 {
	residuals := slices.Clone(a.Model.Y)
	kernel.Axpy(residuals, -1, rows.means)
	return residuals
}

// checkUnique notes if a quantile's optimum is a whole face of its linear program. The
// interior-point method ends amid that face, where too few rows are met to fix the answer.
func (a *answer) checkUnique(rows fittedRows) {
	const met = 1e-6
	m := a.Model
	if !m.IsLinear() || m.Loss.Cap > 0 || m.NonNeg || !a.Report.Converged || a.Holds() {
		return
	}
	residuals, fixing := a.residuals(rows), make([]float64, len(m.Y))
	typical := m.Sum(func(i int, _ float64) float64 { return math.Abs(residuals[i]) }) / a.Inliers
	for i, r := range residuals {
		if rows.weights[i] > 0 && math.Abs(r) <= met*typical+1e-15*math.Abs(m.Y[i]) {
			fixing[i] = 1
		}
	}
	if rank := infer.NewBasis(rows.Jacobian, fixing).Rank(); rank < infer.NewBasis(rows.Jacobian, rows.weights).Rank() {
		a.Report.Findings = append(a.Report.Findings, verdict.Findingf(verdict.NotExact, "not_unique",
			"the optimum is not unique: other coefficients fit exactly as well, as any value between the middle two of an even number is a median; these lie amid them"))
	}
}
