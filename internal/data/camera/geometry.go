package camera

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/operator/optics"
)

// Geometry states an instrument in physical terms. Lengths are metres, and zero means not given.
type Geometry struct {
	// Wavelength is that in a vacuum. Pixel is the camera's or, behind a lens, its size at the sample.
	Wavelength, Pixel, Distance float64
	// Focus, unless nil, is from the focus of a cone beam to the sample. It is infinite for a plane wave.
	Focus     *float64
	NA, Index float64
	// Positions and LEDs are files, and Defocus a file or a list of lengths.
	Positions, LEDs, Defocus string
}

// beam returns the light on the camera's pixels. Flags override the record.
func (in Instrument) beam(frame optics.Size, need string) (b optics.Beam, err error) {
	r := cmp.Or(in.Record, &Record{})
	b = optics.Beam{Frame: frame, Pixel: [2]float64{cmp.Or(in.Pixel, r.Pixel[0], r.Pixel[1]), cmp.Or(in.Pixel, r.Pixel[1], r.Pixel[0])}}
	b.Wavelength = cmp.Or(in.Wavelength, r.Wavelength) / cmp.Or(in.Index, 1)
	return b, cmp.Or(in.require("wavelength", b.Wavelength, Wavelengths, need), in.require("pixel", b.Pixel[0], Pixels, need), in.require("pixel", b.Pixel[1], Pixels, need))
}

func (in Instrument) distance(need string) (float64, error) {
	distance := cmp.Or(in.Distance, cmp.Or(in.Record, &Record{}).Distance)
	return distance, in.require("distance", math.Abs(distance), Distances, need)
}

// require names the flag that must give a length which is absent, or which the record has wrong.
func (in Instrument) require(flag string, v float64, span Span, need string) error {
	switch {
	case span.holds(v):
		return nil
	case in.Record == nil:
		return fault.Inputf("%s needs the %s: add it, as in --%s %s", need, flag, flag, span.example)
	case v == 0:
		return fault.Inputf("%s does not give the %s: add it, as in --%s %s", in.Record.Source, flag, flag, span.example)
	}
	return fault.Inputf("%s gives a %s of %g m, which must be in another unit: override it, as in --%s %s", in.Record.Source, flag, v, flag, span.example)
}

// propagate sets the kind of a scan, its transfer function and its pixel.
func (in Instrument) propagate(scan *optics.Instrument, mean []float64) error {
	const need = "a scan in physical terms"
	b, err := in.beam(scan.Frame, need)
	distance, lacking := in.distance(need)
	if err = cmp.Or(err, lacking); err != nil {
		return err
	}
	focus := 0.0
	switch {
	case in.Focus != nil:
		focus = *in.Focus
	case b.Wavelength*math.Abs(distance) > b.Pixel[0]*b.Pixel[1]/2 && isEven(mean):
		focus = math.Inf(1)
		in.Warnf("the frames are evenly lit, so they are taken for the near field of a plane wave; --focus 0 says that they are far fields")
	}
	if focus == 0 {
		scale := b.Wavelength * math.Abs(distance)
		scan.Pixel = [2]float64{scale / (float64(b.Frame.Rows) * b.Pixel[0]), scale / (float64(b.Frame.Cols) * b.Pixel[1])}
		return nil
	}
	scan.Kind = optics.NearField
	scan.Transfer, scan.Pixel, err = nearField(b, distance, focus)
	return err
}

// nearField restates a cone beam as a plane wave, by the Fresnel scaling theorem.
func nearField(b optics.Beam, distance, focus float64) (transfer []complex128, pixel [2]float64, err error) {
	magnification := 1 + distance/focus
	if math.Abs(magnification) < 1e-3 {
		return nil, pixel, fault.Inputf("--focus %s puts the focus on the camera, where the frames are far fields: give --focus 0", LengthText(focus))
	}
	b.Pixel = [2]float64{b.Pixel[0] / math.Abs(magnification), b.Pixel[1] / math.Abs(magnification)}
	return b.Transfer(distance / magnification), b.Pixel, nil
}

// isEven reports whether the light spreads over much of a frame, as it does in no far field.
func isEven(frame []float64) bool {
	const share = 0.35
	var sum, squares float64
	for _, v := range frame {
		sum, squares = sum+v, squares+v*v
	}
	return sum*sum > share*float64(len(frame))*squares
}

// offsets returns the place of the beam on the sample for each frame, and where they are stated.
func (in Instrument) offsets() (offsets [][2]float64, source string, err error) {
	if in.Positions == "" {
		if in.Record.Offsets == nil {
			err = fault.Inputf("%s does not give the positions of the scan: add --positions FILE in metres, or --windows FILE in pixels", in.Record.Source)
		}
		return in.Record.Offsets, "positions in " + in.Record.Source, err
	}
	points, err := in.points(in.Positions, "--positions takes the columns x and y, in metres", "x", "y")
	for _, p := range points {
		offsets = append(offsets, [2]float64{p[1], p[0]})
	}
	return offsets, "positions in --positions " + in.Positions, err
}

// inPixels turns the offsets of a scan into positions.
func inPixels(offsets [][2]float64, scan *optics.Instrument, source string) error {
	scan.Positions = make([][2]float64, len(offsets))
	for k, p := range offsets {
		scan.Positions[k] = [2]float64{p[0] / scan.Pixel[0], p[1] / scan.Pixel[1]}
	}
	low, high := optics.Bounds(scan.Positions)
	span, side := max(high[0]-low[0], high[1]-low[1]), float64(max(scan.Frame.Rows, scan.Frame.Cols))
	if !(span >= 1 && span <= side*float64(len(offsets))) {
		return fault.Inputf("the %s span %.3g pixels of %s, and a frame is %v: --positions takes metres; check their unit, and --distance, --pixel, --wavelength and --focus",
			source, span, LengthText(scan.Pixel[0]), scan.Frame)
	}
	return nil
}

// hologram is one frame in the near field of a beam that is even.
func (in Instrument) hologram(raw *dataio.Array) (h optics.Instrument, err error) {
	const need = "a hologram"
	frame, err := pictureSize(raw)
	if err != nil {
		return h, fault.Inputf("%w for a hologram; for a scan add --positions FILE or --windows FILE", err)
	}
	b, err := in.beam(frame, need)
	distance, lacking := in.distance(need)
	if err = cmp.Or(err, lacking); err != nil {
		return h, err
	}
	h = optics.Instrument{Kind: optics.NearField, Object: frame, Frame: frame, Probes: [][]complex128{flat(frame)}, Positions: [][2]float64{{}}}
	focus := *cmp.Or(in.Focus, new(math.Inf(1)))
	if focus == 0 {
		return h, fault.Inputf("a hologram needs a beam that is wider than its focus: leave --focus out for a plane wave")
	}
	h.Transfer, h.Pixel, err = nearField(b, distance, focus)
	return h, err
}

func flat(frame optics.Size) []complex128 { return slices.Repeat([]complex128{1}, frame.Pixels()) }

// lens returns the light in the image of a microscope, and the sine of the widest angle that it takes.
func (in Instrument) lens(frame optics.Size, need string) (b optics.Beam, sine float64, err error) {
	if b, err = in.beam(frame, need); err != nil {
		return b, 0, err
	}
	sine = in.NA / cmp.Or(in.Index, 1)
	radius := sine / b.Wavelength * b.Pixel[0]
	switch {
	case in.NA == 0:
		err = fault.Inputf("%s needs the lens's numerical aperture: add it, as in --na 0.1", need)
	case sine > 1:
		err = fault.Inputf("--na %g is more than the refractive index: add that of the immersion, as in --index 1.515", in.NA)
	case radius > math.Sqrt2/2:
		err = fault.Inputf("pixels of %s are too coarse for --na %g: --pixel is their size at the sample, so divide the camera's by the magnification", LengthText(b.Pixel[0]), in.NA)
	case radius*float64(min(frame.Rows, frame.Cols)) < 1:
		err = fault.Inputf("a frame of %v pixels of %s is smaller than the spot of --na %g: check the units of --pixel and --wavelength", frame, LengthText(b.Pixel[0]), in.NA)
	}
	return b, sine, err
}

// throughFocus has the wavefront in the centred pupil as its object.
func (in Instrument) throughFocus(raw *dataio.Array) (stack optics.Instrument, err error) {
	planes, err := in.defocus()
	if err != nil {
		return stack, err
	}
	frame, err := in.frameOf(raw, len(planes), "planes in --defocus")
	if err != nil {
		return stack, err
	}
	b, sine, err := in.lens(frame, "a through-focus stack")
	if err != nil {
		return stack, err
	}
	stack = optics.Instrument{Kind: optics.CodedDiffraction, Object: frame, Frame: frame}
	for _, plane := range planes {
		stack.Masks = append(stack.Masks, b.Pupil(sine, plane))
	}
	return stack, nil
}

// defocus reads a file in metres, lengths with commas between them, or FIRST:STEP:LAST.
func (in Instrument) defocus() (planes []float64, err error) {
	const farthest, most = 1, 1 << 16
	_, absent := os.Stat(in.Defocus)
	words := strings.FieldsFunc(in.Defocus, func(r rune) bool { return r == ',' || r == ':' })
	if len(words) == 0 || absent == nil || !strings.ContainsAny(in.Defocus[:1], "+-.0123456789") {
		a, err := in.Read(in.Defocus)
		if err != nil {
			return nil, err
		}
		if planes, err = a.Vector(); err != nil || a.Complex {
			return nil, fault.Inputf("--defocus %s must hold one length in metres for each frame", in.Defocus)
		}
		words = nil
	}
	for _, word := range words {
		plane, err := ParseLength(word)
		if err != nil {
			return nil, fault.Inputf("--defocus cannot be %q: %w", word, err)
		}
		planes = append(planes, plane)
	}
	if words != nil && strings.Contains(in.Defocus, ":") {
		if len(planes) != 3 || !((planes[2]-planes[0])/planes[1] >= 0 && (planes[2]-planes[0])/planes[1] < most) {
			return nil, fault.Inputf("--defocus %s is no range: give FIRST:STEP:LAST, as in -3um:0.5um:3um", in.Defocus)
		}
		first, step := planes[0], planes[1]
		planes = make([]float64, int((planes[2]-first)/step+1e-6)+1)
		for k := range planes {
			planes[k] = first + float64(k)*step
		}
	}
	if i := slices.IndexFunc(planes, func(v float64) bool { return !(math.Abs(v) < farthest) }); i >= 0 {
		return nil, fault.Inputf("--defocus holds %g m: a bare number is metres, so give each length its unit, as in 300nm", planes[i])
	}
	return planes, nil
}

// drawPupil gives a microscope the pupil of its numerical aperture.
func (in Instrument) drawPupil(microscope *optics.Instrument) error {
	b, sine, err := in.lens(microscope.Frame, "an LED array without --pupil")
	planes := []float64{0}
	if err == nil && in.Defocus != "" {
		planes, err = in.defocus()
	}
	switch {
	case err != nil:
		return err
	case len(planes) != 1:
		return fault.Inputf("--defocus has %d lengths, and an LED array takes one, that of the sample", len(planes))
	}
	microscope.Probes = [][]complex128{b.Pupil(sine, planes[0])}
	return nil
}

// sines returns those of the angles, down and across, at which each LED lights the sample.
func (in Instrument) sines() (sines [][2]float64, err error) {
	names := []string{"x", "y", "z"}
	if in.Distance != 0 {
		names = names[:2]
	}
	leds, err := in.points(in.LEDs, "--leds takes the columns x, y and z in metres, or x and y with their height as --distance", names...)
	for k, p := range leds {
		height := cmp.Or(in.Distance, p[len(p)-1])
		if height == 0 {
			return nil, fault.Inputf("%s: LED %d (counted from 1) has a z of 0: z is its distance from the sample; correct it, or give --distance", in.LEDs, k+1)
		}
		length := math.Hypot(math.Hypot(p[0], p[1]), height)
		sines = append(sines, [2]float64{p[1] / length, p[0] / length})
	}
	return sines, err
}

// placeLEDs puts the windows in a spectrum. Unless its size is given, that is
// the least multiple of the frame that leaves them room to move.
func (in Instrument) placeLEDs(microscope *optics.Instrument, sines [][2]float64) error {
	const room, finest = 0.08, 64
	b, err := in.beam(microscope.Frame, "--leds")
	if err != nil {
		return err
	}
	// Refraction keeps the product of the index and the sine, and the LEDs are in air.
	vacuum, reach := b.Wavelength*cmp.Or(in.Index, 1), 0.0
	for _, s := range sines {
		reach = max(reach, math.Abs(s[0])*b.Pixel[0]/vacuum, math.Abs(s[1])*b.Pixel[1]/vacuum)
	}
	times := math.Ceil(1 + 2*(1+room)*reach)
	if times > finest {
		return fault.Inputf("the LEDs of %s would resolve %.0f times finer than --pixel %s: that is its size at the sample, so divide the camera's by the magnification", in.LEDs, times, LengthText(b.Pixel[0]))
	}
	frame := microscope.Frame
	size := cmp.Or(in.Size, optics.Size{Rows: int(times) * frame.Rows, Cols: int(times) * frame.Cols})
	microscope.Object = size
	for _, s := range sines {
		microscope.Positions = append(microscope.Positions, [2]float64{
			float64(size.Rows/2-frame.Rows/2) + s[0]*b.Pixel[0]*float64(frame.Rows)/vacuum,
			float64(size.Cols/2-frame.Cols/2) + s[1]*b.Pixel[1]*float64(frame.Cols)/vacuum,
		})
	}
	return nil
}
