package cert

import (
	"math"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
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
// tested. It brings the multiplier to the nearest point where Omega* is finite,
// and moves one that is there already by no more than rounding.
const longStep = 1e14

// sumTerms sets pull and rounded. A regulariser gives no conjugate, but its prox
// does: if p is the prox of t Omega at v, then w = (v - p)/t has
// Omega*(w) = <w, p> - Omega(p).
func (k *Checker) sumTerms(c *Certificate) termSums {
	p := k.given
	var sums termSums
	clear(k.pull)
	clear(k.rounded)
	// The first term goes last, and takes up all of the residual that it can.
	for j := len(p.Terms) - 1; j >= 0; j-- {
		term, b := p.Terms[j], k.terms[j]
		term.Apply(b.image, c.X)
		sums.addValue(term, b)
		copy(b.shifted, c.Terms[j])
		_, separable := term.Reg.(problem.Separable)
		if j == 0 && term.Map == nil && k.p.Basis == nil && separable {
			for i, pulled := range k.residual {
				if !p.IsFixed(i) {
					b.shifted[i] = p.Anchor[i] - pulled - k.pull[i]
				}
			}
		}
		sums.conjugate += admit(term, b, longStep*naturalStep(b.image, b.shifted, p.Anchor))
		term.Adjoint(b.pulledBack, b.shifted)
		kernel.Axpy(k.pull, 1, b.pulledBack)
		// A prox that mixes the entries rounds each by the size of all.
		mixed := term.MapNorm * kernel.Norm(b.shifted)
		for i, w := range b.pulledBack {
			if separable && term.Map == nil {
				mixed = math.Abs(w)
			}
			k.rounded[i] += mixed
		}
	}
	return sums
}

// admit replaces the multiplier in b.shifted with the nearest at which the
// conjugate is finite, and returns that conjugate, rounded up.
func admit(term problem.Term, b termBuffers, t float64) float64 {
	kernel.Scale(b.shifted, t)
	term.Reg.Prox(b.point, b.shifted, t)
	for i, z := range b.point {
		b.shifted[i] = (b.shifted[i] - z) / t
	}
	value := finiteValue(term, b.point)
	// Where the prox is far out, the two cancel.
	conjugate := kernel.Dot(b.shifted, b.point) - value
	return conjugate + 4*exact.Epsilon*math.Abs(value)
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
		if s.outside = max(s.outside, kernel.Norm(b.point)/kernel.Norm(b.image)); problem.KeepsZeros(term.Reg) {
			// A sign is exact, and a small entry may belong to a large column.
			s.outside = math.Inf(1)
		}
	}
	s.value += value
}
