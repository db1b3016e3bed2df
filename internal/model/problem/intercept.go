package problem

import (
	"slices"

	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// Exempt is the number of leading reals that no penalty or bound touches: the intercept of each unit.
func (e *Equations) Exempt() int {
	if !e.Intercept {
		return 0
	}
	return e.A.Units()
}

// Bounds returns the terms of NonNeg alone.
func (e *Equations) Bounds() []Term { return Sparing(Terms(nil, e.NonNeg), e.Exempt()) }

// Sparing turns terms of an unknown without its first reals into terms of the whole.
func Sparing(terms []Term, first int) []Term {
	if first == 0 {
		return terms
	}
	terms = slices.Clone(terms)
	for i, term := range terms {
		if term.Map != nil {
			terms[i].Map = laterColumns{term.Map, first}
		} else {
			terms[i].Reg = spare(term.Reg, first)
		}
	}
	return terms
}

// sparing is a regulariser of all but the first reals.
type sparing struct {
	inner reg.Regularizer
	first int
}

type entrywise interface{ ProxEach(dst, v, t []float64) }

// sparingEach is sparing for a sum over the entries.
type sparingEach struct{ sparing }

func spare(r reg.Regularizer, first int) reg.Regularizer {
	switch _, separable := r.(entrywise); {
	case first == 0:
		return r
	case separable:
		return sparingEach{sparing{r, first}}
	}
	return sparing{r, first}
}

// unspared undoes spare.
func unspared(r reg.Regularizer) (inner reg.Regularizer, first int) {
	switch r := r.(type) {
	case sparing:
		return r.inner, r.first
	case sparingEach:
		return r.inner, r.first
	}
	return r, 0
}

func (r sparing) Value(x []float64) float64 {
	if len(x) == r.first {
		return 0
	}
	return r.inner.Value(x[r.first:])
}

func (r sparing) Prox(dst, v []float64, t float64) {
	copy(dst, v[:r.first])
	r.inner.Prox(dst[r.first:], v[r.first:], t)
}

func (r sparingEach) ProxEach(dst, v, t []float64) {
	copy(dst, v[:r.first])
	r.inner.(entrywise).ProxEach(dst[r.first:], v[r.first:], t[r.first:])
}

// laterColumns is an operator with columns of zeros in front.
type laterColumns struct {
	linop.Operator
	first int
}

func (l laterColumns) Dims() (rows, cols int) {
	rows, cols = l.Operator.Dims()
	return rows, cols + l.first
}

func (l laterColumns) Apply(dst, x []float64) { l.Operator.Apply(dst, x[l.first:]) }

func (l laterColumns) Adjoint(dst, u []float64) {
	clear(dst[:l.first])
	l.Operator.Adjoint(dst[l.first:], u)
}
