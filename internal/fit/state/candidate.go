package state

import (
	"slices"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/calibrate"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

// Candidate is an estimate, with all that the later steps need to know of it.
type Candidate struct {
	// Model holds the equations that X goes with, which a starter may have changed, and the loss.
	Model *objective.Model
	X     []float64
	// Set, if not nil, is one to which X keeps.
	Set pursuit.Set
	poll.Vote
	// Converged is set if X is a minimum.
	Converged bool
	// Far is set if X has yet to find the answer's basin.
	Far bool
	// Anchored is set if the anchored rounds have had their turn, or could add nothing.
	Anchored bool
	// Met is set if every equation holds, which leaves no loss to choose, and Final if X needs no more descent.
	Met, Final bool
	Descent
	Claims
}

// Descent says how best to lower a candidate's loss.
type Descent struct {
	Minimize descent.Method
	// Metric preconditions L-BFGS. It may be nil.
	Metric *objective.Metric
	// Rounded is the design in fewer bits, or nil. Halved is set if they are 16.
	Rounded *design.Design
	Halved  bool
	// Correlated is set if the design is known to be far from isotropic.
	Correlated bool
}

// Claims are what a starter adds to the evidence.
type Claims struct {
	Findings []verdict.Finding
	// Review, if not nil, returns findings on the final estimate, given whether
	// the equations hold and whether some rows were left out.
	Review func(c *Candidate, holds, outliers bool) []verdict.Finding
	// Symmetry is the dimension of the model's continuous symmetry, a global phase aside.
	Symmetry int
	// Extra counts the reals beside X that were fitted, such as a sharpness.
	Extra int
	// Identified spares the tests of the Jacobian's rank and of ambiguities, where the starter has made its own.
	Identified bool
	// Guide, if not nil, is the user's guess, whose sign or phase the answer takes.
	Guide []float64
	// Dropped, if not nil, marks the local rows that were measured, and that Model takes as missing because they are gross errors.
	Dropped []bool
	// L1 is the weight that was chosen.
	L1 float64
	// Calibration is set if the instrument of a stack of frames was put to the test.
	Calibration *calibrate.Result
}

// NewCandidate returns x, or 0 if that is nil, as an estimate for m.
func NewCandidate(m *objective.Model, x []float64) *Candidate {
	if x == nil {
		x = pages.Make[float64](m.A.Len())
	}
	return &Candidate{Model: m.With(m.Loss), X: x, Descent: Descent{Minimize: descent.Minimize}}
}

// Clone returns a copy whose X, model and findings are its own.
func (c *Candidate) Clone() *Candidate {
	other := *c
	other.Model, other.X, other.Findings = c.Model.With(c.Model.Loss), pages.Clone(c.X), slices.Clone(c.Findings)
	return &other
}

// Notef adds a finding.
func (c *Claims) Notef(effect verdict.Effect, code, format string, args ...any) {
	c.Findings = append(c.Findings, verdict.Findingf(effect, code, format, args...))
}

// Enough is the relative residual at which a descent may stop. Where passes are
// cheap it goes on to rounding error, which makes for a surer verdict.
func (c *Candidate) Enough() float64 {
	switch tol := c.Model.Monitor.Tol; {
	case objective.CheapToFactor(c.Model.A) || c.Model.Oracle != nil:
		return 0
	case c.Correlated:
		return tol / 1000
	default:
		return tol / 4
	}
}

// Freedom is the number of reals that the data must determine.
func (c *Candidate) Freedom() int {
	free := 0
	switch {
	case c.Set == nil:
		for _, held := range c.Held() {
			if !held {
				free++
			}
		}
	case c.Model.A.IsComplex() && !c.Turns():
		free = c.Set.Dimension() / 2
	default:
		free = c.Set.Dimension()
	}
	return max(free+c.Extra-c.Symmetries(), 0)
}

// Held marks the reals of X that are fixed, or that Omega holds at zero.
func (c *Candidate) Held() []bool {
	m := c.Model
	sparse := len(m.Terms) > 0 && problem.KeepsZeros(m.Terms[0].Reg)
	held := make([]bool, len(c.X))
	for i, v := range c.X {
		held[i] = m.IsFixed(i) || sparse && v == 0 && i >= m.Exempt()
	}
	return held
}

// Symmetries is Symmetry with the global phase.
func (c *Candidate) Symmetries() int {
	if c.Turns() {
		return c.Symmetry + 1
	}
	return c.Symmetry
}

// Turns reports whether a change of the unknown's global phase changes nothing.
func (c *Candidate) Turns() bool {
	m := c.Model
	if !m.A.IsComplex() || m.NonNeg {
		return false
	}
	for i := 0; i < len(m.Fixed); i += 2 {
		if m.Fixed[i] != m.Fixed[i+1] {
			return false
		}
	}
	return true
}

// Within returns the candidate in the coordinates of its set near X, or nil if X is zero.
func (c *Candidate) Within() (*Candidate, *subspace.Space) {
	space := c.Set.Space(&subspace.Maker{A: c.Model.A, Fixed: c.Model.Fixed}, c.X)
	if space == nil {
		return nil, nil
	}
	inner := NewCandidate(pursuit.Restrict(c.Model, space), space.Coordinates)
	inner.Converged, inner.Symmetry = c.Converged, c.Symmetry
	return inner, space
}
