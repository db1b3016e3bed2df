package camera

import (
	"cmp"
	"math"
	"math/cmplx"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/scene"
)

// drawnSize is that of a simulated object where nothing else gives one.
var drawnSize = optics.Size{Rows: 256, Cols: 256}

// The drawn probe or pupil is a disc across this share of the frame, with this
// defocus in radians at its rim. Its windows lie a fraction of the frame apart.
const (
	lensFill, lensDefocus = 0.75, 3
	stepsPerFrame         = 5
)

// Object reads the pictures of a simulated object, either of which may be "", and
// sets the instrument's size by them. It returns a function that makes the
// object, since without pictures the instrument may yet settle the size.
func (in *Instrument) Object(image, phase string) (func(optics.Size) []complex128, error) {
	amplitudes, err := in.picture(image)
	if err != nil {
		return nil, err
	}
	levels, err := in.picture(phase)
	switch {
	case err != nil:
		return nil, err
	case amplitudes == nil && levels == nil:
		return scene.Object, nil
	case amplitudes == nil:
		amplitudes = slices.Repeat([]complex128{1}, len(levels))
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range levels {
		low, high = min(low, real(v)), max(high, real(v))
	}
	for i, v := range levels {
		amplitudes[i] *= cmplx.Rect(1, math.Pi*(real(v)-(low+high)/2)/cmp.Or(high-low, 1))
	}
	return func(optics.Size) []complex128 { return amplitudes }, nil
}

func (in *Instrument) picture(spec string) ([]complex128, error) {
	if spec == "" {
		return nil, nil
	}
	a, err := in.Read(spec)
	if err != nil {
		return nil, err
	}
	size, err := pictureSize(a)
	if err != nil {
		return nil, err
	}
	if in.Size = cmp.Or(in.Size, size); in.Size != size {
		return nil, fault.Inputf("%s is %v, but the object is %v: --image, --phase-image and --size must agree", spec, size, in.Size)
	}
	values, err := complexValues(a)
	if at := slices.IndexFunc(values, func(v complex128) bool { return cmplx.IsNaN(v) || cmplx.IsInf(v) }); at >= 0 {
		return nil, fault.Inputf("%s is not finite at row %d, column %d (counted from 1): correct it", spec, at/size.Cols+1, at%size.Cols+1)
	}
	return values, err
}

var numberOrSize = regexp.MustCompile(`^(\d+)(?:[xX](\d+))?$`)

// sizeIn returns the size that a spec such as 32 or 32x48 gives, unless it names a file.
func sizeIn(spec string) (size optics.Size, given bool) {
	parts := numberOrSize.FindStringSubmatch(spec)
	if _, err := os.Stat(spec); err == nil || parts == nil {
		return size, false
	}
	// What overflows comes back as the largest int, which is then refused.
	size.Rows, _ = strconv.Atoi(parts[1])
	size.Cols, _ = strconv.Atoi(cmp.Or(parts[2], parts[1]))
	return size, true
}

// Drawn is Stack for a simulation. It draws masks that are given as a number, a
// probe or pupil that is given as a size, and windows that are not given.
func (in Instrument) Drawn(seed uint64) (*optics.Stack, error) {
	if in.Masks != "" {
		return in.drawnMasks(seed)
	}
	in.Size = cmp.Or(in.Size, drawnSize)
	if err := in.checkObject(in.Size); err != nil {
		return nil, err
	}
	frame, probe, err := in.drawnProbe()
	if err != nil {
		return nil, err
	}
	if frame.Rows > in.Size.Rows || frame.Cols > in.Size.Cols {
		return nil, fault.Inputf("a frame of %v does not fit in the object, which is %v: give a smaller frame, or a larger --size", frame, in.Size)
	}
	stated := optics.Instrument{Kind: optics.Ptychography, Object: in.Size, Frame: frame, Probes: [][]complex128{probe}}
	if in.Pupil != "" {
		stated.Kind = optics.FourierPtychography
	}
	if in.Windows == "" {
		stated.Positions = optics.Positions(scene.Raster(in.Size, frame, max(min(frame.Rows, frame.Cols)/stepsPerFrame, 1), seed))
	} else if stated.Positions, err = in.windows(); err != nil {
		return nil, err
	}
	if err := checkFrames(len(stated.Positions), frame); err != nil {
		return nil, err
	}
	return in.build(stated)
}

func (in Instrument) drawnMasks(seed uint64) (*optics.Stack, error) {
	number, drawn := sizeIn(in.Masks)
	if !drawn {
		return in.coded(nil)
	}
	if _, err := strconv.Atoi(in.Masks); err != nil {
		return nil, fault.Inputf("--masks %s: give a number of masks or their file; --size sets their size", in.Masks)
	}
	size := cmp.Or(in.Size, drawnSize)
	if err := cmp.Or(size.Check("object"), checkFrames(number.Rows, size)); err != nil {
		return nil, err
	}
	return optics.Coded(size, scene.Masks(size, number.Rows, seed))
}

func (in Instrument) drawnProbe() (optics.Size, []complex128, error) {
	frame, drawn := sizeIn(cmp.Or(in.Probe, in.Pupil))
	if !drawn {
		return in.probe()
	}
	if err := cmp.Or(frame.Check("frame"), checkFrames(1, frame)); err != nil {
		return frame, nil, err
	}
	return frame, scene.Lens(frame, lensFill, lensDefocus), nil
}

func checkFrames(count int, size optics.Size) error {
	const bytesPerPixel = 56
	return limits.Memory(bytesPerPixel*float64(count)*float64(size.Rows)*float64(size.Cols), "%d frames of %v", count, size)
}

// Arrays returns what states an operator: its masks, or its probe and its windows.
func Arrays(s *optics.Stack) []*dataio.Array {
	shape := []int{s.Frames(), s.Frame.Rows, s.Frame.Cols}
	if s.Kind == optics.CodedDiffraction {
		masks := make([]complex128, 0, s.Rows)
		for k := range s.Frames() {
			masks = append(masks, s.Mask(k)...)
		}
		return []*dataio.Array{{Shape: shape, Complex: true, Data: kernel.Reals(masks)}}
	}
	return []*dataio.Array{{Shape: shape[1:], Complex: true, Data: kernel.Reals(s.Mask(0))}, {Shape: []int{s.Frames(), 2}, Data: Flatten(s.Positions)}}
}

// Flatten returns the row and the column of one position after another.
func Flatten(positions [][2]float64) (values []float64) {
	for _, p := range positions {
		values = append(values, p[:]...)
	}
	return values
}
