package fit

import (
	"math"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/fit/reanchor"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

func init() {
	Register(Route{Applies: func(*Job) bool { return true }, Run: func(j *Job) (*Result, error) {
		if err := j.Start(); err != nil {
			return nil, err
		}
		if !j.ConvexOnly {
			j.Finish()
		}
		return j.Judge(), nil
	}})
}

// Start brings X near the answer: it builds an anchor, re-anchors and, where
// that stalls, searches harder.
func (j *Job) Start() error {
	switch {
	case j.Model.Link.Traits().Radial:
		return j.startRadial()
	case meanRange(j.Model).monotone:
		return j.startMonotone()
	}
	return j.startAnywhere()
}

// Reanchor runs the convex rounds from X.
func (j *Job) Reanchor() error {
	m, err := j.convexModel()
	if err != nil {
		return err
	}
	j.Converged = j.rounds(reanchor.New(m), j.X).Converged
	return nil
}

// rounds re-anchors x. Where a descent will follow, they need only come close.
func (j *Job) rounds(s *reanchor.Splitting, x []float64) refine.Outcome {
	options := reanchor.Options{Enough: 1e-3, MaxRounds: 100}
	if j.ConvexOnly || s.HasCost() {
		options = reanchor.Options{Enough: j.tol() / 100, Patience: 30, MaxRounds: 2000}
	}
	if s.HasCost() && !j.KeepPenalty {
		s.Penalty = s.Absolute().PenaltyAt(x)
	}
	return j.Stage(reanchor.StageName, true, x, func() refine.Outcome { return s.Rounds(x, options) })
}

// convexModel states the equations as the rounds take them: a radial link in
// amplitudes, and a generalised linear model through its transform.
func (j *Job) convexModel() (*refine.Model, error) {
	m := j.Model.With(loss.Loss{Kind: loss.Gaussian})
	if m.Link.Traits().Radial {
		m.Y, m.Link = anchor.Amplitudes(&m.Equations), link.Abs()
		return m, nil
	}
	convex, err := m.Convex()
	if err != nil {
		return nil, err
	}
	m.Equations, m.Wall = *convex, 0
	return m, nil
}

// fromUsersAnchor sets X to the multiple of the user's anchor that best fits m,
// after whitening it if that fits better: an anchor may be a guess at x, or a
// sum of gradients.
func (j *Job) fromUsersAnchor(m *refine.Model) error {
	direction, err := j.Anchor()
	if err != nil {
		return err
	}
	j.guide = direction
	j.Stage(AnchorStage, false, j.X, func() refine.Outcome {
		absolute := m.With(loss.Loss{Kind: loss.Laplace})
		out := refine.Outcome{Start: absolute.Value(j.X), Loss: math.Inf(1)}
		whitened, white := append([]float64(nil), direction...), anchor.NewWhitener(&m.Equations)
		white.WhitenGradient(whitened)
		white.Unwhiten(whitened)
		for _, x := range [][]float64{append([]float64(nil), direction...), whitened} {
			m.ZeroFixed(x)
			if value := rescale(absolute, x); value < out.Loss {
				out.Loss = value
				copy(j.X, x)
			}
		}
		return out
	})
	return nil
}

// rescale multiplies x so that its blocks are as long as the observations
// suggest, and returns the loss there.
func rescale(m *refine.Model, x []float64) float64 {
	squares := []float64{0}
	m.A.Pass(nil, squares, x, func(_, _ int, z, sums []float64) { sums[0] += kernel.Dot(z, z) })
	if squares[0] > 0 {
		kernel.Scale(x, problem.BlockScale(&m.Equations)*math.Sqrt(float64(m.A.TotalRows())/squares[0]))
	}
	return m.Value(x)
}

// randomPoint draws a point whose blocks are about as long as they should be. Odd
// streams give blocks of random directions, and even ones a plain direction.
func (j *Job) randomPoint(s *reanchor.Splitting, x []float64, stream int) {
	if stream%2 == 1 {
		s.Metric.Unwhiten(x, j.normals(s.Metric.Dim(), stream))
	} else {
		copy(x, j.plainDirection(s.Model, stream))
	}
	rescale(s.Model, x)
}

// plainDirection draws a point to which each free column adds about as much.
func (j *Job) plainDirection(m *refine.Model, stream int) []float64 {
	x := j.normals(m.A.Len(), stream)
	m.Diagonal(nil).Unwhiten(x, x)
	return x
}

func (j *Job) normals(n, stream int) []float64 {
	v, random := make([]float64, n), j.Random(stream)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}
