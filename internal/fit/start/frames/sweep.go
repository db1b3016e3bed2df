package frames

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/projector"
)

// dimmest is the share of the brightest light below which a pixel's step stops growing.
const dimmest = 1e-3

// sweeper makes the estimate agree with one frame after another:
//
//	x += relaxation * A_k^H (b_k z/|z| - z) / w,   z = A_k x,
//
// where w is the most light that a frame sheds on each pixel. A relaxation of 1
// projects. One above 1 converges faster, and shakes x out of false minima.
type sweeper struct {
	// Model has the amplitudes b as its observations.
	*objective.Model
	stack     *optics.Stack
	corrector func() *optics.Corrector
	// brightest is w, and steps stands for 1/w.
	brightest, steps []float64
	// energies holds the sum of b^2 for each frame of all ranks, and energy their sum.
	energies []float64
	energy   float64
	// order lists the frames of all ranks, and brightFirst does so by falling energy.
	order, brightFirst []int
	shuffler           rand.PCG
	relaxation         float64
	message            []float64
	// tol is the user's, until the frames prove to need a finer one.
	tol float64
	// steady is set where the error in x is about as small as the residual.
	steady bool
	// mayWander lets a rush wander, if it finds nothing.
	mayWander bool
	// sweeps counts those of the current phase.
	sweeps int
	singles
}

func newSweeper(m *objective.Model, stack *optics.Stack) *sweeper {
	s := &sweeper{Model: m, stack: stack, tol: m.Monitor.Tol}
	for frame := range slices.Chunk(m.Y, stack.Frame.Pixels()) {
		s.energies = append(s.energies, kernel.Dot(frame, frame))
	}
	s.energies = m.A.Gather(s.energies)
	for k, energy := range s.energies {
		s.energy += energy
		s.order = append(s.order, k)
	}
	s.brightFirst = slices.Clone(s.order)
	slices.SortStableFunc(s.brightFirst, func(a, b int) int { return cmp.Compare(s.energies[b], s.energies[a]) })

	s.brightest, s.steps = stack.Brightest(), pages.Make[float64](stack.Cols)
	m.A.Max(s.brightest)
	s.limitSteps(dimmest)
	how := optics.Correction{Turn: s.turn, Steps: s.steps}
	if m.Fixed != nil || m.NonNeg {
		how.Confine = func(x []complex128, at int) { confine(&s.Equations, kernel.Reals(x), 2*at) }
	}
	s.corrector = sync.OnceValue(func() *optics.Corrector { return stack.NewCorrector(m.A.Threads(), how) })
	if m.A.Ranks().Size() > 1 {
		s.message = make([]float64, 3+2*stack.Frame.Pixels())
	}
	return s
}

// limitSteps treats every pixel as if it had at least that share of the brightest light.
func (s *sweeper) limitSteps(share float64) {
	floor := max(share*kernel.MaxAbs(s.brightest), 1e-300)
	for i, light := range s.brightest {
		s.steps[i] = 1 / max(light, floor)
	}
	s.projector = nil
}

// confine imposes the constraints on the reals of x that start at first.
func confine(e *problem.Equations, x []float64, first int) {
	for i, v := range x {
		if e.IsFixed(first+i) || (e.NonNeg && v < 0) {
			x[i] = 0
		}
	}
}

func (s *sweeper) turn(first int, z []complex128) (misfit float64) {
	for i, b := range s.Y[first:][:len(z)] {
		re, im := real(z[i]), imag(z[i])
		length := math.Sqrt(re*re + im*im)
		gap := b - length
		if s.Kinds != nil {
			gap = s.gap(first+i, length)
		}
		if length == 0 {
			re, length = 1, 1
		}
		pull := s.relaxation * gap / length
		z[i] = complex(pull*re, pull*im)
		misfit += gap * gap
	}
	return misfit
}

// gap is what the amplitude of local equation m lacks, as far as the camera can tell.
func (s *sweeper) gap(m int, amplitude float64) float64 {
	switch s.Kind(m) {
	case problem.Missing:
		return 0
	case problem.Saturated:
		return max(s.Y[m]-amplitude, 0)
	}
	return s.Y[m] - amplitude
}

// flat returns a blank object that is as bright as the frames. Most pictures
// correlate well with it, and for the rest it is as good as a random one.
func (s *sweeper) flat() []float64 {
	x, light := pages.Make[float64](s.A.Len()), s.A.ColumnSquares()
	if size := s.stack.Object; s.stack.IsSpectrum() {
		middle := 2 * (size.Rows/2*size.Cols + size.Cols/2)
		x[middle] = 1
	} else {
		for i := 0; i < len(x); i += 2 {
			x[i] = 1
		}
	}
	confine(&s.Equations, x, 0)
	total := 0.0
	for i := range x {
		if light[i] == 0 {
			x[i] = 0
		}
		total += x[i] * light[i]
	}
	if total > 0 {
		kernel.Scale(x, math.Sqrt(s.energy/total))
	}
	return x
}

// sweep visits every frame once. It returns the amplitude residual that it met on
// the way, relative to the data.
func (s *sweeper) sweep(x []float64, relaxation float64, order []int) float64 {
	s.relaxation = relaxation
	misfit := 0.0
	if s.inSingles(x) {
		misfit = s.projector.Sweep(relaxation, order)
		s.spent = misfit <= projector.Floor*projector.Floor*s.energy
	} else {
		for _, frame := range order {
			misfit += s.visit(x, frame)
		}
	}
	s.sweeps++
	s.A.CountPass()
	return math.Sqrt(misfit / s.energy)
}

// shuffled returns the frames in a new order, so that no direction of a scan is
// favoured. Frames that each see the whole object do best in turn.
func (s *sweeper) shuffled() []int {
	if s.stack.Kind == optics.CodedDiffraction {
		return s.order
	}
	s.shuffler.Seed(s.Monitor.Seed, uint64(s.sweeps))
	for i := range s.order {
		j := int(s.shuffler.Uint64() % uint64(i+1))
		s.order[i] = s.order[j]
		s.order[j] = i
	}
	return s.order
}

// visit corrects x by one frame. On a cluster the rank that holds the frame does
// so and tells the others, so that the result does not depend on their number.
func (s *sweeper) visit(x []float64, frame int) (misfit float64) {
	if s.message == nil {
		return s.corrector().Correct(x, frame)
	}
	clear(s.message)
	if local := frame - s.A.FirstRow()/s.stack.Frame.Pixels(); 0 <= local && local < s.stack.Frames() {
		corner := s.stack.Corner(local)
		s.message[0], s.message[1], s.message[2] = s.corrector().Correct(x, local), float64(corner[0]), float64(corner[1])
		s.eachRowOfMessage(x, func(row, sent []float64) { copy(sent, row) })
	}
	s.A.Sum(s.message)
	s.eachRowOfMessage(x, func(row, sent []float64) { copy(row, sent) })
	return s.message[0]
}

func (s *sweeper) eachRowOfMessage(x []float64, visit func(row, sent []float64)) {
	top, left, width := int(s.message[1]), int(s.message[2]), 2*s.stack.Frame.Cols
	for r := range s.stack.Frame.Rows {
		visit(x[2*((top+r)*s.stack.Object.Cols+left):][:width], s.message[3+r*width:][:width])
	}
}
