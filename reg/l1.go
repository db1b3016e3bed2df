package reg

import "math"

// L1 returns Omega(x) = weight * sum |x_i|, with the modulus of complex entries.
func L1(weight float64) Regularizer { return l1{weight: weight} }

type l1 struct {
	weight  float64
	complex bool
}

func (r l1) Bind(layout Layout) (Regularizer, error) {
	return l1{r.weight, layout.Complex}, checkWeight("l1", r.weight)
}

func (r l1) Value(x []float64) float64 {
	sum := 0.0
	if r.complex {
		for i := 0; i < len(x); i += 2 {
			sum += math.Sqrt(x[i]*x[i] + x[i+1]*x[i+1])
		}
	} else {
		for _, c := range x {
			sum += math.Abs(c)
		}
	}
	return r.weight * sum
}

func (r l1) Prox(dst, v []float64, t float64) {
	r.shrink(dst, v, func(int) float64 { return t })
}

func (r l1) ProxEach(dst, v, t []float64) {
	r.shrink(dst, v, func(i int) float64 { return t[i] })
}

func (r l1) shrink(dst, v []float64, step func(int) float64) {
	if !r.complex {
		for i, c := range v {
			dst[i] = 0
			if cut := step(i) * r.weight; math.Abs(c) > cut {
				dst[i] = c - math.Copysign(cut, c)
			}
		}
		return
	}
	for i := 0; i < len(v); i += 2 {
		dst[i], dst[i+1] = 0, 0
		length, cut := math.Sqrt(v[i]*v[i]+v[i+1]*v[i+1]), step(i)*r.weight
		if length > cut {
			dst[i], dst[i+1] = v[i]*(1-cut/length), v[i+1]*(1-cut/length)
		}
	}
}

func (r l1) AddCurvature(hessian, v, t []float64) {
	n := len(v)
	if !r.complex {
		for i, c := range v {
			if math.Abs(c) <= t[i]*r.weight {
				hessian[i*n+i] += 1 / t[i]
			}
		}
		return
	}
	for i := 0; i < n; i += 2 {
		re, im, below := v[i], v[i+1], (i+1)*n+i
		length := math.Sqrt(re*re + im*im)
		if length <= t[i]*r.weight {
			hessian[i*n+i] += 1 / t[i]
			hessian[below+1] += 1 / t[i]
			continue
		}
		re, im = re/length, im/length
		bend := r.weight / length
		hessian[i*n+i] += bend * im * im
		hessian[below] -= bend * re * im
		hessian[below+1] += bend * re * re
	}
}

func (l1) IgnoresSigns() {}

func (r l1) Slopes() (low, high float64) {
	if r.complex {
		return math.NaN(), math.NaN()
	}
	return -r.weight, r.weight
}
