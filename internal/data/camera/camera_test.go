package camera

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/operator/optics"
)

// files stands in for a folder of arrays, and collects the warnings.
type files struct {
	arrays   map[string]*dataio.Array
	warnings []string
}

// filled returns an array whose entries are f of their indices.
func filled(f func(at []int) float64, shape ...int) *dataio.Array {
	a, at := &dataio.Array{Shape: shape}, make([]int, len(shape))
	for at[0] < shape[0] {
		a.Data = append(a.Data, f(at))
		axis := len(at) - 1
		for at[axis]++; axis > 0 && at[axis] == shape[axis]; at[axis]++ {
			at[axis] = 0
			axis--
		}
	}
	return a
}

func digits(frame, row, col int) float64 { return float64(100*frame + 10*row + col + 1) }
func indexFirst(at []int) float64        { return digits(at[0], at[1], at[2]) }
func indexLast(at []int) float64         { return digits(at[2], at[0], at[1]) }
func ones([]int) float64                 { return 1 }

func (f *files) load(in Instrument, sensor Sensor) (*optics.Stack, *Frames, error) {
	in.Read = func(spec string) (*dataio.Array, error) {
		a := *f.arrays[spec]
		a.Source, a.Data = spec, slices.Clone(a.Data)
		return &a, nil
	}
	in.Warnf = func(format string, args ...any) { f.warnings = append(f.warnings, fmt.Sprintf(format, args...)) }
	raw, _ := in.Read("frames")
	stack, err := in.Stack(raw)
	if err != nil {
		return nil, nil, err
	}
	frames, err := in.Frames(raw, stack, sensor)
	return stack, frames, err
}

func TestEveryAxisOrderGivesTheSameEquations(t *testing.T) {
	first, last := filled(indexFirst, 2, 3, 4), filled(indexLast, 3, 4, 2)
	for name, c := range map[string]struct {
		masks, frames *dataio.Array
		axis          Axis
	}{
		"both first":  {first, first, Auto},
		"frames last": {first, last, Auto},
		"masks last":  {last, first, Auto},
		"both last":   {last, last, Last},
		"flat":        {first, &dataio.Array{Shape: []int{24}, Data: first.Data}, Auto},
	} {
		f := files{arrays: map[string]*dataio.Array{"masks": c.masks, "frames": c.frames}}
		stack, frames, err := f.load(Instrument{Masks: "masks", Axis: c.axis}, Sensor{})
		if err != nil {
			t.Fatal(name, err)
		}
		if !slices.Equal(frames.Values, first.Data) || stack.Frames() != 2 || real(stack.Mask(1)[6]) != digits(1, 1, 2) {
			t.Errorf("%s: got the frames %v and the second mask %v", name, frames.Values, stack.Mask(1))
		}
	}
}

func TestSensorMarksFollowTheirPixels(t *testing.T) {
	raw := filled(indexFirst, 2, 1, 3)
	raw.Data[0] = math.NaN()
	f := files{arrays: map[string]*dataio.Array{
		"masks": filled(ones, 2, 1, 3), "frames": raw,
		"dark": {Shape: []int{1, 3}, Data: []float64{1, 2, 4}},
		"dead": {Shape: []int{1, 3}, Data: []float64{255, 0, 0}},
	}}
	_, got, err := f.load(Instrument{Masks: "masks"}, Sensor{Dark: "dark", Dead: "dead", Saturation: 103, Centred: true})
	if err != nil {
		t.Fatal(err)
	}
	// ifftshift takes (a, b, c) to (b, c, a). Saturation is judged before the dark frame is taken off.
	if !slices.Equal(got.Values, []float64{0, -1, 0, 100, 99, 100}) ||
		!slices.Equal(got.Missing, []bool{false, false, true, false, false, true}) ||
		!slices.Equal(got.Saturated, []bool{false, false, false, false, true, false}) {
		t.Errorf("got %+v", got)
	}
}

func TestWindowsGoByTheirColumnNames(t *testing.T) {
	f := files{arrays: map[string]*dataio.Array{
		"probe": filled(ones, 3, 4), "frames": filled(indexFirst, 2, 3, 4),
		"windows": {Shape: []int{2, 3}, Columns: []string{"frame", "X", "Y"}, Data: []float64{1, 0, 5, 2, 7, 1}},
	}}
	stack, _, err := f.load(Instrument{Probe: "probe", Windows: "windows"}, Sensor{})
	if err != nil || stack.Corner(1) != [2]int{1, 7} || stack.Object != (optics.Size{Rows: 8, Cols: 11}) {
		t.Errorf("got %+v, %v", stack, err)
	}
}

func TestClippedFramesDrawAWarning(t *testing.T) {
	for top, want := range map[float64]int{120: 1, 1000: 0} {
		f := files{arrays: map[string]*dataio.Array{
			"masks": filled(ones, 2, 8, 9), "frames": filled(func(at []int) float64 { return min(indexFirst(at), top) }, 2, 8, 9),
		}}
		if _, _, err := f.load(Instrument{Masks: "masks"}, Sensor{}); err != nil || len(f.warnings) != want {
			t.Errorf("clipped at %v: got %q, %v", top, f.warnings, err)
		}
	}
}

func TestBadInputNamesTheFrameAndTheFlag(t *testing.T) {
	spoiled := filled(ones, 2, 3, 4)
	spoiled.Data[18] = math.Inf(1)
	windows := func(corners ...float64) *dataio.Array {
		return &dataio.Array{Shape: []int{len(corners) / 2, 2}, Data: corners}
	}
	coded, scanned := Instrument{Masks: "optic"}, Instrument{Probe: "optic", Windows: "windows", Size: optics.Size{Rows: 6, Cols: 6}}
	for _, c := range []struct {
		in                     Instrument
		optic, frames, windows *dataio.Array
		want                   []string
	}{
		{coded, filled(ones, 3, 3, 3), filled(ones, 3, 3, 3), nil, []string{"ambiguous", "--frame-axis"}},
		{coded, filled(ones, 2, 3, 4), filled(ones, 5, 3, 4), nil, []string{"5 frames", "2 masks in --masks", "frame 3"}},
		{coded, filled(ones, 2, 3, 4), filled(ones, 2, 4, 3), nil, []string{"--masks", "3 x 4"}},
		{coded, filled(ones, 2, 3, 4), spoiled, nil, []string{"frame 2", "row 2, column 3", "--dead"}},
		{scanned, filled(ones, 3, 4), filled(ones, 2, 3, 4), windows(0, 0, 3, 3), []string{"frame 2", "outside", "--size"}},
		{scanned, filled(ones, 3, 4), filled(ones, 2, 3, 4), windows(0, 0, 1, 1, 2, 2), []string{"frame 3", "3 windows in --windows"}},
		{scanned, filled(ones, 3, 4), filled(ones, 2, 3, 4), windows(0, 0, 1, math.NaN()), []string{"frame 2", "NaN"}},
	} {
		f := files{arrays: map[string]*dataio.Array{"optic": c.optic, "frames": c.frames, "windows": c.windows}}
		_, _, err := f.load(c.in, Sensor{})
		if !errors.Is(err, fault.ErrInput) || slices.ContainsFunc(c.want, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
			t.Errorf("got %v, want bad input that says %q", err, c.want)
		}
	}
}
