package units

import (
	"bytes"
	"encoding/gob"
	"math"
	"math/rand/v2"
	"time"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

// SearchName is the name of the search in reports.
const SearchName = "unit search"

const findingKey = "units"

// request says what a search is for.
type request struct {
	// key names the finding in a checkpoint.
	key                  string
	robust, fitSharpness bool
	// chooseUnits makes the link's number of units an upper limit.
	chooseUnits bool
	// diagnose asks how well the data determine the result.
	diagnose bool
	// start, if not nil, is tried first. It is only a direction, unless it is toScale.
	start   []float64
	toScale bool
}

// finding is the outcome of a search. Checkpoints store it.
type finding struct {
	X           []float64 `checkpoint:"X"`
	Units       int       `checkpoint:"Units"`
	Temperature float64   `checkpoint:"Temperature"`
	// FirstLoss is that of the best constant, in the measure of Loss.
	FirstLoss float64   `checkpoint:"FirstLoss"`
	Loss      float64   `checkpoint:"Loss"`
	Trials    int       `checkpoint:"Trials"`
	Passes    int       `checkpoint:"Passes"`
	Diagnosis diagnosis `checkpoint:"Diagnosis"`
}

// link returns the relative of g that X goes with.
func (f *finding) link(g link.Link) link.Link {
	m := describe(g)
	if f.Units != m.units {
		m, _ = m.resized(f.Units)
	}
	return m.at(point{temperature: f.Temperature})
}

// find searches for a rough fit of e, unless the checkpoint has one.
func find(watch *monitor.Monitor, e *problem.Equations, r request) (f finding) {
	switch {
	case watch.Load(r.key, &f):
		return f
	case sampleSize(e) == 0:
		f = descendInPlace(watch, e)
	default:
		s := draw(e, watch.Seed)
		f = onFirstRank(e, func() finding { return r.run(newSettings(watch, e, r), s, describe(e.Link), watch.Tol) })
		orderForSupport(e, f.X, describe(e.Link).weights)
		e.ZeroFixed(f.X)
		e.A.AddPasses(f.Passes * s.rows / e.A.TotalRows())
	}
	if e.NonNeg {
		for i := min(e.Exempt(), f.Units); i < len(f.X); i++ {
			f.X[i] = max(f.X[i], 0)
		}
	}
	if watch.Alive() && watch.Checkpoint != nil {
		watch.Save(r.key, f)
	}
	return f
}

// lacksUnit reports whether the outliers of x, which meets the other equations,
// follow one more unit.
func lacksUnit(watch *monitor.Monitor, e *problem.Equations, x []float64) bool {
	m := describe(e.Link)
	if !m.isResizable() || sampleSize(e) == 0 {
		return false
	}
	on := draw(e, watch.Seed)
	return onFirstRank(e, func() bool {
		o := newSettings(watch, e, request{robust: true})
		o.tick = func(float64) bool { return o.alive() } // the fit itself is over
		return o.search(on, m).lacksUnit(point{x: on.fromUser(x), temperature: m.temperature}, 10*watch.Tol*on.spread)
	})
}

func newSettings(watch *monitor.Monitor, e *problem.Equations, r request) settings {
	o := settings{robust: r.robust, fitTemperature: r.fitSharpness, slack: e.Slack, seed: watch.Seed, threads: e.A.Threads()}
	o.alive = func() bool {
		return watch.Context().Err() == nil && (watch.Deadline.IsZero() || time.Now().Before(watch.Deadline))
	}
	o.tick = func(residual float64) bool { return watch.Tick(SearchName, residual) }
	if e.A.Ranks().Size() > 1 {
		o.tick = func(float64) bool { return o.alive() } // the monitor needs all ranks in step
	}
	return o
}

// onFirstRank gives every rank the finding of rank 0. Were each to search for
// itself, unlike processors could round their way to different answers.
func onFirstRank[T any](e *problem.Equations, search func() T) (f T) {
	ranks := e.A.Ranks()
	if ranks.Size() == 1 {
		return search()
	}
	// Plain numbers go to memory and back, so neither call can fail.
	var message bytes.Buffer
	if ranks.Rank() == 0 {
		_ = gob.NewEncoder(&message).Encode(search())
	}
	_ = gob.NewDecoder(bytes.NewReader(ranks.Gather(message.Bytes())[0])).Decode(&f)
	return f
}

func (r request) run(o settings, on *sample, m model, tol float64) finding {
	s := o.search(on, m)
	switch {
	case r.chooseUnits:
		chosen, start := o.chooseUnits(on, m)
		s = o.search(on, chosen)
		s.given = start
	case r.start != nil && r.toScale:
		s.given = point{x: on.fromUser(r.start), temperature: m.temperature}
	case r.start != nil:
		s.given = s.scaled(on.fromUser(r.start))
	}
	best := s.run()
	f := finding{X: on.toUser(best.x), Units: s.model.units, Temperature: best.temperature, Trials: s.trials, FirstLoss: 1, Loss: best.loss}
	if r.diagnose && o.alive() {
		f.Diagnosis = s.diagnose(best, tol)
	}
	if s.model.isEven() {
		preferPositive(f.X, f.Units)
	}
	f.Passes = int(on.rowsRead.Load()) / on.rows
	return f
}

// scaled returns the multiple of x that fits best, among powers of 2.
func (s *hunt) scaled(x []float64) point {
	d, best := s.stepper(s.sample, s.threads), point{loss: math.Inf(1)}
	kernel.Normalize(x)
	kernel.Scale(x, s.unitSize(0)/8+math.SmallestNonzeroFloat64)
	for range 24 {
		if d.load(point{x: x, temperature: s.model.temperature}); d.now.loss < best.loss {
			best = d.now.clone()
		}
		kernel.Scale(x, math.Sqrt2)
	}
	return best
}

// preferPositive gives each unit the sign that makes its large entries positive.
func preferPositive(x []float64, units int) {
	for k := range units {
		column, lean := unit(x, units, k), 0.0
		for _, c := range column {
			lean += c * math.Abs(c)
		}
		kernel.Scale(column, math.Copysign(1, lean))
		setUnit(x, k, column)
	}
}

// descendInPlace serves designs too wide to sample: one descent from a small
// random point, on the design itself.
func descendInPlace(watch *monitor.Monitor, e *problem.Equations) finding {
	m := &objective.Model{Equations: *e, Loss: loss.Loss{Kind: loss.Gaussian}, Monitor: watch}
	rng, x := rand.New(rand.NewPCG(watch.Seed, 0)), make([]float64, e.A.Len())
	size := 0.1 * problem.BlockScale(e) * math.Sqrt(e.Count()/float64(len(x)))
	for i := range x {
		x[i] = size * rng.NormFloat64()
	}
	m.Diagonal(nil).Unwhiten(x, x)
	out := descent.Minimize(m, x, descent.Options{Stage: SearchName, Tol: 0.1, FirstOrder: true})
	g := describe(e.Link)
	return finding{X: x, Units: g.units, Temperature: g.temperature, FirstLoss: out.Start, Loss: out.Loss, Trials: 1, Diagnosis: diagnosis{Lone: true}}
}
