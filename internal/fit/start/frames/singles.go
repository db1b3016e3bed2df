package frames

import (
	"math"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/operator/projector"
)

// singles is the state of the sweeps in single precision, which are three times as fast.
// A phase begins with them where they suit, and leaves them near their rounding error.
type singles struct {
	// projector is nil until it is needed, and while a descent needs its memory.
	projector *projector.Projector
	// held is set while the projector has a newer object than x.
	held bool
	// spent is set once the phase has gone as far as single precision reaches, or cannot use it.
	spent bool
}

// inSingles reports whether the next sweep is the projector's, and then hands it x.
func (s *sweeper) inSingles(x []float64) bool {
	if !s.spent && s.projector == nil {
		s.spent = s.message != nil || !projector.Suits(s.stack) || !limits.Affords(projector.Bytes(s.stack))
	}
	if s.spent {
		s.release(x)
		return false
	}
	if s.projector == nil {
		data := projector.Data{Amplitudes: s.Y, Steps: s.steps, Fixed: s.Fixed, NonNeg: s.NonNeg}
		if s.Kinds != nil {
			data.AtLeast = func(m int) (float64, bool) { return s.Y[m], s.Kinds[m] != problem.Measured }
		}
		s.projector = projector.New(s.stack, data, s.A.Threads())
	}
	if !s.held {
		s.projector.Set(x)
		s.held = true
	}
	return true
}

// release brings x up to date.
func (s *sweeper) release(x []float64) {
	if s.held {
		s.projector.Get(x)
		s.held = false
	}
}

// finalLoss ends a phase's sweeps, and returns the loss at x. Steady sweeps that met
// a residual well within the tolerance are taken at their word, since the evidence measures it anew.
func (s *sweeper) finalLoss(x []float64, met float64) float64 {
	held := s.held
	s.release(x)
	if s.spent = false; held && s.steady && met <= s.enough() {
		return met * met * s.energy / 2
	}
	if held {
		// Rounding only adds to the misfit, so it matters only where it might hide an exact fit.
		loss := s.projector.Misfit() / 2
		s.A.CountPass()
		if residual := s.relative(loss); residual <= s.tol/4 || residual > projector.Floor && !math.IsInf(loss, 1) {
			return loss
		}
	}
	return s.Value(x)
}
