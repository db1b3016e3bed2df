package hinge

import "math"

// Curvature describes the hinge's prox z at v to first order, given the s and t
// of Prox. It sets weight, by rows, to I - dz/dv, and pull to -dz/dt, and
// returns -d(g(z) - y)+/dt. Scratch holds 2 Width values.
func (h *Hinge) Curvature(weight, pull, z, v []float64, s, t float64, scratch []float64) (stiffness float64) {
	w := h.Width
	clear(pull)
	switch {
	case s == 0:
		clear(weight)
		return 0
	case math.IsInf(s, 1) || (w == 1 && s < t):
		clear(weight)
		for i := range w {
			weight[i*w+i] = 1
		}
		return 0
	}
	h.jacobian(weight, z, v, s, scratch)
	steepness := 0.0
	for i := range w {
		for j := range w {
			pull[i] += weight[i*w+j] * (v[j] - z[j]) / s
			weight[i*w+j] = -weight[i*w+j]
		}
		weight[i*w+i]++
		slope := (v[i] - z[i]) / s
		stiffness += pull[i] * slope
		steepness += slope * slope
	}
	if s == t {
		return stiffness
	}
	// On the kink s moves with v, so as to hold g(z) at y.
	if stiffness > 1e-12*steepness {
		for i := range w {
			for j := range w {
				weight[i*w+j] += pull[i] * pull[j] / stiffness
			}
		}
	}
	clear(pull)
	return 0
}

func (h *Hinge) jacobian(dst, z, v []float64, s float64, scratch []float64) {
	if h.differentiable != nil {
		h.differentiable.ProxJacobian(dst, z, v, s)
		return
	}
	w := h.Width
	moved, centre := scratch[:w], scratch[w:2*w]
	for i := range w {
		moved[i] = v[i] - z[i]
	}
	// Small beside v - z, so as not to cross a kink, but well above rounding.
	step := max(1e-5*length(moved), 1e-9*length(v), math.SmallestNonzeroFloat64)
	h.Link.Prox(centre, v, s)
	for i := range w {
		copy(moved, v)
		moved[i] += step
		row := dst[i*w : (i+1)*w]
		h.Link.Prox(row, moved, s)
		for j := range w {
			row[j] = (row[j] - centre[j]) / step
		}
	}
	for i := range w {
		dst[i*w+i] = min(max(dst[i*w+i], 0), 1)
		for j := range i {
			mean := (dst[i*w+j] + dst[j*w+i]) / 2
			dst[i*w+j], dst[j*w+i] = mean, mean
		}
	}
}
