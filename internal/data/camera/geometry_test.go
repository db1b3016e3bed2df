package camera

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/hdf5"
	"github.com/anchored/anchored/internal/operator/optics"
)

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-3*math.Abs(want) }

func TestLengthsTakeUnits(t *testing.T) {
	for text, want := range map[string]float64{"520nm": 520e-9, "3.65 mm": 3.65e-3, "1e-10": 1e-10, "-2µm": -2e-6, "1.5A": 1.5e-10, "2m": 2} {
		if got, err := ParseLength(text); err != nil || !near(got, want) {
			t.Errorf("%s is %v (%v), want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "nm", "5kg", "NaN", "inf", "1e999"} {
		if got, err := ParseLength(text); err == nil {
			t.Errorf("%q was taken for %v", text, got)
		}
	}
}

func TestLEDsLieAtTheirSinesInTheSpectrum(t *testing.T) {
	// The second LED is at a sine of 0.6, which is 0.6 / 0.5 um * 8 um = 9.6 frequencies across.
	f := files{arrays: map[string]*dataio.Array{
		"frames": filled(ones, 2, 8, 8), "leds": {Shape: []int{2, 3}, Data: []float64{0, 0, 0.04, 0.03, 0, 0.04}},
	}}
	stack, _, err := f.load(Instrument{Geometry: Geometry{LEDs: "leds", NA: 0.15, Wavelength: 500e-9, Pixel: 1e-6}}, Sensor{})
	if err != nil {
		t.Fatal(err)
	}
	if p := stack.Positions; stack.Object.Cols != 32 || p[0] != [2]float64{12, 12} || p[1][0] != 12 || !near(p[1][1], 21.6) || !near(stack.Pixel[0], 0.25e-6) {
		t.Errorf("an object of %v pixels of %v, with windows at %v", stack.Object, stack.Pixel, p)
	}
}

func TestGapsAndTheFlatField(t *testing.T) {
	frames := &dataio.Array{Shape: []int{2, 1, 4}, Data: []float64{-1, math.MaxUint32, 5, -1, -1, 7, 9, 3}}
	f := files{arrays: map[string]*dataio.Array{
		"optic": filled(ones, 2, 1, 4), "frames": frames, "a": {Shape: []int{1, 4}, Data: []float64{2, 2, 2, 2}}, "b": {Shape: []int{1, 4}, Data: []float64{4, 4, 4, 4}},
	}}
	_, got, err := f.load(Instrument{Masks: "optic"}, Sensor{Dark: "1", Flat: "a,b"})
	if err != nil {
		t.Fatal(err)
	}
	if want := []bool{true, true, false, false, true, false, false, false}; !slices.Equal(got.Missing, want) || got.Gaps != 3 || !slices.Equal(got.Values[5:], []float64{3, 4, 1}) {
		t.Errorf("the values are %v, and the missing ones %v", got.Values, got.Missing)
	}
}

func TestAMeasuredCXIFileStatesItsScan(t *testing.T) {
	const path = "../../../../shared/data/nearfield/p25.cxi"
	if _, err := os.Stat(path); err != nil || testing.Short() {
		t.Skip("the measured set is absent, or the run is short")
	}
	record, err := ReadCXI(path, hdf5.Options{})
	if err != nil {
		t.Fatal(err)
	}
	raw, err := dataio.Read(record.Frames, dataio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	stack, err := Instrument{Record: record, Geometry: Geometry{Focus: new(3.65e-3)}}.Stack(raw)
	if err != nil {
		t.Fatal(err)
	}
	// The sample moves by 1.392 um in x between the first two frames.
	if step := stack.Positions[1][1] - stack.Positions[0][1]; stack.Kind != optics.NearField || !stack.IsBlind() || !near(stack.Pixel[0], 178.7e-9) || !near(step, 1.3924/0.1787) {
		t.Errorf("%v with pixels of %v, and a first step of %v", stack.Kind, stack.Pixel, step)
	}
}
