// Package lifting holds the lifting Z = x w^T of the paper's Example 1.3, which
// makes a sum of homogeneous functions with unknown weights convex in one unknown.
package lifting

import (
	"math"
	"slices"
	"sync"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/link"
)

// Name stands for every lifted link in messages.
const Name = "lifted"

// Link is g(z) = sum_t terms[t](z_t). Entry k of z_t is z[k T + t], so that the
// N x K T unknown, read by rows, is also the N K x T matrix Z.
type Link struct {
	terms []link.Link
	units int // K
	spare sync.Pool
}

// New returns the lifted link of terms that each take K values.
func New(terms []link.Link, units int) (*Link, error) {
	if len(terms) == 0 || units < 1 {
		return nil, fault.Inputf("a lifting needs a term and a unit, but has %d and %d", len(terms), units)
	}
	for t, term := range terms {
		if term == nil {
			return nil, fault.Inputf("term %d of the lifting is nil", t+1)
		}
		traits := term.Traits()
		switch takes := max(traits.Units, 1); {
		case traits.Degree < 1:
			return nil, fault.Inputf("term %d of the lifting, %s, is not positively homogeneous, so its weight cannot move inside it: give known weights to link.Sum", t+1, traits.Name)
		case traits.Group > 1 || (takes != units && (takes > 1 || !traits.Radial)):
			return nil, fault.Inputf("term %d of the lifting, %s, takes blocks of %d x %d values: each must take 1 x %d", t+1, traits.Name, max(traits.Group, 1), takes, units)
		}
	}
	g := &Link{terms: slices.Clone(terms), units: units}
	g.spare.New = func() any {
		return &room{make([]float64, units), make([]float64, units), make([]float64, units*units)}
	}
	return g, nil
}

type room struct{ in, out, jacobian []float64 }

// Terms returns T.
func (g *Link) Terms() int { return len(g.terms) }

// Traits implements link.Link.
func (g *Link) Traits() link.Traits {
	traits := link.Traits{Name: Name, Units: g.units * len(g.terms), Degree: g.terms[0].Traits().Degree}
	for _, term := range g.terms {
		if term.Traits().Degree != traits.Degree {
			traits.Degree = 0
		}
	}
	return traits
}

// pick sets part to z_t, and returns it.
func (g *Link) pick(part, z []float64, t int) []float64 {
	for k := range part {
		part[k] = z[k*len(g.terms)+t]
	}
	return part
}

func (g *Link) sum(z []float64, f func(link.Link, []float64) float64) float64 {
	r := g.spare.Get().(*room)
	defer g.spare.Put(r)
	total := 0.0
	for t, term := range g.terms {
		total += f(term, g.pick(r.in, z, t))
	}
	return total
}

func (g *Link) each(dst, z []float64, f func(term link.Link, dst, z []float64)) {
	r := g.spare.Get().(*room)
	defer g.spare.Put(r)
	for t, term := range g.terms {
		f(term, r.out, g.pick(r.in, z, t))
		for k, c := range r.out {
			dst[k*len(g.terms)+t] = c
		}
	}
}

// Value implements link.Link.
func (g *Link) Value(z []float64) float64 { return g.sum(z, link.Link.Value) }

// Conjugate implements link.Link.
func (g *Link) Conjugate(s []float64) float64 { return g.sum(s, link.Link.Conjugate) }

// Subgradient implements link.Link.
func (g *Link) Subgradient(dst, z []float64) { g.each(dst, z, link.Link.Subgradient) }

// Prox implements link.Link.
func (g *Link) Prox(dst, v []float64, step float64) {
	g.each(dst, v, func(term link.Link, dst, v []float64) { term.Prox(dst, v, step) })
}

// Fastest returns g, with the Jacobian of its prox if every term knows its own.
func (g *Link) Fastest() link.Link {
	for _, term := range g.terms {
		if _, ok := term.(hinge.Differentiable); !ok {
			return g
		}
	}
	return differentiable{g}
}

type differentiable struct{ *Link }

func (g differentiable) ProxJacobian(dst, z, v []float64, step float64) {
	r := g.spare.Get().(*room)
	defer g.spare.Put(r)
	clear(dst)
	count := len(g.terms)
	for t, term := range g.terms {
		term.(hinge.Differentiable).ProxJacobian(r.jacobian, g.pick(r.out, z, t), g.pick(r.in, v, t), step)
		for at, c := range r.jacobian {
			dst[(at/g.units*count+t)*len(v)+at%g.units*count+t] = c
		}
	}
}

// isEven reports whether term t has the same value at z and -z, by a few probes.
func (g *Link) isEven(t int) bool {
	z, mirror := make([]float64, g.units), make([]float64, g.units)
	for probe := range 8 {
		for k := range z {
			z[k] = math.Sin(float64((probe + 1) * (k + 1) * (k + probe + 2)))
			mirror[k] = -z[k]
		}
		if a, b := g.terms[t].Value(z), g.terms[t].Value(mirror); math.Abs(a-b) > 1e-12*math.Abs(a) {
			return false
		}
	}
	return true
}
