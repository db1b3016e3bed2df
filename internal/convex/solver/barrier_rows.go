package solver

import (
	"math"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/problem"
)

// rowBarrier holds the equations' part of the interior-point method. The link is
// a sum over groups of the largest of a few pieces phi_j, and each equation is
//
//	phi_j(z) + t_j = e_group,   sum of the e = y + s,
//
// with the pairs (t_j, pi_j) and, under a budget, (s, nu). The pi of each group
// sum to the equation's weight l, and l + nu = mu. A smooth link is one piece.
// All of this is eliminated row by row, which leaves a block W_m of the normal matrix.
type rowBarrier struct {
	pairs
	p *problem.Reduced
	// ends holds the index after each group's last piece.
	ends []int
	// Each equation has stride pairs: one a piece, and then that of s if soft.
	pieces, stride, width int
	soft                  bool

	smooth hinge.Smooth // nil for linear pieces, whose slopes all equations share
	slopes []float64
	values []float64
	// bends holds the Hessian of a smooth link in each equation.
	bends []float64
	z     []float64
	// As of the last weigh, an equation's weight moves by follows (dz, dmu), and its
	// multiplier by W dz + gives times the first part of follows times dmu.
	follows, gives []float64
}

func newRowBarrier(p *problem.Reduced) *rowBarrier {
	rows, w := p.A.Rows(), p.A.Width()
	b := &rowBarrier{p: p, width: w, soft: !p.Hard(), z: make([]float64, rows*w)}
	for _, group := range p.Rows.Pieces {
		for _, slope := range group {
			b.slopes = append(b.slopes, slope...)
		}
		b.pieces += len(group)
		b.ends = append(b.ends, b.pieces)
	}
	if b.pieces == 0 {
		b.smooth, b.pieces, b.ends = p.Rows.Smooth, 1, []int{1}
		b.slopes, b.bends = make([]float64, rows*w), make([]float64, rows*w*w)
	}
	if b.stride = b.pieces; b.soft {
		b.stride++
	}
	b.pairs, b.values = newPairs(rows*b.stride), make([]float64, rows*b.pieces)
	b.follows, b.gives = make([]float64, rows*(w+1)), make([]float64, rows)
	return b
}

func (b *rowBarrier) slope(m, piece int) []float64 {
	if b.smooth != nil {
		piece = m
	}
	return b.slopes[piece*b.width : (piece+1)*b.width]
}

func dot(a, b []float64) (sum float64) {
	for i, c := range a {
		sum += c * b[i]
	}
	return sum
}

func addScaled(dst []float64, factor float64, v []float64) {
	for i, c := range v {
		dst[i] += factor * c
	}
}

// addOuter adds factor v v^T to a square block.
func addOuter(block []float64, factor float64, v []float64) {
	for i, c := range v {
		addScaled(block[i*len(v):], factor*c, v)
	}
}

// expand evaluates the pieces of equation m at its z, and returns g(z) - y.
func (b *rowBarrier) expand(m int) float64 {
	w := b.width
	z, values := b.z[m*w:(m+1)*w], b.values[m*b.pieces:(m+1)*b.pieces]
	if b.smooth != nil {
		values[0] = b.smooth.Expand(b.slope(m, 0), b.bends[m*w*w:(m+1)*w*w], z)
		return values[0] - b.p.Rows.Y[m]
	}
	miss, j := -b.p.Rows.Y[m], 0
	for _, end := range b.ends {
		top := math.Inf(-1)
		for ; j < end; j++ {
			values[j] = dot(b.slope(m, j), z)
			top = max(top, values[j])
		}
		miss += top
	}
	return miss
}

// splitEvenly returns the positive parts of r = above - below for which
// 1/above + 1/below = 1/margin, as they are on the central path.
func splitEvenly(r, margin float64) (above, below float64) {
	larger := (math.Abs(r) + math.Hypot(r, 2*margin)) / 2
	smaller := margin * margin / larger
	if r > 0 {
		return margin + larger, margin + smaller
	}
	return margin + smaller, margin + larger
}

// begin gives equation m pairs whose products are near mu times margin.
func (b *rowBarrier) begin(m int, mu, margin float64) {
	first, tau := m*b.stride, mu*margin
	above, below := splitEvenly(b.expand(m), margin)
	if b.soft {
		b.slack[first+b.pieces], b.mult[first+b.pieces] = above, tau/above
	}
	values, start := b.values[m*b.pieces:], 0
	for _, end := range b.ends {
		top, total := math.Inf(-1), 0.0
		for _, value := range values[start:end] {
			top = max(top, value)
		}
		for j := start; j < end; j++ {
			b.slack[first+j] = top - values[j] + below/float64(len(b.ends))
			total += 1 / b.slack[first+j]
		}
		for j := start; j < end; j++ {
			b.mult[first+j] = tau / below / (b.slack[first+j] * total)
		}
		start = end
	}
}

// stiffest returns the piece of a group with the largest pi/t, and the sum of
// pi/t. Working relative to that piece avoids cancellation.
func (b *rowBarrier) stiffest(first, start, end int) (lead int, total float64) {
	largest := -1.0
	for j := start; j < end; j++ {
		d := b.mult[first+j] / b.slack[first+j]
		if total += d; d > largest {
			lead, largest = j, d
		}
	}
	return lead, total
}

// excessCompliance is s/nu, or 0 where there is no s.
func (b *rowBarrier) excessCompliance(m int) float64 {
	if !b.soft {
		return 0
	}
	i := m*b.stride + b.pieces
	return b.slack[i] / b.mult[i]
}

// weigh sets weight to the derivative of equation m's multiplier u in z, and pull
// to that in mu. It returns minus the derivative in mu of its share of s. Scratch is a block.
func (b *rowBarrier) weigh(m int, weight, pull, scratch []float64) float64 {
	first, start, compliance := m*b.stride, 0, 0.0
	clear(weight)
	clear(pull)
	for _, end := range b.ends {
		if end == start+1 {
			addScaled(pull, 1, b.slope(m, start))
			compliance, start = compliance+b.slack[first+start]/b.mult[first+start], end
			continue
		}
		lead, total := b.stiffest(first, start, end)
		// The weight gains the covariance of the slopes under pi/t, and pull their mean.
		for j := start; j < end; j++ {
			d := b.mult[first+j] / b.slack[first+j]
			addScaled(pull, d/total, b.slope(m, j))
			if j != lead {
				copy(scratch, b.slope(m, j))
				addScaled(scratch, -1, b.slope(m, lead))
				addOuter(weight, d, scratch)
			}
		}
		clear(scratch)
		for j := start; j < end; j++ {
			for i, c := range b.slope(m, j) {
				scratch[i] += b.mult[first+j] / b.slack[first+j] * (c - b.slope(m, lead)[i])
			}
		}
		addOuter(weight, -1/total, scratch)
		compliance, start = compliance+1/total, end
	}
	if b.smooth != nil {
		addScaled(weight, b.mult[first], b.bends[m*len(weight):(m+1)*len(weight)])
	}
	k := b.excessCompliance(m)
	stiffness := 1 / (compliance + k)
	addOuter(weight, stiffness, pull)
	share, follows := b.p.Share[m], b.follows[m*(b.width+1):]
	b.gives[m], follows[b.width] = k*share, k*share*stiffness
	for i := range pull {
		follows[i] = pull[i] * stiffness
		pull[i] = follows[i] * b.gives[m]
	}
	return k * stiffness * compliance * share * share
}

// respond sets the next values of equation m's pairs, for a move dz and the next
// mu. It replaces dz with the sum of the next pi_j times their slopes, and returns its share of the next s.
func (b *rowBarrier) respond(m int, dz []float64, mu float64) (excess float64) {
	first, values := m*b.stride, b.values[m*b.pieces:]
	mu *= b.p.Share[m]
	// Each piece's level is where its e would lie if its pi fell to zero.
	levels := b.multNext[first : first+b.pieces]
	for j := range levels {
		levels[j] = values[j] + dot(b.slope(m, j), dz) + b.free(first+j)
	}
	miss, compliance, start := -b.p.Rows.Y[m], 0.0, 0
	for _, end := range b.ends {
		level, give := b.mergeLevels(first, start, end)
		miss, compliance, start = miss+level, compliance+give, end
	}
	weight := miss / compliance
	if i := first + b.pieces; b.soft {
		k := b.excessCompliance(m)
		miss -= b.free(i)
		weight = (miss + k*mu) / (compliance + k)
		b.setNext(i, (compliance*mu-miss)/(compliance+k))
		excess = b.p.Share[m] * b.slackNext[i]
	}
	clear(dz)
	for j, shift := range levels {
		b.setNext(first+j, shift+b.slackNext[first+j]*weight)
		addScaled(dz, b.multNext[first+j], b.slope(m, j))
	}
	return excess
}

// mergeLevels returns the level of a group and its compliance. For each piece it
// leaves the next pi as multNext plus slackNext times the equation's next weight.
func (b *rowBarrier) mergeLevels(first, start, end int) (level, compliance float64) {
	levels, shares := b.multNext[first:], b.slackNext[first:]
	if end == start+1 {
		level, levels[start], shares[start] = levels[start], 0, 1
		return level, b.slack[first+start] / b.mult[first+start]
	}
	lead, total := b.stiffest(first, start, end)
	base, offset := levels[lead], 0.0
	for j := start; j < end; j++ {
		shares[j] = b.mult[first+j] / b.slack[first+j] / total
		offset += shares[j] * (levels[j] - base)
	}
	for j := start; j < end; j++ {
		levels[j] = shares[j] * total * (levels[j] - base - offset)
	}
	return base + offset, 1 / total
}

// multiplier sets u to equation m's, and returns its weight l.
func (b *rowBarrier) multiplier(m int, u []float64) (weight float64) {
	clear(u)
	for j, pi := range b.mult[m*b.stride:][:b.pieces] {
		addScaled(u, pi, b.slope(m, j))
		weight += pi
	}
	return weight / float64(len(b.ends))
}

// certify gives each equation its weight and the mean of its slopes.
func (b *rowBarrier) certify(c *cert.Certificate, mu float64) {
	for m := range c.Weights {
		if c.Weights[m] = 0; b.p.Absent(m) {
			continue
		}
		slope, pis, start := c.Slopes[m*b.width:(m+1)*b.width], b.mult[m*b.stride:], 0
		if c.Weights[m] = b.multiplier(m, slope); b.soft {
			c.Weights[m] = min(c.Weights[m], mu*b.p.Share[m])
		}
		clear(slope)
		for _, end := range b.ends {
			total := 0.0
			for _, pi := range pis[start:end] {
				total += pi
			}
			for ; start < end; start++ {
				addScaled(slope, pis[start]/total, b.slope(m, start))
			}
		}
	}
}

func (b *rowBarrier) expandAll(lo, hi int, _, _ []float64) {
	for m := lo; m < hi; m++ {
		if !b.p.Absent(m) {
			b.expand(m)
		}
	}
}
