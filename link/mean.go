package link

import (
	"math"

	"github.com/anchored/anchored/internal/base/fault"
)

// Transformer is the link of a generalised linear model whose mean function
// need not be convex. As a Link it is a convex transform of the mean function.
// Solve applies the same transform to the observations, and Fit takes its
// likelihood from the mean function itself.
type Transformer interface {
	Link
	// Mean returns the expected observation at z, and its derivative.
	Mean(z float64) (value, slope float64)
	// Transform returns convex equations g(z_m) = t_m that say what
	// Mean(z_m) = y_m says. A NaN in y stays a NaN.
	Transform(y []float64) (g Link, t []float64, err error)
}

// Predict returns the expected observation for the block z: the mean function
// of a Transformer, and the value of any other link.
func Predict(g Link, z []float64) float64 {
	if t, ok := g.(Transformer); ok {
		value, _ := t.Mean(z[0])
		return value
	}
	return g.Value(z)
}

// Mean describes a smooth, strictly monotone mean function of one real.
type Mean struct {
	// Name stands for the function in messages.
	Name string
	// At returns the function's value and derivative.
	At func(z float64) (value, slope float64)
	// Positive restricts the function to z > 0.
	Positive bool
}

// Convex returns the link of a convex function that you know only by its value and
// its slope. Unless it is Positive, it need be neither smooth nor monotone.
func Convex(mean Mean) Link {
	if mean.Positive {
		return newTransformed(mean, identity)
	}
	return sloped{curve{mean.Name, mean.At, math.Inf(-1)}}
}

type sloped struct{ curve }

func (g sloped) ValueAndSlope(z float64) (value, slope float64) { return g.convex(z) }

// Concave returns the link of a concave mean function, which is negated
// together with its observations.
func Concave(mean Mean) Transformer { return newTransformed(mean, negation) }

// LogConvex returns the link of a mean function whose logarithm is convex.
func LogConvex(mean Mean) Transformer { return newTransformed(mean, logarithm) }

// LogConcave returns the link of a mean function whose logarithm is concave.
func LogConcave(mean Mean) Transformer { return newTransformed(mean, negatedLogarithm) }

// A transform makes a mean function convex.
type transform struct {
	at func(y float64) (value, slope float64)
	// logarithmic is set when only positive values have a transform.
	logarithmic bool
}

var (
	identity         = transform{at: func(y float64) (float64, float64) { return y, 1 }}
	negation         = transform{at: func(y float64) (float64, float64) { return -y, -1 }}
	logarithm        = transform{func(y float64) (float64, float64) { return math.Log(y), 1 / y }, true}
	negatedLogarithm = transform{func(y float64) (float64, float64) { return -math.Log(y), -1 / y }, true}
)

type transformed struct {
	curve
	mean      Mean
	transform transform
	// closed, if set, replaces the curve's searches by closed forms.
	closed func(curve) Link
}

func newTransformed(mean Mean, t transform) transformed {
	convex := func(z float64) (value, slope float64) {
		value, inner := mean.At(z)
		value, outer := t.at(value)
		return value, outer * inner
	}
	wall := math.Inf(-1)
	if mean.Positive {
		wall = wallRatio
	}
	return transformed{curve: curve{mean.Name, convex, wall}, mean: mean, transform: t}
}

func (g transformed) Mean(z float64) (value, slope float64) {
	if g.mean.Positive && z < 0 {
		return math.NaN(), math.NaN()
	}
	return g.mean.At(z)
}

func (g transformed) Transform(y []float64) (Link, []float64, error) {
	t := append([]float64(nil), y...)
	if g.transform.logarithmic {
		if err := pullInside(t, 0, math.Inf(1), g.name); err != nil {
			return nil, nil, err
		}
	}
	for m, v := range t {
		t[m], _ = g.transform.at(v)
	}
	convex := g.curve
	if g.mean.Positive {
		convex.wall = wallRatio * g.typicalArgument(y)
	}
	if g.closed != nil {
		return g.closed(convex), t, nil
	}
	return convex, t, nil
}

// typicalArgument returns the z > 0 at which the mean function equals the mean
// of |y|, to within a factor of 2, or 1 if there is none.
func (g transformed) typicalArgument(y []float64) float64 {
	target := meanOf(y, math.Abs)
	for _, factor := range []float64{2, 0.5} {
		last, _ := g.mean.At(1)
		for z := factor; z > 1e-100 && z < 1e100; z *= factor {
			value, _ := g.mean.At(z)
			if value != last && (value-target)*(last-target) <= 0 {
				return z
			}
			last = value
		}
	}
	return 1
}

// pullInside moves observations that lie on or beyond an end of (low, high),
// where a logarithm is infinite, toward the mean of all of them. The pull is as
// strong as such observations are common: halfway for outcomes of 0 and 1.
func pullInside(y []float64, low, high float64, name string) error {
	outside := func(v float64) bool { return v <= low || v >= high }
	centre := meanOf(y, func(v float64) float64 { return min(max(v, low), high) })
	if outside(centre) {
		return fault.Inputf("the observations are all at or beyond %g, which the %s model only approaches: no finite answer fits them", centre, name)
	}
	pull := meanOf(y, func(v float64) float64 {
		if outside(v) {
			return 0.5
		}
		return 0
	})
	for m, v := range y {
		if outside(v) {
			v = min(max(v, low), high)
			y[m] = v + pull*(centre-v)
		}
	}
	return nil
}

// meanOf returns the mean of f over the values of y that are not NaN.
func meanOf(y []float64, f func(float64) float64) float64 {
	sum, count := 0.0, 0.0
	for _, v := range y {
		if !math.IsNaN(v) {
			sum += f(v)
			count++
		}
	}
	return sum / count
}
