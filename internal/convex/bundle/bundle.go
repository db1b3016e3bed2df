// Package bundle solves the anchored program from values and subgradients alone.
//
// Each equation keeps its own tangents, whose maximum models it from below. The
// outer loop is the proximal method of multipliers. Its subproblem is solved on
// the model, by Newton's method, and the oracle is then asked at that point. If
// the new tangents hardly change the subproblem's value the step is taken, and
// otherwise it is solved again. The tangents' multipliers prove the bound.
package bundle

import (
	"math"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Name is that of the method in reports.
const Name = "bundle"

// Result is the checker's report on X. Only Prove gives one.
type Result struct {
	cert.Report
	X []float64
	// Conflict holds the weight of each equation in the proof that a program is infeasible.
	Conflict []float64
	// Escaped is set when x ran off with the objective still rising. No number
	// of queries can prove such a program unbounded.
	Escaped bool
}

// Settings steer one solve.
type Settings struct {
	Stage string
	Tol   float64
	// Start is the first point, or nil for 0.
	Start []float64
}

const (
	// aim is the share of the tolerance that the method tries for, because the
	// error in x can be many times that in the equations.
	aim = 0.01
	// finest is the best precision that rounding allows.
	finest = 1e-14
	// The steps sigma and tau, in units of the likely length of x, stay in this range.
	leastStep, mostStep = 1e-4, 1e6
	// escape is the multiple of the likely length at which x has run off.
	escape = 1e9
	// suspect is the total pull of the cuts, against a unit anchor, from which
	// the program is tested for feasibility.
	suspect = 1e4
	// patience is the number of rounds without progress that end the work.
	patience = 150
)

type method struct {
	subproblem
	Settings
	// program is the balanced one. Only the checker sees it as it was stated.
	program  *oracle.Program
	balanced *oracle.Balanced
	monitor  *monitor.Monitor
	sample   *oracle.Sample

	length, pull  float64 // the scales of x and of the gradient
	sigma, reach  float64 // the steps, free of those scales
	precision     float64 // that of the subproblems
	nullSteps     int
	excess        float64 // at the last sample
	feasibleKnown bool
	// ripe is the best point within the tolerance, and ripeError its estimated error.
	ripe      *oracle.Proof
	ripeError float64
}

// Solve returns the point at which the method finds itself within the tolerance, a
// limit is met, or progress ends. It is for penalised programs, and proves nothing.
func Solve(m *monitor.Monitor, p *oracle.Program, settings Settings) (*Result, error) {
	balanced := p.Balance()
	defer balanced.Close()
	b, err := start(m, balanced, settings)
	if err == nil {
		_, err = b.run()
	}
	if err != nil {
		return nil, err
	}
	return &Result{X: b.best().X}, nil
}

// run iterates until a point is ripe or there is no hope of one. It returns a result
// only if it has proved the program infeasible.
func (b *method) run() (*Result, error) {
	lowest, waited := math.Inf(1), 0
	for estimate := math.NaN(); waited < patience && b.monitor.Tick(b.Stage, estimate); waited++ {
		var err error
		if estimate, err = b.round(); err != nil {
			return nil, err
		}
		if estimate < 0.8*lowest {
			lowest, waited = estimate, 0
		}
		if b.ripe != nil {
			if waited = max(waited, patience-10); b.ripeError <= aim*b.Tol {
				break
			}
		}
		if b.escaped() {
			break
		}
		if b.strain() > suspect {
			if result, err := b.testFeasibility(); result != nil || err != nil {
				return result, err
			}
		}
	}
	return nil, nil
}

func (b *method) escaped() bool { return b.length > escape*b.program.Length }

func start(m *monitor.Monitor, balanced *oracle.Balanced, settings Settings) (*method, error) {
	p := balanced.Program
	vector := func(n int) []float64 { return make([]float64, n) }
	n, count := p.Dim, float64(len(p.Y))
	b := &method{Settings: settings, program: p, balanced: balanced, monitor: m, sample: p.NewSample(), sigma: 10, reach: 1, precision: aim * settings.Tol}
	b.subproblem = subproblem{
		anchor: p.Anchor, threads: p.Threads, x: vector(n), center: vector(n),
		gradient: vector(n), direction: vector(n), room: vector(n), moved: vector(n),
		hessian: vector(n * n), factor: vector(n * n),
	}
	b.equations = make([]equation, len(p.Y))
	for _, term := range p.Terms {
		b.envelopes = append(b.envelopes, newEnvelope(term, n))
	}
	switch b.pull = kernel.Norm(p.Anchor); {
	case p.Multiplier > 0:
		b.mu, b.feasibleKnown = p.Multiplier, true
		if b.pull == 0 {
			b.pull = p.Multiplier * count * p.YScale() / p.Length
		}
	case p.Budget == 0:
		b.mu = math.Inf(1)
	default:
		b.allowance = p.Budget * count
	}
	copy(b.x, balanced.FromStated(settings.Start))
	copy(b.center, b.x)
	if err := p.Evaluate(b.sample, b.x); err != nil {
		return nil, err
	}
	b.setSteps()
	b.add(b.sample, p.Y, b.length)
	return b, nil
}

// setSteps puts sigma and tau in the units of the data, by the last sample.
func (b *method) setSteps() {
	b.length = max(b.program.Length, kernel.Norm(b.center))
	count := float64(len(b.equations))
	typical := kernel.Dot(b.sample.Slopes, b.sample.Slopes) / count
	if typical == 0 {
		typical = square(b.program.YScale() / b.length)
	}
	step := b.sigma * b.pull / b.length
	for m := range b.equations {
		// A nearly flat cut needs a large weight. Once it bears any, it gets there sooner.
		slope, floor := b.sample.Slope(m), 0.1*typical
		if bearing := b.equations[m].steepestBearing(); bearing > 0 {
			floor = min(floor, max(bearing, floor/b.sigma))
		}
		b.equations[m].step = step / (kernel.Dot(slope, slope) + floor)
	}
	b.muStep = step / (typical * math.Sqrt(count))
	for _, e := range b.envelopes {
		e.step = square(e.MapNorm) / step
	}
	b.tau = b.reach * b.length / b.pull
}
