//go:build cgo

package main

import (
	"math"
	"slices"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/tabulated"
	"github.com/anchored/anchored/link"
)

// operator is a design that Python applies.
type operator struct {
	call  *call
	array array
}

func (o operator) Dims() (rows, cols int)   { return o.array.Shape[0], o.array.Shape[1] }
func (o operator) IsComplex() bool          { return o.array.Complex }
func (o operator) Apply(dst, x []float64)   { o.call.ask(o.array.Function, dst, x) }
func (o operator) Adjoint(dst, u []float64) { o.call.ask(o.array.Function+1, dst, u) }

// oracleMemory bounds the reals that are kept of an oracle's answers.
const oracleMemory = 16 << 20

// newOracle serves the library, which asks for one equation at a time, from a function
// that gives them all. It keeps recent answers, since a proof returns to earlier points.
func (c *call) newOracle(a array) *anchored.Oracle {
	type answer struct{ x, valuesAndSlopes []float64 }
	rows, dim := a.Shape[0], a.Shape[1]
	var recent []answer
	return &anchored.Oracle{Dim: dim, At: func(slope []float64, m int, x []float64) (float64, error) {
		at := len(recent) - 1
		for at >= 0 && !slices.Equal(recent[at].x, x) {
			at--
		}
		if at < 0 {
			if len(recent)*rows*(dim+1) > oracleMemory || len(recent) == 256 {
				recent = slices.Delete(recent, 0, 1)
			}
			at, recent = len(recent), append(recent, answer{slices.Clone(x), make([]float64, rows*(dim+1))})
			c.ask(a.Function, recent[at].valuesAndSlopes, recent[at].x)
		}
		all := recent[at].valuesAndSlopes
		copy(slope, all[rows+m*dim:])
		return all[m], c.ctx.Err()
	}}
}

// ownLink describes a link that Python evaluates.
type ownLink struct {
	Function  int
	Curvature string
	Positive  bool
}

func (c *call) newLink(own ownLink) (link.Link, error) {
	f := tabulated.New(func(values, slopes, z []float64) {
		both := make([]float64, 2*len(z))
		c.ask(own.Function, both, z)
		copy(slopes, both[copy(values, both):])
	})
	mean := link.Mean{Name: "custom", At: f.At, Positive: own.Positive}
	var g link.Link
	switch own.Curvature {
	case "convex":
		g = link.Convex(mean)
	case "concave":
		g = link.Concave(mean)
	case "log-convex":
		g = link.LogConvex(mean)
	case "log-concave":
		g = link.LogConcave(mean)
	default:
		return nil, fault.Inputf("a link's curvature is 'convex', 'concave', 'log-convex' or 'log-concave', and not %q", own.Curvature)
	}
	return g, own.check(g)
}

// check looks, where a link is most used, for the two usual slips: a slope that is not
// the value's, and the wrong curvature. Either puts a tangent above the convex function.
func (own ownLink) check(g link.Link) error {
	const step, reach, rounding = 1.0 / 32, 4.0, 1e-9
	z, slope := -reach, []float64{0}
	if own.Positive {
		z = 2 * step
	}
	for ; z <= reach; z += step {
		value := g.Value([]float64{z})
		if g.Subgradient(slope, []float64{z}); math.IsNaN(value + slope[0]) {
			return fault.Inputf("the link is not a number at z = %g: it must be defined everywhere or, with positive=True, for z > 0, and be above 0 if its logarithm is taken", z)
		}
		for _, move := range []float64{-step, step} {
			if value+slope[0]*move-g.Value([]float64{z + move}) > rounding*(1+math.Abs(value)) {
				return fault.Inputf("near z = %g the link is not %s, or its slope is not that of its value: compare the slope with finite differences, or name another curvature", z, own.Curvature)
			}
		}
	}
	return nil
}
