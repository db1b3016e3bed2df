package passing

import (
	"math"
	"math/rand/v2"

	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

// Found is where one try ended.
type Found struct {
	X []float64
	// Doubt is the variance of what the other rows predict for a block, over a
	// block's mean square: 1 if nothing was learnt, and near 0 if x was found.
	Doubt float64
	// Gross holds, for each local row, the probability that it is a gross error. It
	// is nil if the try took all rows to be sound.
	Gross []float64
	Steps int
}

const (
	// A try whose doubt stays above lost has not found its way.
	lost = 0.05
	// Below closing, a try on sound rows is on its way to an answer.
	closing = 1e-3
	// Below learning, the predictions are good enough to tell the noise's level.
	learning = 0.02
	// assumedNoise stands in for that level until then.
	assumedNoise = 0.01
	// commonFloor is the share of the rows beyond which zeros are fillers. A few
	// can be outliers; many pull the whole estimate to 0.
	commonFloor = 0.05
)

// Search makes tries at a dense unknown from random starts.
type Search struct {
	all, kept *rows
	// laws are for all the rows, and keptLaw for those that are kept.
	laws    []prior
	keptLaw prior
}

// Suits reports whether the design has one unit, and a Gram matrix that is diagonal
// or affordable.
func Suits(e *problem.Equations) bool {
	return e.A.Units() == 1 && e.A.Group() == 1 && (objective.CanFactor(e.A) || e.A.Diagonal() && !e.A.HasRows())
}

// NewSearch returns nil if the observations say nothing of the blocks' size.
func NewSearch(m *monitor.Monitor, e *problem.Equations, c Curve) *Search {
	all := newRows(m, e, c, false)
	if !(all.meanPower() > 0) {
		return nil
	}
	return &Search{all: all}
}

func (r *rows) whitenedLaw() *whitened {
	if r.isDiagonal() {
		return r.newWhitened(nil)
	}
	return r.newWhitened(r.gram())
}

// law is isotropic for three tries in four, where that is affordable.
func (s *Search) law(try int) prior {
	if r := s.all; s.laws == nil && (r.isDiagonal() || r.A.Len() > mostIsotropic) {
		s.laws = []prior{r.whitenedLaw()}
	} else if s.laws == nil {
		gram := r.gram()
		even := newIsotropic(gram, r.A.Len(), r.Fixed)
		s.laws = []prior{even, even, even, r.newWhitened(gram)}
	}
	return s.laws[try%len(s.laws)]
}

// scatter draws predictions that depend on the row alone, however rows are shared out.
func (s *vector) scatter(square float64, seed uint64) {
	var source rand.PCG
	random, first := rand.New(&source), s.A.FirstRow()*s.A.Width()
	for k := range s.p {
		source.Seed(seed, uint64(first+k)*0x9e3779b97f4a7c15)
		s.p[k] = random.NormFloat64()
	}
	s.scaleTo(square)
}

func (s *vector) found(steps int) Found {
	if math.IsNaN(s.v) {
		return Found{X: make([]float64, len(s.x)), Doubt: 1, Steps: steps}
	}
	return Found{X: s.x, Doubt: s.doubt(), Gross: s.chance, Steps: steps}
}

// Scarce makes one try that takes every row to be sound and all but exact, which
// needs the fewest equations.
func (s *Search) Scarce(try int, random *rand.Rand) Found {
	const steps, stepsIfClosing, mostDoubt, firstDoubt = 300, 900, 0.95, 0.75
	r, cooling := s.all, 1.0
	if try%3 != 0 {
		cooling = 0.55 + 0.35*random.Float64()
	}
	r.Noise = steadyNoise(finestNoise, r.scale())
	r.suspect(nil)
	power := r.meanPower()
	run := newVector(r, s.law(try), power, firstDoubt*power)
	run.damping = mostDamping
	run.scatter(power-run.v, random.Uint64())
	calm := calm{below: lost}
	step := 0
	for ; (step < steps || step < stepsIfClosing && run.doubt() < closing) && !calm.after(run) && r.monitor.Tick(StageName, run.doubt()); step++ {
		if run.doubt() < closing {
			run.step(1)
		} else {
			run.step(cooling)
		}
		run.v = min(run.v, mostDoubt*power)
		run.scaleTo(power - run.v)
	}
	return run.found(step)
}

// Robust makes one try that expects gross errors: anywhere, or among the largest
// observations, by turns.
func (s *Search) Robust(try int, random *rand.Rand) Found {
	const steps, patience, firstPrediction = 200, 80, 0.01
	r, cooling := s.robustRows(), 1.0
	if try > 0 {
		cooling = 0.8 + 0.2*random.Float64()
	}
	sound := [...]float64{1, 0.65, 0.5}[try%3]
	r.suspect(r.grossAbove(sound))
	power, scale := r.medianPower(sound), r.scale()
	r.Noise = steadyNoise(assumedNoise, scale)
	run := newVector(r, s.keptLaw, power, power)
	run.scatter(firstPrediction*power, random.Uint64())
	calm := calm{below: lost}
	step := 0
	for ; step < steps && (step < patience || run.doubt() < lost) && !calm.after(run) && r.monitor.Tick(StageName, run.doubt()); step++ {
		if run.doubt() > learning {
			run.power = run.step(cooling)
		} else {
			run.power = run.step(1)
			r.learnNoise(run.heard, scale)
		}
		r.errors.Learn(run.heard[sumCount:], r.count)
	}
	return run.found(step)
}

// robustRows leaves out the zeros of a radial link, if they are common.
func (s *Search) robustRows() *rows {
	if s.kept == nil {
		r := s.all
		if s.kept = r; r.Radial && r.quantile(commonFloor) <= r.Low && r.floorShare() > commonFloor {
			s.kept = newRows(r.monitor, r.Equations, r.Curve, true)
		}
		s.keptLaw = s.kept.whitenedLaw()
	}
	return s.kept
}

func (r *rows) floorShare() (share float64) {
	for _, y := range r.sample {
		if y == r.Low {
			share += 1 / float64(len(r.sample))
		}
	}
	return share
}

// grossAbove suspects the observations above a quantile, or all alike if that is 1.
func (r *rows) grossAbove(quantile float64) func(i int) float64 {
	const anywhere, among, elsewhere = 0.4, 0.95, 0.15
	cut := r.quantile(quantile)
	return func(i int) float64 {
		switch {
		case quantile == 1:
			return anywhere
		case r.Y[i] > cut:
			return among
		}
		return elsewhere
	}
}

// calm notices that a run has come to rest.
type calm struct {
	// below is the doubt under which a rest is the end, and not a plateau on the way.
	below float64
	doubt float64
	steps int
}

// after reports whether the doubt is at rounding error, or has hardly changed for some steps.
func (c *calm) after(s *vector) bool {
	const hardly, steps = 0.01, 15
	if c.steps++; !(math.Abs(s.doubt()-c.doubt) <= hardly*c.doubt) {
		c.doubt, c.steps = s.doubt(), 0
	}
	return !(s.doubt() > 10*settled) || c.steps >= steps && c.doubt < c.below
}
