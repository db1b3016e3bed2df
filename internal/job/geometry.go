package job

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/data/camera"
)

var geometryOptions = []string{"positions", "leds", "defocus", "na", "wavelength", "pixel", "distance", "focus", "index"}

func declareGeometry(options group, g *camera.Geometry) {
	length := func(target *float64, name string, span camera.Span, help string) {
		option(options, target, name, span.Parse, help).Type = NumberOrText
	}
	length(&g.Wavelength, "wavelength", camera.Wavelengths, "`length` of the wave in a vacuum; lengths are metres, or have a unit, as in 520nm")
	length(&g.Pixel, "pixel", camera.Pixels, "`length` of a camera's pixel; behind a lens, its size at the sample")
	length(&g.Distance, "distance", camera.Distances, "`length` from the sample to the camera, or to the LEDs")
	option(options, &g.Focus, "focus", parseFocus, "near field: `length` from a cone beam's focus to the sample, or inf for a plane wave").Type = NumberOrText
	option(options, &g.NA, "na", parsePositive, "numerical `aperture` of the lens")
	option(options, &g.Index, "index", parsePositive, "refractive `index` of the medium (default 1)")
	options.input(&g.Positions, "positions", "ptychography: `file` of the scan's x and y, in metres")
	options.input(&g.LEDs, "leds", "LED array: `file` of each LED's x, y and z, in metres")
	options.input(&g.Defocus, "defocus", "`lengths` out of focus: one for each frame, FIRST:STEP:LAST or a file; with an LED array, one")
}

// parseFocus takes either sign, since the sample may lie before the focus.
func parseFocus(text string) (*float64, error) {
	if strings.EqualFold(strings.TrimPrefix(text, "+"), "inf") {
		return new(math.Inf(1)), nil
	}
	focus, err := camera.ParseLength(text)
	if err == nil && math.Abs(focus) > 1e3 {
		err = errors.New("a bare number is metres: give its unit, as in 3.65mm, or inf for a plane wave")
	}
	return &focus, err
}

// refuseUnused names an option that has no part in the experiment.
func (im *imaging) refuseUnused() error {
	in := im.instrument
	setup := in.Setup()
	used := map[camera.Setup][]string{
		camera.Coded:        {"centred", "size"},
		camera.Scan:         {"centred", "size", "probe", "modes", "windows", "positions", "wavelength", "pixel", "distance", "focus", "index"},
		camera.Microscope:   {"size", "windows", "pixel"},
		camera.ThroughFocus: {"centred", "defocus", "na", "wavelength", "pixel", "index"},
		camera.Hologram:     {"wavelength", "pixel", "distance", "focus", "index"},
		camera.Pattern:      {"centred"},
	}[setup]
	if camera.IsCXI(im.data.obs) && in.Record == nil {
		return nil // the file may yet make it a scan
	}
	if setup == camera.Microscope && in.LEDs != "" {
		used = append(used, "leds", "wavelength", "distance")
	}
	if setup == camera.Microscope && in.Pupil == "" {
		used = append(used, "na", "wavelength", "index", "defocus")
	}
	unused := slices.DeleteFunc(slices.Concat([]string{"centred", "size", "probe", "modes", "windows"}, geometryOptions), func(name string) bool { return slices.Contains(used, name) })
	for _, rule := range []struct {
		applies bool
		reason  string
		names   []string
	}{
		{in.Windows != "", "and --windows both place the frames; give one of them", []string{"positions", "leds"}},
		{in.Pupil != "", "states the pupil, and so does --pupil; give one of them", []string{"na", "defocus", "index"}},
		{setup == camera.Microscope, "is for frames that are spectra, and those of --pupil are pictures; leave it out", []string{"centred"}},
		{true, "has no part in this experiment (" + string(setup) + "); leave it out", unused},
	} {
		if err := im.refuse(rule.reason, rule.names...); rule.applies && err != nil {
			return err
		}
	}
	return nil
}
