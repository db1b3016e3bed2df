// Package search is the one loop that takes starts to a best candidate: start,
// descend, re-anchor, and ask whether the starts agree.
package search

import (
	"math"
	"math/cmplx"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/state"
)

// Starter makes the candidate of one try, counted from 0, or nil when it has no
// more. Best is the search's best so far, or nil. It must not be changed.
type Starter func(try int, best *state.Candidate) (*state.Candidate, error)

// Plan is what a family of problems brings to the search.
type Plan struct {
	// Starters take their turns in order, until the best candidate is borne out.
	Starters []Starter
	// Same reports whether two candidates are one answer. Nil compares their blocks A x.
	Same func(a, b *state.Candidate) bool
	// Conclude, unless nil, completes the best candidate. If the starters worked on
	// equations of their own, it returns to the user's.
	Conclude func(best *state.Candidate, confirmed bool) error
}

// Once is the starter that has only one try.
func Once(start func() (*state.Candidate, error)) Starter {
	return func(try int, _ *state.Candidate) (*state.Candidate, error) {
		if try > 0 {
			return nil, nil
		}
		return start()
	}
}

// Planner makes the plan for a fit, or refuses it.
type Planner func(*state.Fit) (Plan, error)

// Run returns the best candidate of a plan's starters.
func Run(f *state.Fit, plan Planner) (best *state.Candidate, err error) {
	p, err := plan(f)
	if err != nil {
		return nil, err
	}
	if p.Same == nil {
		p.Same = Alike
	}
	var votes poll.Poll
	for _, start := range p.Starters {
		for try := 0; best == nil || !votes.Confirmed() && !f.Stopped() && !f.Hasty; try++ {
			c, err := attempt(f, start, try, best)
			if err != nil {
				return nil, err
			}
			if c == nil {
				break
			}
			if votes.Add(c.Vote, best != nil && !c.Exact && p.Same(best, c)) {
				best = c
			}
		}
	}
	if p.Conclude != nil {
		err = p.Conclude(best, votes.Confirmed())
	}
	return best, err
}

// attempt makes one candidate. A stop within a long kernel leaves what there is by then,
// and goes on up if that is nothing at all.
func attempt(f *state.Fit, start Starter, try int, best *state.Candidate) (c *state.Candidate, err error) {
	finished := f.Model.Monitor.Try(func() {
		if c, err = start(try, best); err == nil && c != nil {
			c, err = rescue(f, c)
		}
	})
	if !finished && c == nil && best == nil {
		halt.Abandon()
	}
	return c, err
}

// Alike reports whether two candidates have about the same blocks A x, up to the global phase.
func Alike(a, b *state.Candidate) bool {
	// Unrelated answers have a correlation near 0, and one answer under heavy noise has more than this.
	const sameAnswer = 0.9
	m, w := a.Model, a.Model.A.Width()
	weigh := func(lo, _ int, z, sums []float64) {
		for i, v := range z {
			z[i] *= m.Weight(lo + i/w)
			sums[0] += v * z[i]
		}
	}
	image, squares := make([]float64, len(a.X)), make([]float64, 2)
	m.A.Pass(nil, squares[:1], b.X, weigh)
	m.A.Pass(image, squares[1:], a.X, weigh)
	return cmplx.Abs(state.Inner(image, b.X, m.A.IsComplex())) > sameAnswer*math.Sqrt(squares[0])*math.Sqrt(squares[1])
}
