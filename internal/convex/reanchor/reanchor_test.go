package reanchor

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

// splitting states p, with weights of 1 if weighted, which rules out the fast row functions.
func splitting(t *testing.T, p *synth.Problem, weighted bool) *Splitting {
	a := design.New(p.Operator(), design.Config{Threads: 1})
	m := &objective.Model{Equations: problem.Equations{A: a, Link: p.Link, Y: p.Y}, Monitor: monitor.New(t.Context(), a, monitor.Settings{})}
	if weighted {
		m.Weights = slices.Repeat([]float64{1}, p.Rows)
	}
	return New(m)
}

func TestRoundsRecoverDespiteGrossErrors(t *testing.T) {
	for _, spec := range []synth.Spec{{Link: link.Abs()}, {Link: link.Abs(), Complex: true}, {Link: link.ReLU()}, {Link: link.Softplus()}} {
		spec.Rows, spec.Cols, spec.Outliers = 200, 10, 0.1
		p := synth.New(spec)
		x := p.Anchor(0.7)
		start := floats.Distance(p.Evaluate(x), p.Y, 1)
		out := splitting(t, p, false).Rounds(x, Options{Enough: 1e-9, Patience: 30})
		if end := floats.Distance(p.Evaluate(x), p.Y, 1); math.Abs(out.Start/start-1) > 1e-9 || math.Abs(out.Loss/end-1) > 1e-9 {
			t.Errorf("%s: reports %+v, but the absolute residuals go from %g to %g", p.Link.Traits().Name, out, start, end)
		}
		if distance := p.Error(x); !(distance < 1e-6) || out.Iterations > 150 {
			t.Errorf("%s: error %g after %d rounds", p.Link.Traits().Name, distance, out.Iterations)
		}
	}
}

func TestSearchEscapesWhereTheRoundsStall(t *testing.T) {
	const trials = 10
	var byRounds, bySearch int
	for seed := range uint64(trials) {
		p := synth.New(synth.Spec{Rows: 60, Cols: 30, Link: link.Abs(), Seed: seed})
		s, x := splitting(t, p, false), p.Anchor(0.1)
		if s.Rounds(x, Options{}); p.Error(x) < 0.05 {
			byRounds++
		}
		if s.Search(x, 5000, 0.97, math.Inf(1)); p.Error(x) < 0.05 {
			bySearch++
		}
	}
	if byRounds > trials/2 || bySearch < trials-1 {
		t.Errorf("of %d, the rounds found %d and the search %d", trials, byRounds, bySearch)
	}
}

func TestFastRowsMatchTheGeneralOnes(t *testing.T) {
	for _, isComplex := range []bool{false, true} {
		p := synth.New(synth.Spec{Rows: 60, Cols: 15, Link: link.Abs(), Complex: isComplex})
		var ends [2][]float64
		for i := range ends {
			s, rounded, searched := splitting(t, p, i == 1), p.Anchor(0.5), p.Anchor(0.5)
			s.Rounds(rounded, Options{MaxRounds: 2})
			s.Search(searched, 15, 0.97, 2)
			ends[i] = append(rounded, searched...)
		}
		if !floats.EqualApprox(ends[0], ends[1], 1e-8) {
			t.Errorf("complex %v: the two differ by %g", isComplex, floats.Distance(ends[0], ends[1], 2))
		}
	}
}
