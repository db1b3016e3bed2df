package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
)

func init() {
	register(suite{"sparse", "recovery of sparse unknowns, beside diagonal thresholding with hard-thresholding pursuit", structureSuite(sparseCases)})
	register(suite{"low-rank", "recovery of matrices of low rank", structureSuite(lowRankCases)})
	register(suite{"sparse-verdict", "the verdict on sparse and low-rank unknowns where recovery is unlikely or impossible", structureSuite(starvedCases)})
}

// structureCase is a noiseless problem, and the way in which its structure is stated.
type structureCase struct {
	spec synth.Spec
	way  structureWay
	// equal gives all non-zero entries one size, which is the hardest for a search.
	equal bool
}

// structureWay is a command: solve under a weight, or fit.
type structureWay struct {
	name   string
	weight float64
	auto   bool
}

var (
	byOrder  = structureWay{name: "fit"}
	byAutoL1 = structureWay{name: "fit --l1 auto", auto: true}
)

func byProgram(weight float64) structureWay {
	return structureWay{name: fmt.Sprint("solve, weight ", weight), weight: weight}
}

func sparseSpec(g link.Link, rows, cols, sparsity int) synth.Spec {
	return synth.Spec{Link: g, Rows: rows, Cols: cols, Sparsity: sparsity}
}

func lowRankSpec(g link.Link, rows, side, rank int) synth.Spec {
	return synth.Spec{Link: g, Rows: rows, Cols: side * side, ShapeRows: side, Rank: rank}
}

func asComplex(spec synth.Spec) synth.Spec {
	spec.Complex = true
	return spec
}

func sparseCases() []structureCase {
	ten, twentyFive := sparseSpec(link.Square(), 200, 1000, 10), sparseSpec(link.Square(), 600, 1000, 25)
	return []structureCase{
		{ten, byOrder, false}, {twentyFive, byOrder, false},
		{ten, byAutoL1, false}, {twentyFive, byAutoL1, false},
		{ten, byProgram(0.15), false},
		{ten, byOrder, true}, {twentyFive, byOrder, true},
		{sparseSpec(link.Square(), 150, 1000, 10), byOrder, false},
		{sparseSpec(link.Square(), 400, 1000, 25), byOrder, false},
		{asComplex(ten), byOrder, false},
		{sparseSpec(link.ReLU(), 150, 1000, 10), byOrder, false},
	}
}

func lowRankCases() []structureCase {
	relu := lowRankSpec(link.ReLU(), 600, 30, 1)
	return []structureCase{
		{spec: relu, way: byOrder}, {spec: relu, way: byProgram(0.5)},
		{spec: lowRankSpec(link.ReLU(), 250, 30, 1), way: byOrder},
		{spec: lowRankSpec(link.ReLU(), 600, 30, 3), way: byOrder},
		{spec: lowRankSpec(link.Square(), 600, 30, 1), way: byOrder},
		{spec: asComplex(lowRankSpec(link.Square(), 600, 20, 1)), way: byOrder},
	}
}

func starvedCases() (cases []structureCase) {
	for _, g := range []link.Link{link.Linear(), link.ReLU(), link.Square()} {
		for _, rows := range []int{3, 4, 5, 6, 8, 12} {
			spec := sparseSpec(g, rows, 40, 3)
			cases = append(cases, structureCase{spec: spec, way: byOrder}, structureCase{spec: spec, way: byAutoL1})
		}
		for _, rows := range []int{7, 8, 9, 12} {
			cases = append(cases, structureCase{spec: lowRankSpec(g, rows, 4, 1), way: byOrder})
		}
	}
	for _, rows := range []int{5, 6, 7, 10} {
		cases = append(cases, structureCase{spec: asComplex(sparseSpec(link.Square(), rows, 40, 3)), way: byOrder})
	}
	return cases
}

func structureSuite(cases func() []structureCase) func(*harness.Env) error {
	return func(env *harness.Env) error {
		fmt.Printf("Of %d trials. Recovered means a relative error below %g. Plain fit is told the sparsity or rank.\n\n", fitTrials, recoveredBelow)
		harness.Header("Case", "Command", "Recovered", "Wrong but exact", "Median time", "Peer recovers")
		for _, c := range cases() {
			if !env.Wants(c.name()) {
				continue
			}
			if err := c.run(env); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c structureCase) name() string {
	s := c.spec
	name := fmt.Sprintf("%s, %s %d x %d, ", s.Link.Traits().Name, fieldName(s), s.Rows, s.Cols)
	switch {
	case s.Rank > 0:
		return name + fmt.Sprint("rank ", s.Rank)
	case c.equal:
		return name + fmt.Sprint(s.Sparsity, " entries of one size")
	}
	return name + fmt.Sprint(s.Sparsity, " entries")
}

type structureTrial struct {
	problem *synth.Problem
	x       anchored.Point
	exact   bool
	elapsed time.Duration
}

func (c structureCase) run(env *harness.Env) error {
	trials, err := overTrials(env, c.spec, c.attempt)
	if err != nil {
		return err
	}
	var problems []*synth.Problem
	var times []time.Duration
	recovered, misjudged := 0, 0
	for _, t := range trials {
		problems, times = append(problems, t.problem), append(times, t.elapsed)
		if t.problem.Error(t.x.Flat()) < recoveredBelow {
			recovered++
		} else if t.exact {
			misjudged++
		}
	}
	peer, err := c.peerRecovers(env, problems)
	if err == nil {
		slices.Sort(times)
		harness.Row(c.name(), c.way.name, recovered, misjudged, times[len(times)/2], peer)
	}
	return err
}

func (c structureCase) attempt(p *synth.Problem) (structureTrial, error) {
	if c.equal {
		for i, v := range p.Truth {
			if v != 0 {
				p.Truth[i] = math.Copysign(1, v)
			}
		}
		p.Y = p.Evaluate(p.Truth)
	}
	if c.way.weight > 0 {
		stated := statedProblem(p)
		if stated.Regularizers = []reg.Regularizer{reg.L1(c.way.weight)}; p.Rank > 0 {
			stated.Regularizers[0] = reg.Nuclear(c.way.weight, p.ShapeRows, p.ShapeRows)
		}
		s, err := anchored.Solve(context.Background(), stated, anchored.SolveOptions{Options: anchored.Options{Threads: 1}})
		if err != nil {
			return structureTrial{}, err
		}
		return structureTrial{p, s.X, false, s.Elapsed}, nil
	}
	options := anchored.FitOptions{Sparsity: p.Sparsity, Rank: p.Rank, Shape: [2]int{p.ShapeRows, p.ShapeRows}}
	if c.way.auto {
		options = anchored.FitOptions{AutoL1: true}
	}
	e, err := fitOnOneCore(p, options)
	if err != nil {
		return structureTrial{}, err
	}
	return structureTrial{p, e.X, e.Verdict == anchored.Exact, e.Elapsed}, nil
}

// peerRecovers is empty where the peer does not apply, or has nothing to show.
func (c structureCase) peerRecovers(env *harness.Env, problems []*synth.Problem) (string, error) {
	if s := c.spec; c.way != byOrder || s.Link != link.Square() || s.Rank > 0 || s.Rows < 10*s.Sparsity {
		return "", nil
	}
	design, observed, truth, err := saveProblems(env, problems...)
	if err != nil {
		return "", err
	}
	var count int
	_, err = env.Python(&count, "thresholding.py", design, observed, truth)
	return strconv.Itoa(count), err
}
