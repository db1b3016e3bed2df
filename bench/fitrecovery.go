package main

import (
	"fmt"
	"slices"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

func init() {
	register(suite{"fit-recovery", "phase retrieval from few equations, and with outliers", recoverySuite(fewEquations)})
	register(suite{"fit-limit", "phase retrieval from the fewest equations, and under the most gross errors", recoverySuite(atTheLimit)})
	register(suite{"fit-designs", "recovery with correlated, non-centred, badly scaled and redundant designs", recoverySuite(awkwardDesigns)})
	register(suite{"fit-verdict", "the verdict where recovery is unlikely or impossible", recoverySuite(hopelessCases)})
}

// recoveryCase is a noiseless problem, which alter may change once it is drawn.
type recoveryCase struct {
	name  string
	spec  synth.Spec
	alter func(*synth.Problem)
}

func phaseRetrieval(isComplex bool, ratio float64) synth.Spec {
	const unknowns = 100
	return synth.Spec{Rows: int(ratio*unknowns + 0.5), Cols: unknowns, Complex: isComplex, Link: link.Square()}
}

func fewEquations() []recoveryCase {
	spoiled := phaseRetrieval(true, 8)
	spoiled.Outliers = 0.15
	return []recoveryCase{
		{spec: phaseRetrieval(true, 3)}, {spec: phaseRetrieval(true, 2.5)},
		{spec: phaseRetrieval(false, 2)}, {spec: phaseRetrieval(false, 1.6)},
		{name: "15% outliers", spec: spoiled},
	}
}

func atTheLimit() (cases []recoveryCase) {
	for _, cols := range []int{100, 400} {
		cases = append(cases,
			recoveryCase{spec: synth.Spec{Rows: cols * 220 / 100, Cols: cols, Complex: true, Link: link.Square()}},
			recoveryCase{spec: synth.Spec{Rows: cols * 135 / 100, Cols: cols, Link: link.Square()}})
	}
	spoiled := func(kind synth.Gross, share float64) recoveryCase {
		return recoveryCase{fmt.Sprintf("%.0f%% %s", 100*share, kind), phaseRetrieval(true, 8), func(p *synth.Problem) { kind.Spoil(p.Y, share, p.Seed) }}
	}
	return append(cases,
		recoveryCase{name: "sparsity 10", spec: synth.Spec{Rows: 100, Cols: 1000, Sparsity: 10, Link: link.Square()}},
		spoiled(synth.Swapped, 0.4), spoiled(synth.Zeroed, 0.4), spoiled(synth.Inflated, 0.3))
}

func awkwardDesigns() (cases []recoveryCase) {
	relu, exp := synth.Spec{Rows: 500, Cols: 100, Link: link.ReLU()}, synth.Spec{Rows: 200, Cols: 100, Link: link.Exp()}
	for _, spec := range []synth.Spec{phaseRetrieval(true, 4), phaseRetrieval(false, 3), relu, exp} {
		correlated, offCentre, spread := spec, spec, spec
		correlated.Correlation, offCentre.Mean, spread.Spread = 0.99, 3, 1e9
		if spec.Link == link.ReLU() {
			offCentre.Mean = 0.3 // a larger one may leave no row active
		}
		cases = append(cases,
			recoveryCase{"correlation 0.99", correlated, nil},
			recoveryCase{fmt.Sprint("mean ", offCentre.Mean), offCentre, nil},
			recoveryCase{"column scales 1e9 apart", spread, nil},
			recoveryCase{"design 1e-12, unknown 1e12", spec, func(p *synth.Problem) { p.ChangeUnits(1e-12, 1e12) }},
			recoveryCase{"half as many rows again, repeated", spec, func(p *synth.Problem) { p.RepeatRows(p.Rows / 2) }},
			recoveryCase{"10 columns repeated", spec, func(p *synth.Problem) { p.RepeatColumns(10) }},
		)
		if spec.Link != link.Exp() {
			cases = append(cases,
				recoveryCase{"row scales 1e4 apart", spec, func(p *synth.Problem) { p.ScaleRows(1e4) }},
				recoveryCase{"design 1e9, unknown 1e6", spec, func(p *synth.Problem) { p.ChangeUnits(1e9, 1e6) }},
			)
		}
	}
	return cases
}

func hopelessCases() (cases []recoveryCase) {
	sized := func(g link.Link, isComplex bool, rows, cols int, outliers float64) synth.Spec {
		return synth.Spec{Rows: rows, Cols: cols, Complex: isComplex, Link: g, Outliers: outliers}
	}
	square, thrice := link.Square(), func(p *synth.Problem) { p.RepeatRows(2 * p.Rows) }
	for _, spec := range []synth.Spec{
		phaseRetrieval(false, 0.8), phaseRetrieval(false, 1), phaseRetrieval(false, 1.01), phaseRetrieval(true, 1.5), phaseRetrieval(true, 2),
		sized(square, false, 4, 3, 0), sized(square, false, 21, 20, 0), sized(square, false, 24, 20, 0), sized(square, true, 20, 10, 0), sized(square, true, 22, 10, 0),
		sized(link.ReLU(), false, 150, 100, 0), sized(link.ReLU(), false, 200, 100, 0), sized(link.Exp(), false, 99, 100, 0),
	} {
		cases = append(cases, recoveryCase{spec: spec})
	}
	return append(cases,
		recoveryCase{"30% outliers", sized(square, false, 60, 20, 0.3), nil},
		recoveryCase{"45% outliers", sized(square, true, 120, 20, 0.45), nil},
		recoveryCase{"30% outliers", sized(link.ReLU(), false, 80, 20, 0.3), nil},
		recoveryCase{"30% outliers", sized(link.Linear(), false, 30, 20, 0.3), nil},
		recoveryCase{"every row three times", sized(square, false, 20, 20, 0), thrice},
		recoveryCase{"every row three times", sized(square, true, 38, 20, 0), thrice},
	)
}

func recoverySuite(cases func() []recoveryCase) func(*harness.Env) error {
	return func(env *harness.Env) error {
		fmt.Printf("Of %d trials. Recovered means a relative error below %g.\n\n", fitTrials, recoveredBelow)
		harness.Header("Case", "Recovered", "Exact", "Wrong but exact", "Wrong but plausible", "Median passes")
		for _, c := range cases() {
			if err := c.run(env); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c recoveryCase) run(env *harness.Env) error {
	name := fmt.Sprintf("%s, %s %d x %d", c.spec.Link.Traits().Name, fieldName(c.spec), c.spec.Rows, c.spec.Cols)
	if c.name != "" {
		name += ", " + c.name
	}
	if !env.Wants(name) {
		return nil
	}
	reports, err := overTrials(env, c.spec, func(p *synth.Problem) (fitReport, error) {
		if c.alter != nil {
			c.alter(p)
		}
		e, err := fitOnOneCore(p, anchored.FitOptions{Sparsity: p.Sparsity})
		if err != nil {
			return fitReport{}, err
		}
		return fitReport{Verdict: e.Verdict, Passes: e.Passes, Error: p.Error(e.X.Flat())}, nil
	})
	if err != nil {
		return err
	}
	right, wrong, recovered := map[anchored.Verdict]int{}, map[anchored.Verdict]int{}, 0
	var passes []int
	for _, r := range reports {
		if passes = append(passes, r.Passes); r.Error < recoveredBelow {
			right[r.Verdict]++
			recovered++
		} else {
			wrong[r.Verdict]++
		}
	}
	slices.Sort(passes)
	harness.Row(name, recovered, right[anchored.Exact]+wrong[anchored.Exact], wrong[anchored.Exact], wrong[anchored.Plausible], passes[fitTrials/2])
	return nil
}
