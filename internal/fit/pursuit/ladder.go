package pursuit

import (
	"math"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
)

// Climb is Search where the size of the set is not known. It doubles the size
// while the data can bear that, and returns the answer that is least likely to fit
// by chance. It makes at most limit attempts at each size.
func Climb(m *monitor.Monitor, e *problem.Equations, kind Set, first []float64, limit int) Found {
	s := newSearch(m, e)
	best, strongest, starts := Found{}, math.Inf(-1), 0
	if anchor.IsMonotone(e) {
		limit = min(limit, fewestStarts) // the first start does nearly all the work
	}
	for set := kind.Resize(0); ; {
		last := s.run(set, first, limit)
		first, starts = last.X, starts+last.Starts
		gained := s.evidence(last.Misfit) > strongest
		if gained || last.Fits || best.X == nil {
			best, strongest = last, s.evidence(last.Misfit)
		}
		next := set.Resize(2 * set.Order())
		if last.Fits || next.Order() == set.Order() || 2*float64(next.Dimension()) > s.count || (!gained && best.Trusted) || !m.Alive() {
			best.Starts = starts
			return best
		}
		set = next
	}
}

// cost is the logarithm of the factor by which a set lets the product of the
// residuals shrink by chance.
func cost(set Set) float64 { return 0.5*float64(set.Dimension()) + set.Choices() }
