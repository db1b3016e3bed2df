package anchored

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/start/frames"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// Problem states the equations y_m = g((A x)_m) + noise, and what is known of x.
type Problem struct {
	// Design is A. If it is complex, so is x.
	Design linop.Operator
	// Link is g.
	Link link.Link
	// Oracle, if set, gives the functions in place of Design and Link.
	Oracle *Oracle
	// Observed holds y in a column. R columns are R problems on one design.
	Observed mat.Matrix
	// Regularizers sum to Omega. Their weights are relative to a unit anchor.
	Regularizers []reg.Regularizer
	// Real confines x to real values, and NonNeg to real ones of 0 or more.
	Real, NonNeg bool
	// Support, if set, has an entry for each column of the design or, with K units,
	// for each of the N x K entries of x, by rows. x is held at
	// 0 where it is false, and at the pixels that no frame of an imaging operator sees.
	Support []bool
	// Missing, if set, marks equations whose observations are to be ignored.
	Missing []bool
	// Saturated, if set, marks equations whose observations are only lower bounds.
	Saturated []bool
	// Weights, if set, has a precision weight for each equation: one that is the mean
	// of w trials has the weight w, and counts as w rows. A weight of 0 is a missing row.
	Weights []float64
	// Offsets, if set, has a number for each equation, which is added to (A x)_m.
	// It needs a link of one real that is not radial.
	Offsets []float64

	// intercept is FitOptions.Intercept.
	intercept bool
}

// checkShapes checks all that needs no pass over the data.
func (p Problem) checkShapes() error {
	if p.Design == nil || p.Link == nil || p.Observed == nil {
		return fault.Inputf("a problem needs a design, a link and observations")
	}
	rows, cols := p.Design.Dims()
	observed, columns := p.Observed.Dims()
	traits := p.Link.Traits()
	group := max(traits.Group, 1)
	switch {
	case rows < 1 || cols < 1:
		return fault.Inputf("the design is empty (%d x %d): it needs a row for each equation and a column for each unknown", rows, cols)
	case observed < 1 || columns < 1:
		return fault.Inputf("there are no observations: give one for each equation")
	case p.Design.IsComplex() && (!traits.Radial || traits.Units > 1):
		return fault.Inputf("the %s model takes only a real design, and this one is complex: use square or abs, or give the real part", traits.Name)
	case rows%group != 0:
		return fault.Inputf("the %s model takes %d rows for each equation, but the design has %d rows: give a multiple of %d", traits.Name, group, rows, group)
	case observed != rows/group:
		return fault.Inputf("the design has %d equations but there are %d rows of observations: give one for each equation", rows/group, observed)
	case p.Support != nil && len(p.Support) != cols && len(p.Support) != cols*max(traits.Units, 1):
		return fault.Inputf("the support has %d entries but the design has %d columns: give one for each", len(p.Support), cols)
	case p.Support != nil && !slices.Contains(p.Support, true):
		return fault.Inputf("the support is empty, which leaves nothing to estimate: mark the entries that may be non-zero")
	case p.Offsets != nil && (traits.Radial || traits.Units > 1 || group > 1):
		return fault.Inputf("an offset needs a model with one linear predictor, which %s is not: leave the offset out", traits.Name)
	}
	if _, transforms := p.Link.(link.Transformer); transforms && slices.Contains(p.Saturated, true) {
		return fault.Inputf("the %s model cannot take saturated observations: mark them as missing", traits.Name)
	}
	return cmp.Or(p.checkLengths(observed), p.checkRoom())
}

// workingCopies is how many vectors as long as the unknown a descent or a solver holds at once.
// rowCopies is the fewest that any of them holds as long as the observations.
const workingCopies, rowCopies = 32, 3

// checkRoom refuses a design whose vectors are too long to work on. A sparse one, an
// operator or one on disk may take no memory itself.
func (p Problem) checkRoom() error {
	rows, cols := p.Design.Dims()
	reals := float64(cols) * float64(max(p.Link.Traits().Units, 1))
	if p.Design.IsComplex() {
		reals *= 2
	}
	if reals <= float64(rows) {
		return limits.Workspace(8*rowCopies*(reals+float64(rows)), "the work on a %d x %d design", rows, cols)
	}
	return limits.Workspace(8*workingCopies*reals, "the work on the %d unknowns of a %d x %[1]d design", cols, rows)
}

// checkLengths checks the fields that have an entry for each equation.
func (p Problem) checkLengths(equations int) error {
	for _, field := range []struct {
		name   string
		given  bool
		length int
	}{
		{"Missing", p.Missing != nil, len(p.Missing)}, {"Saturated", p.Saturated != nil, len(p.Saturated)},
		{"Weights", p.Weights != nil, len(p.Weights)}, {"Offsets", p.Offsets != nil, len(p.Offsets)},
	} {
		if field.given && field.length != equations {
			return fault.Inputf("%s has %d entries but there are %d equations: give one for each", field.name, field.length, equations)
		}
	}
	return nil
}

// isMissing reports whether equation m tells nothing.
func (p Problem) isMissing(m int) bool {
	return p.Missing != nil && p.Missing[m] || p.Weights != nil && p.Weights[m] == 0
}

// column returns one of the observations, which must not be changed: it may be the user's own.
func (p Problem) column(c int) []float64 {
	switch y := p.Observed.(type) {
	case *mat.VecDense:
		if raw := y.RawVector(); raw.Inc == 1 {
			return raw.Data[:raw.N]
		}
	case *mat.Dense:
		if raw := y.RawMatrix(); raw.Stride == 1 {
			return raw.Data[:raw.Rows]
		}
	}
	return mat.Col(nil, c, p.Observed)
}

// present returns a value for each equation, with 0 in place of those of the missing ones.
func (p Problem) present(values []float64) []float64 {
	if p.Missing == nil && p.Weights == nil {
		return values
	}
	values = slices.Clone(values)
	for m := range values {
		if p.isMissing(m) {
			values[m] = 0
		}
	}
	return values
}

// largestMagnitude keeps squares and sums of squares of the data finite.
const largestMagnitude = 1e100

func (p Problem) checkObservations(firstRow int) error {
	rows, columns := p.Observed.Dims()
	if columns == 1 && p.Weights == nil && p.Offsets == nil && kernel.MaxAbs(p.column(0)) <= largestMagnitude {
		return nil
	}
	for m := range rows {
		switch {
		case p.isMissing(m):
			continue
		case p.Weights != nil && !(p.Weights[m] > 0 && p.Weights[m] <= largestMagnitude):
			return fault.Inputf("the weight of row %d (counted from 1) is %g: give a positive one, or 0 to leave the row out", firstRow+m+1, p.Weights[m])
		case p.Offsets != nil && !(math.Abs(p.Offsets[m]) <= largestMagnitude):
			return fault.Inputf("the offset of row %d (counted from 1) is %g: correct it or leave the row out", firstRow+m+1, p.Offsets[m])
		}
		for c := range columns {
			if y := p.Observed.At(m, c); !(math.Abs(y) <= largestMagnitude) {
				return fault.Inputf("the observation in row %d, column %d (counted from 1) is %g: correct it or leave the row out; magnitudes up to %g are taken", firstRow+m+1, c+1, y, largestMagnitude)
			}
		}
	}
	return nil
}

// equations returns all of the equations but their observations.
func (p Problem) equations(a *design.Design) (*problem.Equations, error) {
	_, cols := p.Design.Dims()
	terms, err := p.terms(reg.Layout{N: cols, Units: a.Units(), Complex: a.IsComplex()})
	if err != nil {
		return nil, err
	}
	return &problem.Equations{
		A: a, Link: p.Link, Kinds: p.kinds(a.Rows()), Weights: p.present(p.Weights), Offset: p.present(p.Offsets),
		Fixed: p.fixed(a), Terms: terms, NonNeg: p.NonNeg, Intercept: p.intercept,
	}, nil
}

// terms binds the regularisers to the unknown.
func (p Problem) terms(layout reg.Layout) ([]problem.Term, error) {
	bound, exempt := slices.Clone(p.Regularizers), 0
	if p.intercept {
		if layout.N, exempt = layout.N-1, layout.Units; layout.N == 0 {
			bound = nil
		}
	}
	for i, r := range bound {
		if r == nil {
			return nil, fault.Inputf("regulariser %d is nil: leave it out", i+1)
		}
		if binder, ok := r.(reg.Binder); ok {
			var err error
			if bound[i], err = binder.Bind(layout); err != nil {
				return nil, fault.Inputf("%w", err)
			}
		}
	}
	return problem.Sparing(problem.Terms(bound, p.NonNeg), exempt), nil
}

func (p Problem) kinds(rows int) []problem.Kind {
	if p.Missing == nil && p.Saturated == nil && !slices.Contains(p.Weights, 0) {
		return nil
	}
	kinds := make([]problem.Kind, rows)
	for m := range kinds {
		switch {
		case p.isMissing(m):
			kinds[m] = problem.Missing
		case p.Saturated != nil && p.Saturated[m]:
			kinds[m] = problem.Saturated
		}
	}
	return kinds
}

func (p Problem) fixed(a *design.Design) []bool {
	realOnly := a.IsComplex() && (p.Real || p.NonNeg)
	unmeasured := frames.Unmeasured(a)
	if !realOnly && unmeasured == nil && !slices.Contains(p.Support, false) {
		return nil
	}
	fixed := make([]bool, a.Len())
	for i := range fixed {
		fixed[i] = (realOnly && i%2 == 1) || (p.Support != nil && !p.Support[i/(len(fixed)/len(p.Support))]) || (unmeasured != nil && unmeasured[i])
	}
	return fixed
}
