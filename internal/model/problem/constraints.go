package problem

import (
	"math"
	"slices"

	"github.com/anchored/anchored/reg"
)

func withNonNegativity(terms []Term) []Term {
	constraint := nonNegative{}
	for i, term := range terms {
		_, blind := term.Reg.(SignBlind)
		if inner, separable := term.Reg.(separableRegularizer); blind && separable {
			constraint.inner = inner
			terms = slices.Delete(terms, i, i+1)
			break
		}
	}
	return slices.Insert(terms, 0, Term{Reg: constraint, MapNorm: 1})
}

type separableRegularizer interface {
	reg.Regularizer
	Separable
}

// nonNegative confines x to the non-negative orthant. It may carry a sign-blind
// regulariser, whose prox followed by a clamp is the prox of the two together.
type nonNegative struct{ inner separableRegularizer }

func (r nonNegative) Value(x []float64) float64 {
	if slices.Min(x) < 0 {
		return math.Inf(1)
	}
	if r.inner == nil {
		return 0
	}
	return r.inner.Value(x)
}

func (r nonNegative) Prox(dst, v []float64, t float64) {
	if r.inner != nil {
		r.inner.Prox(dst, v, t)
		v = dst
	}
	clampBelow(dst, v)
}

func (r nonNegative) ProxEach(dst, v, t []float64) {
	if r.inner != nil {
		r.inner.ProxEach(dst, v, t)
		v = dst
	}
	clampBelow(dst, v)
}

func (r nonNegative) AddCurvature(hessian, v, t []float64) {
	n := len(v)
	if r.inner != nil {
		r.inner.AddCurvature(hessian, v, t)
	}
	for i, c := range v {
		if c <= 0 {
			hessian[i*n+i] += 1 / t[i]
		}
	}
}

func (r nonNegative) Slopes() (low, high float64) {
	if boxed, ok := r.inner.(Boxed); ok {
		_, high = boxed.Slopes()
	} else if r.inner != nil {
		high = math.NaN()
	}
	return math.Inf(-1), high
}

func clampBelow(dst, v []float64) {
	for i, c := range v {
		dst[i] = max(c, 0)
	}
}

// KeepsZeros reports whether the prox of r leaves zero entries at zero.
func KeepsZeros(r reg.Regularizer) bool {
	r, _ = unspared(r)
	_, blind := r.(SignBlind)
	_, orthant := r.(nonNegative)
	return blind || orthant
}

// Constraints returns what terms demand of an unknown of n reals, without their
// costs. A term that is finite far out in several directions demands nothing.
func Constraints(terms []Term, n int) []Term {
	var kept []Term
	for _, term := range terms {
		inner, first := unspared(term.Reg)
		if _, orthant := inner.(nonNegative); orthant {
			term.Reg = spare(nonNegative{}, first)
			kept = append(kept, term)
		} else if !finiteFarOut(term.Reg, term.Len(n)) {
			term.Reg = domain{term.Reg}
			kept = append(kept, term)
		}
	}
	return kept
}

func finiteFarOut(r reg.Regularizer, n int) bool {
	x := make([]float64, n)
	for _, far := range []float64{1e30, -1e30} {
		for i := range x {
			x[i] = far * math.Sin(float64(1+i*i))
		}
		if math.IsInf(r.Value(x), 1) {
			return false
		}
	}
	return true
}

// domain is the indicator of the set on which a regulariser is finite.
type domain struct{ of reg.Regularizer }

func (d domain) Value(x []float64) float64 {
	if math.IsInf(d.of.Value(x), 1) {
		return math.Inf(1)
	}
	return 0
}

func (d domain) Prox(dst, v []float64, _ float64) { d.of.Prox(dst, v, vanishingStep) }
