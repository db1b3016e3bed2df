package cert

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
)

const (
	// A sum is good to fewRoundings times the size of its terms, and a long one
	// loses a further rounding for each rowsPerRounding in the root of its length.
	fewRoundings, rowsPerRounding = 64, 4
	// entryRoundings is how exactly the anchor and the design can have been stated.
	entryRoundings = 16
	// Ill-conditioning magnifies that, but may excuse no more than mostExcused.
	mostExcused = 1e-7
	// Multipliers that cancel each other count as at most mostCancelled times the anchor.
	mostCancelled = 1e3
)

// leftover describes the dual residual r.
type leftover struct {
	// gain is what r can add to the objective near the point.
	gain float64
	// relative is its length over the anchor's, and unexplained that over rounding's.
	relative, unexplained float64
}

// rounding is the relative error that float64 alone leaves in a pass.
func (k *Checker) rounding() float64 {
	return exact.Epsilon * (fewRoundings + math.Sqrt(k.p.Count)/rowsPerRounding)
}

// weighResidual turns A^T u, in the residual, into r. Each entry is forgiven the
// rounding of its own anchor and terms, and the rest is held against that of A^T u.
func (k *Checker) weighResidual(c *Certificate, dualLength float64) (left leftover) {
	p, unit := k.p, k.rounding()
	net, rounded, anchor := k.net, k.restated, p.ScaledNorm(p.Anchor)
	copy(rounded, k.rounded)
	if p.Multiplier > 0 || anchor == 0 {
		anchor = max(anchor, dualLength)
	}
	for i, a := range k.given.Anchor {
		net[i] = a - k.pull[i]
	}
	p.ZeroFixed(net)
	allowed := unit * min(dualLength, mostCancelled*anchor)
	excused := k.restate(net, rounded, dualLength)
	columns := k.given.A.ColumnSquares()
	var squares, beyond, seenBeyond float64
	for i, pulled := range k.residual {
		if p.IsFixed(i) {
			continue
		}
		r, own := math.Abs(net[i]-pulled), math.Abs(p.Anchor[i])
		left.gain += r * math.Abs(k.v[i])
		length := r * p.Column[i]
		r, own = max(r-entryRoundings*exact.Epsilon*(own+rounded[i]), 0)*p.Column[i], own*p.Column[i]
		// Rounding in an entry that its term cancels says nothing about the rest.
		if r > 0 || own < p.DualScale {
			squares += length * length
		}
		if k.unseen == nil || k.unseen[i] {
			beyond += r * r
		} else {
			seenBeyond += r * r
		}
		if stated := math.Abs(k.given.Anchor[i]); columns[i] == 0 && stated > 0 && r > entryShare*(stated+rounded[i])*p.Column[i] {
			// No row hides any rounding here, whatever the column's unit.
			left.unexplained = math.Inf(1)
		}
	}
	left.relative = ratio(math.Sqrt(squares), min(anchor, max(p.DualScale, dualLength)))
	left.unexplained = max(left.unexplained, ratio(math.Sqrt(beyond), allowed), ratio(exact.Epsilon*dualLength, mostExcused*anchor))
	if k.excusing {
		allowed += excused
	}
	if left.unexplained = max(left.unexplained, ratio(math.Sqrt(seenBeyond), allowed)); left.unexplained <= 1 {
		left.unexplained = max(left.unexplained, k.worstEntry(c, dualLength))
	}
	return left
}

// restate takes a - L^T w, and the rounding in it, to the basis. It returns the
// length that the last digits of the anchor have there.
func (k *Checker) restate(net, rounded []float64, dualLength float64) (excused float64) {
	p := k.p
	if p.Basis == nil {
		return 0
	}
	digits := slices.Clone(k.given.Anchor)
	p.Basis.Gradient(net, net)
	for _, sizes := range [][]float64{rounded, digits} {
		p.ZeroFixed(sizes)
		p.Basis.GradientSize(sizes, sizes)
	}
	for i, size := range digits {
		if k.unseen[i] {
			rounded[i] += size
		}
	}
	return min(entryRoundings*exact.Epsilon*p.ScaledNorm(digits), mostExcused*dualLength)
}

// unseenReals marks the coordinates of a basis that no equation sees. It is nil without one.
func unseenReals(p *problem.Reduced) []bool {
	if p.Basis == nil {
		return nil
	}
	unseen, size := make([]bool, p.A.Len()), p.A.Width()/p.A.Group()
	for _, j := range p.Basis.Dependent {
		for i := range size {
			unseen[j*size+i] = true
		}
	}
	return unseen
}
