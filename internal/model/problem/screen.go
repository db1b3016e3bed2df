package problem

import "slices"

// An anchor's entry of firmHold times the multipliers' size leaves them half their digits.
const firmHold = 1e8

// Screened returns the program with those entries of x fixed at 0 that the leading term
// holds there against an overwhelming anchor, or nil if there are none. That happens in a
// tiny column, where the rounding of the two would swamp the methods' other residuals.
func (r *Reduced) Screened() *Reduced {
	if len(r.Terms) == 0 || !r.Terms[0].SeesX() {
		return nil
	}
	term, ok := r.Terms[0].Reg.(Separable)
	if !ok {
		return nil
	}
	n := len(r.Anchor)
	steps, moved, held := slices.Repeat([]float64{1}, n), make([]float64, n), make([]bool, n)
	term.ProxEach(moved, r.Anchor, steps)
	for i, a := range r.Anchor {
		held[i] = !r.IsFixed(i) && moved[i] == 0 && max(a, -a)*r.Column[i] > firmHold*r.DualScale
	}
	if !slices.Contains(held, true) {
		return nil
	}
	for i := range held {
		held[i] = held[i] || r.IsFixed(i)
	}
	return r.Derive(func(s *Reduced) { s.Fixed = held })
}
