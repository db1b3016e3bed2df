package cert

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

type termBuffers struct{ image, shifted, point, pulledBack []float64 }

func newTermBuffers(p *problem.Reduced) []termBuffers {
	buffers := make([]termBuffers, len(p.Terms))
	for j, term := range p.Terms {
		n := term.Len(p.A.Len())
		buffers[j] = termBuffers{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, p.A.Len())}
	}
	return buffers
}

type termSums struct {
	value, conjugate float64
	// outside is the relative distance from x to where Omega is finite.
	outside float64
}

// longStep is the prox step, over the natural one, at which a multiplier is
// tested. A long step brings it to the nearest point where Omega* is finite.
const longStep = 1e3

// sumTerms takes the regulariser's multipliers off the residual. A regulariser
// gives no conjugate, but its prox does: if p is the prox of t Omega at v, then
// w = (v - p)/t has Omega*(w) = <w, p> - Omega(p).
func (k *Checker) sumTerms(c *Certificate) termSums {
	p := k.p
	var sums termSums
	// The first term goes last, and takes up all of the residual that it can.
	for j := len(p.Terms) - 1; j >= 0; j-- {
		term, b := p.Terms[j], k.terms[j]
		term.Apply(b.image, c.X)
		sums.addValue(term, b)
		copy(b.shifted, c.Terms[j])
		if j == 0 && term.Map == nil {
			for i, r := range k.residual {
				if !p.IsFixed(i) {
					b.shifted[i] = r
				}
			}
		}
		t := longStep * naturalStep(b.image, b.shifted, p.Anchor)
		for i, z := range b.image {
			b.shifted[i] = z + t*b.shifted[i]
		}
		term.Reg.Prox(b.point, b.shifted, t)
		multiplier := b.shifted
		for i, z := range b.point {
			multiplier[i] = (multiplier[i] - z) / t
		}
		sums.conjugate += kernel.Dot(multiplier, b.point) - finiteValue(term, b.point)
		term.Adjoint(b.pulledBack, multiplier)
		kernel.Axpy(k.residual, -1, b.pulledBack)
	}
	p.ZeroFixed(k.residual)
	return sums
}

// finiteValue is the value at a point that the prox gave. An infinite one can
// only be rounding at the edge of a constraint, and would make the bound -Inf.
func finiteValue(term problem.Term, point []float64) float64 {
	if value := term.Reg.Value(point); !math.IsInf(value, 1) {
		return value
	}
	return math.NaN()
}

func naturalStep(image, multiplier, anchor []float64) float64 {
	t := kernel.Norm(image) / max(kernel.Norm(multiplier), kernel.Norm(anchor))
	if t > 0 && !math.IsInf(t, 1) {
		return t
	}
	return 1
}

func (s *termSums) addValue(term problem.Term, b termBuffers) {
	value := term.Reg.Value(b.image)
	if math.IsInf(value, 1) {
		term.Nearest(b.point, b.image)
		value = term.Reg.Value(b.point)
		kernel.Axpy(b.point, -1, b.image)
		s.outside = max(s.outside, kernel.Norm(b.point)/kernel.Norm(b.image))
	}
	s.value += value
}
