package solver

import (
	"context"
	"math"
	"testing"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
)

func unlimited() *monitor.Monitor { return monitor.New(context.Background(), nil, monitor.Settings{}) }

// draw returns a program with the automatic anchor, and the budget that just admits the truth.
func draw(spec synth.Spec, priors ...reg.Regularizer) *problem.Program {
	s := synth.New(spec)
	e := &problem.Equations{A: design.New(s.Operator(), design.Config{Threads: 1}), Link: spec.Link, Y: s.Y, Terms: problem.Terms(priors, false)}
	p := &problem.Program{Equations: e, Anchor: anchor.Auto(unlimited(), e).Direction}
	for m, y := range s.Y {
		p.Budget += max(s.Clean[m]-y, 0) / float64(len(s.Y))
	}
	return p
}

var noise = synth.Noise{Kind: synth.Gaussian, Level: 0.05}

// The caps are about one and a half times the counts, so that a slower method fails.
func TestIterationsStayWithinTheirCaps(t *testing.T) {
	for name, c := range map[string]struct {
		spec synth.Spec
		cap  int
	}{
		"complex square":       {synth.Spec{Rows: 800, Cols: 100, Complex: true, Link: link.Square()}, 170},
		"relu":                 {synth.Spec{Rows: 1000, Cols: 100, Link: link.ReLU()}, 33},
		"noisy complex square": {synth.Spec{Rows: 400, Cols: 50, Complex: true, Link: link.Square(), Noise: noise}, 23},
		"noisy relu":           {synth.Spec{Rows: 500, Cols: 50, Link: link.ReLU(), Noise: noise}, 26},
		"noisy exp":            {synth.Spec{Rows: 500, Cols: 50, Link: link.Exp(), Noise: noise}, 26},
		"ill-conditioned":      {synth.Spec{Rows: 500, Cols: 50, Link: link.Square(), Correlation: 0.999, Spread: 1e6}, 85},
	} {
		m := unlimited()
		if r := Run(m, draw(c.spec), nil); r.Status != problem.Optimal || m.Iterations() > c.cap {
			t.Errorf("%s: %s after %d iterations, with a cap of %d", name, r.Status, m.Iterations(), c.cap)
		}
	}
}

// alone returns a driver that holds each method from a cold start.
func alone(p *problem.Program) map[string]*driver {
	r, drivers := problem.Reduce(p), map[string]*driver{}
	for _, method := range []stepper{newPDHG(r, r.A, startFrom(r, nil)), newInterior(r, startFrom(r, nil), nil), newNewton(r, startFrom(r, nil), 1e-6)} {
		d := newDriver(unlimited(), r, r, 1e-6, "", nil)
		d.use(method)
		drivers[method.Name()] = d
	}
	return drivers
}

func TestEachMethodAloneProvesTheSameOptimum(t *testing.T) {
	for name, p := range map[string]*problem.Program{
		"noiseless": draw(synth.Spec{Rows: 60, Cols: 6, Complex: true, Link: link.Square()}),
		"noisy":     draw(synth.Spec{Rows: 60, Cols: 6, Link: link.Softplus(), Noise: noise}),
		"l1":        draw(synth.Spec{Rows: 60, Cols: 12, Sparsity: 3, Link: link.Abs(), Noise: noise}, reg.L1(0.1)),
	} {
		lowest, highest := math.Inf(1), math.Inf(-1)
		for method, d := range alone(p) {
			for step := 0; step < 20_000 && d.report.Status == ""; step++ {
				d.method.Step()
				if d.check(false); d.report.Error < 1e-6 {
					_, d.report = d.mend()
				}
			}
			if d.report.Status != problem.Optimal {
				t.Errorf("%s: the %s method gets only to %g", name, method, d.report.Error)
			}
			lowest, highest = min(lowest, d.report.Objective), max(highest, d.report.Objective)
		}
		if highest-lowest > 2e-6*highest {
			t.Errorf("%s: the methods' optima run from %.9g to %.9g", name, lowest, highest)
		}
	}
}

func TestStepsDoNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector, which runs the short tests, empties pools at random")
	}
	for _, spec := range []synth.Spec{
		{Rows: 200, Cols: 20, Complex: true, Link: link.Square()},
		{Rows: 200, Cols: 20, Link: link.ReLU(), Noise: noise},
	} {
		for method, d := range alone(draw(spec, reg.L1(0.01))) {
			for range 3 {
				d.method.Step() // buffers are made when first needed
			}
			if allocations := testing.AllocsPerRun(5, func() { d.method.Step() }); allocations > 0 {
				t.Errorf("a step of the %s method on the %s model allocates %g times", method, spec.Link.Traits().Name, allocations)
			}
		}
	}
}

// Conjugate gradients start on these, and must give way.
func TestNoisyEquationsWithNoBudgetAreStillProved(t *testing.T) {
	for _, g := range []link.Link{link.Linear(), link.Logistic()} {
		p := draw(synth.Spec{Rows: 200, Cols: 20, Link: g})
		for m := range p.Y {
			p.Y[m] = g.Value([]float64{math.Sin(float64(m * m))}) + 1
		}
		m, wasted := unlimited(), 0
		p.Anchor = anchor.Auto(m, p.Equations).Direction
		m.Progress = func(stage string, _ int, _ float64) {
			if stage == "conjugate-gradient" {
				wasted++
			}
		}
		if r := Run(m, p, nil); r.Status != problem.Optimal || wasted == 0 || wasted > 8 {
			t.Errorf("%s: %s, after %d steps of conjugate gradients", g.Traits().Name, r.Status, wasted)
		}
	}
}

func TestWarmStartSavesIterations(t *testing.T) {
	p := draw(synth.Spec{Rows: 800, Cols: 100, Complex: true, Link: link.Square()})
	cold, warm := unlimited(), unlimited()
	if r := Run(warm, p, Run(cold, p, nil).Warm); r.Status != problem.Optimal || 3*warm.Iterations() > cold.Iterations() {
		t.Errorf("%s after %d iterations, where a cold start takes %d", r.Status, warm.Iterations(), cold.Iterations())
	}
}

func TestStepsByConjugateGradientsProveTheSameOptimum(t *testing.T) {
	p := draw(synth.Spec{Rows: 300, Cols: 30, Link: link.ReLU(), Noise: noise}, reg.L1(0.01))
	want := Run(unlimited(), p, nil).Objective
	for name, change := range map[string]func(*normalMatrix){
		"a thin factor": func(s *normalMatrix) { s.thinned = true },
		"no factor":     func(s *normalMatrix) { s.products = math.MaxInt },
	} {
		for method, d := range alone(p) {
			var system *normalMatrix
			switch s := d.method.(type) {
			case *interior:
				system = s.system
			case *newton:
				system = s.system
			default:
				continue
			}
			change(system)
			for step := 0; step < 300 && !(step > 0 && d.report.Error < 1e-6); step++ {
				d.method.Step()
				d.check(false)
			}
			if name == "no factor" && system.matrix != nil {
				t.Errorf("the %s method formed a matrix", method)
			}
			if _, r := d.mend(); r.Status != problem.Optimal || math.Abs(r.Objective/want-1) > 2e-6 {
				t.Errorf("the %s method with %s gives %+v, want %.9g", method, name, r, want)
			}
		}
	}
}
