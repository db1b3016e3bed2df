package passing

import (
	"math"

	"github.com/anchored/anchored/internal/num/kernel"
)

// vector is one run of vector approximate message passing (Rangan, Schniter and
// Fletcher), on a design of any spectrum. All blocks are those of the scaled rows.
type vector struct {
	*rows
	prior prior
	// p predicts each block from the other rows, with the variance v. power is the
	// mean square of a block.
	p        []float64
	v, power float64
	// x is the posterior mean, and precision what a row adds to that of its block.
	x         []float64
	precision float64
	// damping is the share of a step that is taken.
	damping float64
	// heard holds the sums of the last sweep over the rows.
	heard []float64

	pull, move, gradient []float64
}

const (
	// The damping falls when two steps oppose each other, and rises otherwise. The
	// largest is unstable with many equations to an unknown, and fastest with few.
	leastDamping, firstDamping, mostDamping = 0.1, 0.4, 0.7
	// A row takes at least leastLearnt of its block's variance away, and leaves
	// at least leastLeft, so that both messages have finite variances.
	leastLearnt, leastLeft = 0.005, 1e-3
	// settled is the variance, over the power, that rounding error leaves.
	settled = 1e-14
)

func newVector(r *rows, law prior, power, v float64) *vector {
	blocks := len(r.Y) * r.A.Width()
	return &vector{
		rows: r, prior: law, power: power, v: v, damping: firstDamping,
		p: make([]float64, blocks), pull: make([]float64, blocks), move: make([]float64, blocks),
		x: make([]float64, r.A.Len()), gradient: make([]float64, r.A.Len()), heard: make([]float64, sumCount+r.errors.Bins()),
	}
}

// step sends the messages both ways, in two passes. It returns the posterior's mean
// square of a block. A cooling below 1 makes the predictions surer than they should be.
func (s *vector) step(cooling float64) (power float64) {
	w := s.A.Width()
	s.A.Pass(nil, s.heard, nil, func(lo, hi int, _, sums []float64) {
		copy(s.pull[lo*w:hi*w], s.p[lo*w:hi*w])
		for i := lo; i < hi; i++ {
			s.hear(i, s.pull[i*w:][:w], s.v, sums)
		}
	})
	square := s.heard[sumSquare] / s.count
	left := min(max(square-s.heard[sumShift]/s.count, leastLeft*s.v), (1-leastLearnt)*s.v)
	s.precision = 1/left - 1/s.v
	s.A.Pass(s.gradient, nil, nil, func(lo, _ int, z, _ []float64) {
		for k := range z {
			at := lo*w + k
			s.pull[at] = s.precision*s.p[at] + s.pull[at]/left
			z[k] = s.shrink[at/w] * s.pull[at]
		}
	})
	reals := s.count * float64(w)
	posterior := s.prior.solve(s.x, s.gradient, s.precision, s.power*reals) / reals
	next := 1 / max(1/posterior-s.precision, 1/s.power)
	power = s.predict(posterior, next)/s.count + posterior
	// A variance that the rows' surprise does not bear out is corrected halfway.
	s.v += s.damping * (cooling*next*math.Sqrt(square/s.v) - s.v)
	s.v = min(max(s.v, settled*s.power), s.power)
	return power
}

// predict moves p toward what the other rows say of each block, and returns the
// squared length of the scaled A x.
func (s *vector) predict(posterior, next float64) float64 {
	const opposed, slower, faster = -0.5, 0.7, 1.05
	w, sums := s.A.Width(), make([]float64, 4)
	s.A.Pass(nil, sums, s.x, func(lo, _ int, z, sums []float64) {
		for k, value := range z {
			at := lo*w + k
			value *= s.shrink[at/w]
			move := next*(value/posterior-s.pull[at]) - s.p[at]
			sums[0] += value * value
			sums[1] += move * s.move[at]
			sums[2] += move * move
			sums[3] += s.move[at] * s.move[at]
			s.move[at] = move
		}
	})
	if sums[1] < opposed*math.Sqrt(sums[2])*math.Sqrt(sums[3]) {
		s.damping = max(slower*s.damping, leastDamping)
	} else {
		s.damping = min(faster*s.damping, mostDamping)
	}
	kernel.Axpy(s.p, s.damping, s.move)
	return sums[0]
}

// scaleTo gives the predictions a mean square.
func (s *vector) scaleTo(square float64) {
	for k := range s.p {
		if s.shrink[k/s.A.Width()] == 0 {
			s.p[k] = 0
		}
	}
	total := []float64{kernel.Dot(s.p, s.p)}
	if s.A.Sum(total); total[0] > 0 {
		kernel.Scale(s.p, math.Sqrt(square*s.count/total[0]))
	}
}

// doubt is the predictions' variance over the blocks' power.
func (s *vector) doubt() float64 { return s.v / s.power }
