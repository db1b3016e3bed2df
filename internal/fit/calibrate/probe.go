package calibrate

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

// spreads are the RMS radii, as shares of the frame, of the probes that start a
// blind fit. The sign says on which side of its focus the probe is.
var spreads = []float64{0, 0.05, -0.05, 0.1, -0.1, 0.15, -0.15, 0.2, -0.2, 0.3, -0.3}

// guesses returns probes that give the mean frame when there is no object.
func (m *model) guesses() (probes [][]complex64) {
	mean := m.meanFrame(m.train)
	withPhase := func(phase func(i int) float64) []complex64 {
		z := make([]complex64, len(mean))
		for i, a := range mean {
			z[i] = complex64(cmplx.Rect(float64(a), phase(i)))
		}
		return z
	}
	if m.kind == optics.NearField {
		probes = [][]complex64{withPhase(func(int) float64 { return 0 })}
		m.transform(probes, fft.Forward)
		fft.Multiply(probes[0], probes[0], m.backward)
		m.transform(probes, fft.Inverse)
		return probes
	}
	rows, cols := m.frame.Rows, m.frame.Cols
	frequencies := func(i int) (down, across float64) {
		return optics.Frequency(i/cols, rows), optics.Frequency(i%cols, cols)
	}
	var moment, energy float64
	for i, a := range mean {
		down, across := frequencies(i)
		moment, energy = moment+float64(a*a)*(down*down+across*across), energy+float64(a*a)
	}
	width := orOne(math.Sqrt(moment / energy))
	for _, spread := range spreads {
		probes = append(probes, withPhase(func(i int) float64 {
			down, across := frequencies(i)
			defocus := spread * (float64(rows)*down*down + float64(cols)*across*across) / width
			return math.Pi*defocus - 2*math.Pi*(down*float64(rows/2)+across*float64(cols/2))
		}))
	}
	m.transform(probes, fft.Inverse)
	return probes
}

// centreProbe rolls a far-field probe, whose place the frames do not show, to the
// middle of its window. It needs a blank after it.
func (m *model) centreProbe() {
	if m.kind != optics.Ptychography {
		return
	}
	var turns [2]complex128
	rows, cols, light := m.frame.Rows, m.frame.Cols, m.probeLight(0)
	for i, v := range light {
		turns[0] += cmplx.Rect(float64(v), 2*math.Pi*float64(i/cols-rows/2)/float64(rows))
		turns[1] += cmplx.Rect(float64(v), 2*math.Pi*float64(i%cols-cols/2)/float64(cols))
	}
	off := func(axis, n int) int { return n + int(math.Round(cmplx.Phase(turns[axis])*float64(n)/(2*math.Pi))) }
	down, across, modes := off(0, rows), off(1, cols), m.modes()
	for _, mode := range modes {
		was := slices.Clone(mode)
		for i := range mode {
			mode[i] = was[(i/cols+down)%rows*cols+(i%cols+across)%cols]
		}
	}
	m.setProbes(modes)
}

// withModes adds faint modes, up to that many: the first times ever higher powers of the coordinates.
func (m *model) withModes(modes [][]complex64, count int) [][]complex64 {
	const faint = 0.15
	rows, cols := float64(m.frame.Rows), float64(m.frame.Cols)
	for len(modes) < count {
		degree, across := 1, len(modes)-1
		for ; across > degree; degree++ {
			across -= degree + 1
		}
		mode := slices.Clone(modes[0])
		for i := range mode {
			y, x := float64(i/m.frame.Cols)/rows-0.5, float64(i%m.frame.Cols)/cols-0.5
			mode[i] *= complex(float32(math.Pow(y, float64(degree-across))*math.Pow(x, float64(across))), 0)
		}
		wave.Scale(mode, float32(faint*math.Sqrt(wave.Energy(modes[0])/orOne(wave.Energy(mode)))))
		modes = append(modes, mode)
	}
	return modes
}

// orthogonalise mixes the modes, which leaves their frames as they are, until they
// are orthogonal and the strongest is first. These are Jacobi's rotations.
func orthogonalise(modes [][]complex64) {
	const rounds = 6
	for range rounds {
		for i, a := range modes {
			for _, b := range modes[:i] {
				var inner complex128
				for j, v := range a {
					inner += cmplx.Conj(complex128(v)) * complex128(b[j])
				}
				sin, cos := math.Sincos(math.Atan2(2*cmplx.Abs(inner), wave.Energy(b)-wave.Energy(a)) / 2)
				c, s := complex64(complex(cos, 0)), complex64(cmplx.Rect(sin, cmplx.Phase(inner)))
				for j, v := range a {
					a[j], b[j] = c*v-complex(real(s), -imag(s))*b[j], s*v+c*b[j]
				}
			}
		}
	}
	slices.SortStableFunc(modes, func(a, b []complex64) int { return cmp.Compare(wave.Energy(b), wave.Energy(a)) })
}
