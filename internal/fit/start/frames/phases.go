package frames

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

// The names of the phases in reports.
const (
	sweepStage  = "frame sweeps"
	polishStage = "amplitude fit"
	powerStage  = "model check"
)

// enough is the relative residual at which the error in x is safely within the tolerance.
func (s *sweeper) enough() float64 {
	if s.steady {
		return max(s.tol/4, 1e-15)
	}
	return max(s.tol/50, 1e-15)
}

// relative turns a loss into the amplitude residual over the norm of the data.
func (s *sweeper) relative(loss float64) float64 { return math.Sqrt(2 * loss / s.energy) }

// outcome ends a phase whose sweeps went from one relative residual to another.
func (s *sweeper) outcome(x []float64, first, last float64) objective.Outcome {
	out := objective.Outcome{Start: first * first * s.energy / 2, Loss: s.finalLoss(x, last), Iterations: s.sweeps}
	out.Converged = s.relative(out.Loss) <= s.enough()
	s.sweeps = 0
	return out
}

// whileGaining sweeps until the residual is small enough, or has not fallen by
// the factor gain over the last few sweeps. It returns the first and last residuals.
func (s *sweeper) whileGaining(x []float64, relaxation, gain float64, most int, order func() []int) (first, last float64) {
	var recent [3]float64
	first, last = math.NaN(), math.NaN()
	for i := 0; i < most && s.Monitor.Tick(sweepStage, last); i++ {
		before := last
		if last = s.sweep(x, relaxation, order()); i == 0 {
			first = last
		}
		// A sweep reports what it met on its way, and leaves x half a sweep further on.
		if left := last * math.Sqrt(last/before); s.steady && left <= s.enough() {
			return first, left
		}
		if last <= s.enough() || (i >= len(recent) && last > gain*recent[i%len(recent)]) {
			break
		}
		recent[i%len(recent)] = last
	}
	return first, last
}

// cool lets x come to rest between the frames, which pull it about unless they agree.
func (s *sweeper) cool(x []float64, relaxation float64) {
	for ; relaxation > 0.1 && s.Monitor.Tick(sweepStage, math.NaN()); relaxation /= 2 {
		s.sweep(x, relaxation, s.shuffled())
	}
}

// lost is a residual at which over-relaxed sweeps have yet to find the object.
const lost = 0.35

// wander overshoots so far that no false minimum holds x. Under random masks its
// share of the object then grows by a factor with each sweep, from any start,
// in fewer passes and less memory than a spectral start takes.
func (s *sweeper) wander(x []float64) {
	redundancy := 2 * s.Count() / float64(s.Free())
	if redundancy < 3.5 {
		return
	}
	relaxation := max(1.3, min(2.03-0.12*redundancy, 1.6))
	most := 8 + 64*math.Log(float64(len(x)))/(redundancy*redundancy)
	for i, last := 0.0, 1.0; i < most && last > lost && s.Monitor.Tick(sweepStage, last); i++ {
		last = s.sweep(x, relaxation, s.order)
	}
}

// rush is the fastest way to an answer that fits the frames exactly.
func (s *sweeper) rush(x []float64) objective.Outcome {
	const relaxation, gain, most = 1.3, 0.85, 400
	first, last := s.whileGaining(x, relaxation, gain, most, s.shuffled)
	if last > lost && s.mayWander {
		s.wander(x)
		_, last = s.whileGaining(x, relaxation, gain, most, s.shuffled)
	}
	if last > s.tol/4 {
		s.cool(x, relaxation/2)
	}
	return s.outcome(x, first, last)
}

// creep takes short steps from the brightest frame to the dimmest, and stops
// early. It keeps its way under heavy noise, and follows what the frames
// determine well long before what they barely determine.
func (s *sweeper) creep(x []float64) objective.Outcome {
	const relaxation, gain, most, dim = 0.4, 0.995, 20, 0.1
	s.limitSteps(dim)
	defer s.limitSteps(dimmest)
	first, last := s.whileGaining(x, relaxation, gain, most, func() []int { return s.brightFirst })
	s.cool(x, relaxation/2)
	return s.outcome(x, first, last)
}

// polish minimises the amplitude residual, in bouts, for as long as that pays.
func (s *sweeper) polish(x []float64, most int) objective.Outcome {
	s.projector = nil
	out := objective.Outcome{Start: s.Value(x)}
	for out.Loss = out.Start; ; {
		// Bouts grow, since each forgets what the last learnt of the curvature.
		bout := min(20+out.Iterations/2, 100)
		last := descent.Minimize(s.Model, x, descent.Options{
			Stage: polishStage, MaxIter: bout, Tol: 0.05, Enough: s.enough(), Metric: guardedMetric(s.Model, s.relative(out.Loss)), FirstOrder: true,
		})
		const gain = 0.85
		if out = out.Then(last); last.Converged || last.Loss > gain*last.Start || out.Iterations > most || !s.Monitor.Alive() {
			return out
		}
	}
}

// guardedMetric scales each pixel by its light, but keeps those whose signal is
// below the residual from racing after noise.
func guardedMetric(m *objective.Model, residual float64) *objective.Metric {
	light := m.A.ColumnSquares()
	return m.Diagonal(slices.Repeat([]float64{min(dimmest, 10*residual*residual) * slices.Max(light)}, len(light)))
}

// distance is that of b from a at their best relative phase, over the length of
// a. The weights, one for each real, may be nil.
func (s *sweeper) distance(a, b, weights []float64) float64 {
	p, q := kernel.Complexes(a), kernel.Complexes(b)
	weight := func(i int) float64 {
		if weights == nil {
			return 1
		}
		return weights[2*i]
	}
	var inner complex128
	for i, u := range p {
		inner += complex(weight(i), 0) * u * cmplx.Conj(q[i])
	}
	turn := cmplx.Rect(1, cmplx.Phase(inner))
	var gap, length float64
	for i, u := range p {
		gap += weight(i) * square(u-turn*q[i])
		length += weight(i) * square(u)
	}
	return math.Sqrt(gap / length)
}

func square(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }

// pattern is the correlation between the residuals of neighbouring pixels. Noise
// has none. A false minimum or a wrong model of the instrument often has much.
func (s *sweeper) pattern(x []float64) float64 {
	sums := make([]float64, 2)
	s.A.Pass(nil, sums, x, func(lo, _ int, z, sums []float64) {
		previous := 0.0
		for i, v := range kernel.Complexes(z) {
			gap := s.gap(lo+i, math.Sqrt(square(v)))
			sums[0] += gap * previous
			sums[1] += gap * gap
			previous = gap
		}
	})
	return sums[0] / sums[1]
}
