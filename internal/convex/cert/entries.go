package cert

import (
	"math"
	"math/rand/v2"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
	"github.com/anchored/anchored/internal/num/kernel"
)

// The length of the dual residual depends on the scales of the rows and columns, which a
// sparse or uneven design leaves in doubt. So each entry must also be small beside its own
// terms, in the user's coordinates (Oettli and Prager, 1964), and so must each row's excess.
// No change of units alters that.

const (
	// entryShare is the part of its own terms that an entry of the residual may be.
	entryShare = 1e-11
	// An equation whose multiplier is below that share of all takes no part in a conflict.
	leastBearing = 1e-6
	// Rows that reach farOut times the likely length of x are uneven, however long they are.
	farOut = 1e3
	// So many random products find the size of the terms in a row or a column.
	probes = 4
)

// worstEntry returns the largest entry of the residual over what it may be. It follows sumTerms.
func (k *Checker) worstEntry(c *Certificate, dualLength float64) (worst float64) {
	p := k.given
	if !p.Balanced && p.Far < farOut*p.XScale && k.p.Basis == nil && k.owners == nil {
		return 0
	}
	asks, conflict := clearEntries(p), kernel.MaxAbs(p.Anchor) == 0
	residual, pulls, probed := make([]float64, len(k.v)), make([]float64, len(k.v)), make([]float64, len(k.v))
	k.pullBack(residual, c, 0, func(int) float64 { return 1 })
	least, width := 0.0, p.A.Width()/p.A.Group()
	if conflict {
		least = leastBearing * dualLength
	}
	// Without a regulariser a basis sees all that matters, and moves the rounding of one entry of the anchor into others.
	share := entryShare
	if k.p.Basis != nil && len(p.Terms) == 0 && !conflict {
		share = mostExcused
	}
	for probe := range uint64(probes) {
		k.pullBack(probed, c, least, func(at int) float64 { return problem.Sign(probe, at) })
		worst = 0
		for i, a := range p.Anchor {
			// The units of a column, and its two parts, share their rounding.
			pulls[i] = max(pulls[i], kernel.MaxAbs(probed[i/width*width:][:width]))
			if !p.IsFixed(i) && (asks[i] || conflict && pulls[i] > 0) {
				worst = max(worst, ratio(math.Abs(a-k.pull[i]-residual[i]), share*(math.Abs(a)+k.rounded[i]+pulls[i])))
			}
		}
		if worst <= 1 {
			break
		}
	}
	return worst
}

// blockTerms returns about the size of the terms that add up to each local block
// at x, or nil if the rows and columns are even. Terms that cancel in the user's
// coordinates overstate it, so those in a basis count if they are smaller.
func (k *Checker) blockTerms(x []float64) []float64 {
	if !k.given.Balanced {
		return nil
	}
	// Entries below this share of what is near may stand for 0.
	const faint = 1e-3
	sizes := termSizes(k.given, without(k.given, x, faint*k.given.Near))
	if k.p.Basis != nil {
		for m, size := range termSizes(k.p, without(k.p, k.v, faint*k.p.Near)) {
			if size > 0 {
				sizes[m] = min(sizes[m], max(size, finest/k.tol*sizes[m]))
			}
		}
	}
	return sizes
}

// without returns x with zeros for the entries whose scaled size is below least.
func without(p *problem.Reduced, x []float64, least float64) []float64 {
	kept := make([]float64, len(x))
	for i, entry := range x {
		if !(math.Abs(entry) < least*p.Column[i]) {
			kept[i] = entry
		}
	}
	return kept
}

// termSizes estimates those of each local block from random products.
func termSizes(p *problem.Reduced, x []float64) []float64 {
	// A row whose observation is 0 has no other unit, so the estimate errs on the small side.
	const caution = 0.1
	w, random := p.A.Width(), rand.New(rand.NewPCG(1, 2))
	sizes, probe := make([]float64, p.A.Rows()), make([]float64, len(x))
	for range probes {
		for i, entry := range x {
			probe[i] = caution * entry * random.NormFloat64()
		}
		p.A.Pass(nil, nil, probe, func(lo, _ int, z, _ []float64) {
			for i, entry := range z {
				sizes[lo+i/w] = max(sizes[lo+i/w], math.Abs(entry))
			}
		})
	}
	return sizes
}

// clearEntries marks those of the anchor that are more than the rounding of the others, as stated or for columns of one length.
func clearEntries(p *problem.Reduced) []bool {
	marked, scaled := make([]bool, len(p.Anchor)), make([]float64, len(p.Anchor))
	for i, square := range p.A.ColumnSquares() {
		if square > 0 {
			scaled[i] = p.Anchor[i] / math.Sqrt(square)
		}
	}
	for _, anchor := range [][]float64{p.Anchor, scaled} {
		noise := entryRoundings * exact.Epsilon * kernel.MaxAbs(anchor)
		for i, a := range anchor {
			marked[i] = marked[i] || math.Abs(a) > noise
		}
	}
	return marked
}

// pullBack sets dst to the user's A^T (l s), with a sign for each real, and without
// the multipliers whose scaled length is below least.
func (k *Checker) pullBack(dst []float64, c *Certificate, least float64, sign func(at int) float64) {
	a, w := k.given.A, k.given.A.Width()
	a.Pass(dst, nil, nil, func(lo, _ int, u, _ []float64) {
		for i := range u {
			m := lo + i/w
			if u[i] = 0; !(c.Weights[m] > 0) {
				continue
			}
			if pull := c.Weights[m] * c.Slopes[lo*w+i]; pull*k.signs[i%w] >= 0 && math.Abs(pull)*math.Sqrt(k.p.RowStep[m]) >= least {
				u[i] = pull * sign((a.FirstRow()+lo)*w+i)
			}
		}
	})
}
