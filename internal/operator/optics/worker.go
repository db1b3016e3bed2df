package optics

import (
	"math"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// worker multiplies by one frame at a time. It applies the mask to each strip
// of rows while the transform has them in cache.
type worker struct {
	*Stack
	team *fft.Team
	// spectrum and object are nil unless the stack is pictured.
	spectrum []float64
	object   *Spectra
	// Buffers of the size of a frame, and the ramps of its shift. A plain stack has none.
	shaped, field, spare, down, across []complex128

	// The arguments of the call in progress, and the callbacks that read them.
	x, z, mask     []complex128
	frame          int
	corner         [2]int
	expose, gather func(lo, hi int)
}

// NewWorker implements matrix.Framed.
func (s *Stack) NewWorker(threads int) matrix.FrameWorker {
	w := &worker{Stack: s, team: s.plan.NewTeam(threads)}
	w.expose = func(lo, hi int) {
		w.eachRun(lo, hi, func(z, mask []complex128, at int) { fft.Multiply(z, mask, w.x[at:]) })
	}
	w.gather = func(lo, hi int) {
		w.eachRun(lo, hi, func(z, mask []complex128, at int) { fft.AddConjProduct(w.x[at:][:len(z)], mask, z) })
	}
	if s.IsPictured() {
		w.spectrum, w.object = make([]float64, 2*s.Cols), newSpectra(s.Object, s.pictured, threads)
	}
	if pixels := s.Frame.Pixels(); !s.IsPlain() {
		w.shaped, w.field, w.spare = make([]complex128, pixels), make([]complex128, pixels), make([]complex128, pixels)
		w.down, w.across = make([]complex128, s.Frame.Rows), make([]complex128, s.Frame.Cols)
	}
	return w
}

func (w *worker) goTo(frame int) {
	w.frame, w.corner = frame, w.Corner(frame)
	if w.modeSpectra != nil {
		_, rest := Nearest(w.Positions[frame])
		Ramp(w.down, rest[0])
		Ramp(w.across, rest[1])
	}
}

// start is the place in the object at which row r of the window begins.
func (w *worker) start(r int) int { return (w.corner[0]+r)*w.Object.Cols + w.corner[1] }

// light sets the mask to one mode as it falls on the window, with the frame's shift and gain.
func (w *worker) light(mode int) {
	if w.mask = w.Mask(w.frame); mode > 0 {
		w.mask = w.modes[mode]
	}
	if w.modeSpectra != nil {
		w.shift(w.shaped, w.modeSpectra[mode])
		w.team.Transform(w.shaped, fft.Inverse)
		w.mask = w.shaped
	}
	if w.Gains != nil {
		copy(w.shaped, w.mask)
		kernel.Scale(kernel.Reals(w.shaped), math.Sqrt(w.Gains[w.frame]))
		w.mask = w.shaped
	}
}

// shift sets dst to a spectrum times the frame's ramp.
func (w *worker) shift(dst, spectrum []complex128) {
	for r, down := range w.down {
		row := dst[r*len(w.across):][:len(w.across)]
		fft.Multiply(row, spectrum[r*len(row):], w.across)
		cmplxs.Scale(down, row)
	}
}

// eachRun matches pixels lo up to hi of the frame, which are whole rows, with
// those of the mask and with a place in the object.
func (w *worker) eachRun(lo, hi int, visit func(z, mask []complex128, at int)) {
	rows, cols := w.Frame.Rows, w.Frame.Cols
	var down, across int
	if w.Kind == FourierPtychography {
		// The middle of the window is the frame's zero frequency.
		down, across = rows/2, cols/2
	}
	for r := lo / cols; r < hi/cols; r++ {
		from := (r + down) % rows
		z, mask, at := w.z[r*cols:][:cols], w.mask[from*cols:][:cols], w.start(from)
		visit(z[:cols-across], mask[across:], at+across)
		if across > 0 {
			visit(z[cols-across:], mask[:across], at)
		}
	}
}

// Directions returns those of the transforms from a window to its frame, and back.
func (k Kind) Directions() (forward, adjoint fft.Direction) {
	if k == FourierPtychography {
		return fft.Inverse, fft.Forward
	}
	return fft.Forward, fft.Inverse
}

// toCamera sets z to the field that the mask and the window of x give.
func (w *worker) toCamera() {
	dir, _ := w.Kind.Directions()
	w.team.Rows(w.z, dir, w.expose, nil)
	w.team.Columns(w.z, dir)
	if w.Kind == NearField {
		w.propagate(false)
		w.team.Transform(w.z, fft.Inverse)
	}
	w.transpose()
}

// toObject is the adjoint of toCamera. It leaves the mask to after, for each strip of rows.
func (w *worker) toObject(after func(lo, hi int)) {
	w.transpose()
	if w.Kind == NearField {
		w.team.Transform(w.z, fft.Forward)
		w.propagate(true)
	}
	_, dir := w.Kind.Directions()
	w.team.Columns(w.z, dir)
	w.team.Rows(w.z, dir, nil, after)
}

// propagate multiplies the spectrum in z by the transfer function and the
// shift back, or by their conjugate.
func (w *worker) propagate(adjoint bool) {
	for i, h := range w.Transfer {
		w.spare[i] = complex(real(h), -imag(h))
	}
	if w.modeSpectra != nil {
		w.shift(w.spare, w.spare)
	}
	if !adjoint {
		for i, h := range w.spare {
			w.spare[i] = complex(real(h), -imag(h))
		}
	}
	fft.Multiply(w.z, w.z, w.spare)
}

func (w *worker) transpose() {
	if side := w.Frame.Rows; w.Transposed {
		for r := range side {
			for c := range r {
				w.z[r*side+c], w.z[c*side+r] = w.z[c*side+r], w.z[r*side+c]
			}
		}
	}
}

// BeginPass implements matrix.Bracketed.
func (w *worker) BeginPass(x []float64) {
	if w.IsPictured() {
		w.object.ToSpectrum(w.spectrum, x)
	}
}

// EndPass implements matrix.Bracketed.
func (w *worker) EndPass(grad []float64) {
	if w.IsPictured() {
		copy(w.spectrum, grad)
		w.object.ToPicture(grad, w.spectrum)
	}
}

// ApplyFrame implements matrix.FrameWorker.
func (w *worker) ApplyFrame(z, x []float64, frame int) {
	if w.IsPictured() {
		x = w.spectrum
	}
	all, modes := kernel.Complexes(z), w.Modes()
	if w.x, w.z = kernel.Complexes(x), all; modes > 1 {
		w.z = w.field
	}
	w.goTo(frame)
	for mode := range modes {
		w.light(mode)
		if w.toCamera(); modes > 1 {
			for i, v := range w.z {
				all[i*modes+mode] = v
			}
		}
	}
}

// AddAdjointFrame implements matrix.FrameWorker.
func (w *worker) AddAdjointFrame(grad, u []float64, frame int) {
	all, modes := kernel.Complexes(u), w.Modes()
	if w.x, w.z = kernel.Complexes(grad), all; modes > 1 {
		w.z = w.field
	}
	w.goTo(frame)
	for mode := range modes {
		if modes > 1 {
			for i := range w.z {
				w.z[i] = all[i*modes+mode]
			}
		}
		w.light(mode)
		w.toObject(w.gather)
	}
}
