package anchored

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
)

// ErrorKind names a way to work out standard errors.
type ErrorKind string

// The kinds of standard errors.
const (
	// ErrorsRobust hold whatever the noise is, if rows or their clusters are independent:
	// the sandwich HC3, or Powell's for a quantile.
	ErrorsRobust ErrorKind = "robust"
	// ErrorsModel assume that the noise is as named.
	ErrorsModel ErrorKind = "model"
	// ErrorsNone saves their time.
	ErrorsNone ErrorKind = "none"
)

func (o FitOptions) validateRegression(p Problem) error {
	switch {
	case o.Quantile != 0 && !(o.Quantile > 0 && o.Quantile < 1):
		return fault.Inputf("the quantile is %g: give one above 0 and below 1, such as 0.9", o.Quantile)
	case o.Quantile != 0 && o.noiseKind() != loss.Laplace:
		return fault.Inputf("a quantile has a loss of its own, so it takes no %s noise: leave out one of the two", o.Noise)
	case !(o.Ridge >= 0) || math.IsInf(o.Ridge, 1):
		return fault.Inputf("the ridge is %g: give a finite weight of 0 or more", o.Ridge)
	case !slices.Contains([]ErrorKind{"", ErrorsRobust, ErrorsModel, ErrorsNone}, o.Errors):
		return fault.Inputf("there are no %q errors: choose robust, model or none", o.Errors)
	case o.Intercept && (p.Oracle != nil || p.Design != nil && p.Design.IsComplex()):
		return fault.Inputf("an intercept is the first column of a real design: leave it out for an oracle or a complex design")
	case o.Clusters == nil || p.Observed == nil:
		return nil
	case o.Errors != "" && o.Errors != ErrorsRobust:
		return fault.Inputf("clusters belong to robust errors, and the errors are to be %s: leave out one of the two", o.Errors)
	}
	if rows, _ := p.Observed.Dims(); len(o.Clusters) != rows {
		return fault.Inputf("Clusters has %d entries but there are %d equations: give one for each", len(o.Clusters), rows)
	}
	return nil
}

// regressionTask lists the settings that change the answer, for a checkpoint.
func (o FitOptions) regressionTask() []any {
	if o.Quantile == 0 && o.Ridge == 0 {
		return nil
	}
	return []any{"quantile", o.Quantile, "ridge", o.Ridge}
}

// setRegression completes the pipeline's options.
func (o FitOptions) setRegression(options *state.Options, a *design.Design) error {
	options.Regression, options.Quantile, options.Ridge = o.Regression, o.Quantile, o.Ridge
	options.Errors, options.Names = state.ErrorKind(o.Errors), o.Names
	if o.Clusters == nil {
		return nil
	}
	labels := make([]float64, len(o.Clusters))
	for i, label := range o.Clusters {
		labels[i] = float64(label)
	}
	known := slices.Compact(slices.Sorted(slices.Values(a.Gather(labels))))
	if len(known) < 2 {
		return fault.Inputf("all rows are in one cluster, and errors need several to compare: give more groups, or none")
	}
	options.Clusters = make([]int, len(labels))
	for i, label := range labels {
		options.Clusters[i], _ = slices.BinarySearch(known, label)
	}
	return nil
}

func (e *Estimate) setInference(a *design.Design, r *fit.Result) {
	e.Errors, e.RSquared = ErrorKind(r.ErrorKind), r.Explained
	if r.Errors.StdErr == nil {
		return
	}
	lower, upper, p := r.Errors.Intervals(r.X)
	e.StdErr, e.Lower, e.Upper, e.PValue = newPoint(a, r.Errors.StdErr), newPoint(a, lower), newPoint(a, upper), newPoint(a, p)
	for i, cause := range r.Errors.Why {
		if cause == "" {
			continue
		}
		if e.Undefined == nil {
			e.Undefined = make([]string, len(r.X))
		}
		e.Undefined[i] = string(cause)
	}
}
