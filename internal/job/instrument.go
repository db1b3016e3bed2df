package job

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/camera"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/hdf5"
	"github.com/anchored/anchored/internal/operator/optics"
)

const (
	groupInstrument = "Instrument"
	groupGeometry   = "Instrument in physical terms"
	groupCamera     = "Camera"
)

// imaging states a problem by an instrument and the frames of its camera.
type imaging struct {
	*task
	instrument camera.Instrument
	sensor     camera.Sensor
	refine     []string
	modes      orAuto[int]
	// frames is the spec that reads them, and out is --instrument-out.
	frames, out string
	// gaps counts the pixels that lie between the detector's modules.
	gaps int
	// fitted is set once fit has run. The stack is then its own.
	fitted *anchored.Instrument
	// stack is nil unless an instrument was given.
	stack *optics.Stack
	// unmeasured marks the entries of the unknown that no frame sees.
	// compared, unless nil, marks those that count toward the error.
	unmeasured, compared []bool
}

func newImaging(t *task) extension {
	im := &imaging{task: t}
	im.declare(t.call)
	return extension{prepare: im.checkFlags, load: im.load, adjust: im.hideUnmeasured, adopt: im.adopt, describe: im.describe, write: im.write}
}

// cameraOptions have a meaning only with an instrument.
var cameraOptions = []string{"size", "frame-axis", "dark", "flat", "dead", "saturation", "centred", "refine", "modes", "instrument-out"}

func (im *imaging) declare(c *call) {
	options, in := c.under(groupInstrument), &im.instrument
	options.input(&in.Masks, "masks", "coded diffraction: `file` of L x H x W masks")
	options.input(&in.Probe, "probe", "ptychography: `file` of the probe, or auto to have fit find it (default auto)")
	options.input(&in.Pupil, "pupil", "Fourier ptychography: `file` of the centred pupil")
	declareScan(options, in)
	if im.fits() {
		option(options, &im.refine, "refine", parseRefine, "`parts` to correct: auto, none, or some of probe, pupil, positions, gains and background (default auto)")
		option(options, &im.modes, "modes", parseOrAuto(parseCount), "the probe has `K` incoherent modes (default auto)")
		c.under(groupOutput).output(&im.out, "instrument-out", "write the instrument as fitted to this .npz or .mat `file`")
	}
	declareGeometry(c.under(groupGeometry), &in.Geometry)

	options = c.under(groupCamera)
	option(options, &in.Axis, "frame-axis", parseAxis, "`place` of the frame index, first or last (default: from the shapes)")
	options.toggle(&im.sensor.Centred, "centred", "the frames are spectra with their zero frequency in the middle")
	options.input(&im.sensor.Dark, "dark", "`level` or file of a dark frame, to subtract")
	options.input(&im.sensor.Flat, "flat", "`file` or folder of frames without the sample, by whose mean to divide")
	options.input(&im.sensor.Dead, "dead", "`file` that is not zero at the pixels to ignore")
	option(options, &im.sensor.Saturation, "saturation", parsePositive, "raw `level` from which a pixel is only a lower bound")
}

func declareScan(options group, in *camera.Instrument) {
	options.input(&in.Windows, "windows", "`file` of each window's top left corner: row and column, counted from 0")
	option(options, &in.Size, "size", parseSize, "the object has `HxW` pixels")
}

func parseSize(text string) (optics.Size, error) {
	if side, err := parseCount(text); err == nil {
		return optics.Size{Rows: side, Cols: side}, nil
	}
	shape, err := parseShape(text)
	if err != nil {
		return optics.Size{}, err
	}
	return optics.Size{Rows: shape[0], Cols: shape[1]}, nil
}

func parseAxis(text string) (camera.Axis, error) {
	axis, known := map[string]camera.Axis{"first": camera.First, "last": camera.Last}[strings.ToLower(text)]
	if !known {
		return axis, errors.New("give first or last")
	}
	return axis, nil
}

// instrumentFlag returns the flag that names the instrument, or "" if none does.
func instrumentFlag(in camera.Instrument) (string, error) {
	var given []string
	for i, spec := range []string{in.Masks, in.Probe, in.Pupil} {
		if spec != "" {
			given = append(given, [...]string{"--masks", "--probe", "--pupil"}[i])
		}
	}
	switch {
	case len(given) > 1:
		return "", fault.Inputf("%s are different instruments; give one", listed(given, "and"))
	case in.Masks != "" && in.Windows != "":
		return "", fault.Inputf("--windows belongs to --probe and --pupil; each of --masks covers the whole object")
	}
	return strings.Join(given, ""), nil
}

// isStated reports whether the flags state an instrument. Frames and a support alone state one pattern.
func (im *imaging) isStated() bool {
	in, bare := im.instrument, im.data.design == "" && im.data.table == "" && im.data.obs != ""
	return in.Setup() != camera.Pattern || (bare && (camera.IsCXI(im.data.obs) || im.given("support")))
}

func (im *imaging) checkFlags() error {
	in := &im.instrument
	if strings.EqualFold(in.Probe, camera.Unknown) {
		in.Probe = camera.Unknown
	}
	flag, err := instrumentFlag(*in)
	if err != nil {
		return err
	}
	if !im.isStated() {
		return im.refuse("needs an instrument: add --masks, --probe or --pupil", cameraOptions...)
	}
	isCXI := camera.IsCXI(im.data.obs)
	if flag == "" {
		flag = "--" + append(slices.DeleteFunc(slices.Concat([]string{"windows"}, geometryOptions), func(name string) bool { return !im.given(name) }), "support")[0]
	}
	if isCXI || in.Geometry != (camera.Geometry{}) {
		// What a camera itself writes are intensities.
		im.model.name = cmp.Or(im.model.name, "square")
	}
	switch setup := in.Setup(); {
	case im.data.design != "":
		return fault.Inputf("%s takes the place of --design; give one of them", flag)
	case im.data.obs == "":
		return fault.Inputf("%s needs the camera's frames: add --obs FILE, or --obs FOLDER", flag)
	case setup == camera.Scan && in.Windows == "" && in.Positions == "" && !isCXI:
		return fault.Inputf("%s needs the place of each frame: add --windows FILE in pixels, or --positions FILE in metres", flag)
	case setup == camera.Microscope && in.Windows == "" && in.LEDs == "":
		return fault.Inputf("%s needs the place of each frame: add --windows FILE, or --leds FILE", flag)
	case setup == camera.Microscope && in.LEDs == "" && in.Size == (optics.Size{}):
		return fault.Inputf("%s needs the size of the spectrum that the windows lie in: add --size HxW", cmp.Or(strings.TrimPrefix(flag, "--windows"), "--na"))
	case setup == camera.ThroughFocus && in.Defocus == "":
		return fault.Inputf("--na needs the frames' places: add --defocus LIST for a through-focus stack, or --leds FILE for an LED array")
	case im.model.name != "square" && im.model.name != "abs":
		return fault.Inputf("%s needs --model square if the frames are intensities, or --model abs if they are amplitudes", flag)
	}
	return inOrder(im.refuseUnused, im.claimInstrumentOut)
}

// connect lets an instrument read its files, and those of the flags in more.
func (c *call) connect(in *camera.Instrument, more map[string]string) {
	more[in.Masks], more[in.Probe], more[in.Pupil], more[in.Windows] = "--masks", "--probe", "--pupil", "--windows"
	more[in.Positions], more[in.LEDs], more[in.Defocus] = "--positions", "--leds", "--defocus"
	in.Read = func(spec string) (*dataio.Array, error) { return c.readArray(more[spec], spec) }
	in.Warnf = c.warnf
}

// collectOften keeps a large heap tight. It is a few huge arrays without pointers, which cost little to scan.
func (im *imaging) collectOften() {
	const largeHeap, percent = 100 << 20, 20
	if !im.Embedded && limits.Heap() > largeHeap {
		earlier := debug.SetGCPercent(percent)
		im.atEnd(func() { debug.SetGCPercent(earlier) })
	}
}

func (im *imaging) load() error {
	in := &im.instrument
	if !im.isStated() {
		return nil
	}
	defer im.collectOften()
	flags := map[string]string{im.sensor.Dark: "--dark", im.sensor.Dead: "--dead", im.sensor.Flat: "--flat", im.data.obs: "--obs"}
	for flat := range strings.SplitSeq(im.sensor.Flat, ",") {
		flags[flat] = "--flat"
	}
	if err := im.readRecord(flags); err != nil {
		return err
	}
	im.connect(in, flags)
	in.Phases, im.sensor.DropMissing = im.data.phases, im.data.dropMissing
	shape, err := im.sharedShape()
	if err != nil {
		return err
	}
	if im.needsOneRank(shape) {
		if shape, im.stack = nil, nil; !im.goOnAlone() {
			return errIdle
		}
	}
	var frames *camera.Frames
	if shape != nil {
		frames, err = im.readOwnFrames(shape)
	} else {
		frames, err = im.readFrames()
	}
	if err != nil {
		return err
	}
	p := &im.problem
	p.Observed, p.Missing, p.Saturated = mat.NewDense(len(frames.Values), 1, frames.Values), frames.Missing, frames.Saturated
	im.gaps, im.sensor.Centred = im.total(frames.Gaps), frames.Centred
	im.dropped, im.place = im.total(frames.Dropped), func(row int) string { return im.sensor.Place(row, im.stack.Frame) }
	return im.chooseUnknown()
}

// readRecord reads what a CXI file says beside its frames, and notes the flag that led to each of its arrays.
func (im *imaging) readRecord(flags map[string]string) (err error) {
	in := &im.instrument
	if im.frames = im.data.obs; !camera.IsCXI(im.data.obs) {
		return nil
	}
	if err := im.claimInput("--obs", im.data.obs); err != nil {
		return err
	}
	if in.Record, err = camera.ReadCXI(im.data.obs, hdf5.Options{Context: im.ctx}); err != nil {
		return err
	}
	im.frames, flags[in.Record.Frames], flags[in.Record.Dark] = in.Record.Frames, "--obs", "--obs"
	return im.refuseUnused()
}

// readFrames reads the camera's files, and the instrument's unless that is done.
func (im *imaging) readFrames() (*camera.Frames, error) {
	raw, err := im.instrument.Read(im.frames)
	if err == nil && im.stack == nil {
		im.stack, err = im.instrument.Stack(raw)
	}
	if err != nil {
		return nil, err
	}
	return im.instrument.Frames(raw, im.stack, im.sensor)
}

// chooseUnknown has Fourier ptychography work on the spectrum, where its Gram
// matrix is diagonal, unless something is known of the picture.
func (im *imaging) chooseUnknown() error {
	f, object := &im.structure, im.stack.Object
	shape := []int{object.Rows, object.Cols}
	if f.shape != nil && !slices.Equal(f.shape, shape) {
		return fault.Inputf("--shape is %s, but the instrument's object is %v; leave --shape out", dataio.ShapeText(f.shape), object)
	}
	if im.stack.IsBlind() && !im.fits() {
		return fault.Inputf("only fit can find the probe; give --probe FILE")
	}
	// Whatever else has the object's shape holds it to that.
	im.stack.Elastic = im.stack.Elastic && !slices.ContainsFunc([]string{"truth", "anchor", "shape"}, im.given)
	im.fitOptions.Refine, im.fitOptions.Modes = im.refinements(), im.modes.value
	hasPrior := f.real || f.nonneg || f.l1.auto || f.tv.auto || f.l1.value+f.tv.value+f.groupL1+f.nuclear > 0
	if hasPrior || im.given("support") || im.given("sparsity") || im.given("rank") {
		im.stack = im.stack.Pictured()
	}
	if im.stack.IsSpectrum() {
		im.spectra = optics.NewSpectra(object, im.options.Threads)
	}
	f.shape, im.problem.Design, im.pictures = shape, im.stack, im
	if !im.stack.IsBlind() {
		im.unmeasured = optics.Unlit(im.sumShares(im.stack.GramDiagonal()))
	}
	return nil
}

// hideUnmeasured keeps what no frame sees out of the distance from --truth.
func (im *imaging) hideUnmeasured() error {
	for i, dark := range im.unmeasured {
		if dark && im.truths != nil {
			clear(im.truths[0][2*i:][:2])
		}
	}
	return nil
}

func (im *imaging) describe(r *result) error {
	s, tv := im.stack, im.structure.tv
	if s == nil {
		return nil
	}
	if im.fits() && tv.value > 10*anchored.UsualTV(im.equations()) {
		im.warnf("--tv %g is likely to flatten the picture; --tv auto would take %.2g", tv.value, anchored.UsualTV(im.equations()))
	}
	if x := r.answers[0].x; x != nil && s.Kind != optics.FourierPtychography && s.Kind != optics.NearField && optics.Alternates(x, s.Object) {
		im.warnf("the estimate changes sign from each pixel to the next, as it does if --centred is wrongly given or left out")
	}
	describeInstrument(&r.Report, im.name(), s, im.equations()/s.Frame.Pixels())
	im.describeFitted(r)
	if dead, saturated := im.total(countTrue(im.problem.Missing)), im.total(countTrue(im.problem.Saturated)); dead+saturated > 0 {
		r.linef("Camera", "%s left out, and %d taken as lower bounds", counted(dead, "pixel"), saturated)
	}
	if im.gaps > 0 {
		im.warnf("%s hold -1 or the largest integer, as the gaps between a detector's modules do, and were left out", counted(im.gaps, "pixel"))
	}
	if im.sensor.Centred && !im.given("centred") {
		r.linef("Camera", "the frames peak in their middle, so they were taken as --centred")
	}
	unmeasured := countTrue(im.unmeasured)
	if r.set("unmeasured", unmeasured); unmeasured > 0 {
		noun := "pixels"
		if s.IsSpectrum() {
			noun = "frequencies"
		}
		r.linef("Support", "no frame sees %d of the %d %s, so they are fixed at 0 and count toward no error", unmeasured, s.Cols, noun)
	}
	return nil
}

// name is that of the experiment.
func (im *imaging) name() string {
	if setup := im.instrument.Setup(); setup != camera.Scan {
		return string(setup)
	}
	return im.stack.Kind.String()
}

func describeInstrument(out *Report, name string, s *optics.Stack, frames int) {
	out.set("instrument", name)
	text := fmt.Sprintf("%s: %s of %v, an object of %v", name, counted(frames, "frame"), s.Frame, s.Object)
	if s.Pixel[1] > 0 {
		out.set("pixel", s.Pixel)
		text += " pixels of " + camera.LengthText(s.Pixel[0])
		if width := camera.LengthText(s.Pixel[1]); !strings.HasSuffix(text, width) {
			text += " by " + width
		}
	}
	out.linef("Instrument", "%s", text)
}

func countTrue(marks []bool) (count int) {
	for _, marked := range marks {
		if marked {
			count++
		}
	}
	return count
}
