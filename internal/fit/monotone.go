package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/anchor"
	"github.com/anchored/anchored/internal/hinge"
	"github.com/anchored/anchored/internal/loss"
	"github.com/anchored/anchored/internal/refine"
	"github.com/anchored/anchored/link"
)

// invertible is a mean function that knows its inverse.
type invertible interface {
	Range() (low, high float64)
	Invert(y float64) float64
}

// span describes the values that a model's mean function takes.
type span struct {
	low, high float64
	// flat is set if the function is equal to low on a half-line.
	flat     bool
	monotone bool
}

func meanRange(m *refine.Model) span {
	if g, ok := m.Link.(invertible); ok {
		low, high := g.Range()
		return span{low: low, high: high, monotone: true}
	}
	h := hinge.New(m.Link, m.A.Width())
	return span{h.Infimum, math.Inf(1), h.Attained && !math.IsInf(h.Infimum, -1), anchor.IsMonotone(&m.Equations)}
}

// startMonotone is Start for a monotone mean function. Each observation then
// implies its z, and a linear regression on those is the anchor.
func (j *Job) startMonotone() error {
	y := describe(&j.Model.Equations)
	known := j.knownNoise(y)
	if j.Model.Link == link.Linear() && known != loss.Auto && known != loss.Poisson && known != loss.Binomial && !j.ConvexOnly && j.Anchor == nil {
		return nil // the likelihood is convex, and needs no start
	}
	m, err := j.convexModel()
	if err != nil {
		return err
	}
	if j.Anchor != nil {
		if err := j.fromUsersAnchor(m); err != nil {
			return err
		}
		return j.Reanchor()
	}
	fits := j.regressOnInverse(y, known)
	switch {
	case fits:
		j.Converged = true
	case j.ConvexOnly || j.Model.HasCost() || !convexLoss(j.Model.Link, known) && j.hasHeavyTails():
		return j.Reanchor()
	}
	return nil
}

// regressOnInverse sets X by weighted least squares on the z that the
// observations imply, and reports whether that meets them.
func (j *Job) regressOnInverse(y observations, noise loss.Kind) bool {
	linear := j.Model.With(loss.Loss{Kind: loss.Gaussian})
	linear.Link, linear.Penalty = link.Linear(), 0
	weights, moved := j.invert(linear, y, noise)
	options := refine.Options{Stage: AnchorStage, Tol: 0.1, Enough: j.enough()}
	if moved {
		linear.Weights, options.MaxIter = weights, 1
		if !refine.CheapToFactor(linear.A) {
			options.MaxIter = 20
		}
	}
	var totals refine.Totals
	regress := func() refine.Outcome { return refine.Minimize(linear, j.X, options) }
	if j.Stage(AnchorStage, true, j.X, regress); moved {
		return false
	}
	if totals = linear.Gradient(nil, nil, j.X); totals.Loss <= j.tol()*j.tol()*totals.Energy {
		return true
	}
	if weights != nil {
		unweighted := slices.Clone(j.X)
		linear.Weights = weights
		j.Stage(AnchorStage, true, j.X, regress)
		if absolute := j.Model.With(loss.Loss{Kind: loss.Laplace}); absolute.Value(unweighted) < absolute.Value(j.X) {
			j.X = unweighted
		}
	}
	return false
}

// invert sets the linear model's observations to the z that the job's imply,
// and returns the weights that undo the inverse's stretching of the noise.
// Observations that the mean cannot reach are first moved inside its range.
func (j *Job) invert(linear *refine.Model, y observations, noise loss.Kind) (weights []float64, moved bool) {
	m, reach := j.Model, meanRange(j.Model)
	if m.Link == link.Linear() {
		return nil, false
	}
	inverse, mean, l := inverseOf(m), m.Mean(), loss.Loss{Kind: noise}
	low, high := reach.inside(m, y)
	linear.Y, weights = make([]float64, len(m.Y)), make([]float64, len(m.Y))
	slope, least := []float64{0}, []float64{math.Inf(-1)}
	for i, observed := range m.Y {
		observed = min(max(observed, low), high)
		linear.Y[i] = inverse(observed)
		mean(slope, linear.Y[i:i+1])
		if weights[i] = slope[0] * slope[0] / l.Variance(observed); !(weights[i] < math.Inf(1)) {
			weights[i] = 0
		}
		least[0] = max(least[0], -linear.Y[i])
	}
	if reach.flat && y.least == reach.low {
		linear.Weights = aboveFloor(m, reach.low)
		return nil, false
	}
	if g, ok := m.Link.(link.Transformer); ok {
		if value, _ := g.Mean(-1); math.IsNaN(value) {
			m.A.Max(least)
			m.Wall = -least[0] / 1e3
		}
	}
	return weights, low > y.least || high < y.most
}

// aboveFloor gives no weight to the rows on the link's flat part, which only bound z.
func aboveFloor(m *refine.Model, floor float64) []float64 {
	weights := make([]float64, len(m.Y))
	for i, y := range m.Y {
		if y > floor {
			weights[i] = 1
		}
	}
	return weights
}

// inside returns the interval to which observations are confined before they are
// inverted: short of each end that some reach, by as much as that is common.
func (s span) inside(m *refine.Model, y observations) (low, high float64) {
	if s.flat || y.least > s.low && y.most < s.high {
		return max(y.least, s.low), max(y.most, s.low)
	}
	count := m.Count()
	centre := m.Sum(func(_ int, y float64) float64 { return min(max(y, s.low), s.high) }) / count
	if centre <= s.low || centre >= s.high {
		centre = s.low + min(1, (s.high-s.low)/2)
	}
	pull := m.Sum(func(_ int, y float64) float64 {
		if y <= s.low || y >= s.high {
			return 0.5
		}
		return 0
	}) / count
	low, high = y.least, y.most
	if y.least <= s.low {
		low = s.low + min(pull*(centre-s.low), max(0.5, s.low-y.least))
	}
	if y.most >= s.high {
		high = s.high - pull*(s.high-centre)
	}
	return low, max(low, high)
}

func inverseOf(m *refine.Model) func(y float64) float64 {
	if g, ok := m.Link.(invertible); ok {
		return g.Invert
	}
	level := anchor.Inverse(&m.Equations)
	return func(y float64) float64 {
		z, _ := level(y)
		return z
	}
}

// hasHeavyTails reports whether the residuals at X suggest outliers, which
// least squares follows and the rounds resist.
func (j *Job) hasHeavyTails() bool {
	s, squares := j.sample(j.Model, j.X), 0.0
	for i, y := range s.Y {
		squares += (s.Mean[i] - y) * (s.Mean[i] - y)
	}
	spread := s.Spread(loss.Loss{Kind: loss.Gaussian})
	return refine.CheapToFactor(j.Model.A) && j.Model.A.TotalRows() <= sampleRows || !(squares < 1.3*spread*spread*float64(len(s.Y)))
}

// roughAnchor sets X to the best of the paper's recipes, for a link of one unit.
func (j *Job) roughAnchor(m *refine.Model) {
	j.Stage(AnchorStage, false, j.X, func() refine.Outcome {
		copy(j.X, anchor.Rough(m.Monitor, &m.Equations))
		return anchorOutcome(m, j.X)
	})
}
