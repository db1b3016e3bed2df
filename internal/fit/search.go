package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/kernel"
	"github.com/anchored/anchored/internal/reanchor"
	"github.com/anchored/anchored/internal/refine"
)

const (
	// searchWork, in entries of the design read, is what a search may spend.
	searchWork = 8e9
	// sameAnswer is the correlation from which two estimates count as one.
	sameAnswer = 0.9
)

var (
	Relax = []float64{0.97}
	Steps = 2000
)

// search settles X and, unless the result can be trusted, looks for a better
// one by reflections: first from X, then from random points. It ends when a
// result fits too well to be chance, or when two starts agree on the best.
func (j *Job) search(s *reanchor.Splitting) {
	best := j.conclude(s, j.X)
	steps, tries := j.searchBudget(best)
	for try, agreed := 0, false; try < tries && !best.exact && !j.stopped(); try++ {
		// Where it is cheap, even a good fit gets one try at a better one.
		if agreed || best.trusted && (try > 0 || !refine.CheapToFactor(s.A)) {
			break
		}
		x, length := slices.Clone(best.x), steps
		if try > 0 {
			j.randomPoint(s, x, try)
		} else if best.trusted {
			length = steps / 10
		}
		j.Stage(reanchor.SearchName, false, x, func() refine.Outcome {
			return s.Search(x, length, Relax[try%len(Relax)], best.ceiling)
		})
		j.rounds(s, x)
		next := j.conclude(s, x)
		agreed = try > 0 && correlation(s.Model, best.x, x) > sameAnswer && next.misfit > 0.8*best.misfit
		if next.exact || next.misfit < best.misfit {
			best = next
		}
		best.trusted = best.trusted || agreed
	}
	j.X = best.x
	if best.exact {
		j.Model.Weights = s.Weights
	}
	if !best.trusted {
		j.Doubt = "different starts end at different answers, with residuals as large as a failed search leaves: add equations or a prior, and check the model and the order of the rows"
	}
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
	steps, tries = Steps, 60
	if ratio := c.sample.Rows / c.sample.Freedom; ratio > 2.5 {
		steps, tries = Steps/10, 12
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

// startAnywhere is Start for a link that is neither radial nor monotone. It
// tries random points until two of them lead to the same least loss.
func (j *Job) startAnywhere() error {
	const maxTries, sameLoss = 30, 0.01
	m, err := j.convexModel()
	if err != nil {
		return err
	}
	if j.Anchor != nil {
		if err := j.fromUsersAnchor(m); err != nil {
			return err
		}
	} else {
		j.roughAnchor(m)
	}
	s := reanchor.New(m)
	if j.Converged = j.rounds(s, j.X).Converged; j.ConvexOnly {
		j.Doubt = "the rounds alone cannot tell noise from a local minimum for this model: allow the steps that are not convex"
		return nil
	}
	best, agreed := j.conclude(s, j.X), 0
	for try := 1; try < maxTries && !best.exact && agreed < 2 && !j.stopped(); try++ {
		x := make([]float64, len(j.X))
		j.randomPoint(s, x, try)
		j.rounds(s, x)
		next := j.conclude(s, x)
		if math.Abs(next.misfit-best.misfit) <= sameLoss*best.misfit {
			agreed++
		} else if next.misfit < best.misfit {
			agreed = 0
		}
		if next.exact || next.misfit < best.misfit {
			best = next
		}
	}
	if j.X = best.x; agreed == 0 && !best.exact {
		j.Doubt = "no two starts end at the same least loss: add equations, or give an anchor"
	}
	return nil
}
