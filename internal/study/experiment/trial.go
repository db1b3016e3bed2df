package experiment

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/study/diagnose"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/reg"
)

// Outcome is what came of one trial.
type Outcome struct {
	// Error is the relative distance from the truth, up to the model's symmetry.
	// It is +Inf where the program is unbounded, or the data give no answer.
	Error float64
	// Delta is the anchor's correlation with the truth. It is NaN for a fit.
	Delta float64
	// Noise is the mean of |y - f| at the truth.
	Noise float64
	// Proven is 1 if the program's status was proved or the fit was not doubtful, and otherwise 0.
	Proven float64
}

// Exact is the relative error up to which a trial counts as recovered, unless the user says otherwise.
const Exact = 1e-3

// Recipes are the anchors that a Setting can name.
var Recipes = map[string]anchored.Anchor{
	"auto":     {},
	"gradient": anchored.GradientAnchor(nil, nil),
	"hessian":  anchored.HessianAnchor(nil, nil),
}

// Trial draws the problem of a seed, and recovers its truth on one thread.
func (s Setting) Trial(ctx context.Context, seed uint64) (Outcome, error) {
	drawn, err := s.Draw(seed)
	if err != nil {
		return Outcome{}, err
	}
	p := anchored.Problem{Design: drawn.Operator(), Link: drawn.Link, Observed: mat.NewVecDense(drawn.Rows, drawn.Y)}
	o, options := Outcome{Error: math.Inf(1), Delta: math.NaN()}, anchored.Options{Threads: 1, Seed: seed, MaxIter: s.MaxIter}
	if s.Fit {
		err = s.fit(ctx, &o, p, drawn, options)
	} else {
		err = s.solve(ctx, &o, p, drawn, options)
	}
	// A few ReLU observations may all be 0. That draw has failed, and the others go on.
	if errors.Is(err, fault.ErrInput) && kernel.MaxAbs(drawn.Y) == 0 {
		err = nil
	}
	return o, errors.Join(err, ctx.Err())
}

// solve runs (1.6) with the budget that the paper assumes: the truth's own excess, plus the slack.
func (s Setting) solve(ctx context.Context, o *Outcome, p anchored.Problem, drawn *synth.Problem, options anchored.Options) (err error) {
	if r := s.regularizer(); r != nil {
		p.Regularizers = []reg.Regularizer{r}
	}
	program := anchored.SolveOptions{Options: options, Anchor: anchored.GivenAnchor(drawn.Anchor(s.Delta))}
	if s.Anchor != "" {
		program.Anchor = Recipes[s.Anchor]
	}
	e := diagnose.New(p, 0, 1)
	defer e.Close()
	if s.Noise.Level > 0 || s.Outliers > 0 {
		if o.Noise, program.Budget, err = e.Noise(drawn.Truth); err != nil {
			return err
		}
	}
	program.Budget += s.Slack
	solution, err := anchored.Solve(ctx, p, program)
	if err != nil {
		return err
	}
	anchor := solution.Anchor.Flat()
	o.Delta = kernel.Dot(anchor, e.Turn(drawn.Truth, anchor)) / kernel.Norm(drawn.Truth)
	if solution.Status != anchored.Unbounded && !solution.X.IsEmpty() {
		o.Error = drawn.Error(solution.X.Flat())
	}
	if solution.Status == anchored.Optimal || solution.Status == anchored.Unbounded {
		o.Proven = 1
	}
	return nil
}

func (s Setting) fit(ctx context.Context, o *Outcome, p anchored.Problem, drawn *synth.Problem, options anchored.Options) error {
	result, err := anchored.Fit(ctx, p, anchored.FitOptions{Options: options, Sparsity: s.Sparsity})
	if err != nil {
		return err
	}
	if !result.X.IsEmpty() {
		o.Error = drawn.Error(result.X.Flat())
	}
	if result.Verdict != anchored.Doubtful {
		o.Proven = 1
	}
	return nil
}
