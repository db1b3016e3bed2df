package structure

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/pursuit"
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
	pathLength, pathPatience = 20, 4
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

// chooseWeight moves X to the fit under the l1 weight whose support, fitted
// without bias, best predicts held-out rows. It returns that weight.
func chooseWeight(f *state.Fit, c *state.Candidate) float64 {
	whole, start := newPath(c), slices.Clone(c.X)
	if !(whole.unit > 0) || c.Model.Monitor.Stopped() != "" {
		return 0
	}
	// The stage's last entry carries the weight through a checkpoint.
	carried := append(slices.Clone(c.X), 0)
	f.Stage(PathStage, false, carried, func() objective.Outcome {
		weight, out := whole.validate(start)
		whole.move(weight, start)
		copy(carried, append(whole.x, weight))
		return out
	})
	copy(c.X, carried)
	c.Set = c.Set.Trim(c.X, c.Model.A.ColumnSquares(), pursuit.Negligible)
	return carried[len(c.X)]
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
	return &path{model: m, set: set, x: slices.Clone(c.X), unit: m.PenaltyAt(c.X)}
}

// fold returns the path without every fifth row, in an order with no pattern.
func (p *path) fold(k int) *path {
	const goldenRatio = 0.6180339887498949
	f := &path{p.model.With(p.model.Loss), p.model.With(p.model.Loss), p.set, slices.Clone(p.x), p.unit * math.Sqrt(1-1.0/folds)}
	f.model.Weights, f.held.Weights = slices.Clone(p.model.Weights), make([]float64, len(p.model.Y))
	for i, weight := range p.model.Weights {
		if _, place := math.Modf(float64(p.model.A.FirstRow()+i) * goldenRatio); int(place*folds) == k {
			f.model.Weights[i], f.held.Weights[i] = 0, weight
		}
	}
	return f
}

// validate returns the weight with the least held-out loss.
func (p *path) validate(start []float64) (best float64, out objective.Outcome) {
	a, count := p.model.A, p.model.Count()
	paths := []*path{p.fold(0)}
	for k := 1; k < folds && float64(a.TotalRows())*float64(a.Len()) <= foldEntries; k++ {
		paths = append(paths, p.fold(k))
	}
	weight := pathTop * math.Sqrt((2*math.Log(float64(p.set.Groups))+float64(p.set.Size))/count/float64(a.Width()))
	best, out.Loss = weight, math.Inf(1)
	bestEntries := 0.0
	for idle := 0; out.Iterations < pathLength && idle < pathPatience && p.model.Monitor.Alive(); weight /= pathRatio {
		score, entries := 0.0, 0.0
		for _, f := range paths {
			f.move(weight, start)
			score += f.score()
			entries += float64(len(f.set.Support(f.x))) / float64(len(paths))
		}
		if out.Iterations++; out.Iterations == 1 {
			out.Start = score
		}
		// A smaller weight must gain more than its further entries could by chance.
		if chance := 2 * math.Sqrt(max(1, entries-bestEntries)) / count; score < out.Loss*(1-chance) {
			best, bestEntries, out.Loss, idle = weight, entries, score, 0
		} else if score > out.Loss*(1+2/count) {
			idle++
		}
	}
	return best, out
}

// move takes x to the fit under a weight. A radial link cannot leave 0, so from
// there it begins again at start.
func (p *path) move(weight float64, start []float64) {
	if kernel.MaxAbs(p.x) == 0 {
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
