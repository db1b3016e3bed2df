package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/fit/reanchor"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/loss"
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

// startMonotone is Start for a monotone mean function. Its own anchor is so
// cheap and sure that it also stands by in case the user's leads astray.
func (j *Job) startMonotone() error {
	if j.Anchor == nil {
		return j.startFromInverse()
	}
	if err := j.FollowAnchor(); err != nil {
		return err
	}
	if err := j.Reanchor(); err != nil || j.ConvexOnly {
		return err
	}
	users := j.X
	j.X = make([]float64, len(users))
	err := j.startFromInverse()
	j.keepCloser(users)
	return err
}

// startFromInverse takes as its anchor a linear regression on the z that the observations imply.
func (j *Job) startFromInverse() error {
	y := describe(&j.Model.Equations)
	known := j.knownNoise(y)
	if j.Model.Link == link.Linear() && known != loss.Auto && known != loss.Poisson && known != loss.Binomial && !j.ConvexOnly {
		return nil // the likelihood is convex, and needs no start
	}
	if y.least < y.most && y.least >= 0 && j.startFromFewRows(known) {
		return nil
	}
	if _, err := j.convexModel(); err != nil {
		return err // the observations do not suit the mean function
	}
	line := j.Model.With(loss.Loss{Kind: loss.Gaussian})
	line.Link, line.Penalty = link.Linear(), 0
	weights, moved := j.invert(line, y, known)
	if j.Converged = j.regress(*line, weights, moved); j.Converged {
		return nil
	}
	if !j.ConvexOnly && !j.Model.HasCost() && (convexLoss(j.Model.Link, known) || !j.mayHaveOutliers()) {
		return nil
	}
	if j.Model.Link == link.Linear() || meanRange(j.Model).flat || j.Model.HasCost() {
		return j.Reanchor()
	}
	// A median passes through a monotone function, so the rounds can work on the
	// implied z, where no row's steepness gives it more say than the others.
	x := slices.Clone(j.X)
	out := j.rounds(reanchor.New(line), x)
	j.Converged = out.Converged
	j.keepCloser(x)
	if _, transformed := j.Model.Link.(link.Transformer); out.Fits || transformed {
		return nil
	}
	return j.Reanchor()
}

// regress sets X by least squares on the implied z, and reports whether that meets
// the equations. If it does not, the weights are tried.
func (j *Job) regress(line refine.Model, weights []float64, moved bool) bool {
	options := refine.Options{Stage: AnchorStage, Tol: 0.1, Enough: j.enough()}
	regress := func(x []float64) {
		j.Stage(AnchorStage, true, x, func() refine.Outcome { return refine.Minimize(&line, x, options) })
	}
	if moved {
		line.Weights, options.MaxIter = weights, 1
		if !refine.CheapToFactor(line.A) {
			options.MaxIter = 20
		}
	}
	if regress(j.X); moved {
		return false
	}
	if totals := line.Gradient(nil, nil, j.X); totals.Loss <= j.tol()*j.tol()*totals.Energy {
		return true
	}
	if weights != nil {
		weighted := slices.Clone(j.X)
		line.Weights = weights
		regress(weighted)
		j.keepCloser(weighted)
	}
	return false
}

// keepCloser moves X to x if the typical residual is smaller there.
func (j *Job) keepCloser(x []float64) {
	spread := func(x []float64) float64 { return j.sample(j.Model, x).Spread(loss.Loss{Kind: loss.Gaussian}) }
	if !(spread(j.X) < spread(x)) {
		j.X = x
	}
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
	var firstWith [256]int // 1 more than the first row with each small count
	for i, observed := range m.Y {
		if count := uint8(int64(observed)); y.whole && float64(count) == observed {
			if first := firstWith[count] - 1; first >= 0 {
				linear.Y[i], weights[i] = linear.Y[first], weights[first]
				continue
			}
			firstWith[count] = i + 1
		}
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

// mayHaveOutliers reports whether the rounds, which resist outliers, are worth
// running from X. For a small problem they always are.
func (j *Job) mayHaveOutliers() bool {
	return refine.CheapToFactor(j.Model.A) && j.Model.A.TotalRows() <= sampleRows || heavyTailed(j.sample(j.Model, j.X))
}
