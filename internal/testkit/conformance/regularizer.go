package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/reg"
)

// Regularizer tests r on unknowns of the given layout. A composite is tested by
// its parts, which are what the solvers use.
func Regularizer(t *testing.T, r reg.Regularizer, layout reg.Layout) {
	t.Helper()
	if binder, ok := r.(reg.Binder); ok {
		var err error
		if r, err = binder.Bind(layout); err != nil {
			t.Fatal(err)
		}
	}
	n := layout.N * max(layout.Units, 1)
	if layout.Complex {
		n *= 2
	}
	rng := rand.New(rand.NewPCG(2, uint64(n)))
	term := problem.Terms([]reg.Regularizer{r}, false)[0]
	for range trials / 4 {
		x, image := draw(rng, n), make([]float64, term.Len(n))
		term.Apply(image, x)
		if whole, parts := r.Value(x), term.Reg.Value(image); whole != parts && !near(whole, parts, 1e-12) {
			t.Errorf("the value at %v is %g, but that of its parts is %g", x, whole, parts)
		}
		if stretch := floats.Norm(image, 2) / floats.Norm(x, 2); stretch > term.MapNorm*(1+1e-12) {
			t.Errorf("the inner map stretches %v by %g, beyond its stated norm %g", x, stretch, term.MapNorm)
		}
		v, z, step := draw(rng, len(image)), make([]float64, len(image)), math.Exp(rng.NormFloat64())
		term.Reg.Prox(z, v, step)
		checkProx(t, rng, term.Reg.Value, z, v, step)
		checkOptionalMethods(t, rng, term.Reg, z, v, step)
		if t.Failed() {
			return
		}
	}
}

// checkOptionalMethods compares each with the plain prox, which is z at v.
func checkOptionalMethods(t *testing.T, rng *rand.Rand, r reg.Regularizer, z, v []float64, step float64) {
	t.Helper()
	const delta = 1e-7
	n := len(v)
	steps, direction, got := slices.Repeat([]float64{step}, n), draw(rng, n), make([]float64, n)
	if separable, ok := r.(problem.Separable); ok {
		if separable.ProxEach(got, v, steps); !floats.EqualApprox(got, z, 1e-14) {
			t.Errorf("ProxEach gives %v at %v, but Prox %v", got, v, z)
		}
	}
	want := make([]float64, n)
	r.Prox(want, floats.AddScaledTo(make([]float64, n), v, delta, direction), step)
	floats.Sub(want, z)
	floats.Scale(1/delta, want)
	if differentiable, ok := r.(problem.Differentiable); ok {
		if differentiable.ProxDerivative(v, step)(got, direction); floats.Distance(got, want, 2) > 1e-4 {
			t.Errorf("the prox's derivative at %v is %v, but its differences %v", v, got, want)
		}
	}
	if curved, ok := r.(problem.Curved); ok {
		hessian := make([]float64, n*n)
		curved.AddCurvature(hessian, v, steps)
		copy(got, direction)
		for i := range n {
			for j := range n {
				got[i] -= step * hessian[max(i, j)*n+min(i, j)] * direction[j]
			}
		}
		if floats.Distance(got, want, 2) > 1e-4 {
			t.Errorf("the curvature at %v implies the derivative %v, but the differences are %v", v, got, want)
		}
	}
}
