package theory

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/reg"
)

// AscentSet is a set of directions h from the truth along which the objective of
// (1.6) may rise. With Omega' the regulariser's derivative at the truth, it is
//
//	{h : sqrt(1 - Delta^2) |h| + Delta <Truth, h>/|Truth| >= Omega'(h)},
//
// which is (2.1), and for reg.L1 is (2.12). Given an Anchor, it is instead the
// set that opens section 2, {h : <Anchor, h>/|Anchor| >= Omega'(h)}.
type AscentSet struct {
	Truth []float64
	// Delta is the least correlation of an anchor with the truth, as in (1.5).
	Delta float64
	// Tight selects the tighter set that follows (2.1). With a regulariser the
	// estimates ignore it, and range over (2.1), which holds that set.
	Tight bool
	// Anchor, if not nil, takes the place of Delta and Tight. In phase retrieval,
	// turn the truth to the anchor's sign or phase first.
	Anchor []float64
	// Regularizer may be nil. Entries of the truth below 1e-7 of its length count
	// as zero. One for matrices must state its own shape.
	Regularizer reg.Regularizer
	// Complex marks the vectors as interleaved. Estimates and searches then leave
	// out the direction that only turns the phase.
	Complex bool
}

// Contains reports whether h is in the set.
func (s AscentSet) Contains(h []float64) (bool, error) {
	r, err := s.region()
	if err != nil {
		return false, err
	}
	if err := checkVector("direction", h, len(s.Truth)); err != nil {
		return false, err
	}
	h = unit(h)
	if !s.Tight || s.Anchor != nil {
		return r.margin(h) >= 0, nil
	}
	// The most that any anchor within the angle can gain along h.
	gain := kernel.Norm(h)
	if cosine := kernel.Dot(r.axis, h); cosine < s.Delta*gain {
		gain = sine(s.Delta)*sine(cosine) + s.Delta*cosine
	}
	return gain >= r.omega.slope(h), nil
}

// region is a checked AscentSet: {h : slack |h| + pull <axis, h> >= Omega'(h)}.
type region struct {
	slack, pull float64
	axis        []float64
	phase       []float64 // i axis, or nil for real unknowns
	omega       *derivative
	blend       []float64
}

func (s AscentSet) region() (*region, error) {
	n := len(s.Truth)
	if err := checkDirection("truth", s.Truth, n); err != nil {
		return nil, err
	}
	if s.Complex && n%2 != 0 {
		return nil, fault.Inputf("the truth has %d values, but complex ones come in pairs", n)
	}
	omega, err := newDerivative(s)
	if err != nil {
		return nil, err
	}
	r := &region{omega: omega, blend: make([]float64, n)}
	if s.Anchor != nil {
		r.pull, r.axis, err = 1, unit(s.Anchor), checkDirection("anchor", s.Anchor, n)
	} else {
		r.slack, r.pull, r.axis, err = sine(s.Delta), s.Delta, unit(s.Truth), checkDelta(s.Delta)
	}
	if err != nil {
		return nil, err
	}
	if s.Tight && s.Regularizer == nil {
		r.slack *= s.Delta
	}
	if s.Complex {
		r.phase = make([]float64, n)
		for i := 0; i < n; i += 2 {
			r.phase[i], r.phase[i+1] = -r.axis[i+1], r.axis[i]
		}
	}
	return r, nil
}

// margin is not negative for the members of the region. h is a unit vector, or zero.
func (r *region) margin(h []float64) float64 {
	return r.slack*kernel.Norm(h) + r.pull*kernel.Dot(r.axis, h) - r.omega.slope(h)
}

// nearest sets h to the unit vector of the region with the largest <z, h>, or to
// zero if it finds none. With the multiplier t/(1 - t) on the region's one
// constraint, the maximiser is a prox of Omega', and the margin grows with t.
func (r *region) nearest(h, z []float64) {
	length := kernel.Norm(z)
	if length == 0 {
		length = 1
	}
	inside := func(t float64) bool {
		for i := range z {
			r.blend[i] = (1-t)*z[i]/length + t*r.pull*r.axis[i]
		}
		r.dropPhase(r.blend)
		r.omega.prox(h, r.blend, t)
		kernel.Normalize(h)
		return r.margin(h) >= 0
	}
	if !inside(0) {
		inside(bisect(0, 1, 24, inside))
	}
}

func (r *region) dropPhase(h []float64) {
	if r.phase != nil {
		reject(h, r.phase)
	}
}

// reject removes from h its part along a unit vector.
func reject(h, direction []float64) {
	kernel.Axpy(h, -kernel.Dot(direction, h), direction)
}

func unit(v []float64) []float64 {
	v = slices.Clone(v)
	kernel.Normalize(v)
	return v
}

func checkVector(name string, v []float64, n int) error {
	if len(v) != n {
		return fault.Inputf("the %s has %d values, and must have %d", name, len(v), n)
	}
	if i := slices.IndexFunc(v, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }); i >= 0 {
		return fault.Inputf("value %d of the %s, counting from 0, is %v", i, name, v[i])
	}
	return nil
}

func checkDirection(name string, v []float64, n int) error {
	if err := checkVector(name, v, n); err != nil {
		return err
	}
	if kernel.Norm(v) == 0 {
		return fault.Inputf("the %s is zero or empty, and so has no direction", name)
	}
	return nil
}
