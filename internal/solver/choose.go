package solver

import (
	"math"

	"github.com/anchored/anchored/internal/problem"
)

// The costs of the two methods are modelled, in nanoseconds on one core, and
// never timed: the same input must give the same bits.
const (
	entryCost     = 0.15 // an entry of A in one pass
	rowCost       = 8    // a real of z in one dual step
	flopCost      = 0.02 // in the Gram matrix and its factor
	newtonSteps   = 30   // that a program typically takes
	largestNormal = 6000 // unknowns
)

// switcher decides when the first-order method should hand over to Newton's.
type switcher struct {
	// worth is the number of first-order iterations that Newton's method costs,
	// or +Inf if it cannot be used.
	worth          float64
	tol            float64
	interior, soft bool
	history        []float64 // the least residual after each iteration
}

func newSwitcher(p *problem.Reduced, tol float64, interior bool) *switcher {
	n, reals := float64(p.A.Len()), float64(p.A.TotalRows()*p.A.Width())
	if n > largestNormal {
		return &switcher{worth: math.Inf(1)}
	}
	pass := entryCost * reals * n / float64(p.A.Units())
	if p.A.IsComplex() {
		pass /= 1.5
	}
	dual := rowCost * reals
	if !p.Hard() {
		dual *= 3
	}
	gram := flopCost * min(reals/2, 4*n) * n * n
	if !p.A.HasRows() {
		gram = n * (pass + dual)
	}
	step := gram + flopCost*n*n*n/2 + 1.5*pass + 5*dual
	return &switcher{worth: Tune.Cost * newtonSteps * step / (pass + dual), tol: tol, interior: interior, soft: !p.Hard()}
}

// due reports whether the iterations still to come, at the recent rate, would
// cost more than Newton's method. It never says so before a tenth of that cost
// has been spent, since the first iterations make Newton's start.
func (s *switcher) due(residual float64) bool {
	if math.IsInf(s.worth, 1) {
		return false
	}
	k := len(s.history)
	if k > 0 {
		residual = min(residual, s.history[k-1])
	}
	s.history = append(s.history, residual)
	if s.interior && s.soft {
		return float64(k+1) >= Tune.Prelude
	}
	if float64(k) < max(s.worth/10, 30) {
		return false
	}
	rate := math.Log(s.history[k/2]/residual) / float64(k-k/2)
	return !(math.Log(residual/s.tol) < rate*s.worth) || float64(k) > 2*s.worth
}
