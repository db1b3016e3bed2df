package camera

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/hdf5"
)

// IsCXI reports whether a spec names a whole file of the Coherent X-ray Imaging format.
func IsCXI(spec string) bool { return strings.EqualFold(filepath.Ext(spec), ".cxi") }

// Record is what a CXI file says beside its frames. What it lacks is zero.
type Record struct {
	Source string
	// Frames is the spec that reads them, and Dark that of a dark frame.
	Frames, Dark         string
	Wavelength, Distance float64
	Pixel                [2]float64
	// Offsets holds the place of the beam on the sample for each frame, in metres along the frames' axes.
	Offsets [][2]float64
	// Dead is not zero at the pixels to ignore.
	Dead *dataio.Array
}

const (
	entry    = "/entry_1/"
	detector = entry + "instrument_1/detector_1/"
	source   = entry + "instrument_1/source_1/"
)

// cxiFile keeps the first error, after which it finds nothing.
type cxiFile struct {
	*hdf5.File
	path string
	err  error
}

// ReadCXI reads the record of a file's first entry.
func ReadCXI(path string, options hdf5.Options) (*Record, error) {
	file, err := hdf5.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, r := &cxiFile{File: file, path: path}, &Record{Source: path}
	name, frames := f.find(entry+"data_1/data", detector+"data")
	if frames == nil {
		return nil, cmp.Or(f.err, fault.Inputf("%s has no frames at %sdata_1/data: name them, as in --obs %s:/path/to/frames ('anchored inspect' lists what it holds)", path, entry, path))
	}
	r.Frames = path + ":" + name
	if name, dark := f.find(detector + "data_dark"); dark != nil {
		r.Dark = path + ":" + name
	}
	r.Distance, r.Pixel = f.length(detector+"distance"), [2]float64{f.length(detector + "y_pixel_size"), f.length(detector + "x_pixel_size")}
	if r.Wavelength = f.length(source + "wavelength"); r.Wavelength == 0 {
		r.Wavelength = f.wavelengthOfEnergy()
	}
	r.Offsets, r.Dead = f.offsets(f.axes(r)), f.mask()
	return r, f.err
}

// find returns the first of the datasets that exists.
func (f *cxiFile) find(names ...string) (string, *hdf5.Dataset) {
	for _, name := range names {
		if f.err != nil {
			break
		}
		d, err := f.Dataset(name)
		if err == nil {
			return name, d
		}
		if !errors.Is(err, hdf5.ErrNotFound) {
			f.err = err
		}
	}
	return "", nil
}

// read returns the values of the first of the datasets that exists, with its name, shape and unit.
func (f *cxiFile) read(names ...string) (a *dataio.Array, unit string) {
	name, d := f.find(names...)
	if d == nil {
		return nil, ""
	}
	a = &dataio.Array{Source: f.path + ":" + name, Shape: d.Shape}
	if a.Data, f.err = hdf5.Read[float64](d); f.err != nil || len(a.Data) == 0 {
		return nil, ""
	}
	// Without a readable unit, the format's own holds.
	if object, err := f.Get(name); err == nil {
		if units, err := object.Attribute("units"); err == nil && units != nil {
			if texts, _ := units.Strings(); len(texts) == 1 {
				unit = strings.TrimSpace(texts[0])
			}
		}
	}
	return a, unit
}

// lengths is read in metres.
func (f *cxiFile) lengths(names ...string) *dataio.Array {
	a, unit := f.read(names...)
	if a == nil {
		return nil
	}
	scale, known := metres[unit]
	if !known && !strings.HasPrefix(unit, "met") {
		f.err = fault.Inputf("%s is in %q, which is no unit of length: correct it, or name the frames with --obs FILE:PATH and give the geometry by flags", a.Source, unit)
	}
	for i := range a.Data {
		a.Data[i] *= cmp.Or(scale, 1)
	}
	return a
}

func (f *cxiFile) length(name string) float64 {
	if a := f.lengths(name); a != nil {
		return a.Data[0]
	}
	return 0
}

func (f *cxiFile) wavelengthOfEnergy() float64 {
	const planckTimesC, electronVolt = 1.986445857e-25, 1.602176634e-19
	energy, unit := f.read(source + "energy")
	if energy == nil || energy.Data[0] == 0 {
		return 0
	}
	return planckTimesC / (energy.Data[0] * cmp.Or(map[string]float64{"eV": electronVolt, "keV": 1e3 * electronVolt}[unit], 1))
}

// axes returns the directions in the laboratory along which a frame's row and
// column numbers rise. It completes the record's pixel from their lengths.
func (f *cxiFile) axes(r *Record) [2][3]float64 {
	axes := [2][3]float64{{0, -1, 0}, {-1, 0, 0}}
	basis := f.lengths(detector + "basis_vectors")
	if basis == nil || len(basis.Data) != 6 {
		return axes
	}
	for axis := range axes {
		v := [3]float64(basis.Data[3*axis:])
		if basis.Shape[0] == 3 {
			v = [3]float64{basis.Data[axis], basis.Data[2+axis], basis.Data[4+axis]}
		}
		if length := math.Hypot(math.Hypot(v[0], v[1]), v[2]); length > 0 {
			axes[axis], r.Pixel[axis] = [3]float64{v[0] / length, v[1] / length, v[2] / length}, cmp.Or(r.Pixel[axis], length)
		}
	}
	return axes
}

// offsets turns the sample's translations into those of the beam, which are opposite.
func (f *cxiFile) offsets(axes [2][3]float64) [][2]float64 {
	a := f.lengths(entry+"data_1/translation", entry+"sample_1/geometry_1/translation", detector+"translation")
	if a == nil || len(a.Shape) != 2 {
		return nil
	}
	count, width, step, stride := a.Shape[0], a.Shape[1], a.Shape[1], 1
	if width > 3 {
		count, width, step, stride = width, count, 1, width
	}
	if width != 2 && width != 3 {
		f.err = fault.Inputf("%s is %s, and must hold x, y and z for each frame: correct it, or give --positions", a.Source, dataio.ShapeText(a.Shape))
		return nil
	}
	offsets := make([][2]float64, count)
	for k := range offsets {
		for c := range width {
			offsets[k][0] -= axes[0][c] * a.Data[k*step+c*stride]
			offsets[k][1] -= axes[1][c] * a.Data[k*step+c*stride]
		}
	}
	return offsets
}

func (f *cxiFile) mask() *dataio.Array {
	// These two bits say that a pixel has signal, and that it lies in a support. The rest mark faults.
	const harmless = 0x1000 | 0x10000
	a, _ := f.read(detector+"mask", entry+"data_1/mask")
	if a != nil {
		for i, bits := range a.Data {
			a.Data[i] = float64(int64(bits) &^ harmless)
		}
	}
	return a
}
