package objective

import (
	"slices"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// dualSteps is the number of warm-started steps that one prox spends on terms
// that have no joint closed form.
const dualSteps = 6

// Prior gives the prox of a model's Omega, with its fixed entries, in the
// diagonal metric Scale.
type Prior struct {
	// Scale is the columns' squared lengths if Omega is separable, and else their mean.
	Scale []float64

	model     *Model
	first     problem.Term // has a closed prox; its Reg is nil if there is none
	separable entrywise
	rest      []dualTerm
	coupling  float64 // bounds the squared norm of the other terms' maps
	steps     []float64
	shifted   []float64
	back      []float64
}

// entrywise is the part of problem.Separable that a Prior uses.
type entrywise interface{ ProxEach(dst, v, t []float64) }

// dualTerm is a term whose share of the prox is found by ascent on its dual.
type dualTerm struct {
	problem.Term
	dual, image, shrunk []float64
}

// NewPrior prepares the model's terms.
func (m *Model) NewPrior() *Prior {
	n, rest := m.A.Len(), m.Terms
	p := &Prior{model: m, Scale: slices.Clone(m.A.ColumnSquares()), steps: make([]float64, n)}
	if len(rest) > 0 && rest[0].Map == nil {
		p.first, rest = rest[0], rest[1:]
	}
	for _, term := range rest {
		size := term.Len(n)
		p.rest = append(p.rest, dualTerm{term, make([]float64, size), make([]float64, size), make([]float64, size)})
		p.coupling += term.MapNorm * term.MapNorm
	}
	if len(rest) == 0 {
		p.separable, _ = p.first.Reg.(entrywise)
	} else {
		p.shifted, p.back = make([]float64, n), make([]float64, n)
	}
	kernel.Axpy(p.Scale, 1, m.RidgeDiagonal())
	mean := 1e-300
	for _, square := range p.Scale {
		mean += square / float64(n)
	}
	for i, square := range p.Scale {
		if p.separable == nil || square == 0 {
			p.Scale[i] = mean
		}
	}
	return p
}

// Prox sets dst to the minimiser of t Omega(x) + sum_i Scale[i] (x_i - v_i)^2 / 2.
// With t = 0 it projects on the constraints.
func (p *Prior) Prox(dst, v []float64, t float64) {
	t = max(t, 1e-100*p.Scale[0])
	if p.separable != nil {
		for i, scale := range p.Scale {
			p.steps[i] = t / scale
		}
		p.separable.ProxEach(dst, v, p.steps)
		p.model.ZeroFixed(dst)
		return
	}
	t /= p.Scale[0]
	if len(p.rest) == 0 {
		p.proxFirst(dst, v, t)
		return
	}
	for step := 0; ; step++ {
		p.subtractDuals(v, t)
		p.proxFirst(dst, p.shifted, t)
		if step == dualSteps {
			return
		}
		for i := range p.rest {
			p.rest[i].ascend(dst, 1.9/(t*p.coupling))
		}
	}
}

func (p *Prior) proxFirst(dst, v []float64, t float64) {
	if p.first.Reg == nil {
		copy(dst, v)
	} else {
		p.first.Reg.Prox(dst, v, t)
	}
	p.model.ZeroFixed(dst)
}

func (p *Prior) subtractDuals(v []float64, t float64) {
	copy(p.shifted, v)
	for _, term := range p.rest {
		back := term.dual
		if term.Map != nil {
			back = p.back
			term.Map.Adjoint(back, term.dual)
		}
		kernel.Axpy(p.shifted, -t, back)
	}
}

// ascend takes a proximal step of the given length on the dual, by Moreau's identity.
func (d *dualTerm) ascend(x []float64, length float64) {
	d.apply(x)
	kernel.Axpy(d.image, 1/length, d.dual)
	d.Reg.Prox(d.shrunk, d.image, 1/length)
	for i, v := range d.image {
		d.dual[i] = length * (v - d.shrunk[i])
	}
}

func (d *dualTerm) apply(x []float64) {
	if d.Map == nil {
		copy(d.image, x)
	} else {
		d.Map.Apply(d.image, x)
	}
}

// Value returns Omega at a point that Prox gave.
func (p *Prior) Value(x []float64) float64 {
	sum := 0.0
	if p.first.Reg != nil {
		sum = p.first.Reg.Value(x)
	}
	for i := range p.rest {
		p.rest[i].apply(x)
		// The dual steps meet a constraint only in the limit.
		if value := p.rest[i].Reg.Value(p.rest[i].image); value < 1e300 {
			sum += value
		}
	}
	return sum
}
