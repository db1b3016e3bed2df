package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/infer"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/link"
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
	asked := o.Regression || o.Errors != "" || o.Clusters != nil
	result := Inference{ErrorKind: state.NoErrors, Explained: math.NaN()}
	dispersion := a.Dispersion
	a.Dispersion = 0
	if !asked && a.StdErr == nil {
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
	result, rows := Inference{ErrorKind: state.NoErrors, Explained: math.NaN()}, a.fittedRows()
	if o.Regression {
		result.Explained = a.explained(rows)
	}
	cause := a.lacksErrors()
	if cause == "" && a.Model.Loss.Kind == loss.Laplace {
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
		result.Errors = a.likelihoodErrors(rows, o)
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

func (a *answer) fittedRows() fittedRows {
	m := a.Model
	mean, w, out := m.Mean(), m.A.Width(), a.outlying()
	rows := fittedRows{infer.Jacobian{A: m.A, Slopes: make([]float64, len(m.Y)*w), Fixed: a.Held()}, make([]float64, len(m.Y)), make([]float64, len(m.Y))}
	m.Visit(nil, nil, a.X, func(lo, hi int, z, _ []float64) {
		for i := lo; i < hi; i++ {
			slopes := rows.Slopes[i*w:][:w]
			rows.means[i], rows.weights[i] = mean(slopes, z[(i-lo)*w:][:w]), m.Weight(i)
			if out[i] || rows.weights[i] == 0 || m.Kind(i) == problem.Saturated && rows.means[i] >= m.Y[i] {
				rows.means[i], rows.weights[i] = m.Y[i], 0
				clear(slopes)
			}
		}
	})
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

func (a *answer) likelihoodErrors(rows fittedRows, o state.Options) infer.Errors {
	m, l := a.Model, a.Model.Loss
	scores, information := make([]float64, len(m.Y)), make([]float64, len(m.Y))
	for i, y := range m.Y {
		slope, weight := l.Score(rows.means[i], y)
		scores[i], information[i] = rows.weights[i]*slope, rows.weights[i]*weight
	}
	j := rows.Jacobian
	if m.A.Width() == 1 {
		for i, slope := range j.Slopes {
			scores[i], information[i] = scores[i]*slope, information[i]*slope*slope
		}
		j.Slopes = nil
	}
	s := infer.Sample{Basis: infer.NewBasis(j, information, a.pins()...), Scores: scores, Rows: a.Inliers}
	known := knowsVariance(m, rows.weights)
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
func knowsVariance(m *objective.Model, weights []float64) bool {
	if m.Loss.Kind != loss.Poisson && m.Loss.Kind != loss.Binomial || m.Link.Traits().Radial {
		return false
	}
	// A share that was printed to three decimals is that near to a count.
	const printed = 5e-4
	return m.Sum(func(i int, y float64) float64 {
		count := y * weights[i]
		if y == math.Trunc(y) || m.Weights != nil && math.Abs(count-math.Round(count)) <= printed*weights[i] {
			return 0
		}
		return weights[i]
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

// explained compares the fit with the best constant, to which any offset is still added.
func (a *answer) explained(rows fittedRows) float64 {
	fitted := withoutRows(a.Model, a.outlying(), false).With(a.Model.Loss)
	fitted.Loss.Cap, fitted.Ridge = 0, objective.Ridge{}
	left, whole := fitted.Gradient(nil, nil, a.X).Loss, 0.0
	sum := fitted.Sum(func(i int, y float64) float64 { return rows.weights[i] * y })
	level := sum / fitted.Sum(func(i int, _ float64) float64 { return rows.weights[i] })
	if fitted.Offset == nil && fitted.Loss.Kind != loss.Laplace {
		whole = fitted.Sum(lossAbout(level, fitted.Loss, rows.weights))
	} else {
		ones := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: len(fitted.Y), Cols: 1}, Data: slices.Repeat([]float64{1}, len(fitted.Y))}
		constant := fitted.With(fitted.Loss)
		constant.A = fitted.A.Sibling(design.Distribute(ones, fitted.A.Ranks()), design.Config{Threads: fitted.A.Threads()})
		constant.Terms, constant.Fixed, constant.NonNeg, constant.Oracle = nil, nil, false, nil
		if constant.Offset == nil {
			constant.Link = link.Linear()
		}
		whole = descent.Minimize(constant, []float64{a.X[0]}, descent.Options{Stage: state.LikelihoodStage}).Loss
	}
	if !(whole > 0) {
		return math.NaN()
	}
	return 1 - left/whole
}

// lossAbout returns each row's loss at a constant mean. Small counts share their logarithms.
func lossAbout(level float64, l loss.Loss, weights []float64) func(i int, y float64) float64 {
	var small [32]float64
	for count := range small {
		small[count], _, _ = l.At(level, float64(count))
	}
	return func(i int, y float64) float64 {
		if count := int(y); float64(count) == y && count >= 0 && count < len(small) {
			return weights[i] * small[count]
		}
		value, _, _ := l.At(level, y)
		return weights[i] * value
	}
}
