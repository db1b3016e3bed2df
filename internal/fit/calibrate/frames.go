package calibrate

import (
	"math"
	"slices"
	"sync"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

// missing is the amplitude of a pixel that says nothing: a lower bound of 0.
var missing = float32(math.Copysign(0, -1))

// experiment is what all models of one stack share. Amplitudes and probes are
// scaled to a mean square of 1, so that single precision holds any units.
type experiment struct {
	given  optics.Instrument
	kind   optics.Kind
	frame  optics.Size
	pixels int
	seed   uint64

	// amplitudes holds the frames, with lower bounds marked as for wave.Gaps.
	amplitudes []float32
	// energies holds the sum of the squares of each frame's measured amplitudes.
	energies []float64
	// unit is the amplitude that 1 stands for, and probeUnit that of the given probe.
	unit, probeUnit float64
	// counts is set if the intensities are whole numbers, as photons are.
	counts bool

	masks              [][]complex64
	transfer, backward []complex64
	// aperture is 1 where the pupil may pass light, and otherwise 0.
	aperture, ones []float32
	cameras        sync.Pool
}

func newExperiment(in optics.Instrument, f Frames, seed uint64, threads int) *experiment {
	e := &experiment{given: in, kind: in.Kind, frame: in.Frame, pixels: in.Frame.Pixels(), seed: seed, probeUnit: 1}
	e.ones = slices.Repeat([]float32{1}, e.pixels)
	plan := fft.New64(in.Frame.Rows, in.Frame.Cols)
	e.cameras.New = func() any { return newCamera(e, plan) }
	e.read(f, threads)
	if lights := slices.Concat(in.Masks, in.Probes); lights != nil {
		sum := 0.0
		for _, light := range lights {
			for _, v := range light {
				sum += real(v)*real(v) + imag(v)*imag(v)
			}
		}
		e.probeUnit = orOne(math.Sqrt(sum / float64(e.pixels*max(len(in.Masks), 1))))
	}
	e.masks = narrowAll(in.Masks, 1/e.probeUnit)
	e.transfer = narrow(in.Transfer, 1)
	for _, h := range e.transfer {
		e.backward = append(e.backward, complex(real(h), -imag(h)))
	}
	if in.Kind == optics.FourierPtychography {
		e.aperture = apertureOf(narrow(in.Probes[0], 1/e.probeUnit), in.Frame)
	}
	return e
}

func orOne(v float64) float64 {
	if v > 0 {
		return v
	}
	return 1
}

// apertureOf is the pupil without the faint ringing that a measured one has beyond
// its rim, and a little wider, since a numerical aperture is known only roughly.
func apertureOf(pupil []complex64, size optics.Size) []float32 {
	const faint, wider = 0.04, 0.15
	light, aperture := make([]float32, len(pupil)), make([]float32, len(pupil))
	wave.AddSquares(light, pupil)
	floor := faint * wave.Max(light)
	for i := range aperture {
		down, across := float64(i/size.Cols-size.Rows/2), float64(i%size.Cols-size.Cols/2)
		inner := (size.Rows/2+int(math.Round(down/(1+wider))))*size.Cols + size.Cols/2 + int(math.Round(across/(1+wider)))
		if max(light[i], light[inner]) > floor {
			aperture[i] = 1
		}
	}
	return aperture
}

func (e *experiment) read(f Frames, threads int) {
	frames := e.given.Frames()
	eachPixel := func(k int, visit func(m int, intensity float64)) {
		for i, y := range f.Values[k*e.pixels:][:e.pixels] {
			if y < 0 {
				y = 0
			} else if !f.Intensities {
				y *= y
			}
			visit(k*e.pixels+i, y)
		}
	}
	e.energies, e.amplitudes = make([]float64, frames), pages.Make[float32](len(f.Values))
	fractional := make([]bool, frames)
	parallel.For(threads, frames, func(k int) {
		energy, whole := 0.0, true
		eachPixel(k, func(m int, y float64) {
			if f.kind(m) == problem.Measured {
				energy, whole = energy+y, whole && math.Abs(y-math.RoundToEven(y)) <= 1e-6*y
			}
		})
		e.energies[k], fractional[k] = energy, !whole
	})
	// The median frame sets the unit, which a spoiled frame then cannot.
	power := orOne(max(median(e.energies), 1e-8*slices.Max(e.energies)) / float64(e.pixels))
	e.unit, e.counts = math.Sqrt(power), !slices.Contains(fractional, true)
	parallel.For(threads, frames, func(k int) {
		e.energies[k] /= power
		eachPixel(k, func(m int, y float64) {
			switch a := float32(math.Sqrt(math.Abs(y) / power)); f.kind(m) {
			case problem.Measured:
				e.amplitudes[m] = a
			case problem.Missing:
				e.amplitudes[m] = missing
			case problem.Saturated:
				e.amplitudes[m] = -a
			}
		})
	})
}

func (e *experiment) measured(frame int) []float32 {
	return e.amplitudes[frame*e.pixels:][:e.pixels]
}

// meanFrame returns the mean amplitude of each pixel over some frames. A pixel
// that none measures takes that of the pixel before it.
func (e *experiment) meanFrame(frames []int) []float32 {
	mean, counts := make([]float32, e.pixels), make([]float32, e.pixels)
	for _, k := range frames {
		for i, a := range e.measured(k) {
			if bits := math.Float32bits(a); bits != math.Float32bits(missing) {
				mean[i] += math.Float32frombits(bits &^ math.Float32bits(missing))
				counts[i]++
			}
		}
	}
	for i, count := range counts {
		switch {
		case count > 0:
			mean[i] /= count
		case i >= e.frame.Cols && (counts[i-e.frame.Cols] > 0 || counts[i-1] == 0):
			mean[i] = mean[i-e.frame.Cols]
		case i > 0:
			mean[i] = mean[i-1]
		}
	}
	return mean
}

func narrow(z []complex128, scale float64) (narrowed []complex64) {
	narrowed = slices.Grow(narrowed, len(z))
	for _, v := range z {
		narrowed = append(narrowed, complex(float32(scale*real(v)), float32(scale*imag(v))))
	}
	return narrowed
}

func narrowAll(all [][]complex128, scale float64) (narrowed [][]complex64) {
	for _, z := range all {
		narrowed = append(narrowed, narrow(z, scale))
	}
	return narrowed
}

func widen(z []complex64, scale float64) []complex128 {
	widened := make([]complex128, len(z))
	for i, v := range z {
		widened[i] = complex(scale*float64(real(v)), scale*float64(imag(v)))
	}
	return widened
}

func median[F float32 | float64](values []F) F {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, k := range indices {
		picked[i] = all[k]
	}
	return picked
}
