// Package optics holds the matrix-free operators of phase imaging. All have one form:
//
//	frame k = DFT(mask_k * window_k(x))
//
// with a unitary two-dimensional transform, or in the near field a propagation, so
// A^H A is the diagonal sum of the |mask_k|^2, each in its window.
package optics

import (
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// Size is the height and width of a picture, which is stored by rows.
type Size struct{ Rows, Cols int }

// Pixels returns Rows times Cols.
func (s Size) Pixels() int { return s.Rows * s.Cols }

func (s Size) String() string { return fmt.Sprintf("%d x %d", s.Rows, s.Cols) }

// maxPixels is the size of the largest object: 16,384 pixels square.
const maxPixels = 1 << 28

// Check refuses a size that is empty or too large.
func (s Size) Check(name string) error {
	if s.Rows < 1 || s.Cols < 1 || s.Rows > maxPixels/s.Cols {
		return fault.Inputf("the %s is %v: it must have from 1 to %d pixels", name, s, maxPixels)
	}
	return nil
}

// Stack is the operator that takes an object to the fields of a stack of frames.
// It never changes, and may be used from several goroutines.
type Stack struct {
	matrix.Shape
	Instrument

	// modes is the instrument's probes, or what stands for them. modeSpectra
	// holds their transforms if they must be shifted, and is otherwise nil.
	modes, modeSpectra [][]complex128
	plan               *fft.Plan
	// pictured is the plan of the object's transform if the windows lie in its
	// spectrum but the unknown is its picture, and otherwise nil.
	pictured *fft.Plan
}

// Coded returns coded diffraction through the masks, which it shares.
func Coded(object Size, masks [][]complex128) (*Stack, error) {
	return Instrument{Kind: CodedDiffraction, Object: object, Frame: object, Masks: masks}.Stack()
}

// Scanned returns ptychography or Fourier ptychography: one probe or pupil, which
// it shares, with its top left pixel at each 0-based (row, column) in corners.
// The unknown of Fourier ptychography is the centred spectrum; see Pictured.
func Scanned(kind Kind, object, frame Size, probe []complex128, corners [][2]int) (*Stack, error) {
	return Instrument{Kind: kind, Object: object, Frame: frame, Probes: [][]complex128{probe}, Positions: Positions(corners)}.Stack()
}

// Positions returns whole corners as positions.
func Positions(corners [][2]int) [][2]float64 {
	positions := make([][2]float64, len(corners))
	for k, c := range corners {
		positions[k] = [2]float64{float64(c[0]), float64(c[1])}
	}
	return positions
}

// Pictured returns the same instrument with the object's picture as the
// unknown, which priors on the picture need. Only Fourier ptychography changes:
// its A^H A is then no longer diagonal.
func (s *Stack) Pictured() *Stack {
	t := *s
	if s.Kind == FourierPtychography {
		t.pictured = fft.New(s.Object.Rows, s.Object.Cols)
	}
	return &t
}

// Windowed undoes Pictured: the unknown is that in which the windows lie.
func (s *Stack) Windowed() *Stack {
	t := *s
	t.pictured = nil
	return &t
}

// IsPictured reports whether the unknown differs from that of Windowed.
func (s *Stack) IsPictured() bool { return s.pictured != nil }

// IsSpectrum reports whether the unknown is the object's centred spectrum.
func (s *Stack) IsSpectrum() bool { return s.Kind == FourierPtychography && s.pictured == nil }

// Part returns the operator of frames lo up to hi.
func (s *Stack) Part(lo, hi int) *Stack {
	t := *s
	t.Masks, t.Positions, t.Gains = part(s.Masks, lo, hi), part(s.Positions, lo, hi), part(s.Gains, lo, hi)
	t.Rows = (hi - lo) * s.frameRows()
	return &t
}

func part[T any](all []T, lo, hi int) []T {
	if all == nil {
		return nil
	}
	return all[lo:hi]
}

// Modes returns the number of consecutive rows whose intensities add up to a pixel.
func (s *Stack) Modes() int { return max(len(s.modes), 1) }

func (s *Stack) frameRows() int { return s.Frame.Pixels() * s.Modes() }

// Mask returns the mask of a frame, or the first mode of its probe or pupil,
// without its shift and gain. It must not be changed.
func (s *Stack) Mask(frame int) []complex128 {
	if s.Masks != nil {
		return s.Masks[frame]
	}
	return s.modes[0]
}

// IsPlain reports whether each frame is one transform of its Mask times its window.
func (s *Stack) IsPlain() bool {
	return s.Modes() == 1 && s.modeSpectra == nil && s.Kind != NearField && s.Gains == nil && !s.Transposed
}

// Corner returns the row and column at which a frame's window starts.
func (s *Stack) Corner(frame int) (corner [2]int) {
	if s.Positions != nil {
		corner, _ = Nearest(s.Positions[frame])
	}
	return corner
}

// GramDiagonal returns the diagonal of A^H A, or nil if that is not all of it.
func (s *Stack) GramDiagonal() []float64 {
	loses := func(h complex128) bool { return math.Abs(square(h)-1) > 1e-12 }
	if s.IsPictured() || slices.ContainsFunc(s.Transfer, loses) {
		return nil
	}
	return s.Light()
}

// Light returns, for each pixel in which the windows lie, the light that all frames shed on it.
func (s *Stack) Light() []float64 { return s.overMasks(kernel.Add) }

// overMasks folds the light of each mode of each frame into the pixels of the object that it covers.
func (s *Stack) overMasks(fold kernel.Operation) []float64 {
	light, row, w := pages.Make[float64](s.Cols), make([]float64, s.Frame.Cols), s.Windowed().NewWorker(0).(*worker)
	for k := range s.Frames() {
		w.goTo(k)
		for mode := range s.Modes() {
			w.light(mode)
			for r := range s.Frame.Rows {
				mask, sofar := kernel.Reals(w.mask[r*len(row):]), light[w.start(r):]
				kernel.BlockDots(row, mask, mask, 2)
				fold.Each(sofar, row, sofar)
			}
		}
	}
	return light
}

// Apply sets dst to A x.
func (s *Stack) Apply(dst, x []float64) {
	w, size := s.NewWorker(0).(*worker), 2*s.frameRows()
	w.BeginPass(x)
	for k := range s.Frames() {
		w.ApplyFrame(dst[k*size:][:size], x, k)
	}
}

// Intensities returns the frames that x gives, background and all.
func (s *Stack) Intensities(x []float64) []float64 {
	pixels, modes := s.Frame.Pixels(), s.Modes()
	w, field, y := s.NewWorker(0).(*worker), make([]complex128, s.frameRows()), make([]float64, s.Frames()*pixels)
	w.BeginPass(x)
	for k := range s.Frames() {
		w.ApplyFrame(kernel.Reals(field), x, k)
		frame := y[k*pixels:][:pixels]
		for i, v := range field {
			frame[i/modes] += square(v)
		}
		if s.Background != nil {
			for i := range frame {
				frame[i] += s.Background[i%len(s.Background)]
			}
		}
	}
	return y
}

// Adjoint sets dst to A^H u.
func (s *Stack) Adjoint(dst, u []float64) {
	w, frame := s.NewWorker(0).(*worker), make([]float64, 2*s.frameRows())
	clear(dst)
	for k := range s.Frames() {
		copy(frame, u[k*len(frame):])
		w.AddAdjointFrame(dst, frame, k)
	}
	w.EndPass(dst)
}

// Unlit marks the entries of a Gram diagonal whose share of a frame is lost to
// rounding. It returns nil if there are none.
func Unlit(light []float64) (dark []bool) {
	if light == nil {
		return nil
	}
	floor := 1e-28 * kernel.MaxAbs(light)
	for i, v := range light {
		if v <= floor {
			if dark == nil {
				dark = make([]bool, len(light))
			}
			dark[i] = true
		}
	}
	return dark
}
