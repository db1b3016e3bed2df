// Package conformance holds the one suite that every link and regulariser must
// pass. Each check compares a closed form with a slow twin or with a definition.
package conformance

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/link"
)

const trials = 200

// Link tests g on blocks of the given width.
func Link(t *testing.T, g link.Link, width int) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, uint64(width)))
	h := hinge.New(g, width)
	for range trials {
		v, step := draw(rng, width), math.Exp(2*rng.NormFloat64())
		checkSubgradient(t, rng, g, v)
		z := make([]float64, width)
		g.Prox(z, v, step)
		checkProx(t, rng, g.Value, z, v, step)
		checkConjugate(t, rng, g, z, v, step)
		checkTraits(t, rng, g, v)
		y := g.Value(draw(rng, width))
		checkHinge(t, h, v, y, step)
		checkHinge(t, h, v, y, math.Inf(1))
		checkCurvature(t, h, v, y, step)
		checkPieces(t, h, v)
		checkExpansion(t, h, v)
		if t.Failed() {
			return
		}
	}
}

func draw(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = 2 * rng.NormFloat64()
	}
	return v
}

func near(a, b, tol float64) bool {
	return math.Abs(a-b) <= tol*(1+math.Abs(a)+math.Abs(b))
}

// checkSubgradient tests that the tangent at z lies below g.
func checkSubgradient(t *testing.T, rng *rand.Rand, g link.Link, z []float64) {
	t.Helper()
	slope := make([]float64, len(z))
	g.Subgradient(slope, z)
	for _, distance := range []float64{1e-3, -1e-3, 1} {
		move := draw(rng, len(z))
		floats.Scale(distance, move)
		tangent := g.Value(z) + floats.Dot(slope, move)
		floats.Add(move, z)
		if value := g.Value(move); value < tangent && !near(value, tangent, 1e-11) {
			t.Errorf("the tangent at %v is %g at %v, above the value %g", z, tangent, move, value)
		}
	}
}

// checkProx tests that no point, near or far, does better than z on the problem
// that defines the prox. That problem is strongly convex, so others must do
// worse by half their squared distance.
func checkProx(t *testing.T, rng *rand.Rand, f func([]float64) float64, z, v []float64, step float64) {
	t.Helper()
	cost := func(p []float64) float64 { return step*f(p) + math.Pow(floats.Distance(p, v, 2), 2)/2 }
	least := cost(z)
	if math.IsNaN(least) || math.IsInf(least, 0) {
		t.Errorf("the prox at %v with step %g is %v, which costs %g", v, step, z, least)
	}
	for _, distance := range []float64{1e-5, 1e-3, 0.1, 1} {
		move := draw(rng, len(z))
		for _, sign := range []float64{distance, -distance} {
			rival := floats.AddScaledTo(make([]float64, len(z)), z, sign, move)
			floor := least + math.Pow(floats.Distance(rival, z, 2), 2)/2
			if c := cost(rival); c < floor && !near(c, floor, 1e-10) {
				t.Errorf("the prox at %v with step %g is %v, but %v costs %g less than it may", v, step, z, rival, floor-c)
			}
		}
	}
}

// checkConjugate tests Fenchel's equality at a prox, and his inequality elsewhere.
func checkConjugate(t *testing.T, rng *rand.Rand, g link.Link, z, v []float64, step float64) {
	t.Helper()
	slope := floats.SubTo(make([]float64, len(v)), v, z)
	floats.Scale(1/step, slope)
	if got, want := g.Conjugate(slope), floats.Dot(slope, z)-g.Value(z); !near(got, want, 1e-7) || math.IsInf(got, 0) {
		t.Errorf("the conjugate at %v is %g, want %g", slope, got, want)
	}
	slope = draw(rng, len(v))
	for _, reach := range []float64{1, 1e3} {
		point := draw(rng, len(v))
		floats.Scale(reach, point)
		if got, below := g.Conjugate(slope), floats.Dot(slope, point)-g.Value(point); got < below && !near(got, below, 1e-7) {
			t.Errorf("the conjugate at %v is %g, but %v reaches %g", slope, got, point, below)
		}
	}
}

func checkTraits(t *testing.T, rng *rand.Rand, g link.Link, z []float64) {
	t.Helper()
	traits := g.Traits()
	if traits.Degree > 0 {
		tripled := floats.ScaleTo(make([]float64, len(z)), 3, z)
		if got, want := g.Value(tripled), math.Pow(3, traits.Degree)*g.Value(z); !near(got, want, 1e-12) {
			t.Errorf("g(3 z) is %g at %v, but the degree says %g", got, z, want)
		}
	}
	if traits.Radial {
		turned := draw(rng, len(z))
		floats.Scale(floats.Norm(z, 2)/floats.Norm(turned, 2), turned)
		if !near(g.Value(turned), g.Value(z), 1e-12) {
			t.Errorf("the link is not radial: it differs at %v and %v", z, turned)
		}
	}
}

// checkHinge compares the hinge's prox with plain bisection on the step.
func checkHinge(t *testing.T, h *hinge.Hinge, v []float64, y, step float64) {
	t.Helper()
	got, want := make([]float64, len(v)), append([]float64(nil), v...)
	s := h.Prox(got, v, y, step)
	if h.Link.Value(v) > y {
		low, high := 1e-14, min(step, 1e14)
		for range 70 {
			middle := math.Sqrt(low * high)
			if h.Link.Prox(want, v, middle); h.Link.Value(want) > y {
				low = middle
			} else {
				high = middle
			}
		}
		if high < 1e8 && !near(s, high, 1e-5) {
			t.Errorf("the hinge's step at %v for y = %g, t = %g is %g, want %g", v, y, step, s, high)
		}
	}
	if !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("the hinge's prox at %v for y = %g, t = %g is %v, want %v", v, y, step, got, want)
	}
}

// checkCurvature compares the derivative of the hinge's prox with differences,
// on either side since v may lie next to a kink.
func checkCurvature(t *testing.T, h *hinge.Hinge, v []float64, y, step float64) {
	t.Helper()
	const delta = 1e-6
	w := len(v)
	z, weight := make([]float64, w), make([]float64, w*w)
	s := h.Prox(z, v, y, step)
	h.Curvature(weight, make([]float64, w), z, v, s, step, make([]float64, 2*w))
	for i := range w {
		agrees := func(move float64) bool {
			moved, difference := append([]float64(nil), v...), make([]float64, w)
			moved[i] += move
			h.Prox(difference, moved, y, step)
			floats.Sub(difference, z)
			floats.Scale(-1/move, difference)
			difference[i]++
			return floats.Distance(difference, weight[i*w:(i+1)*w], 2) < 2e-3
		}
		if !agrees(delta) && !agrees(-delta) {
			t.Errorf("row %d of I - J at %v for y = %g, t = %g is %v, unlike its differences", i, v, y, step, weight[i*w:(i+1)*w])
		}
	}
}

// checkPieces rebuilds a polyhedral link's value from its pieces.
func checkPieces(t *testing.T, h *hinge.Hinge, z []float64) {
	t.Helper()
	sum := 0.0
	for _, group := range h.Pieces {
		highest := math.Inf(-1)
		for _, slope := range group {
			highest = max(highest, floats.Dot(slope, z))
		}
		sum += highest
	}
	if h.Pieces != nil && !near(max(sum, h.Infimum), h.Link.Value(z), 1e-12) {
		t.Errorf("the pieces give %g at %v, but the link %g", sum, z, h.Link.Value(z))
	}
}

// checkExpansion compares a smooth link's derivatives with central differences.
func checkExpansion(t *testing.T, h *hinge.Hinge, z []float64) {
	t.Helper()
	if h.Smooth == nil {
		return
	}
	w, delta := len(z), 1e-6*floats.Norm(z, 2)
	gradient, hessian, ahead, behind := make([]float64, w), make([]float64, w*w), make([]float64, w), make([]float64, w)
	value := h.Smooth.Expand(gradient, hessian, z)
	if h.Link.Subgradient(ahead, z); !near(value, h.Link.Value(z), 1e-12) || !floats.EqualApprox(gradient, ahead, 1e-12) {
		t.Errorf("the expansion at %v starts with %g and %v, unlike the link", z, value, gradient)
	}
	for i := range w {
		moved := append([]float64(nil), z...)
		moved[i] += delta
		h.Link.Subgradient(ahead, moved)
		moved[i] -= 2 * delta
		h.Link.Subgradient(behind, moved)
		floats.Sub(ahead, behind)
		if floats.Scale(0.5/delta, ahead); !floats.EqualApprox(ahead, hessian[i*w:(i+1)*w], 1e-3) {
			t.Errorf("row %d of the Hessian at %v is %v, but its differences %v", i, z, hessian[i*w:(i+1)*w], ahead)
		}
	}
}
