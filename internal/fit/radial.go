package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/anchor"
	"github.com/anchored/anchored/internal/kernel"
	"github.com/anchored/anchored/internal/loss"
	"github.com/anchored/anchored/internal/problem"
	"github.com/anchored/anchored/internal/reanchor"
	"github.com/anchored/anchored/internal/refine"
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
		for i, square := range scaling.RowStep {
			m.Weights[i] = 1 / square
		}
	}
	if j.Anchor != nil {
		if err := j.fromUsersAnchor(m); err != nil {
			return err
		}
	} else {
		j.Stage(AnchorStage, false, j.X, func() refine.Outcome {
			copy(j.X, anchor.Spectral(m.Monitor, &j.Model.Equations))
			return anchorOutcome(m, j.X)
		})
	}
	j.faceConstraints()
	if j.descendsDirectly(m) {
		return nil
	}
	s := reanchor.New(m)
	if len(m.Terms) == 0 && m.Weights == nil {
		j.Metric = s.Metric
	}
	j.Converged = j.rounds(s, j.X).Converged
	if !j.ConvexOnly {
		j.search(s)
	} else if c := j.assess(attempt{model: m, x: j.X}); !c.trusted {
		j.Doubt = "the rounds stalled with residuals as large as a failed search leaves: allow the steps that are not convex, or add equations"
	}
	return nil
}

// anchorOutcome compares the loss at x with that at 0, where passes are cheap.
func anchorOutcome(m *refine.Model, x []float64) refine.Outcome {
	atZero, mean, block := 0.0, m.Mean(), make([]float64, 2*m.A.Width())
	atZero = mean(block[:m.A.Width()], block[m.A.Width():])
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
// cost more than that. It reports whether X has come near the answer.
func (j *Job) descendsDirectly(m *refine.Model) bool {
	if j.ConvexOnly || refine.CheapToFactor(m.A) || len(m.Terms) > 0 || m.Weights != nil || anchor.NewWhitener(&m.Equations).Full() {
		return false
	}
	const patience = 150
	x := slices.Clone(j.X)
	out := j.Stage(DescentStage, false, x, func() refine.Outcome {
		return refine.LBFGS(m, x, refine.Options{Stage: DescentStage, MaxIter: patience, Tol: 0.03, Enough: j.enough()})
	})
	if !out.Fits && !j.stopped() && !j.assess(attempt{model: m, x: x}).trusted {
		return false
	}
	j.X = x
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
	Debug("assess", spread/(upper-lower), s.Rows/s.Freedom, c.misfit)
	c.trusted = c.exact || spread < trustedSpread(s.Rows/s.Freedom)*(upper-lower)
	return c
}

var Debug = func(...any) {}

// trustedSpread is the residuals' spread, over the amplitudes' interquartile
// range, below which a fit is too good for a failed search. The ratio is that of
// equations to unknowns.
func trustedSpread(ratio float64) float64 {
	if !(ratio > 1) {
		return 0
	}
	return 0.5 * math.Exp2(-1/(1-1/ratio))
}
