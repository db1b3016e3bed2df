package hinge

import "math"

// Rows is the hinge of every equation, with what depends on y worked out once.
type Rows struct {
	*Hinge
	// Y bounds each equation. It is +Inf for one that bounds nothing.
	Y           []float64
	edge, slope []float64
}

// NewRows prepares the equations g(z_m) <= y_m.
func NewRows(h *Hinge, y []float64) *Rows {
	r := &Rows{Hinge: h, Y: y}
	if h.leveler == nil {
		return r
	}
	r.edge, r.slope = make([]float64, len(y)), make([]float64, len(y))
	for m, bound := range y {
		switch {
		case math.IsInf(bound, 1):
			r.edge[m], r.slope[m] = bound, 1
		case bound < h.Infimum:
			r.edge[m] = math.Inf(-1)
		default:
			r.edge[m], r.slope[m] = h.leveler.Level(bound)
		}
	}
	return r
}

// Monotone reports whether each equation is a known bound on one real.
func (r *Rows) Monotone() bool { return r.edge != nil && !r.radial }

// Round reports whether each equation is a known bound on the length of its block.
func (r *Rows) Round() bool { return r.edge != nil && r.radial }

// Edge returns that bound for equation m, and the link's slope there.
func (r *Rows) Edge(m int) (z, slope float64) { return r.sign * r.edge[m], r.sign * r.slope[m] }

// Prox is Hinge.Prox for equation m.
func (r *Rows) Prox(m int, dst, v []float64, t float64) (s float64) {
	if r.edge == nil {
		return r.Hinge.Prox(dst, v, r.Y[m], t)
	}
	return r.proxAtLevel(dst, v, r.edge[m], r.slope[m], t)
}

// ProxRange is Prox for the equations from lo on, whose blocks are in v and
// whose steps are scale times step.
func (r *Rows) ProxRange(lo int, dst, v []float64, scale float64, step []float64) {
	w := r.Width
	switch hard := r.edge != nil && math.IsInf(scale, 1); {
	case hard && !r.radial:
		for i, edge := range r.edge[lo : lo+len(v)] {
			dst[i] = r.sign * min(r.sign*v[i], edge)
		}
	case hard && w == 1:
		for i, edge := range r.edge[lo : lo+len(v)] {
			dst[i] = max(min(v[i], edge), -edge)
		}
	case hard && w == 2:
		for i, edge := range r.edge[lo : lo+len(v)/2] {
			re, im := v[2*i], v[2*i+1]
			shrink := min(edge/math.Sqrt(re*re+im*im+1e-300), 1)
			dst[2*i], dst[2*i+1] = shrink*re, shrink*im
		}
	default:
		for i := range len(v) / w {
			r.Prox(lo+i, dst[i*w:(i+1)*w], v[i*w:(i+1)*w], scale*step[i])
		}
	}
}

// ExcessAfterProx returns the weighted sum of (g(z) - y)+ over the points z that
// ProxRange would give for a finite scale. Scratch is as long as v.
func (r *Rows) ExcessAfterProx(lo int, scratch, v []float64, scale float64, step, weights []float64) float64 {
	w, sum := r.Width, 0.0
	for i := range len(v) / w {
		m, t, z := lo+i, scale*step[i], v[i*w:(i+1)*w]
		if r.edge != nil {
			if r.reach(z)-r.edge[m] <= t*r.slope[m] {
				continue
			}
		} else if r.Link.Value(z) <= r.Y[m] {
			continue
		}
		if t > 0 {
			r.Link.Prox(scratch[i*w:(i+1)*w], z, t)
			z = scratch[i*w : (i+1)*w]
		}
		sum += weights[i] * max(r.Link.Value(z)-r.Y[m], 0)
	}
	return sum
}
