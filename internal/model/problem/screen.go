package problem

import "math"

// An anchor's entry of firmHold times the multipliers' size leaves them half their digits.
const firmHold = 1e8

// Screened returns the program with those entries of x fixed at 0 that the leading term
// holds there against an overwhelming anchor, or nil if there are none. That happens in a
// tiny column, where the rounding of the two would swamp the methods' other residuals.
func (r *Reduced) Screened() *Reduced {
	if len(r.Terms) == 0 || !r.Terms[0].SeesX() {
		return nil
	}
	term := r.Terms[0].Reg
	if _, separable := term.(Separable); !separable {
		return nil
	}
	moved, fixed, found := make([]float64, len(r.Anchor)), make([]bool, len(r.Anchor)), false
	term.Prox(moved, r.Anchor, 1)
	for i, a := range r.Anchor {
		if fixed[i] = r.IsFixed(i); !fixed[i] && moved[i] == 0 && math.Abs(a)*r.Column[i] > firmHold*r.DualScale {
			fixed[i], found = true, true
		}
	}
	if !found {
		return nil
	}
	return r.Derive(func(s *Reduced) { s.Fixed = fixed })
}
