// Package optics holds the matrix-free operators of phase imaging. All have one form:
//
//	frame k = DFT(mask_k * window_k(x))
//
// with a unitary two-dimensional transform, so A^H A is the diagonal sum of the
// |mask_k|^2, each in its window.
package optics

import (
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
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

// Kind is an instrument.
type Kind int

// The instruments.
const (
	CodedDiffraction Kind = iota
	Ptychography
	// FourierPtychography has windows in the object's centred spectrum, and
	// frames that are inverse transforms of them.
	FourierPtychography
)

func (k Kind) String() string {
	return [...]string{"coded diffraction", "ptychography", "Fourier ptychography"}[k]
}

// Stack is the operator that takes an object to a stack of frames. It never
// changes, and may be used from several goroutines.
type Stack struct {
	matrix.Shape
	Kind          Kind
	Object, Frame Size

	masks   [][]complex128 // one a frame
	corners [][2]int
	plan    *fft.Plan
	// pictured is the plan of the object's transform if the windows lie in its
	// spectrum but the unknown is its picture, and otherwise nil.
	pictured *fft.Plan
}

// Coded returns coded diffraction through the masks, which it shares.
func Coded(object Size, masks [][]complex128) (*Stack, error) {
	if err := object.Check("object"); err != nil {
		return nil, err
	}
	if len(masks) == 0 {
		return nil, fault.Inputf("coded diffraction needs at least one mask")
	}
	for k, mask := range masks {
		if err := checkMask(fmt.Sprintf("mask of frame %d", k+1), mask, object); err != nil {
			return nil, err
		}
	}
	return newStack(CodedDiffraction, object, object, masks, make([][2]int, len(masks))), nil
}

// Scanned returns ptychography or Fourier ptychography: one probe or pupil, which
// it shares, with its top left pixel at each 0-based (row, column) in corners.
// The unknown of Fourier ptychography is the centred spectrum; see Pictured.
func Scanned(kind Kind, object, frame Size, probe []complex128, corners [][2]int) (*Stack, error) {
	name := "probe"
	if kind == FourierPtychography {
		name = "pupil"
	}
	for _, err := range []error{object.Check("object"), frame.Check(name), checkMask(name, probe, frame), CheckWindows(object, frame, corners)} {
		if err != nil {
			return nil, err
		}
	}
	return newStack(kind, object, frame, slices.Repeat([][]complex128{probe}, len(corners)), slices.Clone(corners)), nil
}

// CheckWindows names the first window that does not lie within the object.
func CheckWindows(object, frame Size, corners [][2]int) error {
	if len(corners) == 0 {
		return fault.Inputf("there are no windows")
	}
	for k, c := range corners {
		if c[0] < 0 || c[1] < 0 || c[0] > object.Rows-frame.Rows || c[1] > object.Cols-frame.Cols {
			return fault.Inputf("the window of frame %d (counted from 1), %v with its corner at row %d, column %d, lies outside the %v object",
				k+1, frame, c[0], c[1], object)
		}
	}
	return nil
}

func newStack(kind Kind, object, frame Size, masks [][]complex128, corners [][2]int) *Stack {
	return &Stack{
		Shape: matrix.Shape{Rows: len(masks) * frame.Pixels(), Cols: object.Pixels(), Complex: true},
		Kind:  kind, Object: object, Frame: frame,
		masks: masks, corners: corners, plan: fft.New(frame.Rows, frame.Cols),
	}
}

func checkMask(name string, mask []complex128, size Size) error {
	if len(mask) != size.Pixels() {
		return fault.Inputf("the %s has %d pixels, but should be %v", name, len(mask), size)
	}
	for i, v := range mask {
		if finite := square(v) <= math.MaxFloat64; !finite {
			return fault.Inputf("the %s holds %v at row %d, column %d (counted from 1): give a finite number, or 0 where no light passes",
				name, v, i/size.Cols+1, i%size.Cols+1)
		}
	}
	return nil
}

func square(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }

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
	t.masks, t.corners, t.Rows = s.masks[lo:hi], s.corners[lo:hi], (hi-lo)*s.Frame.Pixels()
	return &t
}

// Frames returns the number of frames.
func (s *Stack) Frames() int { return len(s.masks) }

// Mask returns the mask, probe or pupil of a frame. It must not be changed.
func (s *Stack) Mask(frame int) []complex128 { return s.masks[frame] }

// Corner returns the row and column at which a frame's window starts.
func (s *Stack) Corner(frame int) [2]int { return s.corners[frame] }

// GramDiagonal returns the diagonal of A^H A, or nil if that is not all of it.
func (s *Stack) GramDiagonal() []float64 {
	if s.IsPictured() {
		return nil
	}
	return s.overMasks(func(sum, light float64) float64 { return sum + light })
}

// overMasks folds, for each pixel of the object, the |mask|^2 of the frames that cover it.
func (s *Stack) overMasks(fold func(sofar, light float64) float64) []float64 {
	light := make([]float64, s.Cols)
	for k, mask := range s.masks {
		for r := range s.Frame.Rows {
			row := light[s.start(k, r):]
			for c, v := range mask[r*s.Frame.Cols:][:s.Frame.Cols] {
				row[c] = fold(row[c], square(v))
			}
		}
	}
	return light
}

// start is the place in the object at which row r of a frame's window begins.
func (s *Stack) start(frame, r int) int {
	return (s.corners[frame][0]+r)*s.Object.Cols + s.corners[frame][1]
}

// Apply sets dst to A x.
func (s *Stack) Apply(dst, x []float64) {
	w, size := s.NewWorker(0).(*worker), 2*s.Frame.Pixels()
	w.BeginPass(x)
	for k := range s.masks {
		w.ApplyFrame(dst[k*size:][:size], x, k)
	}
}

// Intensities returns |A x|^2.
func (s *Stack) Intensities(x []float64) []float64 {
	w, field, y := s.NewWorker(0).(*worker), make([]complex128, s.Frame.Pixels()), make([]float64, 0, s.Rows)
	w.BeginPass(x)
	for k := range s.masks {
		w.ApplyFrame(kernel.Reals(field), x, k)
		for _, v := range field {
			y = append(y, square(v))
		}
	}
	return y
}

// Adjoint sets dst to A^H u.
func (s *Stack) Adjoint(dst, u []float64) {
	w, frame := s.NewWorker(0).(*worker), make([]float64, 2*s.Frame.Pixels())
	clear(dst)
	for k := range s.masks {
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
	floor := 1e-28 * slices.Max(light)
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
