package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/passing"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// estimateError returns the expected relative error of X, or NaN if the data set no bound on it.
func (c *inquiry) estimateError() float64 {
	if found := c.Calibration; found != nil && found.Kept != 0 {
		// The noise in the rows leaves out what the fitted instrument adds.
		return found.Spread
	}
	spare := c.spare()
	switch {
	case c.Holds() && c.Regularised:
		return max(c.Uncertainty, c.Residual)
	case c.Model.HasCost():
		return c.byRefitting()
	case c.Undetermined || c.Escapes || c.inliers <= float64(c.determined):
		return math.NaN()
	case c.Holds():
		return max(c.Uncertainty, c.Residual)
	case spare <= 0 || kernel.MaxAbs(c.X) == 0:
		return math.NaN()
	}
	// Few spare rows may be close by luck. This is about the mean of the deviation that they leave possible.
	luck := math.Sqrt(spare / max(spare-1.5, spare/3))
	deviation := math.Sqrt(c.dispersion() * (c.inliers - float64(c.determined)) / spare)
	switch {
	case c.factor != nil:
		return c.byPosterior(luck * deviation * c.byFactor())
	case c.scatter > 0 && c.fit.Basis == nil && !c.IsPicture():
		return c.byPosterior(luck * deviation * math.Sqrt(c.scatter) / kernel.Norm(c.X))
	}
	return c.byPosterior(luck * c.bySandwich())
}

// spare counts the rows from which the noise shows.
func (c *inquiry) spare() float64 { return c.inliers - c.silent - float64(c.determined) }

// byFactor draws errors from the covariance that noise of dispersion 1 gives, in no pass.
func (c *inquiry) byFactor() (mean float64) {
	// So many make the mean good to an eighth, even if one direction has all the error.
	const draws = 32
	random, white, step := c.fit.Random(-4), make([]float64, c.factor.Rank()), make([]float64, len(c.X))
	for range draws {
		for i := range white {
			white[i] = random.NormFloat64()
		}
		c.factor.Unwhiten(step, white)
		mean += c.sizeOfStep(step) / draws
	}
	return mean
}

// sign is that of a row in one draw of the wild bootstrap, however rows are shared out.
func (c *inquiry) sign(draw, row int) float64 {
	return problem.Sign(uint64(draw), c.Model.A.FirstRow()+row)
}

// inflation undoes the shrinking of the residuals by the fit.
func (c *inquiry) inflation() float64 {
	return math.Sqrt((c.inliers - c.silent) / max(c.spare(), 1))
}

// bySandwich gives the rows' pulls random signs, and measures how far that would
// move X. It holds whatever the noise is, and needs no matrix.
func (c *inquiry) bySandwich() float64 {
	// One draw has about as many independent parts as X has, and so many make it good to a fifth.
	const enoughParts, mostDraws = 256, 12
	m := c.tangent
	if m == nil {
		m = c.tangentModel()
	}
	draws, size := min(enoughParts/len(c.X)+1, mostDraws), 0.0
	solve, mean, w := c.conjugateGradients(m), m.Mean(), m.A.Width()
	pull, step := make([]float64, len(c.X)), make([]float64, len(c.X))
	for draw := range draws {
		m.Visit(pull, make([]float64, w), c.X, func(lo, hi int, z, slope []float64) {
			for i := lo; i < hi; i++ {
				block := z[(i-lo)*w:][:w]
				value, _, weight := m.Loss.At(mean(slope, block), m.Y[i])
				force := 0.0
				if m.Weight(i) > 0 && value > 0 {
					// The deviance residual, which stays finite where a mean nears a pole of the loss.
					force = c.sign(draw, i) * m.Weight(i) * math.Sqrt(2*value*weight)
				}
				kernel.ScaleTo(block, force, slope)
			}
		})
		m.ZeroFixed(pull)
		solve(step, pull)
		size += c.sizeOfStep(step) / float64(draws)
	}
	return c.inflation() * size
}

// sizeOfStep is the relative size of a step from X, less its part along the model's symmetries.
func (c *inquiry) sizeOfStep(step []float64) float64 {
	const short = 1e-4
	if kernel.MaxAbs(step) == 0 {
		return 0
	}
	share := short * kernel.Norm(c.X) / kernel.Norm(step)
	return c.fit.Distance(c.Candidate, floats.AddScaledTo(make([]float64, len(step)), c.X, share, step)) / share
}

// conjugateGradients returns a rough solver for the Gauss-Newton matrix. The step
// only grows as it goes, so it stops when the step has about reached its length.
func (c *inquiry) conjugateGradients(m *objective.Model) func(step, pull []float64) {
	const mostSteps, stillGrowing = 100, 1.05
	rough := m.With(m.Loss)
	if c.Rounded != nil {
		rough.A = c.Rounded
	}
	product, columns := rough.Curvature(c.X), m.Diagonal(nil)
	cg := linalg.CG{Precondition: columns.Precondition, Tol: 1e-3, MaxIter: mostSteps, Apply: func(dst, v []float64) {
		product(dst, v)
		m.ZeroFixed(dst)
	}}
	return func(step, pull []float64) {
		var last, before float64
		cg.Stop = func() bool {
			length := kernel.Norm(step)
			grown := length > 0 && length < stillGrowing*last && last < 2*before
			last, before = length, last
			return grown || m.Monitor.Stop()
		}
		clear(step)
		cg.Solve(step, pull)
	}
}

// byRefitting serves a regulariser, whose corners no matrix describes. It fits the
// means of X plus the residuals with random signs, and measures how far X moves.
// That has the noise in it, and as much of the regulariser's bias as a second dose adds.
func (c *inquiry) byRefitting() float64 {
	const steps, roughly = 25, 0.3
	m := c.Model.With(c.Model.Loss)
	if kernel.MaxAbs(c.X) == 0 || m.Loss.Kind == loss.Binomial {
		return math.NaN()
	}
	m.Y = slices.Clone(m.Y)
	for i, y := range m.Y {
		if !c.isInlier(&m.Equations, i) {
			continue
		}
		m.Y[i] = c.means[i] + c.sign(0, i)*(y-c.means[i])
		if kind := m.Loss.Kind; kind == loss.Poisson || kind == loss.Amplitude {
			root := math.Sqrt(max(c.means[i]+m.Loss.Shift, 0))
			m.Y[i] = math.Pow(root+c.sign(0, i)*(math.Sqrt(max(y+m.Loss.Shift, 0))-root), 2) - m.Loss.Shift
		}
	}
	x := slices.Clone(c.X)
	descent.Minimize(m, x, descent.Options{Stage: state.LikelihoodStage, MaxIter: steps, Tol: roughly, Metric: c.Metric})
	return c.fit.Distance(c.Candidate, x)
}

// byPosterior lets message passing revise an estimate that is too large for the
// model to be linear across it. That also sees a false minimum, and hidden gross errors.
func (c *inquiry) byPosterior(linear float64) float64 {
	// Beyond mostRows the work would outweigh the fit's.
	const mostRows = 1 << 16
	m := c.Model
	if !(linear > verdict.LinearTo) || c.fit.ConvexOnly || c.Regression || c.AtPhotonLimit() || m.NonNeg || m.A.TotalRows() > mostRows {
		return linear
	}
	curve, ok := passing.CurveOf(m)
	if !ok || !passing.Suits(&m.Equations) {
		return linear
	}
	before := c.fit.Passes()
	posterior := passing.Assess(m.Monitor, &m.Equations, curve, c.X, c.outlying, float64(c.determined))
	if posterior == nil {
		return linear
	}
	c.fit.Record(state.Stage{Name: passing.StageName, Iterations: posterior.Steps, Passes: c.fit.Passes() - before})
	spread := make([]float64, len(c.X))
	for i, variance := range posterior.Variances {
		spread[i] = problem.Sign(0, i) * math.Sqrt(variance)
	}
	apart, around, size := c.fit.Distance(c.Candidate, posterior.X), c.fit.Relative(c.Candidate, spread), c.fit.Relative(c.Candidate, posterior.X)
	return max(linear, math.Hypot(apart, around)/math.Hypot(size, around))
}

// misplaced returns the relative error that a wrong choice of support adds. An entry
// no larger than the noise's best among so many is likely to stand in another's place.
func misplaced(c *state.Candidate, set pursuit.Sparse, r *Report) float64 {
	spare, squares := r.Inliers-r.Silent-r.Freedom, 0.0
	bar := math.Log(float64(set.Groups-set.Count+1)) + float64(set.Size)
	for _, g := range set.Support(c.X) {
		entry, significance := c.X[g*set.Size:][:set.Size], 0.0
		for i, value := range entry {
			if deviation := r.StdErr[g*set.Size+i]; deviation > 0 {
				significance += value * value / (deviation * deviation)
			}
		}
		// The tail of Student's law, in nats.
		surprise := spare * math.Log1p(significance/(r.Inliers-r.Freedom)) / 2
		squares += kernel.Dot(entry, entry) / (1 + math.Exp(surprise-bar))
	}
	return math.Sqrt(squares) / kernel.Norm(c.X)
}
