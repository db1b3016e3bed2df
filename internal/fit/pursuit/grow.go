package pursuit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/num/kernel"
)

// start for a monotone link is 0, and then the best point with half its groups
// dropped. Otherwise it grows from a group with a large entry on the Hessian's diagonal.
func (p Sparse) start(s *search, attempt int) []float64 {
	if anchor.IsMonotone(&s.Equations) {
		x := slices.Clone(s.X)
		for _, g := range p.Support(x) {
			if s.rng.IntN(2) == 0 {
				clear(x[g*p.Size:][:p.Size])
			}
		}
		return x
	}
	h := s.weightedHessian()
	if s.diagonal == nil {
		s.diagonal = sumRuns(h.diagonal(), p.Span)
	}
	// The seeds are reused with other weights on the rows, as later ones are seldom right.
	const seedsPerRound = 60
	seeds := largest(s.diagonal, seedsPerRound)
	if attempt >= len(seeds) {
		h = h.jittered(s.Monitor.Seed + uint64(attempt))
	}
	x := p.grow(h, &s.maker, s.diagonal, seeds[attempt%len(seeds)])
	if s.A.Units() > 1 {
		for i, c := range s.random() {
			if x[i] != 0 {
				x[i] = c
			}
		}
	}
	return s.scaled(x)
}

// grow doubles a support from seed until it is full, and returns the top
// eigenvector on it. The members v have unit length, so a group that joined them
// would add 2 |H v| + its diagonal entry to the quadratic form. Each doubling
// makes that test sharper for the next.
func (p Sparse) grow(h *hessian, maker *subspace.Maker, diagonal []float64, seed int) []float64 {
	v, tied := make([]float64, len(h.units)), make([]float64, len(h.units))
	if p.Span == 1 {
		v[seed*p.Size] = 1
	} else {
		for i, c := range h.topOn(maker, p.Columns([]int{seed})) {
			if c != 0 {
				v[i] = c / h.units[i]
			}
		}
		kernel.Normalize(v)
	}
	support, multiply := []int{seed}, h.product(h.A, h.units)
	for len(support) < p.Count {
		multiply(tied, v)
		gains := energies(tied, nil, p.Size)
		for g, square := range gains {
			gains[g] = 2*math.Sqrt(square) + max(diagonal[g]/float64(p.Span), -math.MaxFloat64)
		}
		for _, g := range support {
			gains[g] = math.Inf(-1)
		}
		for _, g := range largest(gains, min(len(support), p.Count-len(support))) {
			member := v[g*p.Size:][:p.Size]
			copy(member, tied[g*p.Size:])
			kernel.Normalize(member)
			support = append(support, g)
		}
	}
	return h.topOn(maker, p.Columns(support))
}
