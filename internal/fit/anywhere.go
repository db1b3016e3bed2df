package fit

import (
	"math"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/fit/reanchor"
	"github.com/anchored/anchored/internal/fit/refine"
)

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

// roughAnchor sets X to the best of the paper's recipes, for a link of one unit.
func (j *Job) roughAnchor(m *refine.Model) {
	j.Stage(AnchorStage, false, j.X, func() refine.Outcome {
		copy(j.X, anchor.Rough(m.Monitor, &m.Equations))
		return anchorOutcome(m, j.X)
	})
}
