package link

import "math"

// Logistic returns the link of the log-concave mean function 1/(1 + exp(-z)).
// Its convex equations are softplus(-z) = -log y. Outcomes of 0 and 1 have no
// such form, and are first pulled toward their mean.
func Logistic() Transformer { return logistic{} }

type logistic struct{}

func (logistic) Traits() Traits { return Traits{Name: "logistic"} }

func (logistic) Value(z []float64) float64 { return softplus{}.Value([]float64{-z[0]}) }

func (logistic) Subgradient(dst, z []float64) { dst[0] = -sigmoid(-z[0]) }

func (logistic) Prox(dst, v []float64, t float64) {
	softplus{}.Prox(dst, []float64{-v[0]}, t)
	dst[0] = -dst[0]
}

func (logistic) Conjugate(s []float64) float64 { return softplus{}.Conjugate([]float64{-s[0]}) }

func (logistic) ProxJacobian(dst, z, v []float64, t float64) { softplus{}.ProxJacobian(dst, z, v, t) }

func (logistic) LowestAt(y float64) (edge, slope float64) {
	edge, slope = softplus{}.Level(y)
	return -edge, -slope
}

func (logistic) Mean(z float64) (value, slope float64) {
	tail := sigmoid(-math.Abs(z))
	if z < 0 {
		return tail, tail * (1 - tail)
	}
	return 1 - tail, tail * (1 - tail)
}

func (g logistic) Transform(y []float64) (Link, []float64, error) {
	t := append([]float64(nil), y...)
	if err := pullInside(t, 0, 1, "logistic"); err != nil {
		return nil, nil, err
	}
	for m, v := range t {
		t[m] = -math.Log(v)
	}
	return convexOnly{g}, t, nil
}

// convexOnly hides Mean and Transform, so that nothing is transformed twice.
type convexOnly struct{ convexLogistic }

type convexLogistic interface {
	Link
	ProxJacobian(dst, z, v []float64, t float64)
	Expand(gradient, hessian, z []float64) float64
	LowestAt(y float64) (edge, slope float64)
}
