package optics

import (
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

	// The arguments of the call in progress, and the callbacks that read them.
	x, z           []complex128
	frame          int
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
	return w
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
		z, mask, at := w.z[r*cols:][:cols], w.masks[w.frame][from*cols:][:cols], w.start(w.frame, from)
		visit(z[:cols-across], mask[across:], at+across)
		if across > 0 {
			visit(z[cols-across:], mask[:across], at)
		}
	}
}

func (w *worker) directions() (forward, adjoint fft.Direction) {
	if w.Kind == FourierPtychography {
		return fft.Inverse, fft.Forward
	}
	return fft.Forward, fft.Inverse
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
	w.x, w.z, w.frame = kernel.Complexes(x), kernel.Complexes(z), frame
	dir, _ := w.directions()
	w.team.Rows(w.z, dir, w.expose, nil)
	w.team.Columns(w.z, dir)
}

// AddAdjointFrame implements matrix.FrameWorker.
func (w *worker) AddAdjointFrame(grad, u []float64, frame int) {
	w.x, w.z, w.frame = kernel.Complexes(grad), kernel.Complexes(u), frame
	_, dir := w.directions()
	w.team.Columns(w.z, dir)
	w.team.Rows(w.z, dir, nil, w.gather)
}
