package theory

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Estimate is a mean over a sample. It is no guarantee.
type Estimate struct {
	Value float64
	// StdErr is the standard error of the mean.
	StdErr float64
	// Searched marks an infimum or a supremum over directions, found by a local
	// search. StdErr covers neither a better direction that was missed, nor the
	// search's fit to this sample, which is of the order sqrt(N/M).
	Searched bool
}

// draws is the size of a Monte Carlo sample.
const draws = 200

// Width estimates the Gaussian width of the set, defined after (2.2).
func (s AscentSet) Width(seed uint64) (Estimate, error) {
	r, err := s.region()
	if err != nil {
		return Estimate{}, err
	}
	random := newRandom(seed)
	return r.meanSupport(func(z []float64) { fillNormal(z, random) }), nil
}

// Rademacher estimates the Rademacher complexity (2.2) of the set, given the
// gradients at the truth, one a row.
func (s AscentSet) Rademacher(gradients *mat.Dense, seed uint64) (Estimate, error) {
	r, err := s.over(gradients)
	if err != nil {
		return Estimate{}, err
	}
	random := newRandom(seed)
	rows, _ := gradients.Dims()
	return r.meanSupport(func(z []float64) {
		clear(z)
		for m := range rows {
			kernel.Axpy(z, float64(2*random.IntN(2)-1)/math.Sqrt(float64(rows)), gradients.RawRowView(m))
		}
	}), nil
}

// Tau estimates (2.5) over the set, given the gradients at the truth.
func (s AscentSet) Tau(gradients *mat.Dense, seed uint64) (Estimate, error) {
	return s.search(gradients, seed, func(t float64) (float64, float64) {
		return max(t, 0), indicator(t > 0)
	})
}

// Varsigma estimates the root of (2.7) over the set, given the gradients at the truth.
func (s AscentSet) Varsigma(gradients *mat.Dense, seed uint64) (Estimate, error) {
	e, err := s.search(gradients, seed, func(t float64) (float64, float64) { return -t * t, -2 * t })
	if e.Value = math.Sqrt(math.Abs(e.Value)); e.Value > 0 {
		e.StdErr /= 2 * e.Value
	}
	return e, err
}

// SmallBall estimates the probability (2.3) over the set at the level tau, given
// the gradients at the truth.
func (s AscentSet) SmallBall(gradients *mat.Dense, tau float64, seed uint64) (Estimate, error) {
	if !(tau > 0) {
		return Estimate{}, fault.Inputf("the level tau is %v, and must be positive", tau)
	}
	return s.search(gradients, seed, func(t float64) (float64, float64) {
		// A step has no useful slope, so the search follows a smoothed one.
		return indicator(t >= tau), 1 / (1 + square(t/tau-1))
	})
}

// meanSupport averages the supremum of <z, h> over the region's unit vectors.
func (r *region) meanSupport(draw func(z []float64)) Estimate {
	z, h, sample := make([]float64, len(r.axis)), make([]float64, len(r.axis)), make([]float64, draws)
	for i := range sample {
		draw(z)
		r.nearest(h, z)
		sample[i] = kernel.Dot(z, h)
	}
	return meanOf(sample)
}

// rowLoss returns a loss of t = <gradient, h>, and its slope.
type rowLoss func(t float64) (value, slope float64)

// search minimises the mean loss over the unit vectors of the set, by projected
// subgradient steps. One start points against the axis, where the examples of
// the paper have their infima, and the others are random.
func (s AscentSet) search(gradients *mat.Dense, seed uint64, loss rowLoss) (Estimate, error) {
	r, err := s.over(gradients)
	if err != nil {
		return Estimate{}, err
	}
	const starts, steps, decay = 3, 100, 0.95
	rows, n := gradients.Dims()
	random := newRandom(seed)
	h, z, losses := make([]float64, n), make([]float64, n), make([]float64, rows)
	best := Estimate{Value: math.Inf(1)}
	for start := range starts {
		fillNormal(z, random)
		if start == 0 {
			kernel.Axpy(z, -3*kernel.Norm(z), r.axis)
		}
		for step := range steps {
			if r.nearest(h, z); kernel.Norm(h) == 0 {
				break
			}
			descend(z, losses, gradients, h, loss)
			if e := meanOf(losses); e.Value < best.Value {
				best = Estimate{e.Value, e.StdErr, true}
			}
			kernel.Scale(z, math.Pow(decay, float64(step)))
			kernel.Axpy(z, 1, h)
		}
	}
	if !best.Searched {
		return Estimate{}, fault.Inputf("the search found no ascent direction: the regulariser outweighs the anchor, so lower its weight")
	}
	return best, nil
}

// descend records each row's loss at h, and sets dst to the unit tangent along which their sum falls fastest.
func descend(dst, losses []float64, gradients *mat.Dense, h []float64, loss rowLoss) {
	clear(dst)
	for m := range losses {
		row := gradients.RawRowView(m)
		var slope float64
		if losses[m], slope = loss(kernel.Dot(row, h)); slope != 0 {
			kernel.Axpy(dst, -slope, row)
		}
	}
	reject(dst, h)
	kernel.Normalize(dst)
}

func meanOf(sample []float64) Estimate {
	mean, deviation := stat.MeanStdDev(sample, nil)
	return Estimate{Value: mean, StdErr: stat.StdErr(deviation, float64(len(sample)))}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x7468656f7279)) }

func fillNormal(z []float64, random *rand.Rand) {
	for i := range z {
		z[i] = random.NormFloat64()
	}
}
