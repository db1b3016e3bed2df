package camera

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/operator/optics"
)

func (f *Frames) leaveOut(m int) {
	if f.Missing == nil {
		f.Missing = make([]bool, len(f.Values))
	}
	f.Missing[m] = true
}

// markDead leaves out the pixels that a file marks, or else those that the record does.
func (in Instrument) markDead(f *Frames, stack *optics.Stack, spec string) (err error) {
	var dead []float64
	switch {
	case spec != "":
		dead, err = in.perPixel(spec, stack)
	case in.Record != nil && in.Record.Dead != nil:
		dead, err = in.spread(in.Record.Dead, stack)
	}
	if dead != nil && err == nil {
		f.Missing = marks(len(f.Values), func(m int) bool { return dead[m%len(dead)] != 0 })
	}
	return err
}

// markGaps leaves out the pixels to which a detector gives a marker for a count.
// A small marker could be a reading, so it must stand in every frame. In a few
// frames it could be noise about 0 even so, unless nothing lies below it.
func (f *Frames) markGaps(pixels int) {
	const few = 8
	frames, lowest := len(f.Values)/pixels, 0.0
	leaveOut := func(m int) {
		if !f.isMissing(m) {
			f.leaveOut(m)
			f.Gaps++
		}
		f.Values[m] = 0
	}
	for m, v := range f.Values {
		// Single precision rounds the largest integers up to a power of 2.
		if v >= math.MaxInt32 && (v == math.MaxInt32 || v == 1<<31 || (v >= math.MaxUint32-1 && v <= 1<<32)) {
			leaveOut(m)
		} else if v < lowest {
			lowest = v
		}
	}
	for i, marker := range f.Values[:pixels] {
		steady := marker == math.MaxUint16 && frames > 1 || (marker == -1 || marker == -2) && (frames >= few || lowest >= -2)
		for m := i; steady && m < len(f.Values); m += pixels {
			steady = f.Values[m] == marker
		}
		for m := i; steady && m < len(f.Values); m += pixels {
			leaveOut(m)
		}
	}
}

// correct subtracts the dark frame, and divides by the flat one.
func (in Instrument) correct(f *Frames, stack *optics.Stack, sensor Sensor) error {
	spec, pixels := cmp.Or(sensor.Dark, cmp.Or(in.Record, &Record{}).Dark), stack.Frame.Pixels()
	if spec == "" && sensor.Flat == "" {
		return nil
	}
	level, err := strconv.ParseFloat(cmp.Or(spec, "0"), 64)
	dark := []float64{level}
	if _, absent := os.Stat(spec); err != nil || absent == nil {
		if dark, err = in.perPixel(spec, stack); err != nil {
			return err
		}
	}
	for m := range f.Values {
		f.Values[m] -= dark[m%len(dark)]
	}
	if sensor.Flat == "" {
		return nil
	}
	flat, err := in.flatField(sensor.Flat, stack.Frame)
	if err != nil {
		return err
	}
	for m := range f.Values {
		if light := flat[m%pixels] - dark[m%len(dark)]; light > 0 && light < math.Inf(1) {
			f.Values[m] /= light
		} else {
			f.leaveOut(m)
		}
	}
	if f.Missing != nil && !slices.Contains(f.Missing, false) {
		return fault.Inputf("--flat %s is nowhere above the dark level: give frames of the beam without the sample", sensor.Flat)
	}
	return nil
}

// flatField returns the mean of all the frames in some files.
func (in Instrument) flatField(list string, size optics.Size) ([]float64, error) {
	specs := strings.Split(list, ",")
	if path, _ := dataio.Split(list); len(specs) > 1 {
		if _, absent := os.Stat(path); absent == nil && path == list {
			specs = []string{list}
		}
	}
	var all []float64
	for _, spec := range specs {
		a, err := in.Read(spec)
		if err != nil {
			return nil, err
		}
		count := 1
		for _, length := range a.Shape {
			count *= length
		}
		if count /= size.Pixels(); count == 0 || (!hasShape(a, count, size.Rows, size.Cols) && !hasShape(a, size.Rows, size.Cols, count)) {
			return nil, fault.Inputf("%s is %s, and --flat takes frames of %v", a.Source, dataio.ShapeText(a.Shape), size)
		}
		values, err := in.arrange(a, count, size, "")
		if err != nil {
			return nil, err
		}
		all = append(all, values...)
	}
	return meanOf(all, size.Pixels()), nil
}

func meanOf(frames []float64, pixels int) []float64 {
	mean, share := make([]float64, pixels), float64(pixels)/float64(len(frames))
	for frame := range slices.Chunk(frames, pixels) {
		for i, v := range frame {
			mean[i] += share * v
		}
	}
	return mean
}

// meanFrame returns the mean of the camera's output, with 0 for what is no reading.
func (in Instrument) meanFrame(raw *dataio.Array, frames int, size optics.Size, counted string) ([]float64, error) {
	values, err := in.arrange(raw, frames, size, counted)
	if err != nil {
		return nil, err
	}
	mean := meanOf(values, size.Pixels())
	for i, v := range mean {
		if !(v > 0 && v < math.MaxInt32/2) {
			mean[i] = 0
		}
	}
	return mean, nil
}

// peaksInMiddle reports whether the light of spectra lies nearer their middle than their corners.
func (f *Frames) peaksInMiddle(size optics.Size) bool {
	// Roots keep a few hot pixels from deciding, and an even background cancels in the cosines.
	balance := 0.0
	for i, v := range meanOf(f.Values, size.Pixels()) {
		if !f.isMissing(i) {
			balance += math.Sqrt(max(v, 0)) * (math.Cos(2*math.Pi*float64(i/size.Cols)/float64(size.Rows)) + math.Cos(2*math.Pi*float64(i%size.Cols)/float64(size.Cols)))
		}
	}
	return balance < 0
}
