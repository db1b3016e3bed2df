package descent

import "math"

// Stepper is the part of a Gauss-Newton step that depends on the problem. It has
// been linearised at its present point.
type Stepper interface {
	// Solve sets the step of the damped equations, and returns the fall in the loss
	// that they promise. It fails if they cannot be solved.
	Solve(damping float64) (promised float64, ok bool)
	// Try moves by a multiple of the step if that lowers the loss, and returns by how much.
	Try(length float64) (gained float64)
	// Spent reports whether a step that failed is too small to be worth mending.
	Spent(promised float64) bool
}

// Damping is that of Levenberg and Marquardt, relative to the diagonal.
type Damping float64

// The dampings to begin with. Several units are far from linear, and one is nearly so.
const (
	Slight Damping = 1e-14
	Wary   Damping = 1e-2
	// utmost leaves a step below the rounding of a float32.
	utmost Damping = 1e8
)

// Step is what became of a Gauss-Newton step.
type Step struct {
	// Promised is by the first solution that was lightly damped, or +Inf.
	Promised float64
	// Agreement is the fall in the loss over its promise.
	Agreement float64
	Moved     bool
}

// Advance shortens and damps a step until it lowers the loss, and adapts the damping for the next.
func (d *Damping) Advance(s Stepper, alive func() bool) Step {
	const shortest, shortening, raise = 0.05, 4, 30
	step := Step{Promised: math.Inf(1)}
	for ; *d < utmost && alive(); *d = max(raise**d, 100*Slight) {
		promised, ok := s.Solve(float64(*d))
		if !ok {
			continue
		}
		if *d < 1 && math.IsInf(step.Promised, 1) {
			step.Promised = promised
		}
		for length := 1.0; length > shortest; length /= shortening {
			if gained := s.Try(length); gained > 0 {
				step.Agreement, step.Moved = gained/promised, true
				d.adapt(length, step.Agreement)
				return step
			}
			if s.Spent(promised) {
				return step
			}
		}
		*d = max(*d, 1e-6)
	}
	return step
}

func (d *Damping) adapt(length, agreement float64) {
	const good, poor = 0.5, 0.2
	switch {
	case length < 1:
		*d = max(4**d, 1e-9)
	case agreement > good:
		*d = max(*d/10, Slight)
	case agreement < poor:
		*d *= 2
	}
}
