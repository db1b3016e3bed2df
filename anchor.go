package anchored

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/fit/start/frames"
	"github.com/anchored/anchored/internal/fit/start/units"
	"github.com/anchored/anchored/internal/fit/structure"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Anchor says how to get the anchor vector. The zero Anchor is automatic: it
// picks the recipe that suits the link, the design and the regularisers.
type Anchor struct {
	name string
	// given holds the vectors that the user gave, which a checkpoint must know.
	given [][]float64
	// build returns a unit anchor for a column of observations. It is nil for
	// the automatic anchor.
	build func(m *monitor.Monitor, e *problem.Equations, column int) ([]float64, error)
	// loss is that of the gradient or Hessian recipe.
	loss Loss
}

// Loss returns the first and second derivatives in f of a sample loss l(f, y).
// It may be called from several goroutines at once.
type Loss func(f, y float64) (slope, curvature float64)

// autoRecipes are tried in order before the general automatic anchors.
var autoRecipes = []anchor.Recipe{frames.Anchor, structure.Anchor, units.Anchor}

// GivenAnchor uses your vector, laid out as [Point.Flat] is, after scaling it to
// unit length. Give one for all columns of observations, or one for each.
func GivenAnchor(vectors ...[]float64) Anchor {
	return Anchor{name: "given", given: vectors, build: func(_ *monitor.Monitor, _ *problem.Equations, column int) ([]float64, error) {
		unit := slices.Clone(vectors[column%len(vectors)])
		if kernel.Normalize(unit) == 0 {
			return nil, fault.Inputf("the anchor is zero: give a direction that correlates with the answer, or use the auto anchor")
		}
		return unit, nil
	}}
}

// GradientAnchor is the paper's first recipe, unaltered: minus the gradient of
// the empirical risk at a reference point. A nil loss is the squared error, and
// a nil reference is 0.
func GradientAnchor(loss Loss, reference []float64) Anchor {
	return Anchor{name: "gradient", given: optional(reference), loss: loss, build: func(_ *monitor.Monitor, e *problem.Equations, _ int) ([]float64, error) {
		return anchor.Gradient(e, loss.orSquaredError(), reference)
	}}
}

// HessianAnchor is the paper's second recipe, unaltered: the top eigenvector of
// minus the Hessian of the empirical risk. Its arguments are as for [GradientAnchor].
func HessianAnchor(loss Loss, reference []float64) Anchor {
	return Anchor{name: "hessian", given: optional(reference), loss: loss, build: func(m *monitor.Monitor, e *problem.Equations, _ int) ([]float64, error) {
		return anchor.Hessian(m, e, loss.orSquaredError(), reference)
	}}
}

func optional(vector []float64) [][]float64 {
	if vector == nil {
		return nil
	}
	return [][]float64{vector}
}

func (l Loss) orSquaredError() anchor.Loss {
	if l == nil {
		return anchor.SquaredError
	}
	return anchor.Loss(l)
}

func (a Anchor) isAuto() bool { return a.build == nil }

// validate checks the given vectors against the reals of the unknown and the columns of observations.
func (a Anchor) validate(reals, columns int) error {
	noun := "reference point"
	if a.name == "given" {
		noun = "anchor"
		if len(a.given) != 1 && len(a.given) != columns {
			return fault.Inputf("there are %d anchors for %d columns of observations: give one, or one for each", len(a.given), columns)
		}
	}
	for _, vector := range a.given {
		if err := checkVector(noun, vector, reals); err != nil {
			return err
		}
	}
	return nil
}

// checkVector checks a value of the unknown that the user gave.
func checkVector(noun string, vector []float64, reals int) error {
	if len(vector) != reals {
		return fault.Inputf("the %s holds %d reals but the unknown holds %d (a complex entry counts as two): give one of that size", noun, len(vector), reals)
	}
	for i, c := range vector {
		if math.IsNaN(c) || math.IsInf(c, 0) {
			return fault.Inputf("real %d of the %s (counted from 1) is %g: give finite values", i+1, noun, c)
		}
	}
	return nil
}

// makeFor returns the unit anchor for e.
func (a Anchor) makeFor(j *job, e *problem.Equations) (anchor.Made, error) {
	if a.isAuto() {
		return anchor.Auto(j.monitor, e, autoRecipes...), nil
	}
	unit, err := a.build(j.monitor, e, j.column)
	return anchor.Made{Direction: unit, Name: a.name}, err
}
