package descent

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/num/nnls"
)

// bounds keeps Newton's steps within the constraints on x. At first it holds the
// entries that press on a bound, and projects the rest of the step.
type bounds struct {
	constraints []problem.Term
	orthant     bool
	// exact is set once each step is the optimum of its quadratic model over x >= 0.
	exact bool
	// clipped is set if a projection has changed a point since the last step began.
	clipped  bool
	pressing []bool
	scratch  []float64
}

func newBounds(m *objective.Model) bounds {
	n := m.A.Len()
	direct := slices.DeleteFunc(problem.Constraints(m.Terms, n), func(t problem.Term) bool { return t.Map != nil })
	return bounds{constraints: direct, orthant: m.NonNeg && len(direct) == 1, pressing: make([]bool, n), scratch: make([]float64, n)}
}

func (b *bounds) confine(x []float64) {
	for _, term := range b.constraints {
		copy(b.scratch, x)
		term.Nearest(x, b.scratch)
		b.clipped = b.clipped || !slices.Equal(x, b.scratch)
	}
}

// held marks the entries that a constraint stops from going downhill.
func (b *bounds) held(x, gradient []float64) []bool {
	const nudge, rounding = 1e-6, 1e-14
	if clear(b.pressing); b.exact || len(b.constraints) == 0 {
		return b.pressing
	}
	length := nudge * cmp.Or(kernel.Norm(x), 1) / cmp.Or(kernel.Norm(gradient), 1)
	downhill := floats.AddScaledTo(make([]float64, len(x)), x, -length, gradient)
	b.confine(downhill)
	for i, c := range downhill {
		b.pressing[i] = c == x[i] && math.Abs(length*gradient[i]) > rounding*math.Abs(c)
	}
	b.clipped = false
	return b.pressing
}

// becomeExact turns to exact steps, and says so, if projected ones are still cut
// short when they settle or after many. Between correlated columns they zigzag.
func (b *bounds) becomeExact(settled bool, steps int) bool {
	const patience = 10
	if b.exact || !b.orthant || !b.clipped || !settled && steps < patience {
		return false
	}
	b.exact = true
	return true
}

// solveInOrthant overwrites force with the d that minimises |L^T d|^2/2 - <force, d>
// subject to x + scale d >= 0 in all but the first few entries. Those are eliminated:
// whatever the others are, they can cancel their own rows of L^T d - L^-1 force.
func solveInOrthant(ctx context.Context, lower, force, x, scale []float64, free int) (err error) {
	n, rest := len(x), len(x)-free
	linalg.SolveLower(lower, n, force)
	corner := make([]float64, rest*rest)
	for i := range rest {
		copy(corner[i*rest:], lower[(free+i)*n+free:][:i+1])
	}
	if rest > 0 {
		err = stepInOrthant(ctx, corner, force[free:], x[free:], scale[free:])
	}
	for i := free - 1; i >= 0; i-- {
		for j := i + 1; j < n; j++ {
			force[i] -= lower[j*n+i] * force[j]
		}
		force[i] /= lower[i*n+i]
	}
	return err
}

// stepInOrthant overwrites force with the d that minimises |L^T d - force| subject to
// x + scale d >= 0. With u = x/scale + d that is non-negative least squares.
func stepInOrthant(ctx context.Context, lower, force, x, scale []float64) error {
	n := len(x)
	from, target := make([]float64, n), slices.Clone(force)
	for i := range n {
		if scale[i] > 0 {
			from[i] = x[i] / scale[i]
			kernel.Axpy(target, from[i], lower[i*n:][:n])
		}
	}
	cone := nnls.New(mat.NewDense(n, n, lower))
	err := cone.Project(ctx, make([]float64, n), target)
	for i, u := range cone.Weights() {
		if force[i] = u - from[i]; u == 0 {
			force[i] *= 1 + 1e-15 // just past the bound, so that rounding leaves nothing of this entry
		}
	}
	return err
}
