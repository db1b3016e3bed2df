package structure

import (
	"github.com/anchored/anchored/internal/fit/passing"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/state"
)

// leads returns the starts that message passing offers a pursuit, or nil.
func leads(f *state.Fit, c *state.Candidate) pursuit.Leads {
	// One try in so many expects gross errors.
	const robustEvery = 4
	m := c.Model
	set, isSparse := c.Set.(pursuit.Sparse)
	curve, ok := passing.CurveOf(m)
	if !ok || !isSparse || set.Span > 1 || f.ConvexOnly {
		return nil
	}
	var s *passing.Sparse
	try := -1
	return func() []float64 {
		if try++; try == 0 {
			s = passing.NewSparse(m.Monitor, &m.Equations, curve, set.Count)
		}
		if s == nil || try >= s.Tries() {
			return nil
		}
		lead, robust := try, false
		if f.IsRobust() {
			if lead, robust = try-try/robustEvery, try%robustEvery == robustEvery-1; robust {
				lead = try / robustEvery
			}
		}
		found := s.Try(lead, robust)
		// Its passes count as those of the pursuit, within whose stage it runs.
		f.Record(state.Stage{Name: passing.StageName, Gain: 1 - found.Doubt, Iterations: found.Steps})
		return found.X
	}
}
