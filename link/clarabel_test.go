package link_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// recorded is a line of testdata/joint.jsonl, which testdata/joint.py writes.
type recorded struct {
	Link              string
	Design, Y, Anchor []float64
	Programs          []struct{ Budget, L1, Optimum float64 }
}

func recordedLinks() map[string]link.Link {
	network := func(activation link.Link) link.Link { return built(link.Network(activation, []float64{1, 0.4, 2})) }
	soft := built(link.LogSumExp(3, 1))
	return map[string]link.Link{
		"relu":            network(link.ReLU()),
		"abs":             network(link.Abs()),
		"square":          network(link.Square()),
		"softplus":        network(link.Softplus()),
		"softplus2":       network(link.Softplus2()),
		"max":             link.Max(3),
		"logsumexp":       soft,
		"sharp logsumexp": built(link.LogSumExp(3, 30)),
		"polyhedral sum":  sumOf(link.Max(3), network(link.ReLU())),
		"smooth sum":      sumOf(soft, network(link.Softplus())),
		"mixed sum":       sumOf(soft, network(link.ReLU()), link.Abs()),
	}
}

func TestJointLinksAgreeWithClarabel(t *testing.T) {
	text, err := os.ReadFile("testdata/joint.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	links := recordedLinks()
	for line := range bytes.Lines(text) {
		var r recorded
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		design, err := linop.FromRows(len(r.Y), len(r.Design)/len(r.Y), r.Design)
		if err != nil {
			t.Fatal(err)
		}
		for _, program := range r.Programs {
			t.Run(fmt.Sprintf("%s, budget %g, l1 %g", r.Link, program.Budget, program.L1), func(t *testing.T) {
				p := anchored.Problem{Design: design, Link: links[r.Link], Observed: mat.NewVecDense(len(r.Y), r.Y)}
				if program.L1 > 0 {
					p.Regularizers = []reg.Regularizer{reg.L1(program.L1)}
				}
				s, err := anchored.Solve(t.Context(), p, anchored.SolveOptions{Anchor: anchored.GivenAnchor(r.Anchor), Budget: program.Budget})
				if err != nil {
					t.Fatal(err)
				}
				if s.Status != anchored.Optimal || !(math.Abs(s.Objective/program.Optimum-1) <= 1e-5) {
					t.Errorf("%s at %.9g after %d iterations, want the optimum %.9g", s.Status, s.Objective, s.Iterations, program.Optimum)
				}
			})
		}
		delete(links, r.Link)
	}
	for name := range links {
		t.Errorf("no programs are recorded for %s", name)
	}
}
