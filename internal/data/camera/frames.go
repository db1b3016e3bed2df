package camera

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/operator/optics"
)

// Sensor describes the camera that took the frames.
type Sensor struct {
	// Dark is a level or a file to subtract, and Dead a file that is not zero at pixels to ignore.
	Dark, Dead string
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
}

// Frames turns the camera's output into observations, and may overwrite it.
func (in Instrument) Frames(raw *dataio.Array, stack *optics.Stack, sensor Sensor) (*Frames, error) {
	values, err := in.arrange(raw, stack)
	if err != nil {
		return nil, err
	}
	f := &Frames{Values: values}
	if sensor.Dead != "" {
		dead, err := in.perPixel(sensor.Dead, stack)
		if err != nil {
			return nil, err
		}
		f.Missing = marks(len(values), func(m int) bool { return dead[m%len(dead)] != 0 })
	}
	if level := sensor.Saturation; level > 0 {
		f.Saturated = marks(len(values), func(m int) bool { return values[m] >= level })
	} else if top, count := f.pileAtTop(); count > 0 {
		in.Warnf("%d pixels of %s are at its largest value; if the camera saturates there, give --saturation %v", count, raw.Source, top)
	}
	if sensor.Dark != "" {
		if err := in.subtractDark(values, sensor.Dark, stack); err != nil {
			return nil, err
		}
	}
	if err := f.checkFinite(raw.Source, stack.Frame, sensor.DropMissing); err != nil {
		return nil, err
	}
	if sensor.Centred {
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
		if f.Missing == nil {
			f.Missing = make([]bool, len(f.Values))
		}
		f.Missing[m] = true
		f.Dropped++
	}
	if f.Missing != nil && !slices.Contains(f.Missing, false) {
		return fault.Inputf("every pixel of %s is dead or missing: --dead must be 0 at the pixels that work", source)
	}
	return nil
}

func (in Instrument) subtractDark(values []float64, spec string, stack *optics.Stack) error {
	level, err := strconv.ParseFloat(spec, 64)
	dark := []float64{level}
	if _, absent := os.Stat(spec); err != nil || absent == nil {
		if dark, err = in.perPixel(spec, stack); err != nil {
			return err
		}
	}
	for m := range values {
		values[m] -= dark[m%len(dark)]
	}
	return nil
}

// perPixel reads one value for each pixel of the sensor, or for each of every frame.
func (in Instrument) perPixel(spec string, stack *optics.Stack) ([]float64, error) {
	a, err := in.Read(spec)
	if err != nil {
		return nil, err
	}
	if len(a.Squeezed()) < 3 && !hasShape(a, stack.Frames(), stack.Frame.Rows, stack.Frame.Cols) {
		return realFrame(a, stack.Frame)
	}
	return in.arrange(a, stack)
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
func (in Instrument) arrange(a *dataio.Array, stack *optics.Stack) ([]float64, error) {
	if a.Complex {
		return nil, fault.Inputf("%s is complex, and a camera records only magnitudes: give amplitudes with --model abs, or intensities with --model square", a.Source)
	}
	frames, size := stack.Frames(), stack.Frame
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
	return nil, in.mismatch(a, frames, size)
}

// mismatch explains why an array is not that many frames of that size.
func (in Instrument) mismatch(a *dataio.Array, frames int, size optics.Size) error {
	counted, sized := "masks in --masks "+in.Masks, "--masks "+in.Masks
	switch {
	case in.Probe != "":
		counted, sized = "windows in --windows "+in.Windows, "--probe "+in.Probe
	case in.Pupil != "":
		counted, sized = "windows in --windows "+in.Windows, "--pupil "+in.Pupil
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
	return fault.Inputf("%s holds %d frames, but there are %d %s: frame %d has no partner; give one for each frame",
		a.Source, found, frames, counted, min(found, frames)+1)
}
