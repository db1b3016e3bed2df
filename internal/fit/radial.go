package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/reanchor"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// DescentStage lowers the amplitudes' misfit, to see where a start leads.
const DescentStage = "descent"

// startRadial is Start for phase retrieval. It works on the amplitudes, with
// rows scaled to equal length.
func (j *Job) startRadial() error {
	m, err := j.convexModel()
	if err != nil {
		return err
	}
	if scaling := problem.Equilibrate(m.A); scaling.Balanced {
		m.Weights = make([]float64, len(scaling.RowStep))
		typical := m.Sum(func(i int, _ float64) float64 { return scaling.RowStep[i] }) / m.Count()
		for i, square := range scaling.RowStep {
			m.Weights[i] = typical / square
		}
	}
	coarse := m.With(m.Loss)
	if j.Anchor == nil || !j.ConvexOnly {
		coarse.A = j.roundDesign(m)
	}
	if j.Anchor == nil {
		j.Stage(AnchorStage, false, j.X, func() refine.Outcome { return j.spectralAnchor(coarse) })
	} else if err := j.fromUsersAnchor(m); err != nil {
		return err
	}
	j.faceConstraints()
	if j.descendsDirectly(coarse) {
		return nil
	}
	s := reanchor.New(m)
	if len(m.Terms) == 0 && m.Weights == nil {
		j.Metric = s.Metric
	}
	j.Converged = j.rounds(s, j.X).Converged
	if !j.ConvexOnly {
		j.search(s)
	} else if c := j.assess(attempt{model: m, x: j.X}); !c.trusted && !j.roundsAgree(s, c) {
		j.Doubt = "the rounds stalled with residuals as large as a failed search leaves: allow the steps that are not convex, or add equations"
	}
	return nil
}

// roundDesign returns the design in as few bits as the start and the descent can bear.
func (j *Job) roundDesign(m *refine.Model) *design.Design {
	if rough := m.Equations; m.Weights == nil && !j.ConvexOnly && !refine.CheapToFactor(m.A) {
		// Correlated columns would magnify the rounding.
		if rough.A = m.A.Rough(); rough.A != m.A && !anchor.NeedsWhitening(&rough) {
			j.rounded, j.halved = rough.A, true
			return j.rounded
		}
	}
	j.rounded = m.A.Coarse()
	return j.rounded
}

// roundsAgree reports whether the rounds lead to the candidate from a random point too.
func (j *Job) roundsAgree(s *reanchor.Splitting, c candidate) bool {
	const tries = 2
	x := make([]float64, len(c.x))
	for try := 0; try < tries && c.canBeBorneOut(); try++ {
		j.randomPoint(s, x, 2*try+1)
		j.Stage(reanchor.StageName, true, x, func() refine.Outcome { return s.Rounds(x, reanchor.Options{MaxRounds: 100}) })
		if correlation(s.Model, c.x, x) > sameAnswer {
			return true
		}
	}
	return false
}

// spectralAnchor sets X to the top eigenvector of the reweighted Hessian. That is
// blind to an x along which all rows agree, as they do in a design that is far
// from centred, so the design's leading direction is tried too.
func (j *Job) spectralAnchor(m *refine.Model) refine.Outcome {
	const powerSteps = 3
	tol := 0.01
	if !j.ConvexOnly && !refine.CheapToFactor(m.A) && m.Count() >= 3*float64(m.Free()) {
		tol = 0.1 // with so many equations a pass gains more in the descent
	}
	copy(j.X, anchor.SpectralWithin(m.Monitor, &m.Equations, tol))
	if anchor.NewWhitener(&m.Equations).Full() {
		leading, columns := j.plainDirection(m, 0), m.Diagonal(nil)
		for range powerSteps {
			m.A.Pass(leading, nil, slices.Clone(leading), nil)
			columns.Precondition(leading, leading)
		}
		if absolute := m.With(loss.Loss{Kind: loss.Laplace}); rescale(absolute, leading) < absolute.Value(j.X) {
			copy(j.X, leading)
		}
	}
	return anchorOutcome(m, j.X)
}

// anchorOutcome compares the loss at x with that at 0.
func anchorOutcome(m *refine.Model, x []float64) refine.Outcome {
	atZero := m.Mean()(make([]float64, m.A.Width()), make([]float64, m.A.Width()))
	start := m.Sum(func(i int, y float64) float64 {
		value, _, _ := m.Loss.At(atZero, y)
		return m.Weight(i) * value
	})
	return refine.Outcome{Start: start, Loss: m.Gradient(nil, nil, x).Total()}
}

// faceConstraints picks the sign of X that non-negativity keeps more of.
func (j *Job) faceConstraints() {
	if j.Model.NonNeg && signedSquares(j.X) < 0 {
		kernel.Scale(j.X, -1)
	}
}

// descendsDirectly tries L-BFGS from the anchor, where factoring the design would
// cost more than that. It reports whether X has come near the answer: it fits well,
// or it has no outliers and a random start leads to it too.
func (j *Job) descendsDirectly(m *refine.Model) bool {
	const patience, coarsest = 150, 1e-7
	if j.ConvexOnly || refine.CheapToFactor(m.A) || len(m.Terms) > 0 {
		return false
	}
	options := refine.Options{Stage: DescentStage, MaxIter: patience, Tol: 0.03, Enough: max(j.enough(), coarsest)}
	if white := anchor.NewWhitener(&m.Equations); white.Full() {
		j.correlated = true
		options.Metric = refine.Preconditioner(func(v []float64) {
			white.WhitenGradient(v)
			white.Unwhiten(v)
		})
	}
	descend := func(x []float64) refine.Outcome {
		return j.Stage(DescentStage, false, x, func() refine.Outcome {
			if j.halved {
				return refine.RoughLBFGS(m, j.Model.A, x, options)
			}
			return refine.LBFGS(m, x, options)
		})
	}
	x := slices.Clone(j.X)
	if out := descend(x); out.Fits {
		j.Model.Weights, j.met = m.Weights, options.Enough < j.tol()
	} else if c := j.assess(attempt{model: m, x: x}); !c.trusted && !j.stopped() {
		if !out.Converged || heavyTailed(c.sample) {
			return false
		}
		other := j.plainDirection(m, 1)
		rescale(m, other)
		if descend(other); correlation(m, x, other) < sameAnswer {
			return false
		}
	}
	j.X, j.Metric = x, options.Metric
	return true
}

// candidate is a local minimum of the amplitudes' misfit.
type candidate struct {
	attempt
	// misfit is the sum of absolute residuals.
	misfit float64
	exact  bool
	// trusted is set if the residuals are smaller than a failed search leaves.
	trusted bool
	// ceiling is an amplitude that only outliers exceed.
	ceiling float64
}

// canBeBorneOut reports whether it would mean anything for two starts to end at
// the candidate. With few spare equations all may lead to one wrong answer.
func (c candidate) canBeBorneOut() bool { return c.sample.Rows > 1.3*c.sample.Freedom+3 }

func (j *Job) assess(a attempt) candidate {
	if a.sample == nil {
		a.sample = j.sample(a.model, a.x)
	}
	s := a.sample
	c := candidate{attempt: a, exact: j.fitsExactly(&a), ceiling: math.Inf(1)}
	amplitudes := make([]float64, 0, len(s.Y))
	for i, b := range s.Y {
		root := math.Sqrt(s.Weight[i])
		c.misfit += root * math.Abs(s.Mean[i]-b)
		amplitudes = append(amplitudes, root*b)
	}
	if len(amplitudes) == 0 {
		return c
	}
	slices.Sort(amplitudes)
	lower, upper := amplitudes[len(amplitudes)/4], amplitudes[len(amplitudes)*3/4]
	if upper > 0 && a.model.A.HasRows() {
		c.ceiling = 4 * upper
	}
	spread := s.Spread(loss.Loss{Kind: loss.Gaussian})
	c.trusted = c.exact || spread < trustedSpread(s.Rows, s.Freedom)*(upper-lower)
	return c
}

// trustedSpread is the residuals' spread, over the amplitudes' interquartile
// range, below which a fit is too good for a failed search. Such a search has
// about two choices for each equation, and spends them on the spare ones.
func trustedSpread(rows, freedom float64) float64 {
	const marginBits = 8
	if !(rows > freedom) {
		return 0
	}
	return 0.5 * math.Exp2(-(rows+marginBits)/(rows-freedom))
}
