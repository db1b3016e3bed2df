// Package hinge turns a link g into the function that the program is made of,
// (g(z) - y)+, and gives its prox and that prox's derivative.
//
// Any link works. The optional interfaces replace searches by closed forms.
package hinge

import (
	"math"

	"github.com/anchored/anchored/link"
)

// Leveler is a radial link, or a non-decreasing one of width 1.
type Leveler interface {
	// Level returns the largest z, or length of z, with g(z) <= y, and the
	// slope of g just beyond it. y is at least the infimum of g. The edge is
	// -Inf where g only approaches y.
	Level(y float64) (edge, slope float64)
}

// Faller is a falling link of width 1 that knows its levels.
type Faller interface {
	// LowestAt returns the least z with g(z) <= y, perhaps +Inf, and the slope there.
	LowestAt(y float64) (edge, slope float64)
}

// mirrored is a Faller as a rising function of -z.
type mirrored struct{ Faller }

func (m mirrored) Level(y float64) (edge, slope float64) {
	edge, slope = m.LowestAt(y)
	return -edge, -slope
}

// Projector is a link that can project on its sublevel sets.
type Projector interface {
	// Project sets dst to the point of {g <= y} nearest to v, and returns the
	// least s, perhaps +Inf, for which that is the prox of s g at v.
	// g(v) > y, and y is at least the infimum of g.
	Project(dst, v []float64, y float64) (s float64)
}

// Differentiable is a link that knows the derivative of its prox.
type Differentiable interface {
	// ProxJacobian sets dst, by rows, to the Jacobian at v of the prox of t g,
	// whose value there is z. At a kink either side's will do.
	ProxJacobian(dst, z, v []float64, t float64)
}

// Polyhedral is a link made of linear pieces.
type Polyhedral interface {
	// Pieces returns the slopes of the pieces, in groups, or nil if the link has
	// none at that width. The link is the sum over the groups of the largest
	// <slope, z> in each, wherever that is above its infimum.
	Pieces(width int) [][][]float64
}

// Smooth is a link that knows its second derivatives.
type Smooth interface {
	// Expand sets the gradient and, by rows, the Hessian at z, and returns the value.
	Expand(gradient, hessian, z []float64) float64
}

// Asymptotic is a link that may approach its infimum without reaching it.
type Asymptotic interface {
	ReachesInfimum() bool
}

// Hinge is (g - y)+ for one link and any y. It is safe for concurrent use.
type Hinge struct {
	Link  link.Link
	Width int
	// Infimum is that of g, perhaps -Inf.
	Infimum float64
	// Attained is false when g is known to stay above its infimum.
	Attained bool
	// Pieces and Smooth are the forms that the link has, or nil.
	Pieces [][][]float64
	Smooth Smooth

	radial bool
	// sign is -1 where the leveler is mirrored, and otherwise 1.
	sign           float64
	leveler        Leveler
	projector      Projector
	differentiable Differentiable
}

// New prepares g for blocks of the given width.
func New(g link.Link, width int) *Hinge {
	h := &Hinge{Link: g, Width: width, Attained: true, sign: 1, radial: g.Traits().Radial}
	h.Infimum = 0 - g.Conjugate(make([]float64, width))
	h.projector, _ = g.(Projector)
	h.differentiable, _ = g.(Differentiable)
	h.Smooth, _ = g.(Smooth)
	if polyhedral, ok := g.(Polyhedral); ok {
		h.Pieces = polyhedral.Pieces(width)
	}
	if h.radial || width == 1 {
		h.leveler, _ = g.(Leveler)
	}
	if faller, ok := g.(Faller); ok {
		h.leveler, h.sign = mirrored{faller}, -1
	}
	if asymptotic, ok := g.(Asymptotic); ok {
		h.Attained = asymptotic.ReachesInfimum()
	} else if h.leveler != nil {
		edge, _ := h.leveler.Level(h.Infimum)
		h.Attained = !math.IsInf(edge, -1)
	}
	return h
}

// Searches reports whether a block's projection is an iteration on all its reals.
func (h *Hinge) Searches() bool { return h.Width > 1 && !h.radial && h.Smooth != nil }

// Prox sets dst to the prox of t (g - y)+ at v, and returns the s in [0, t] for
// which that is the prox of s g. With t = +Inf it projects on {g <= y}.
func (h *Hinge) Prox(dst, v []float64, y, t float64) (s float64) {
	if h.leveler != nil && y >= h.Infimum && !math.IsInf(y, 1) {
		edge, slope := h.leveler.Level(y)
		return h.proxAtLevel(dst, v, edge, slope, t)
	}
	if t == 0 || h.Link.Value(v) <= y {
		copy(dst, v)
		return 0
	}
	if !math.IsInf(t, 1) {
		h.Link.Prox(dst, v, t)
		if y < h.Infimum || h.Link.Value(dst) > y {
			return t
		}
	}
	if h.projector != nil {
		return min(h.projector.Project(dst, v, y), t)
	}
	return h.search(dst, v, y, t)
}

// reach is the quantity that a Leveler's edge bounds.
func (h *Hinge) reach(v []float64) float64 {
	if !h.radial {
		return h.sign * v[0]
	}
	return length(v)
}

func (h *Hinge) proxAtLevel(dst, v []float64, edge, slope, t float64) float64 {
	reach := h.reach(v)
	switch {
	case reach <= edge || t == 0:
		copy(dst, v)
		return 0
	case reach-edge > t*slope:
		h.Link.Prox(dst, v, t)
		return t
	case h.radial:
		for i, c := range v {
			dst[i] = c * (edge / reach)
		}
	default:
		dst[0] = h.sign * edge
	}
	return (reach - edge) / slope
}

// search finds the s in (0, t] at which the prox of s g comes down to y.
func (h *Hinge) search(dst, v []float64, y, t float64) float64 {
	above := h.Link.Value(v) - y
	h.Link.Subgradient(dst, v)
	guess := above / (length(dst) * length(dst))
	if !(guess > 0) || math.IsInf(guess, 1) {
		guess = 1
	}
	root := Root{Low: 0, AtLow: above, High: t, Tolerance: 1e-14}
	// Far out on a straight part of the link, the rounding of v hides any finer level.
	if rounding := 1e-15 * length(v) * length(dst); rounding > 1e-6*math.Abs(y) && y > h.Infimum {
		for i, c := range v {
			dst[i] = c / 2
		}
		if h.Link.Value(dst) > 0.49*above {
			root.Enough = rounding
		}
	}
	return root.Find(min(guess, t/2), func(s float64) float64 {
		h.Link.Prox(dst, v, s)
		return h.Link.Value(dst) - y
	})
}

func length(v []float64) float64 {
	if len(v) == 1 {
		return math.Abs(v[0])
	}
	sum := 0.0
	for _, c := range v {
		sum += c * c
	}
	return math.Sqrt(sum)
}
