package camera

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/operator/optics"
)

// Sensor describes the camera that took the frames.
type Sensor struct {
	// Dark is a level or a file to subtract, and Dead a file that is not zero at pixels to ignore.
	Dark, Dead string
	// Flat names the frames by whose mean to divide: a file or a folder, or several with commas between them.
	Flat string
	// Saturation, if positive, is the raw level from which a pixel is only a lower bound.
	Saturation float64
	// Centred is set if the frames have their zero frequency in the middle.
	Centred bool
	// DropMissing takes a pixel that is NaN or infinite for a dead one.
	DropMissing bool
}

// Place names an observation as the camera's file has it.
func (s Sensor) Place(m int, size optics.Size) string {
	row, col := m%size.Pixels()/size.Cols, m%size.Cols
	if s.Centred {
		row, col = (row+size.Rows/2)%size.Rows, (col+size.Cols/2)%size.Cols
	}
	return fmt.Sprintf("frame %d (row %d, column %d)", m/size.Pixels()+1, row+1, col+1)
}

// Frames holds one observation for each row of a stack. A mask that marks nothing is nil.
type Frames struct {
	Values             []float64
	Missing, Saturated []bool
	// Dropped counts the pixels that were left out for not being finite.
	Dropped int
	// Gaps counts the pixels that the detector marks as lying between its modules.
	Gaps int
	// Centred is set if the frames had their zero frequency in the middle.
	Centred bool
}

// Frames turns the camera's output into observations, and may overwrite it.
func (in Instrument) Frames(raw *dataio.Array, stack *optics.Stack, sensor Sensor) (*Frames, error) {
	values, err := in.arrange(raw, stack.Frames(), stack.Frame, in.counted())
	if err != nil {
		return nil, err
	}
	f := &Frames{Values: values, Centred: sensor.Centred}
	if err := in.markDead(f, stack, sensor.Dead); err != nil {
		return nil, err
	}
	f.markGaps(stack.Frame.Pixels())
	if level := sensor.Saturation; level > 0 {
		f.Saturated = marks(len(values), func(m int) bool { return values[m] >= level })
	} else if top, count := f.pileAtTop(); count > 0 {
		in.Warnf("%d pixels of %s are at its largest value; if the camera saturates there, give --saturation %v", count, raw.Source, top)
	}
	if err := in.correct(f, stack, sensor); err != nil {
		return nil, err
	}
	if err := f.checkFinite(raw.Source, stack.Frame, sensor.DropMissing); err != nil {
		return nil, err
	}
	if isSpectrum := stack.Kind == optics.Ptychography || stack.Masks != nil; isSpectrum && !in.IsFiles() && !f.Centred {
		f.Centred = f.peaksInMiddle(stack.Frame)
	}
	if f.Centred {
		eachFrame(f.Values, stack.Frame, optics.Uncentre)
		eachFrame(f.Missing, stack.Frame, optics.Uncentre)
		eachFrame(f.Saturated, stack.Frame, optics.Uncentre)
	}
	return f, nil
}

func eachFrame[T any](stack []T, size optics.Size, move func(dst, src []T, size optics.Size)) {
	for frame := range slices.Chunk(stack, size.Pixels()) {
		move(frame, slices.Clone(frame), size)
	}
}

func marks(n int, marked func(m int) bool) (mask []bool) {
	for m := range n {
		if marked(m) {
			if mask == nil {
				mask = make([]bool, n)
			}
			mask[m] = true
		}
	}
	return mask
}

func (f *Frames) isMissing(m int) bool { return f.Missing != nil && f.Missing[m] }

// pileAtTop returns the largest value and, if far more pixels have it than have
// the next largest, their number.
func (f *Frames) pileAtTop() (top float64, count int) {
	top, next, nextCount := math.Inf(-1), math.Inf(-1), 0
	for m, v := range f.Values {
		switch {
		case !(v >= next) || math.IsInf(v, 1) || f.isMissing(m):
		case v > top:
			top, count, next, nextCount = v, 1, top, count
		case v == top:
			count++
		case v > next:
			next, nextCount = v, 1
		default:
			nextCount++
		}
	}
	if nextCount == 0 || count < 8+4*nextCount {
		return top, 0
	}
	return top, count
}

func (f *Frames) checkFinite(source string, size optics.Size, drop bool) error {
	for m, v := range f.Values {
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			continue
		}
		if f.Values[m] = 0; f.isMissing(m) {
			continue
		}
		if !drop {
			return fault.Inputf("%s: frame %d holds %v at row %d, column %d (counted from 1): mark the pixel in --dead, or give --drop-missing",
				source, m/size.Pixels()+1, v, m%size.Pixels()/size.Cols+1, m%size.Cols+1)
		}
		f.leaveOut(m)
		f.Dropped++
	}
	if f.Missing != nil && !slices.Contains(f.Missing, false) {
		return fault.Inputf("every pixel of %s is dead or missing: --dead must be 0 at the pixels that work", source)
	}
	return nil
}

// perPixel reads one value for each pixel of the sensor, or for each of every frame.
func (in Instrument) perPixel(spec string, stack *optics.Stack) ([]float64, error) {
	a, err := in.Read(spec)
	if err != nil {
		return nil, err
	}
	return in.spread(a, stack)
}

func (in Instrument) spread(a *dataio.Array, stack *optics.Stack) ([]float64, error) {
	if len(a.Squeezed()) < 3 && !hasShape(a, stack.Frames(), stack.Frame.Rows, stack.Frame.Cols) {
		return realFrame(a, stack.Frame)
	}
	return in.arrange(a, stack.Frames(), stack.Frame, in.counted())
}

func realFrame(a *dataio.Array, size optics.Size) ([]float64, error) {
	if a.Complex || !hasShape(a, size.Rows, size.Cols) {
		return nil, fault.Inputf("%s is %s, and must be real and of the size of a frame, %v", a.Source, dataio.ShapeText(a.Shape), size)
	}
	return a.Dense()
}

// hasShape compares shapes without their axes of length 1.
func hasShape(a *dataio.Array, shape ...int) bool {
	return slices.Equal(a.Squeezed(), (&dataio.Array{Shape: shape}).Squeezed())
}

// arrange returns the values of a stack of frames with the frame index first.
func (in Instrument) arrange(a *dataio.Array, frames int, size optics.Size, counted string) ([]float64, error) {
	if a.Complex {
		return nil, fault.Inputf("%s is complex, and a camera records only magnitudes: give amplitudes with --model abs, or intensities with --model square", a.Source)
	}
	first := hasShape(a, frames, size.Rows, size.Cols) || hasShape(a, frames, size.Pixels()) || hasShape(a, frames*size.Pixels())
	last := hasShape(a, size.Rows, size.Cols, frames) && frames > 1 && size.Pixels() > 1
	switch {
	case first && last && in.Axis == Auto:
		return nil, fault.Inputf("%s is %s, so the axis order is ambiguous: the frame index may be first or last; give --frame-axis first or --frame-axis last",
			a.Source, dataio.ShapeText(a.Shape))
	case first && in.Axis != Last:
		return a.Dense()
	case last && in.Axis != First:
		values, err := a.Dense()
		return framesFirst(values, frames), err
	case first && frames == 1:
		return a.Dense()
	case first || last:
		return nil, fault.Inputf("%s is %s, which holds %d frames of %v only in the other axis order: change --frame-axis, or leave it out",
			a.Source, dataio.ShapeText(a.Shape), frames, size)
	}
	return nil, in.mismatch(a, frames, size, counted)
}

// counted says what sets the number of frames.
func (in Instrument) counted() string {
	switch {
	case in.Masks != "":
		return "masks in --masks " + in.Masks
	case in.LEDs != "":
		return "LEDs in --leds " + in.LEDs
	case in.Windows != "":
		return "windows in --windows " + in.Windows
	}
	return "of them in the instrument"
}

// frameOf returns the size of each of that many frames.
func (in Instrument) frameOf(a *dataio.Array, frames int, counted string) (optics.Size, error) {
	shape := a.Shape
	if len(shape) > 3 {
		shape = a.Squeezed()
	}
	if len(shape) == 2 {
		shape = []int{1, shape[0], shape[1]}
	}
	if len(shape) != 3 || slices.Contains(shape, 0) {
		return optics.Size{}, fault.Inputf("%s is %s, and a stack of frames is needed", a.Source, dataio.ShapeText(a.Shape))
	}
	last := in.Axis == Last || (in.Axis == Auto && shape[0] != frames && (shape[2] == frames || (shape[0] == shape[1] && shape[1] != shape[2])))
	size, found := optics.Size{Rows: shape[1], Cols: shape[2]}, shape[0]
	if last {
		size, found = optics.Size{Rows: shape[0], Cols: shape[1]}, shape[2]
	}
	if found != frames {
		return size, unmatched(a, found, frames, counted)
	}
	return size, nil
}

func unmatched(a *dataio.Array, found, frames int, counted string) error {
	hint := ""
	if strings.HasPrefix(counted, "positions") && !strings.Contains(counted, "--") {
		hint = " with --positions"
	}
	return fault.Inputf("%s holds %d frames, but there are %d %s: frame %d has no partner; give one for each frame%s",
		a.Source, found, frames, counted, min(found, frames)+1, hint)
}

// mismatch explains why an array is not that many frames of that size.
func (in Instrument) mismatch(a *dataio.Array, frames int, size optics.Size, counted string) error {
	sized := "--obs"
	switch {
	case in.Masks != "":
		sized = "--masks " + in.Masks
	case in.Pupil != "":
		sized = "--pupil " + in.Pupil
	case in.Probe != "" && in.Probe != Unknown:
		sized = "--probe " + in.Probe
	}
	shape, found := slices.Concat([]int{1, 1, 1}, a.Shape)[min(len(a.Shape), 3):], 0
	switch frame := []int{size.Rows, size.Cols}; {
	case slices.Equal(shape[1:], frame):
		found = shape[0]
	case slices.Equal(shape[:2], frame) && len(shape) == 3:
		found = shape[2]
	default:
		return fault.Inputf("%s is %s, but %s makes each frame %v, so the %d frames must be %d x %v or %v x %d: crop, bin or transpose them to match",
			a.Source, dataio.ShapeText(a.Shape), sized, size, frames, frames, size, size, frames)
	}
	return unmatched(a, found, frames, counted)
}
