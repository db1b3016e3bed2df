package diagnose

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/reg"
	"github.com/anchored/anchored/theory"
)

// mostGradients is the most entries that the matrix of gradients may have.
const mostGradients = 25_000_000

// Geometry sets an anchor beside the truth.
type Geometry struct {
	// Delta is their correlation (1.5), once the truth is turned toward the anchor.
	Delta float64
	// Decided and Inside give the answer of the cone test of section 1.4.
	Decided, Inside bool
	// Evidence is the proof, or the reason that there is none.
	Evidence Evidence
	// Multipliers counts the equations in the proof of Inside. Distance is as in theory.Cone.
	Multipliers int
	Distance    float64
	// Constants are estimated over the anchor's own ascent set, if it is inside and the gradients fit in memory.
	Tau, Varsigma, Complexity theory.Estimate
}

// Evidence says how the cone test was decided.
type Evidence string

// The kinds of evidence.
const (
	ByMultipliers Evidence = "multipliers"
	ByDirection   Evidence = "direction"
	// BySolving stands in for the test where the gradients cannot be held, or the regularisers are several.
	BySolving    Evidence = "solving"
	ByConstraint Evidence = "constraint"
)

// Geometry tests a unit anchor against the truth.
func (e *Equations) Geometry(ctx context.Context, anchor, truth []float64, options anchored.Options) (Geometry, error) {
	truth = e.Turn(truth, anchor)
	unknown := theory.Estimate{Value: math.NaN(), StdErr: math.NaN()}
	g := Geometry{Delta: kernel.Dot(anchor, truth) / kernel.Norm(truth), Distance: math.NaN(), Tau: unknown, Varsigma: unknown, Complexity: unknown}
	free := e.free()
	if kernel.Norm(kernel.Pick(truth, free)) < (1-1e-12)*kernel.Norm(truth) || e.NonNeg && slices.Min(truth) < 0 {
		g.Decided, g.Evidence = true, ByConstraint
		return g, nil
	}
	if set, ok := e.ascentSet(anchor, truth, free); ok {
		err := e.coneTest(ctx, &g, set, truth, options.Seed)
		if !errors.Is(err, theory.ErrUndecided) {
			return g, err
		}
	}
	err := e.solveNoiseless(ctx, &g, anchor, truth, options)
	return g, err
}

// ascentSet states the cone test over the free reals, if it can be made directly.
func (e *Equations) ascentSet(anchor, truth []float64, free []int) (set theory.AscentSet, ok bool) {
	n := e.a.Len()
	if min(n, len(e.Y)) > mostDense || len(e.Y) > mostGradients/n || e.NonNeg && n > mostDense {
		return set, false
	}
	set = theory.AscentSet{Truth: kernel.Pick(truth, free), Anchor: kernel.Pick(anchor, free), Complex: e.turnsFreely()}
	if len(e.Regularizers) == 0 {
		return set, true
	}
	r := e.Regularizers[0]
	if binder, binds := r.(reg.Binder); binds {
		_, cols := e.Design.Dims()
		var err error
		if r, err = binder.Bind(reg.Layout{N: cols, Units: e.a.Units(), Complex: set.Complex}); err != nil {
			return set, false
		}
	}
	// The set scales the anchor's free part to unit length, so the weight must follow.
	set.Regularizer = scaled{r, 1 / kernel.Norm(set.Anchor)}
	// The prox of a composite regulariser is itself an iteration, and too coarse for differences.
	_, composite := r.(problem.Composite)
	return set, len(e.Regularizers) == 1 && e.Support == nil && !composite
}

func (e *Equations) coneTest(ctx context.Context, g *Geometry, set theory.AscentSet, truth []float64, seed uint64) error {
	free := e.free()
	rows, equations, err := e.generators(truth, free)
	if err != nil {
		return err
	}
	cone, err := set.ConeTest(ctx, rows)
	if err != nil {
		return err
	}
	g.Decided, g.Inside, g.Distance, g.Evidence = true, cone.Inside, cone.Distance, ByDirection
	if !cone.Inside {
		return nil
	}
	g.Evidence = ByMultipliers
	g.Multipliers = floats.Count(func(v float64) bool { return v > 0 }, cone.Multipliers[:equations])
	gradients := rows.Slice(0, equations, 0, len(free)).(*mat.Dense)
	// The set has passed its checks, so an error means that it holds no direction: nothing is left to estimate.
	if tau, err := set.Tau(gradients, seed); err == nil && ctx.Err() == nil {
		g.Tau = tau
		g.Varsigma, _ = set.Varsigma(gradients, seed)
		g.Complexity, _ = set.Rademacher(gradients, seed)
	}
	return ctx.Err()
}

// scaled is a regulariser times a factor.
type scaled struct {
	r      reg.Regularizer
	factor float64
}

func (s scaled) Value(x []float64) float64        { return s.factor * s.r.Value(x) }
func (s scaled) Prox(dst, v []float64, t float64) { s.r.Prox(dst, v, s.factor*t) }

// generators returns the gradients of the measured equations over the free reals,
// and their number. The normals of the active bounds x >= 0 follow them.
func (e *Equations) generators(truth []float64, free []int) (*mat.Dense, int, error) {
	convex, _, err := e.convex()
	if err != nil {
		return nil, 0, err
	}
	all, err := theory.Gradients(e.Design, convex, truth)
	if err != nil {
		return nil, 0, err
	}
	data := all.RawMatrix().Data[:0]
	for m, y := range e.Y {
		if !math.IsNaN(y) {
			data = append(data, kernel.Pick(all.RawRowView(m), free)...)
		}
	}
	equations := len(data) / len(free)
	for k, i := range free {
		if e.NonNeg && truth[i] == 0 {
			normal := make([]float64, len(free))
			normal[k] = -1
			data = append(data, normal...)
		}
	}
	return mat.NewDense(len(data)/len(free), len(free), data), equations, nil
}

// solveNoiseless decides the cone test by its meaning: the anchor is inside when
// the program on the truth's own observations returns the truth.
func (e *Equations) solveNoiseless(ctx context.Context, g *Geometry, anchor, truth []float64, options anchored.Options) error {
	p := e.Problem
	p.Observed = mat.NewVecDense(len(e.Y), e.Predict(truth))
	options.Tol = 1e-6
	result, err := anchored.Solve(ctx, p, anchored.SolveOptions{Options: options, Anchor: anchored.GivenAnchor(anchor)})
	if err != nil {
		return err
	}
	g.Evidence, g.Decided = BySolving, result.Status == anchored.Optimal || result.Status == anchored.Unbounded
	g.Inside = result.Status == anchored.Optimal && e.Error(result.X.Flat(), truth) < 100*options.Tol
	return ctx.Err()
}
