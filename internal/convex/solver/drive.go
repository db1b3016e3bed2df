package solver

import (
	"math"

	"github.com/anchored/anchored/internal/convex/cert"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// stepper is one iterative method.
type stepper interface {
	Name() string
	// Step takes one iteration. It returns a relative residual, and whether a
	// cycle of iterations has just ended.
	Step() (residual float64, milestone bool)
	// Certify writes the present point and multipliers into c.
	Certify(c *cert.Certificate)
	Iterate() *Iterate
}

const (
	// defaultMaxIter applies where the user sets no limit.
	defaultMaxIter = 200_000
	// A method has stalled after this many checks without a clear gain.
	newtonPatience = 14
	// Newton's method gets this many starts, but only two if the error stays hopeless.
	newtonAttempts, hopeless = 3, 1e-2
	// A new start takes the scales of the last iterate if the likely ones were off by this factor.
	misjudged = 100
	// Stiffness magnifies rounding, which can spoil a good iterate. So one more start goes back to the best, and is this much gentler.
	gentler = 10
)

// driver runs the methods on one program, and has the checker judge their
// iterates. It can be interrupted by its caller's test, and then go on.
type driver struct {
	m *monitor.Monitor
	// p is the program in the methods' coordinates, and judged in the checker's.
	p, judged *problem.Reduced
	tol       float64
	checker   *cert.Checker
	label     string // before the method's name in progress reports
	key       string // in the checkpoint

	method   stepper
	switcher *switcher
	// handover is where the first-order method left off.
	handover *Iterate
	attempts int
	// nearest is the iterate of Newton's method that came nearest to a proof, or nil.
	nearest *stiffIterate
	// stiffest, unless 0, limits that method.
	stiffest float64
	// steps counts all, and began those before the present method.
	steps, began int
	residual     float64
	// checkBelow is the residual at which the checker is expected to be content.
	checkBelow float64

	latest *cert.Certificate
	report cert.Report
	// previous and previousMisfit are from the check before.
	previous       []float64
	previousMisfit float64

	best       cert.Report
	bestX      []float64
	bestMethod string
	mark       float64 // the error at the last clear gain
	idle       int
	// failures counts the mendings that gave no proof.
	failures int
	// excused is the best that the present mending has, short of that.
	excused *cert.Certificate
}

// stiffIterate is one of Newton's method, with the checker's error and the stiffness that gave it.
type stiffIterate struct {
	*Iterate
	distance, stiffness float64
}

// newDriver takes warm, as checkpoints hold it, in the user's coordinates.
func newDriver(m *monitor.Monitor, p, judged *problem.Reduced, tol float64, key string, warm *Iterate) *driver {
	d := &driver{
		m: m, p: p, judged: judged, key: key, checker: cert.New(judged, tol), residual: math.NaN(), mark: math.Inf(1),
		previous: make([]float64, p.A.Len()), report: cert.Report{Misfit: math.Inf(1)}, latest: cert.NewCertificate(p),
	}
	d.tol = tol * max(p.Detail, d.checker.Detail())
	d.checkBelow, d.switcher = d.tol, newSwitcher(p, d.tol, suitsInterior(p))
	start := startFrom(p, warm)
	if warm != nil {
		p.FromGiven(start.X)
	}
	p.ToGiven(append(d.latest.X[:0], start.X...))
	if warm == nil {
		if method := newTight(p); method != nil {
			d.method = method
			return d
		}
	}
	d.useFirstOrder(start)
	return d
}

func (d *driver) useFirstOrder(start *Iterate) {
	a := d.p.A
	if !d.switcher.soon {
		a = a.Coarse()
	}
	d.use(newPDHG(d.p, a, start))
}

// run iterates until enough, which is asked after each check, is true. Otherwise
// it returns the limit that ended it.
func (d *driver) run(enough func() bool) problem.Status {
	for {
		if d.m.MaxIter == 0 && d.m.Iterations() >= defaultMaxIter {
			return d.end(problem.IterationLimit)
		}
		if !d.m.Tick(d.label+d.method.Name(), d.residual) {
			return d.end(d.m.Stopped())
		}
		residual, milestone := d.method.Step()
		d.residual = residual
		d.steps++
		if d.key != "" && d.m.Due() {
			save(d.m, d.p, d.key, d.method.Iterate())
		}
		_, firstOrder := d.method.(*pdhg)
		if _, hasFallback := d.method.(*interior); !hasFallback && (math.IsNaN(residual) || math.IsInf(residual, 1)) {
			return d.end(problem.Stalled)
		}
		// The first cycles are short, and their ends not worth a check each.
		if residual <= d.checkBelow || (milestone && (!firstOrder || d.steps > 150)) {
			if d.check(milestone); enough() {
				return ""
			}
		}
		if !d.chooseMethod() {
			return d.end(problem.Stalled)
		}
	}
}

// chooseMethod reports false when no method is left to try. The interior-point
// method gets one attempt, and Newton's method, which takes any program, the rest.
func (d *driver) chooseMethod() bool {
	switch method := d.method.(type) {
	case *tight:
		if method.Spent() {
			d.useFirstOrder(startFrom(d.p, nil))
		}
	case *pdhg:
		if !d.switcher.due(d.residual) {
			break
		}
		if d.handover = startFrom(d.p, method.Iterate()); d.switcher.interior {
			d.use(newInterior(d.p, startFrom(d.p, d.handover), d.m.Stop))
		} else {
			d.useNewton(d.p)
		}
	case *interior:
		if !method.Spent() {
			break
		}
		if d.report.Error < 1e-2 {
			d.handover = startFrom(d.p, method.Iterate())
		}
		d.useNewton(scaledAs(d.p, d.handover, misjudged))
	case *newton:
		if d.idle < newtonPatience {
			break
		}
		if d.attempts++; d.attempts > newtonAttempts || d.attempts > 1 && d.best.Error > hopeless {
			return false
		}
		start := startFrom(d.p, method.Iterate())
		if d.attempts == newtonAttempts {
			start, d.stiffest = startFrom(d.p, d.nearest.Iterate), d.nearest.stiffness/gentler
		}
		if d.report.Error < 1 {
			d.p = scaledAs(d.p, start, misjudged)
		}
		d.method, d.switcher = newPDHG(d.p, d.p.A, start), newSwitcher(d.p, d.tol, false)
	}
	return true
}

func (d *driver) useNewton(p *problem.Reduced) {
	method := newNewton(p, d.handover, d.tol)
	method.system.stop = d.m.Stop
	if d.stiffest > 0 {
		method.stiffest = max(min(method.stiffest, d.stiffest), firstStiffness)
	}
	d.use(method)
}

func (d *driver) use(method stepper) {
	d.method, d.idle, d.mark, d.checkBelow, d.began = method, 0, math.Inf(1), d.tol, d.steps
}

func (d *driver) check(milestone bool) {
	copy(d.previous, d.latest.X)
	d.previousMisfit = d.report.Misfit
	d.method.Certify(d.latest)
	d.report = d.checker.Optimal(d.latest)
	d.preferOrigin()
	d.checkBelow = d.residual * min(max(0.8*d.checker.Tol()/d.report.Error, 0.01), 0.5)
	d.record(d.latest, d.report)
	if method, ok := d.method.(*newton); ok && (d.nearest == nil || d.report.Error < d.nearest.distance) {
		d.nearest = &stiffIterate{method.Iterate(), d.report.Error, min(method.stiffness, method.stiffest)}
	}
	switch {
	case d.report.Error < d.mark/2:
		d.mark, d.idle = d.report.Error, 0
	case milestone:
		d.idle++
	}
}

// preferOrigin answers 0 if that is as good as the multipliers say that any point can be.
// It has no rounding, which a point far along a level ray has.
func (d *driver) preferOrigin() {
	r, origin, tol := d.report, *d.latest, d.checker.Tol()
	if d.p.Multiplier > 0 || !r.Negligible && !(math.Abs(r.Estimate) <= tol*math.Abs(r.Objective)) {
		return
	}
	origin.X = make([]float64, len(origin.X))
	if there := d.checker.Optimal(&origin); there.Error <= tol {
		d.latest.X, d.report = origin.X, there
	}
}

// record keeps the best point so far. A proved one gives way only to another.
func (d *driver) record(c *cert.Certificate, report cert.Report) {
	if d.bestX == nil || report.Status != "" || d.best.Status == "" && report.Error <= d.best.Error {
		d.best, d.bestMethod = report, d.method.Name()
		d.bestX = append(d.bestX[:0], c.X...)
	}
}

// end makes sure that the last iterate has been judged and saved.
func (d *driver) end(limit problem.Status) problem.Status {
	if d.steps == 0 {
		d.best, d.bestX, d.bestMethod = d.checker.Describe(d.latest.X), d.latest.X, d.method.Name()
		return limit
	}
	d.check(false)
	if math.IsNaN(kernel.MaxAbs(d.bestX)) {
		clear(d.bestX)
		d.best = d.checker.Describe(d.bestX)
	}
	if d.key != "" && d.m.Due() {
		save(d.m, d.p, d.key, d.method.Iterate())
	}
	return limit
}

// save stores the multipliers of all ranks, so that any number of them can resume.
func save(m *monitor.Monitor, p *problem.Reduced, key string, it *Iterate) {
	it.X, it.U = p.ToGiven(it.X), p.A.Gather(it.U)
	m.Save(key, it)
}

func load(m *monitor.Monitor, p *problem.Reduced, key string) *Iterate {
	var it Iterate
	w := p.A.Width()
	if key == "" || !m.Load(key, &it) || len(it.U) != p.A.TotalRows()*w {
		return nil
	}
	it.U = it.U[p.A.FirstRow()*w:][:p.A.Rows()*w]
	return &it
}
