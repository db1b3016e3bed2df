package structure

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// PathStage is the name of the choice of an l1 weight in reports.
const PathStage = "l1 path"

const (
	// Each fold holds out one row in folds. Beyond foldEntries, one fold is enough.
	folds       = 5
	foldEntries = 1e7
	// The weights fall from pathTop times the one that pure noise would reach, by
	// pathRatio at a time, until pathPatience of them have gained nothing.
	pathTop, pathRatio       = 4, 1.25
	pathLength, pathPatience = 30, 4
	// outcomeNoise is the least noise that is assumed of outcomes, over that of a coin.
	outcomeNoise = 0.25
)

// path is the l1-regularised fit of some rows, along falling weights.
type path struct {
	// model has no weight on the held-out rows, and held has none on the others.
	model, held *objective.Model
	set         pursuit.Sparse
	x           []float64
	// unit is the penalty at a weight of 1.
	unit float64
}

// chooseWeight moves X to the fit under the l1 weight that best predicts held-out rows,
// either as it is or once its support is fitted without bias. In the first case the
// candidate keeps the penalty, and in the second it gets that support as its set.
func chooseWeight(f *state.Fit, c *state.Candidate) {
	whole, start := newPath(c), slices.Clone(c.X)
	if !(whole.unit > 0) || c.Model.Monitor.Stopped() != "" {
		return
	}
	// The stage's last entry carries the weight through a checkpoint, negated if the fit stays shrunk.
	carried := append(slices.Clone(c.X), 0)
	out := f.Stage(PathStage, false, carried, func() objective.Outcome {
		best, out := whole.validate(start, f.Regression)
		if whole.move(best.weight, start); best.shrunk {
			out.Converged = descent.Proximal(whole.model, whole.x, descent.Options{Stage: PathStage}).Converged
			best.weight = -best.weight
		}
		copy(carried, append(whole.x, best.weight))
		return out
	})
	copy(c.X, carried)
	c.L1, c.Set = math.Abs(carried[len(c.X)]), c.Set.Trim(c.X, c.Model.A.ColumnSquares(), pursuit.Negligible)
	if carried[len(c.X)] < 0 {
		c.Set, c.Converged, c.Minimize = nil, out.Converged, descent.Minimize
		c.Model.Terms, c.Model.Penalty = whole.model.Terms, c.L1*whole.unit
	}
}

// newPath takes the loss that was chosen, made smooth, with its outliers left out.
func newPath(c *state.Candidate) *path {
	m := c.Model.With(c.Model.Loss)
	means, weights := make([]float64, len(m.Y)), make([]float64, len(m.Y))
	m.Means(means, c.X)
	for i, y := range m.Y {
		if value, _, _ := m.Loss.At(means[i], y); m.Loss.Cap == 0 || m.Weight(i)*value < m.Loss.Cap {
			weights[i] = m.Weight(i)
		}
	}
	m.Weights, m.Loss.Cap = weights, 0
	if m.Loss.Kind == loss.Laplace {
		m.Loss.Rounding = m.Sum(func(i int, y float64) float64 { return weights[i] * math.Abs(means[i]-y) }) / m.Count() / 2
	}
	set := pursuit.SparseEntries(m.A, 0)
	m.Terms = []problem.Term{{Reg: newStandardL1(&m.Equations, set.Size), MapNorm: 1}}
	p := &path{model: m, set: set, x: slices.Clone(c.X), unit: m.PenaltyAt(c.X)}
	if m.Loss.Kind == loss.Binomial && shape.Describe(&m.Equations).Whole {
		// Outcomes are noisy even where a fit separates them, and has run far off to do so.
		if floor := m.PenaltyAt(make([]float64, len(c.X))) * outcomeNoise; p.unit < floor {
			p.unit = floor
			clear(p.x)
		}
	}
	return p
}

// fold returns the path without every fifth row, in an order with no pattern.
func (p *path) fold(k int) *path {
	const goldenRatio = 0.6180339887498949
	f := &path{p.model.With(p.model.Loss), p.model.With(p.model.Loss), p.set, slices.Clone(p.x), p.unit * math.Sqrt(1-1.0/folds)}
	f.model.Weights, f.held.Weights = slices.Clone(p.model.Weights), make([]float64, len(p.model.Y))
	f.held.Ridge = objective.Ridge{}
	for i, weight := range p.model.Weights {
		if _, place := math.Modf(float64(p.model.A.FirstRow()+i) * goldenRatio); int(place*folds) == k {
			f.model.Weights[i], f.held.Weights[i] = 0, weight
		}
	}
	return f
}

// choice is a weight on the path, with its held-out loss.
type choice struct {
	weight, score, entries float64
	// shrunk is set if the fit is taken with its bias.
	shrunk bool
}

// validate returns the choice with the least held-out loss. Shrinkage pays at weights
// below the best for a refit, and is followed there if it leads, or if patient is set.
func (p *path) validate(start []float64, patient bool) (best choice, out objective.Outcome) {
	a, count := p.model.A, p.model.Count()
	paths := []*path{p.fold(0)}
	for k := 1; k < folds && float64(a.TotalRows())*float64(a.Len()) <= foldEntries; k++ {
		paths = append(paths, p.fold(k))
	}
	weight := pathTop * math.Sqrt((2*math.Log(float64(p.set.Groups))+float64(p.set.Size))/count/float64(a.Width()))
	refit, shrunk := choice{weight: weight, score: math.Inf(1)}, choice{score: math.Inf(1)}
	for idle := 0; out.Iterations < pathLength && idle < pathPatience && p.model.Monitor.Alive(); weight /= pathRatio {
		unbiased, biased := choice{weight: weight}, choice{weight: weight, shrunk: true}
		for _, f := range paths {
			f.move(weight, start)
			unbiased.score, biased.score = unbiased.score+f.score(), biased.score+f.held.Value(f.x)
			unbiased.entries += float64(len(f.set.Support(f.x))) / float64(len(paths))
		}
		if out.Iterations++; out.Iterations == 1 {
			out.Start = unbiased.score
		}
		// A smaller weight must gain more than its further entries could by chance.
		if chance := 2 * math.Sqrt(max(1, unbiased.entries-refit.entries)) / count; unbiased.score < refit.score*(1-chance) {
			refit, idle = unbiased, 0
		} else if unbiased.score > refit.score*(1+2/count) {
			idle++
		}
		if biased.score+p.notableGain(biased.score, count) < shrunk.score {
			if shrunk = biased; patient || shrunk.score < refit.score {
				idle = 0
			}
		}
	}
	if best = refit; shrunk.score < refit.score*(1-2/count) {
		best = shrunk
	}
	out.Loss = best.score
	return best, out
}

// notableGain is what less shrinkage must gain on the held-out rows. The loss is flat
// near its least, and a fit that is too sure of an outcome pays dearly on new rows.
func (p *path) notableGain(score, count float64) float64 {
	const outcomeNats = 1.5
	if p.model.Loss.Kind == loss.Binomial {
		return min(outcomeNats, score/10)
	}
	return score / count
}

// move takes x to the fit under a weight. A radial link cannot leave 0, so from
// there it begins again at start.
func (p *path) move(weight float64, start []float64) {
	if kernel.MaxAbs(p.x) == 0 && p.model.Loss.Kind != loss.Binomial {
		copy(p.x, start)
	}
	p.model.Penalty = weight * p.unit
	descent.Proximal(p.model, p.x, descent.Options{Stage: PathStage, MaxIter: 500, Tol: 3e-3})
}

// score is the held-out loss of the unbiased fit on the support of x.
func (p *path) score() float64 {
	if float64(2*len(p.set.Support(p.x))*p.set.Size) > p.model.Count() {
		return math.Inf(1)
	}
	unbiased := slices.Clone(p.x)
	p.set.Refit(p.model, unbiased, descent.Options{Stage: PathStage, MaxIter: 30, Tol: 0.05})
	return p.held.Value(unbiased)
}
