package optics

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// Kind is a way to make frames.
type Kind int

// The kinds of instrument.
const (
	CodedDiffraction Kind = iota
	Ptychography
	// FourierPtychography has windows in the object's centred spectrum, and
	// frames that are inverse transforms of them.
	FourierPtychography
	// NearField has frames that are the lit windows, propagated by a transfer function.
	NearField
)

func (k Kind) String() string {
	return [...]string{"coded diffraction", "ptychography", "Fourier ptychography", "near-field ptychography"}[k]
}

// Scans reports whether a probe moves over the object.
func (k Kind) Scans() bool { return k == Ptychography || k == NearField }

// Instrument says how an object becomes frames. With r the whole corner nearest
// to a position p, W the window at r, and S the shift by p - r:
//
//	CodedDiffraction     gain |DFT(mask x)|^2 + background
//	Ptychography         gain sum_k |DFT(S(probe_k) W)|^2 + background
//	NearField            gain sum_k |S^-1(IDFT(transfer DFT(S(probe_k) W)))|^2 + background
//	FourierPtychography  gain |IDFT(ifftshift(pupil W))|^2 + background
//
// Its slices are shared, and never changed.
type Instrument struct {
	Kind          Kind
	Object, Frame Size
	// Masks holds one mask a frame, for coded diffraction alone.
	Masks [][]complex128
	// Probes holds the incoherent modes of the probe, or the one centred pupil.
	// It is nil if the probe is unknown.
	Probes [][]complex128
	// Positions holds the row and column of each window's corner.
	Positions [][2]float64
	// Transfer has its zero frequency in the corner.
	Transfer []complex128
	// Gains has an entry for each frame, and Background one, or one for each pixel. Both may be nil.
	Gains, Background []float64
	// Transposed is set if the camera stores each frame transposed.
	Transposed bool
	// Elastic lets a fit change the object's size, to cover positions that it corrects.
	Elastic bool
	// Pixel is the height and width of a pixel of the picture in metres, or 0.
	Pixel [2]float64
}

// Frames returns the number of frames.
func (in *Instrument) Frames() int { return max(len(in.Masks), len(in.Positions)) }

// IsBlind reports whether the probe is unknown.
func (in *Instrument) IsBlind() bool { return in.Kind.Scans() && in.Probes == nil }

// Nearest splits a position into its nearest whole corner and what remains.
func Nearest(position [2]float64) (corner [2]int, rest [2]float64) {
	for axis, p := range position {
		whole := math.RoundToEven(p)
		corner[axis], rest[axis] = int(whole), p-whole
	}
	return corner, rest
}

// Frequency returns that of entry i of a transform of length n, in cycles a pixel.
func Frequency(i, n int) float64 { return float64((i+n/2)%n-n/2) / float64(n) }

// Ramp fills dst with the factors by which a spectrum shifts its signal forward.
func Ramp[C fft.Complex](dst []C, shift float64) {
	for i := range dst {
		dst[i] = C(cmplx.Rect(1, -2*math.Pi*shift*Frequency(i, len(dst))))
	}
}

// Cover moves positions by whole pixels so that their windows start at row and
// column 0, and returns them with the size of the object that they cover.
func Cover(positions [][2]float64, frame Size) (moved [][2]float64, object Size, by [2]int) {
	low, _ := Bounds(positions)
	by, _ = Nearest([2]float64{-low[0], -low[1]})
	moved = Moved(positions, by)
	return moved, Covering(moved, frame), by
}

// Covering returns the size of the least object that holds all the windows.
func Covering(positions [][2]float64, frame Size) Size {
	_, high := Bounds(positions)
	last, _ := Nearest(high)
	return Size{max(last[0], 0) + frame.Rows, max(last[1], 0) + frame.Cols}
}

// Moved returns positions plus an offset.
func Moved(positions [][2]float64, by [2]int) [][2]float64 {
	moved := make([][2]float64, len(positions))
	for k, p := range positions {
		moved[k] = [2]float64{p[0] + float64(by[0]), p[1] + float64(by[1])}
	}
	return moved
}

// Bounds returns the least and the greatest row and column of some positions.
func Bounds(positions [][2]float64) (low, high [2]float64) {
	for k, p := range positions {
		if k == 0 {
			low, high = p, p
		}
		for axis, v := range p {
			low[axis], high[axis] = min(low[axis], v), max(high[axis], v)
		}
	}
	return low, high
}

// Stack returns the instrument as an operator. It has a row for each mode of each
// pixel, and leaves the background out. An unknown probe stands as a flat one.
func (in Instrument) Stack() (*Stack, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	s := &Stack{Instrument: in, modes: in.Probes, plan: fft.New(in.Frame.Rows, in.Frame.Cols)}
	if in.IsBlind() {
		s.modes = [][]complex128{slices.Repeat([]complex128{1}, in.Frame.Pixels())}
	}
	s.Shape = matrix.Shape{Rows: in.Frames() * in.Frame.Pixels() * s.Modes(), Cols: in.Object.Pixels(), Complex: true}
	if in.Kind.Scans() && !in.IsBlind() && slices.ContainsFunc(in.Positions, isFractional) {
		team := s.plan.NewTeam(1)
		for _, mode := range s.modes {
			spectrum := slices.Clone(mode)
			team.Transform(spectrum, fft.Forward)
			s.modeSpectra = append(s.modeSpectra, spectrum)
		}
	}
	return s, nil
}

func isFractional(position [2]float64) bool {
	_, rest := Nearest(position)
	return rest != [2]float64{}
}

func (in *Instrument) check() error {
	if err := in.Object.Check("object"); err != nil {
		return err
	}
	if in.Kind == CodedDiffraction {
		if len(in.Masks) == 0 {
			return fault.Inputf("coded diffraction needs at least one mask")
		}
		for k, mask := range in.Masks {
			if err := checkMask(fmt.Sprintf("mask of frame %d", k+1), mask, in.Frame); err != nil {
				return err
			}
		}
		return nil
	}
	name := "probe"
	if in.Kind == FourierPtychography {
		if name = "pupil"; len(in.Probes) != 1 {
			return fault.Inputf("Fourier ptychography needs one pupil")
		}
	}
	err := in.Frame.Check(name)
	for _, probe := range in.Probes {
		err = cmp.Or(err, checkMask(name, probe, in.Frame))
	}
	if in.Kind == NearField {
		err = cmp.Or(err, checkMask("transfer function", in.Transfer, in.Frame))
	}
	return cmp.Or(err, CheckWindows(in.Object, in.Frame, in.Positions))
}

// CheckWindows names the first window that does not lie within the object.
func CheckWindows(object, frame Size, positions [][2]float64) error {
	if len(positions) == 0 {
		return fault.Inputf("there are no windows")
	}
	for k, p := range positions {
		c, _ := Nearest(p)
		if !(math.Abs(p[0])+math.Abs(p[1]) < 2*maxPixels) || c[0] < 0 || c[1] < 0 || c[0] > object.Rows-frame.Rows || c[1] > object.Cols-frame.Cols {
			return fault.Inputf("the window of frame %d (counted from 1), %v with its corner at row %.6g, column %.6g, lies outside the %v object",
				k+1, frame, p[0], p[1], object)
		}
	}
	return nil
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

// Transpose returns a picture of that size with its rows as columns.
func Transpose[T any](picture []T, size Size) []T {
	turned := make([]T, len(picture))
	for i, v := range picture {
		turned[i%size.Cols*size.Rows+i/size.Cols] = v
	}
	return turned
}
