package link

import (
	"math"
	"slices"
	"sync"

	"github.com/anchored/anchored/internal/base/fault"
)

// Network returns g(z) = sum_k weights[k] activation(z_k), a network with one
// hidden layer and one unit for each weight. The activation is any link of one
// real. No weight may be negative, or g would not be convex.
func Network(activation Link, weights []float64) (Link, error) {
	if activation == nil {
		return nil, fault.Inputf("a network needs an activation")
	}
	if traits := activation.Traits(); traits.Units > 1 || traits.Group > 1 {
		return nil, fault.Inputf("%s takes several values, so it cannot be a network's activation", traits.Name)
	}
	if err := checkWeights("output weight", weights); err != nil {
		return nil, err
	}
	g := network{activation, slices.Clone(weights)}
	switch activation := activation.(type) {
	case relu:
		return kinkedNetwork{builtinNetwork{g, activation}, 0}, nil
	case abs:
		return kinkedNetwork{builtinNetwork{g, activation}, -1}, nil
	case smoothActivation:
		return smoothNetwork{builtinNetwork{g, activation}, activation}, nil
	case builtinActivation:
		return builtinNetwork{g, activation}, nil
	}
	return g, nil
}

func checkWeights(noun string, weights []float64) error {
	for k, w := range weights {
		if !(w >= 0) || math.IsInf(w, 1) {
			return fault.Inputf("%s %d is %g: weights must be finite and not negative, or the model is not convex", noun, k+1, w)
		}
	}
	if len(weights) == 0 || slices.Max(weights) == 0 {
		return fault.Inputf("no %s is positive, so the model is constant: give at least one positive weight", noun)
	}
	return nil
}

type network struct {
	activation Link
	weights    []float64
}

func (g network) Traits() Traits {
	return Traits{Name: "network", Units: len(g.weights), Degree: g.activation.Traits().Degree}
}

func (g network) Activation() Link   { return g.activation }
func (g network) Weights() []float64 { return slices.Clone(g.weights) }

func (g network) Value(z []float64) float64 {
	sum := 0.0
	for k, w := range g.weights {
		if w > 0 {
			sum += w * g.activation.Value(z[k:k+1])
		}
	}
	return sum
}

func (g network) Subgradient(dst, z []float64) {
	for k, w := range g.weights {
		dst[k] = 0
		if w > 0 {
			g.activation.Subgradient(dst[k:k+1], z[k:k+1])
			dst[k] *= w
		}
	}
}

func (g network) Prox(dst, v []float64, t float64) {
	for k, w := range g.weights {
		dst[k] = v[k]
		if w > 0 {
			g.activation.Prox(dst[k:k+1], v[k:k+1], t*w)
		}
	}
}

// slopes holds arguments for an activation, which a local array would put on the heap.
var slopes = sync.Pool{New: func() any { return new([1]float64) }}

func (g network) Conjugate(s []float64) float64 {
	slope := slopes.Get().(*[1]float64)
	defer slopes.Put(slope)
	sum := 0.0
	for k, w := range g.weights {
		if w == 0 {
			sum += zeroIf(math.Abs(s[k]) <= slopeSlack)
			continue
		}
		slope[0] = s[k] / w
		sum += w * g.activation.Conjugate(slope[:])
	}
	return sum
}

// differentiable is a link that knows the Jacobian of its prox.
type differentiable interface {
	ProxJacobian(dst, z, v []float64, t float64)
}

// builtinActivation has the closed forms that this package's scalar links share.
type builtinActivation interface {
	differentiable
	Level(y float64) (edge, slope float64)
}

type builtinNetwork struct {
	network
	closed builtinActivation
}

func (g builtinNetwork) ProxJacobian(dst, z, v []float64, t float64) {
	clear(dst)
	for k, w := range g.weights {
		diagonal := dst[k*len(v)+k:][:1]
		diagonal[0] = 1
		if w > 0 {
			g.closed.ProxJacobian(diagonal, z[k:k+1], v[k:k+1], t*w)
		}
	}
}

func (g builtinNetwork) ReachesInfimum() bool {
	edge, _ := g.closed.Level(-g.activation.Conjugate([]float64{0}))
	return !math.IsInf(edge, -1)
}
