package fit

import (
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/evidence"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func modelOf(t *testing.T, p *synth.Problem) *objective.Model {
	p.Y = p.Evaluate(p.Truth)
	a := design.New(p.Operator(), design.Config{Threads: 1})
	return &objective.Model{Equations: problem.Equations{A: a, Link: p.Link, Y: p.Y}, Loss: noise.Squares, Monitor: monitor.New(t.Context(), a, monitor.Settings{})}
}

// judgedAtTheTruth leaves the verdict nothing to doubt but whether the data single X out.
func judgedAtTheTruth(t *testing.T, p *synth.Problem) verdict.Assessment {
	m := modelOf(t, p)
	c := state.NewCandidate(m, slices.Clone(p.Truth))
	c.Converged = true
	return verdict.Judge(evidence.Gather(state.New(m, state.Options{}), c).Evidence)
}

func TestAZeroResidualIsNotEnoughForExact(t *testing.T) {
	square := func(isComplex bool, rows, cols int) synth.Spec {
		return synth.Spec{Rows: rows, Cols: cols, Complex: isComplex, Link: link.Square()}
	}
	asDrawn := func(*synth.Problem) {}
	realRows := func(p *synth.Problem) {
		for i := 1; i < len(p.A); i += 2 {
			p.A[i] = 0
		}
	}
	twoBlocks := func(p *synth.Problem) {
		for i := range p.A {
			if row, col := i/len(p.Truth), i%len(p.Truth); row%2 != 2*col/len(p.Truth) {
				p.A[i] = 0
			}
		}
	}
	for _, c := range []struct {
		name   string
		spec   synth.Spec
		alter  func(*synth.Problem)
		reason string
	}{
		{"fewer equations than unknowns", square(false, 8, 10), asDrawn, "too few"},
		{"every sign pattern fits", square(false, 10, 10), asDrawn, "a wrong answer could meet them"},
		{"as many equations as complex freedoms", square(true, 19, 10), asDrawn, "a wrong answer could meet them"},
		{"repeated rows", square(false, 10, 10), func(p *synth.Problem) { p.RepeatRows(50) }, "10 distinct"},
		{"a real design", square(true, 80, 10), realRows, "conjugate"},
		{"two real blocks", square(false, 80, 10), twoBlocks, "independent groups"},
		{"two complex blocks", square(true, 120, 10), twoBlocks, "undetermined"},
		{"too few active rows", synth.Spec{Rows: 24, Cols: 20, Link: link.ReLU()}, asDrawn, "undetermined"},
		{"a repeated column", square(false, 80, 10), func(p *synth.Problem) { p.RepeatColumns(1) }, "depend on each other"},
		{"a repeated column, too many to factor", square(false, 4600, 300), func(p *synth.Problem) { p.RepeatColumns(1) }, "depend on each other"},
	} {
		p := synth.New(c.spec)
		c.alter(p)
		if r := judgedAtTheTruth(t, p); r.Verdict != verdict.Doubtful || !strings.Contains(r.Reason.Text, c.reason) {
			t.Errorf("%s: %s, because %s", c.name, r.Verdict, r.Reason.Text)
		}
	}
	for _, spec := range []synth.Spec{square(false, 14, 10), square(true, 25, 10), square(false, 4600, 300), {Rows: 11, Cols: 10, Link: link.Exp()}} {
		if r := judgedAtTheTruth(t, synth.New(spec)); r.Verdict != verdict.Exact {
			t.Errorf("%d x %d: %s, because %s", spec.Rows, spec.Cols, r.Verdict, r.Reason.Text)
		}
	}
}

func TestExactNeedsASmallErrorInTheUsersUnits(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 60, Cols: 5, Link: link.Linear()})
	for m := range p.Rows {
		p.A[m*p.Cols] *= 1e-6
	}
	model := modelOf(t, p)
	for m, y := range p.Y {
		p.Y[m] = float64(float32(y))
	}
	r, err := Run(model, state.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if p.Error(r.X) < 1e-5 || r.Verdict != verdict.Plausible {
		t.Errorf("error %g is called %s", p.Error(r.X), r.Verdict)
	}
}

func TestChoosingTheNoiseNeverRaisesTheChosenLoss(t *testing.T) {
	for seed := range uint64(12) {
		g := []link.Link{link.Square(), link.ReLU(), link.Exp()}[seed%3]
		p := synth.New(synth.Spec{Rows: 60, Cols: 8, Link: g, Seed: seed})
		c := state.NewCandidate(modelOf(t, p), slices.Clone(p.Truth))
		c.Model.Y = synth.Noise{Kind: synth.Laplace, Level: 0.3}.Apply(p.Y, seed)
		synth.Spoil(c.Model.Y, 0.1, seed)
		noise.Choose(state.New(c.Model, state.Options{}), c)
		if before, after := c.Model.Value(p.Truth), c.Model.Value(c.X); !(after <= before) {
			t.Errorf("seed %d: the %v loss went from %g to %g", seed, c.Model.Loss.Kind, before, after)
		}
	}
}
