package link

import "math"

// Softplus2 returns g(z) = log2(1 + exp(z)), the activation of the paper's Example 1.2.
func Softplus2() Link { return softplus2{} }

type softplus2 struct{ natural softplus }

func (softplus2) Traits() Traits                     { return Traits{Name: "softplus2"} }
func (g softplus2) Value(z []float64) float64        { return g.natural.Value(z) / math.Ln2 }
func (softplus2) Subgradient(dst, z []float64)       { dst[0] = sigmoid(z[0]) / math.Ln2 }
func (g softplus2) Prox(dst, v []float64, t float64) { g.natural.Prox(dst, v, t/math.Ln2) }

func (g softplus2) Conjugate(s []float64) float64 {
	return g.natural.Conjugate([]float64{s[0] * math.Ln2}) / math.Ln2
}

func (g softplus2) Level(y float64) (edge, slope float64) {
	edge, slope = g.natural.Level(y * math.Ln2)
	return edge, slope / math.Ln2
}

func (g softplus2) ProxJacobian(dst, z, v []float64, t float64) {
	g.natural.ProxJacobian(dst, z, v, t/math.Ln2)
}
