package link

// ReLU returns g(z) = max(z, 0). Its slope at 0 is taken as 1.
func ReLU() Link { return relu{} }

type relu struct{}

func (relu) Traits() Traits            { return Traits{Name: "relu", Degree: 1} }
func (relu) Value(z []float64) float64 { return max(z[0], 0) }

func (relu) Subgradient(dst, z []float64) {
	dst[0] = 0
	if z[0] >= 0 {
		dst[0] = 1
	}
}

func (relu) Prox(dst, v []float64, t float64) { dst[0] = min(v[0], max(v[0]-t, 0)) }

func (relu) Conjugate(s []float64) float64 {
	return zeroIf(s[0] >= -slopeSlack && s[0] <= 1+slopeSlack)
}

func (relu) Level(y float64) (edge, slope float64) { return y, 1 }

func (relu) ProxJacobian(dst, _, v []float64, t float64) {
	dst[0] = 0
	if v[0] < 0 || v[0] > t {
		dst[0] = 1
	}
}
