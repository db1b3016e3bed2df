// Package camera turns the files of an imaging experiment into equations. Its
// messages name the flags of the command line.
package camera

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

// Axis says where a stack's frame index is.
type Axis int

// The axes. Auto settles it by the shapes, where they can.
const (
	Auto Axis = iota
	First
	Last
)

// Unknown stands for the probe's file if there is none.
const Unknown = "auto"

// Instrument names the files and the geometry that state an operator.
type Instrument struct {
	Masks, Probe, Pupil, Windows string
	Geometry
	// Record is set if the frames come from a CXI file.
	Record *Record
	// Size is the object's. Zero means that of the masks, or what the windows need.
	Size optics.Size
	Axis Axis
	// Phases is set if the masks, probe or pupil hold angles in radians.
	Phases bool
	// Read reads an array, and Warnf tells the user of a doubt or an assumption.
	Read  func(spec string) (*dataio.Array, error)
	Warnf func(format string, args ...any)
}

// Setup is a kind of experiment.
type Setup string

// The setups.
const (
	Coded        Setup = "coded diffraction"
	Scan         Setup = "ptychography"
	Microscope   Setup = "Fourier ptychography"
	ThroughFocus Setup = "through-focus stack"
	Hologram     Setup = "in-line hologram"
	Pattern      Setup = "diffraction pattern"
)

// Setup returns the experiment that the flags state. With none of them that is one pattern.
func (in Instrument) Setup() Setup {
	switch {
	case in.Masks != "":
		return Coded
	case in.Pupil != "" || in.LEDs != "" || (in.NA > 0 && in.Windows != "" && in.Probe == ""):
		return Microscope
	case in.Probe != "" || in.Windows != "" || in.Positions != "":
		return Scan
	case in.Defocus != "" || in.NA > 0:
		return ThroughFocus
	case in.Record != nil:
		return Scan
	case in.Geometry != Geometry{}:
		return Hologram
	}
	return Pattern
}

// IsFiles reports whether files alone state the operator, with no need of the frames.
func (in Instrument) IsFiles() bool {
	return in.Geometry == Geometry{} && in.Record == nil && cmp.Or(in.Masks, in.Probe, in.Pupil, Unknown) != Unknown
}

// objectBytes is about the memory that the methods take for each pixel of the object.
const objectBytes = 400

// Stack reads the operator. The frames give their size where nothing else does.
// Under IsFiles they may be nil, and only help to settle the masks' axis order.
func (in Instrument) Stack(raw *dataio.Array) (*optics.Stack, error) {
	var stated optics.Instrument
	var err error
	switch in.Setup() {
	case Coded:
		return in.coded(cmp.Or(raw, &dataio.Array{}).Shape)
	case Scan:
		stated, err = in.scan(raw)
	case Microscope:
		stated, err = in.microscope(raw)
	case ThroughFocus:
		stated, err = in.throughFocus(raw)
	case Hologram:
		stated, err = in.hologram(raw)
	case Pattern:
		stated.Frame, err = pictureSize(raw)
		stated.Object, stated.Masks = stated.Frame, [][]complex128{flat(stated.Frame)}
	}
	if err != nil {
		return nil, err
	}
	return in.build(stated)
}

func (in Instrument) build(stated optics.Instrument) (*optics.Stack, error) {
	if err := in.checkObject(stated.Object); err != nil {
		return nil, err
	}
	if stated.Masks == nil {
		if err := optics.CheckWindows(stated.Object, stated.Frame, stated.Positions); err != nil && in.Windows == "" {
			return nil, fault.Inputf("%w: give a larger --size, or leave it out", err)
		} else if err != nil {
			return nil, fault.Inputf("%s: %w; --windows gives top left corners counted from 0, as row and column, and --size the whole object", in.Windows, err)
		}
	}
	if in.Pupil != "" && inCorners(stated.Probes[0], stated.Frame) {
		in.Warnf("%s is brighter in its corners than in its middle, but --pupil must be centred: apply fftshift to it", in.Pupil)
	}
	stack, err := stated.Stack()
	return stack, blame(cmp.Or(in.Probe, in.Pupil, "the instrument"), err)
}

// light sets the size of a frame, and the probe or pupil if a file has one.
func (in Instrument) light(stated *optics.Instrument, raw *dataio.Array, count int, counted string) (err error) {
	if cmp.Or(in.Probe, in.Pupil, Unknown) == Unknown {
		stated.Frame, err = in.frameOf(raw, count, counted)
		return err
	}
	stated.Probes = make([][]complex128, 1)
	stated.Frame, stated.Probes[0], err = in.probe()
	return err
}

func (in Instrument) scan(raw *dataio.Array) (scan optics.Instrument, err error) {
	scan = optics.Instrument{Kind: optics.Ptychography, Elastic: in.Size == optics.Size{}}
	var offsets [][2]float64
	counted := "windows in --windows " + in.Windows
	if in.Windows != "" {
		scan.Positions, err = in.windows()
	} else {
		offsets, counted, err = in.offsets()
	}
	count := max(len(offsets), len(scan.Positions))
	if err == nil {
		err = in.light(&scan, raw, count, counted)
	}
	// Windows in pixels need no geometry, so a record that lacks some does no harm.
	complete := in.Record != nil && in.Record.Wavelength*in.Record.Distance*in.Record.Pixel[0] != 0
	if err == nil && (offsets != nil || in.Geometry != Geometry{} || complete) {
		var mean []float64
		if mean, err = in.meanFrame(raw, count, scan.Frame, counted); err == nil {
			err = in.propagate(&scan, mean)
		}
	}
	if err == nil && offsets != nil {
		err = inPixels(offsets, &scan, counted)
	}
	if err != nil {
		return scan, err
	}
	low, _ := optics.Bounds(scan.Positions)
	if offsets != nil || (scan.Elastic && (scan.IsBlind() || min(low[0], low[1]) < -0.5)) {
		scan.Positions, _, _ = optics.Cover(scan.Positions, scan.Frame)
	}
	scan.Object = cmp.Or(in.Size, optics.Covering(scan.Positions, scan.Frame))
	return scan, nil
}

func (in Instrument) microscope(raw *dataio.Array) (m optics.Instrument, err error) {
	m = optics.Instrument{Kind: optics.FourierPtychography, Object: in.Size}
	var sines [][2]float64
	counted := "windows in --windows " + in.Windows
	if in.LEDs == "" {
		m.Positions, err = in.windows()
	} else {
		sines, err = in.sines()
		counted = "LEDs in --leds " + in.LEDs
	}
	if err == nil {
		err = in.light(&m, raw, max(len(sines), len(m.Positions)), counted)
	}
	if err == nil && m.Probes == nil {
		err = in.drawPupil(&m)
	}
	if err == nil && sines != nil {
		err = in.placeLEDs(&m, sines)
	}
	if err == nil {
		m.Pixel = [2]float64{in.Pixel * float64(m.Frame.Rows) / float64(m.Object.Rows), in.Pixel * float64(m.Frame.Cols) / float64(m.Object.Cols)}
	}
	return m, err
}

// probe reads the probe or the pupil.
func (in Instrument) probe() (frame optics.Size, values []complex128, err error) {
	a, err := in.Read(cmp.Or(in.Probe, in.Pupil))
	if err != nil {
		return frame, nil, err
	}
	if frame, err = pictureSize(a); err != nil && in.Probe != "" && len(a.Squeezed()) == 3 {
		return frame, nil, fault.Inputf("%w: give the strongest mode of the probe, and their number as --modes", err)
	} else if err != nil {
		return frame, nil, err
	}
	values, err = in.complexes(a)
	return frame, values, err
}

func (in Instrument) checkObject(size optics.Size) error {
	return limits.Memory(objectBytes*float64(size.Rows)*float64(size.Cols), "an object of --size %v", size)
}

func blame(spec string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", spec, err)
	}
	return nil
}

// pictureSize returns the size of an array that must be one picture. A vector is one row.
func pictureSize(a *dataio.Array) (optics.Size, error) {
	shape := a.Shape
	if len(shape) > 2 {
		shape = a.Squeezed()
	}
	if len(shape) > 2 || slices.Contains(shape, 0) {
		return optics.Size{}, fault.Inputf("%s is %s, and one picture is needed", a.Source, dataio.ShapeText(a.Shape))
	}
	shape = slices.Concat([]int{1, 1}, shape)[len(shape):]
	return optics.Size{Rows: shape[0], Cols: shape[1]}, nil
}

// complexValues returns the values of an array as complex numbers.
func complexValues(a *dataio.Array) ([]complex128, error) {
	values, err := a.Dense()
	if err != nil || a.Complex {
		return kernel.Complexes(values), err
	}
	widened := make([]complex128, len(values))
	for i, v := range values {
		widened[i] = complex(v, 0)
	}
	return widened, nil
}

func (in Instrument) complexes(a *dataio.Array) ([]complex128, error) {
	values, err := complexValues(a)
	if !in.Phases {
		return values, err
	}
	if a.Complex {
		return nil, fault.Inputf("--phases takes real angles, and %s is complex: leave the flag out", a.Source)
	}
	for i, angle := range values {
		sin, cos := math.Sincos(real(angle))
		values[i] = complex(cos, sin)
	}
	return values, err
}

func (in Instrument) coded(observed []int) (*optics.Stack, error) {
	a, err := in.Read(in.Masks)
	if err != nil {
		return nil, err
	}
	if len(a.Shape) < 2 || len(a.Shape) > 3 || slices.Contains(a.Shape, 0) {
		return nil, fault.Inputf("%s is %s, and --masks takes L x H x W: L masks of H x W pixels", a.Source, dataio.ShapeText(a.Shape))
	}
	values, err := in.complexes(a)
	if err != nil {
		return nil, err
	}
	shape := slices.Concat([]int{1}, a.Shape)[len(a.Shape)-2:]
	size := optics.Size{Rows: shape[1], Cols: shape[2]}
	if len(a.Shape) == 3 && in.masksComeLast(shape, observed) {
		size, values = optics.Size{Rows: shape[0], Cols: shape[1]}, framesFirst(values, shape[2])
	}
	if in.Size != (optics.Size{}) && in.Size != size {
		return nil, fault.Inputf("the object is %v but the masks in %s are %v: they must be of one size", in.Size, a.Source, size)
	}
	stack, err := optics.Coded(size, slices.Collect(slices.Chunk(values, size.Pixels())))
	return stack, blame(a.Source, err)
}

// masksComeLast reports whether masks of that shape are H x W x L, as MATLAB keeps them.
func (in Instrument) masksComeLast(shape, observed []int) bool {
	switch {
	case slices.Equal(observed, []int{shape[1], shape[2], shape[0]}):
		return false
	case slices.Equal(observed, []int{shape[2], shape[0], shape[1]}):
		return true
	case in.Size != (optics.Size{}):
		return in.Size != optics.Size{Rows: shape[1], Cols: shape[2]} && in.Size == optics.Size{Rows: shape[0], Cols: shape[1]}
	case in.Axis != Auto && slices.Equal(observed, shape):
		return in.Axis == Last
	case shape[0] >= 16 && 2*shape[2] <= min(shape[0], shape[1]):
		in.Warnf("%s is %s, and is taken as %d masks with their index last; --frame-axis first overrides that", in.Masks, dataio.ShapeText(shape), shape[2])
		return true
	}
	return false
}

// framesFirst moves the last index, of that length, to the front.
func framesFirst[T any](values []T, frames int) []T {
	moved, pixels := make([]T, len(values)), len(values)/frames
	for p := range pixels {
		for k, v := range values[p*frames:][:frames] {
			moved[k*pixels+p] = v
		}
	}
	return moved
}

func (in Instrument) windows() (positions [][2]float64, err error) {
	points, err := in.points(in.Windows, "--windows takes two columns: the row and the column of each window's corner", "row y top", "col x left")
	for _, p := range points {
		for axis, v := range p {
			if whole := math.Round(v); math.Abs(v-whole) < 1e-6 {
				p[axis] = whole
			}
		}
		positions = append(positions, [2]float64(p))
	}
	return positions, err
}

// points reads a point for each frame. A coordinate is the column whose name starts
// with one of its words. Without such names the columns, or else the rows, come in order.
func (in Instrument) points(spec, takes string, coordinates ...string) ([][]float64, error) {
	a, err := in.Read(spec)
	if err != nil {
		return nil, err
	}
	rows, cols, err := a.Matrix()
	if err != nil {
		return nil, err
	}
	values, err := a.Dense()
	if err != nil {
		return nil, err
	}
	count, stride, offsets := rows, cols, make([]int, len(coordinates))
	for c, words := range coordinates {
		offsets[c] = namedColumn(a, strings.Fields(words)...)
	}
	// Points in space may come with a z that is not needed.
	suits := func(n int) bool { return n == len(coordinates) || (n == 3 && coordinates[0] == "x") }
	switch named := slices.Min(offsets) >= 0; {
	case a.Complex || rows == 0 || (!named && !suits(cols) && !suits(rows)):
		return nil, fault.Inputf("%s is %s, and %s", a.Source, dataio.ShapeText(a.Shape), takes)
	case !named && suits(cols):
		offsets = []int{0, 1, 2}[:len(offsets)]
	case !named:
		count, stride, offsets = cols, 1, []int{0, cols, 2 * cols}[:len(offsets)]
	}
	points := make([][]float64, count)
	for k := range points {
		for _, offset := range offsets {
			v := values[k*stride+offset]
			if !(math.Abs(v) < 1<<30) {
				return nil, fault.Inputf("%s: frame %d (counted from 1) has the coordinate %v: correct it", a.Source, k+1, v)
			}
			points[k] = append(points[k], v)
		}
	}
	return points, nil
}

func namedColumn(a *dataio.Array, prefixes ...string) int {
	return slices.IndexFunc(a.Columns, func(name string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(strings.ToLower(name), p) })
	})
}

// inCorners reports whether most of a pupil's light is nearer its corners than its middle.
func inCorners(pupil []complex128, size optics.Size) bool {
	var nearMiddle, total float64
	for i, v := range pupil {
		light := real(v)*real(v) + imag(v)*imag(v)
		total += light
		if math.Abs(float64(i/size.Cols)/float64(size.Rows)-0.5)+math.Abs(float64(i%size.Cols)/float64(size.Cols)-0.5) <= 0.5 {
			nearMiddle += light
		}
	}
	return nearMiddle < total/4
}
