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

// Instrument names the files that state an operator. One of Masks, Probe and Pupil is set.
type Instrument struct {
	Masks, Probe, Pupil, Windows string
	// Size is the object's. Zero means that of the masks, or what the probe's windows cover.
	Size optics.Size
	Axis Axis
	// Phases is set if the masks, probe or pupil hold angles in radians.
	Phases bool
	// Read reads an array, and Warnf tells the user of a doubt or an assumption.
	Read  func(spec string) (*dataio.Array, error)
	Warnf func(format string, args ...any)
}

// objectBytes is about the memory that the methods take for each pixel of the object.
const objectBytes = 400

// Stack reads the operator. The shape of the observations, which may be nil, helps
// to settle the masks' axis order.
func (in Instrument) Stack(observed []int) (*optics.Stack, error) {
	if in.Masks != "" {
		return in.coded(observed)
	}
	frame, probe, err := in.probe()
	if err != nil {
		return nil, err
	}
	corners, err := in.corners()
	if err != nil {
		return nil, err
	}
	return in.scanned(frame, probe, corners)
}

// probe reads the probe or the pupil.
func (in Instrument) probe() (frame optics.Size, values []complex128, err error) {
	a, err := in.Read(cmp.Or(in.Probe, in.Pupil))
	if err != nil {
		return frame, nil, err
	}
	if frame, err = pictureSize(a); err != nil {
		return frame, nil, err
	}
	values, err = in.complexes(a)
	return frame, values, err
}

func (in Instrument) checkObject(size optics.Size) error {
	return limits.Memory(objectBytes*float64(size.Rows)*float64(size.Cols), "an object of --size %v", size)
}

func (in Instrument) scanned(frame optics.Size, probe []complex128, corners [][2]int) (*optics.Stack, error) {
	object, kind := cmp.Or(in.Size, covering(corners, frame)), optics.Ptychography
	if err := in.checkObject(object); err != nil {
		return nil, err
	}
	if err := optics.CheckWindows(object, frame, optics.Positions(corners)); err != nil {
		return nil, fault.Inputf("%s: %w; --windows gives top left corners counted from 0, as row and column, and --size the whole object", in.Windows, err)
	}
	if in.Pupil != "" {
		if kind = optics.FourierPtychography; inCorners(probe, frame) {
			in.Warnf("%s is brighter in its corners than in its middle, but --pupil must be centred: apply fftshift to it", in.Pupil)
		}
	}
	stack, err := optics.Scanned(kind, object, frame, probe, corners)
	return stack, blame(cmp.Or(in.Probe, in.Pupil), err)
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

// corners reads the windows: two columns, which may be named, or else two rows.
func (in Instrument) corners() ([][2]int, error) {
	a, err := in.Read(in.Windows)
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
	count, stride, offsets := rows, cols, [2]int{namedColumn(a, "row", "y", "top"), namedColumn(a, "col", "x", "left")}
	switch {
	case a.Complex || rows == 0:
		return nil, fault.Inputf("%s must hold a real row and column for each window", a.Source)
	case min(offsets[0], offsets[1]) >= 0:
	case cols == 2:
		offsets = [2]int{0, 1}
	case rows == 2:
		count, stride, offsets = cols, 1, [2]int{0, cols}
	default:
		return nil, fault.Inputf("%s is %s, and --windows takes two columns: the row and the column of each window's corner", a.Source, dataio.ShapeText(a.Shape))
	}
	corners := make([][2]int, count)
	for k := range corners {
		for axis, offset := range offsets {
			v := values[k*stride+offset]
			if whole := math.Abs(v-math.Round(v)) < 1e-6 && math.Abs(v) < 1<<30; !whole {
				return nil, fault.Inputf("%s: the corner of frame %d (counted from 1) has the coordinate %v, and --windows takes whole pixels: round it", a.Source, k+1, v)
			}
			corners[k][axis] = int(math.Round(v))
		}
	}
	return corners, nil
}

func namedColumn(a *dataio.Array, prefixes ...string) int {
	return slices.IndexFunc(a.Columns, func(name string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(strings.ToLower(name), p) })
	})
}

func covering(corners [][2]int, frame optics.Size) optics.Size {
	size := frame
	for _, c := range corners {
		size = optics.Size{Rows: max(size.Rows, c[0]+frame.Rows), Cols: max(size.Cols, c[1]+frame.Cols)}
	}
	return size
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
