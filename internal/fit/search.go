package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/reanchor"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/num/kernel"
)

const (
	// searchWork, in entries of the design read, is what a search may spend.
	searchWork = 8e9
	// sameAnswer is the correlation from which two estimates count as one.
	sameAnswer = 0.9
)

// relaxations are those of successive tries. Which is best varies with the problem.
var relaxations = []float64{0.97, 0.97, 1, 0.99}

// search settles X and, unless the result can be trusted, looks for a better
// one by reflections: first from X, then from random points. It ends when a
// result fits too well to be chance, or when the starts agree on the best.
func (j *Job) search(s *reanchor.Splitting) {
	p := newPoll(j.conclude(s, j.X))
	steps, tries := j.searchBudget(p.best)
	for try := 0; try < tries && !p.best.exact && !p.agreed() && !j.stopped(); try++ {
		// Where it is cheap, even a good fit gets one try at a better one.
		if p.best.trusted && (try > 0 || !refine.CheapToFactor(s.A)) {
			break
		}
		x, length, ceiling := slices.Clone(p.best.x), steps, p.best.ceiling
		if try%4 > 1 {
			ceiling = math.Inf(1) // the largest amplitudes may be true
		}
		if try > 0 {
			j.randomPoint(s, x, try)
		} else if p.best.trusted {
			length = steps / 10
		}
		j.Stage(reanchor.SearchName, false, x, func() refine.Outcome {
			return s.Search(x, length, relaxations[try%len(relaxations)], ceiling)
		})
		j.rounds(s, x)
		next := j.conclude(s, x)
		p.add(next, correlation(s.Model, p.best.x, x) > sameAnswer, try > 0)
	}
	j.X = p.best.x
	if p.best.exact {
		j.Model.Weights = s.Weights
	}
	switch {
	case p.best.trusted || p.agreed():
	case !p.best.canBeBorneOut():
		j.Doubt = "the equations do not hold, and too few of them are spare to tell noise from a failed search: add equations or a prior"
	default:
		j.Doubt = "different starts end at different answers, with residuals as large as a failed search leaves: add equations or a prior, and check the model and the order of the rows"
	}
}

// poll keeps the best of a search's results, and how the others bear it out.
type poll struct {
	best candidate
	// starts counts the independent starts, and agreeing those that found the best again.
	starts, agreeing int
	// rival is the least misfit of another answer.
	rival float64
}

func newPoll(first candidate) *poll { return &poll{best: first, rival: math.Inf(1)} }

// add records a result, which may be the same answer as the best, and may have
// started independently of it.
func (p *poll) add(next candidate, same, independent bool) {
	const muchBetter = 0.8
	better := next.exact || next.misfit < p.best.misfit
	if independent {
		p.starts++
	}
	if !same {
		p.rival = min(p.rival, max(next.misfit, p.best.misfit))
	}
	switch {
	case better && (!same || next.misfit < muchBetter*p.best.misfit):
		p.agreeing = 0
	case same && independent:
		p.agreeing++
	}
	if better {
		p.best = next
	}
}

// agreed reports whether the best has been found again, either by most starts or
// well clear of its rivals. Among many like minima, one found twice proves nothing.
func (p *poll) agreed() bool {
	const wellClear = 0.7
	return p.agreeing > 0 && p.best.canBeBorneOut() && (2*p.agreeing >= p.starts || p.best.misfit < wellClear*p.rival)
}

// conclude descends from x to the minimum nearby, and assesses that.
func (j *Job) conclude(s *reanchor.Splitting, x []float64) candidate {
	rough := *j
	rough.rough, rough.Minimize = true, refine.Minimize
	if len(s.Terms) == 0 {
		rough.Metric = s.Metric
	}
	a := attempt{model: s.Model, x: x}
	rough.settle(DescentStage, &a)
	return j.assess(a)
}

// searchBudget returns the length and the number of the tries. With many
// equations to an unknown the search succeeds soon or never.
func (j *Job) searchBudget(c candidate) (steps, tries int) {
	a := j.Model.A
	cost := float64(a.TotalRows()) * float64(a.Len()+100)
	if !a.HasRows() {
		cost = float64(a.TotalRows()) * 300
	}
	steps, tries = 2000, 60
	switch ratio := c.sample.Rows / c.sample.Freedom; {
	case ratio > 2.5:
		steps, tries = 200, 12
	case ratio < 1.03:
		tries = 2 // no result could be told from a chance fit
	}
	total := max(searchWork/cost, 600)
	steps = min(steps, int(total/3))
	return steps, min(tries, int(total)/steps)
}

// correlation is that of A x and A y, up to the global phase.
func correlation(m *refine.Model, x, y []float64) float64 {
	w := m.A.Width()
	weigh := func(lo, _ int, z, sums []float64) {
		for i, v := range z {
			z[i] *= m.Weight(lo + i/w)
			sums[0] += v * z[i]
		}
	}
	image, squares := make([]float64, len(x)), make([]float64, 2)
	m.A.Pass(nil, squares[:1], y, weigh)
	m.A.Pass(image, squares[1:], x, weigh)
	re, im := innerProduct(image, y, m.A.IsComplex())
	return math.Hypot(re, im) / math.Sqrt(squares[0]) / math.Sqrt(squares[1])
}

// innerProduct returns x^H y.
func innerProduct(x, y []float64, isComplex bool) (re, im float64) {
	for i := 0; isComplex && i < len(x); i += 2 {
		im += x[i]*y[i+1] - x[i+1]*y[i]
	}
	return kernel.Dot(x, y), im
}
