package theory

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/nnls"
)

// Cone is the answer of the cone test, with its proof.
type Cone struct {
	// Inside reports that the truth maximises the noiseless program.
	Inside bool
	// Multipliers, if Inside, are the non-negative weights under which the
	// gradients sum to the unit anchor less Subgradient.
	Multipliers []float64
	// Subgradient, if Inside, is one of the regulariser at the truth; nil without one.
	Subgradient []float64
	// Direction, if not Inside, is a unit vector along which the objective rises
	// and, to first order, no equation's value does.
	Direction []float64
	// Distance is the length of what the best combination found leaves of the unit
	// anchor. Without a regulariser it is the distance from the cone.
	Distance float64
}

// ErrUndecided ends a cone test with a regulariser that has found neither proof.
var ErrUndecided = errors.New("the cone test is undecided: the anchor is too close to the edge of the cone")

// An anchor is inside when this little of it is left. A regulariser's
// subgradients come from differences, and are less exact.
const (
	coneTol        = 1e-9
	regularizedTol = 1e-6
)

// ConeTest is the test of section 1.4: whether the set's Anchor lies in the cone
// of the gradients at the truth, one a row, plus the subdifferential of the
// regulariser. It is exact wherever the equations are differentiable at the truth.
func (s AscentSet) ConeTest(ctx context.Context, gradients *mat.Dense) (Cone, error) {
	if s.Anchor == nil {
		return Cone{}, fault.Inputf("the cone test needs an anchor")
	}
	r, err := s.over(gradients)
	if err != nil {
		return Cone{}, err
	}
	cone := nnls.New(gradients)
	if r.omega != nil {
		return r.regularizedTest(ctx, cone)
	}
	residual := make([]float64, len(r.axis))
	if err := cone.Project(ctx, residual, r.axis); err != nil {
		return Cone{}, err
	}
	if distance := kernel.Norm(residual); distance > coneTol {
		return Cone{Direction: unit(residual), Distance: distance}, nil
	}
	return Cone{Inside: true, Multipliers: cone.Weights(), Distance: kernel.Norm(residual)}, nil
}

// regularizedTest minimises the distance of anchor - g from the cone over the
// subgradients g, by accelerated projected gradient steps with restarts. Every
// residual is a direction in which no equation rises, so the first one along
// which the objective rises settles the test.
func (r *region) regularizedTest(ctx context.Context, cone *nnls.Cone) (Cone, error) {
	const mostSteps = 20000
	n := len(r.axis)
	g, previous, ahead := make([]float64, n), make([]float64, n), make([]float64, n)
	target, residual, excess := make([]float64, n), make([]float64, n), make([]float64, n)
	run := 0.0 // steps since the last restart
	for range mostSteps {
		if err := cone.Project(ctx, residual, floats.SubTo(target, r.axis, ahead)); err != nil {
			return Cone{}, err
		}
		copy(previous, g)
		r.omega.prox(excess, floats.AddTo(g, ahead, residual), 1)
		floats.Sub(g, excess)
		// Now anchor = the cone's point + g + excess.
		distance := kernel.Norm(excess)
		if distance <= regularizedTol {
			return Cone{Inside: true, Multipliers: cone.Weights(), Subgradient: g, Distance: distance}, nil
		}
		settled := floats.Distance(residual, excess, 2) <= regularizedTol*distance
		if kernel.Normalize(residual) > regularizedTol && (settled || r.margin(residual) > regularizedTol) {
			return Cone{Direction: residual, Distance: distance}, nil
		}
		move := floats.SubTo(excess, g, previous)
		if run++; kernel.Dot(floats.SubTo(target, ahead, g), move) > 0 {
			run = 0
		}
		floats.AddScaledTo(ahead, g, run/(run+3), move)
	}
	return Cone{}, ErrUndecided
}

// SearchOutside looks for a unit vector of C_delta, the anchors with a
// correlation of at least Delta, that lies outside the cone of the gradients.
// One such vector refutes the inclusion of section 1.4. Nil proves nothing,
// because the search is local. The set must have no Anchor and no Regularizer.
func (s AscentSet) SearchOutside(ctx context.Context, gradients *mat.Dense, seed uint64) ([]float64, error) {
	if s.Anchor != nil || s.Regularizer != nil {
		return nil, fault.Inputf("the search ranges over all anchors of correlation Delta, and takes no anchor or regulariser")
	}
	r, err := s.over(gradients)
	if err != nil {
		return nil, err
	}
	const starts = 4
	cone, random := nnls.New(gradients), newRandom(seed)
	h := make([]float64, len(r.axis))
	for range starts {
		fillNormal(h, random)
		reject(h, r.axis)
		kernel.Normalize(h)
		kernel.Axpy(h, -10, r.axis) // far from the cone, unless that is all of space
		if found, err := r.climb(ctx, cone, h, s.Delta); err != nil {
			return nil, err
		} else if found {
			return r.anchorToward(h, s.Delta), nil
		}
	}
	return nil, nil
}

// climb turns h, among the directions in which no equation rises, toward the
// truth, until some anchor of correlation delta gains along it.
func (r *region) climb(ctx context.Context, cone *nnls.Cone, h []float64, delta float64) (bool, error) {
	const mostSteps = 40
	target := slices.Clone(h)
	cosine := -2.0
	for range mostSteps {
		r.dropPhase(target)
		if err := cone.Project(ctx, h, target); err != nil {
			return false, err
		}
		if kernel.Normalize(h) <= coneTol {
			return false, nil
		}
		previous := cosine
		if cosine = kernel.Dot(r.axis, h); cosine > regularizedTol-sine(delta) {
			return true, nil
		}
		if cosine < previous+coneTol {
			return false, nil
		}
		// The longest step toward the truth that still leaves the target outside the cone.
		floats.AddScaledTo(target, h, -0.99/cosine, r.axis)
	}
	return false, nil
}

// anchorToward returns the unit vector of correlation at least delta that gains most along the unit vector h.
func (r *region) anchorToward(h []float64, delta float64) []float64 {
	if kernel.Dot(r.axis, h) < delta {
		reject(h, r.axis)
		kernel.Normalize(h)
		kernel.Scale(h, sine(delta))
		kernel.Axpy(h, delta, r.axis)
	}
	return h
}
