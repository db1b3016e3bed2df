// Package poll holds the one rule for when the starts of a search agree.
package poll

import "math"

// Vote is where one start ended.
type Vote struct {
	// Misfit compares the votes of one poll. Less is better.
	Misfit float64
	// Exact is set if the equations hold, outliers aside.
	Exact bool
	// Witnesses is the number of other starts that must end here too. It is 0 if
	// the fit is too good for a failed search.
	Witnesses int
	// Follows is set if the start was made from the best point, and so is no witness to it.
	Follows bool
}

const (
	// Many witnesses bear out an answer whatever became of the other starts.
	Many = 3
	// Never is for an answer at which every start might end although it is wrong.
	Never = math.MaxInt
	// A result below muchBetter times the best misfit is a new answer, however near.
	muchBetter = 0.8
	// An answer below wellClear times the misfit of all others is not one of many like minima.
	wellClear = 0.7
)

// Poll keeps the best vote, and how the others bear it out. The zero value is empty.
type Poll struct {
	best Vote
	// votes counts all, starts the independent ones after the first, and agreeing those that found the best again.
	votes, starts, agreeing int
	// rival is the least misfit of another answer.
	rival float64
}

// Add records a vote, which may be for the same answer as the best. It reports whether this is the best now.
func (p *Poll) Add(v Vote, same bool) (better bool) {
	if p.votes++; p.votes == 1 {
		p.best, p.rival = v, math.Inf(1)
		return true
	}
	better = v.Exact || v.Misfit < p.best.Misfit
	if !v.Follows {
		p.starts++
	}
	if !same {
		p.rival = min(p.rival, max(v.Misfit, p.best.Misfit))
	}
	switch {
	case better && (!same || v.Misfit < muchBetter*p.best.Misfit):
		p.agreeing = 0
	case same && !v.Follows:
		p.agreeing++
	}
	if better {
		p.best = v
	}
	return better
}

// Repeated reports whether the best answer has been found twice.
func (p *Poll) Repeated() bool { return p.agreeing > 0 }

// Confirmed reports whether the search can end. Among many like minima one that is
// found twice proves nothing, so most starts must agree, or it must stand clear.
func (p *Poll) Confirmed() bool {
	switch {
	case p.votes == 0:
		return false
	case p.best.Exact || p.best.Witnesses == 0:
		return true
	}
	return p.agreeing >= p.best.Witnesses && (p.best.Witnesses >= Many || 2*p.agreeing >= p.starts || p.best.Misfit < wellClear*p.rival)
}
