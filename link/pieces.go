package link

import "math"

// The interior-point method needs a link either as linear pieces or with its
// second derivatives. This file gives each built-in link one of the two forms.

func (linear) Pieces(int) [][][]float64 { return [][][]float64{{{1}}} }

// The piece 0 is left out, since it never exceeds an observation that can be met.
func (relu) Pieces(int) [][][]float64 { return [][][]float64{{{1}}} }

func (abs) Pieces(width int) [][][]float64 {
	if width > 1 {
		return nil
	}
	return [][][]float64{{{1}, {-1}}}
}

func (maximum) Pieces(width int) [][][]float64 {
	group := make([][]float64, width)
	for k := range group {
		group[k] = along(k, width, 1)
	}
	return [][][]float64{group}
}

func (g kinkedNetwork) Pieces(width int) (groups [][][]float64) {
	for k, w := range g.weights {
		if w > 0 {
			groups = append(groups, [][]float64{along(k, width, w), along(k, width, w*g.left)})
		}
	}
	return groups
}

func along(axis, width int, length float64) []float64 {
	v := make([]float64, width)
	v[axis] = length
	return v
}

func (square) Expand(gradient, hessian, z []float64) float64 {
	clear(hessian)
	for i, c := range z {
		gradient[i], hessian[i*len(z)+i] = 2*c, 2
	}
	return squaredLength(z)
}

func (g abs) Expand(gradient, hessian, z []float64) float64 {
	length := g.Value(z)
	clear(hessian)
	if g.Subgradient(gradient, z); length == 0 {
		return 0
	}
	for i, gi := range gradient {
		for j, gj := range gradient {
			hessian[i*len(z)+j] = -gi * gj / length
		}
		hessian[i*len(z)+i] += 1 / length
	}
	return length
}

func (exponential) Expand(gradient, hessian, z []float64) float64 {
	value := math.Exp(z[0])
	gradient[0], hessian[0] = value, value
	return value
}

func (softplus) Expand(gradient, hessian, z []float64) float64 {
	e := math.Exp(-math.Abs(z[0]))
	tail := e / (1 + e)
	gradient[0], hessian[0] = tail, tail*(1-tail)
	if z[0] > 0 {
		gradient[0] = 1 - tail
	}
	return max(z[0], 0) + math.Log1p(e)
}

func (g softplus2) Expand(gradient, hessian, z []float64) float64 {
	value := g.natural.Expand(gradient, hessian, z)
	gradient[0], hessian[0] = gradient[0]/math.Ln2, hessian[0]/math.Ln2
	return value / math.Ln2
}

func (logistic) Expand(gradient, hessian, z []float64) float64 {
	value := softplus{}.Expand(gradient, hessian, []float64{-z[0]})
	gradient[0] = -gradient[0]
	return value
}

// A curve's second derivative comes from a difference, as it only steers the search.
func (c curve) Expand(gradient, hessian, z []float64) (value float64) {
	step := 1e-6 * max(math.Abs(z[0]), 1)
	if !math.IsInf(c.wall, -1) {
		step = 1e-6 * max(z[0], c.wall)
	}
	value, gradient[0] = c.at(z[0])
	hessian[0] = max(c.slope(z[0]+step)-gradient[0], 0) / step
	return value
}

func (g logSumExp) Expand(gradient, hessian, z []float64) float64 {
	best := argMax(z)
	g.Subgradient(gradient, z)
	for i, gi := range gradient {
		for j, gj := range gradient {
			hessian[i*len(z)+j] = -g.sharpness * gi * gj
		}
		hessian[i*len(z)+i] += g.sharpness * gi
	}
	return z[best] - math.Log(gradient[best])/g.sharpness
}

type expandable interface {
	Expand(gradient, hessian, z []float64) float64
}

type smoothActivation interface {
	builtinActivation
	expandable
}

type smoothNetwork struct {
	builtinNetwork
	smooth smoothActivation
}

func (g smoothNetwork) Expand(gradient, hessian, z []float64) (value float64) {
	clear(hessian)
	for k, w := range g.weights {
		diagonal := hessian[k*len(z)+k:][:1]
		gradient[k] = 0
		if w > 0 {
			value += w * g.smooth.Expand(gradient[k:k+1], diagonal, z[k:k+1])
			gradient[k], diagonal[0] = w*gradient[k], w*diagonal[0]
		}
	}
	return value
}
