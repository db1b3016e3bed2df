package fit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

// jobAtTheTruth leaves the verdict nothing to doubt but whether the data single X out.
func jobAtTheTruth(t *testing.T, p *synth.Problem) *Job {
	p.Y = p.Evaluate(p.Truth)
	a := design.New(p.Operator(), design.Config{Threads: 1})
	j := NewJob(&problem.Equations{A: a, Link: p.Link, Y: p.Y}, monitor.New(t.Context(), a, monitor.Settings{}), Options{})
	j.X, j.Converged = slices.Clone(p.Truth), true
	return j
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
		if r := jobAtTheTruth(t, p).Judge(); r.Verdict != Doubtful || !strings.Contains(r.Reason, c.reason) {
			t.Errorf("%s: %s, because %s", c.name, r.Verdict, r.Reason)
		}
	}
	for _, spec := range []synth.Spec{square(false, 14, 10), square(true, 25, 10), square(false, 4600, 300), {Rows: 11, Cols: 10, Link: link.Exp()}} {
		if r := jobAtTheTruth(t, synth.New(spec)).Judge(); r.Verdict != Exact {
			t.Errorf("%d x %d: %s, because %s", spec.Rows, spec.Cols, r.Verdict, r.Reason)
		}
	}
}

func TestExactNeedsASmallErrorInTheUsersUnits(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 60, Cols: 5, Link: link.Linear()})
	for m := range p.Rows {
		p.A[m*p.Cols] *= 1e-6
	}
	j := jobAtTheTruth(t, p)
	for m, y := range p.Y {
		p.Y[m] = float64(float32(y))
	}
	r, err := j.Run()
	if err != nil {
		t.Fatal(err)
	}
	if p.Error(r.X) < 1e-5 || r.Verdict != Plausible {
		t.Errorf("error %g is called %s", p.Error(r.X), r.Verdict)
	}
}

func TestFinishNeverRaisesTheChosenLoss(t *testing.T) {
	for seed := range uint64(12) {
		g := []link.Link{link.Square(), link.ReLU(), link.Exp()}[seed%3]
		p := synth.New(synth.Spec{Rows: 60, Cols: 8, Link: g, Seed: seed})
		j := jobAtTheTruth(t, p)
		j.Model.Y = synth.Noise{Kind: synth.Laplace, Level: 0.3}.Apply(p.Y, seed)
		synth.Spoil(j.Model.Y, 0.1, seed)
		j.Finish()
		if before, after := j.Model.Value(p.Truth), j.Model.Value(j.X); !(after <= before) {
			t.Errorf("seed %d: the %v loss went from %g to %g", seed, j.Model.Loss.Kind, before, after)
		}
	}
}

func TestLogChoose(t *testing.T) {
	if got := math.Exp(logChoose(52, 5)); math.Abs(got-2598960) > 1e-3 {
		t.Errorf("52 choose 5 is %g", got)
	}
}
