package dataio

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/hdf5"
	"github.com/anchored/anchored/internal/data/matlab"
	"github.com/anchored/anchored/internal/data/mtx"
	"github.com/anchored/anchored/internal/data/npy"
	"github.com/anchored/anchored/internal/data/octave"
	"github.com/anchored/anchored/internal/data/parquet"
	"github.com/anchored/anchored/internal/data/raster"
	"github.com/anchored/anchored/internal/data/text"
	"github.com/anchored/anchored/internal/data/tiff"
	"github.com/anchored/anchored/internal/data/xlsx"
)

// formats lists every kind of file. The first that matches a file reads it, and
// text matches all.
func formats() []format.Format {
	return []format.Format{
		{Name: "folder of frames", Match: func(src *format.Source) bool { return src.IsDir }, Open: openFolder},
		npy.Format,
		xlsx.Format,
		npy.Archive,
		matlab.Version5,
		matlab.Version73,
		hdf5.Format,
		matlab.Version4,
		octave.Format,
		mtx.Format,
		tiff.Format,
		raster.PNG,
		raster.JPEG,
		parquet.Format,
		foreign("it is in Octave's binary format, which is not read; convert it in Octave with: "+
			"s = load('FILE'); save('-v7', 'STEM_v7.mat', '-struct', 's')", "Octave-1-L", "Octave-1-B"),
		foreign("it is an old Excel workbook or one with a password, which is not read; save it as .xlsx without a password, or as .csv", "\xd0\xcf\x11\xe0"),
		foreign("it holds pickled Python objects, which are never loaded; save the array with numpy.save", "\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"),
		foreign("it is an Arrow or Feather table, which is not read; save it as .parquet or .csv", "ARROW1\x00"),
		foreign("it is compressed in a way that is not read; unpack it first", "\xfd7zXZ\x00", "\x28\xb5\x2f\xfd", "7z\xbc\xaf"),
		text.Format(".csv", ','),
		text.Format(".tsv", '\t'),
		text.Format(".txt", ' '),
	}
}

// foreign is a format that is known only so as to say how to convert it. In the
// remedy, FILE stands for the file, and STEM for it without its extension.
func foreign(remedy string, signatures ...string) format.Format {
	return format.Format{Match: format.Magic(signatures...), Open: func(src *format.Source) ([]Entry, error) {
		stem := strings.TrimSuffix(src.Path, filepath.Ext(src.Path))
		return nil, errors.New(strings.NewReplacer("FILE", src.Path, "STEM", stem).Replace(remedy))
	}}
}

func formatOf(src *format.Source) format.Format {
	known := formats()
	return known[slices.IndexFunc(known, func(f format.Format) bool { return f.Match(src) })]
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func writerFor(path string) (format.Format, error) {
	var known []string
	for _, f := range formats() {
		if slices.Contains(f.Extensions, extension(path)) {
			return f, nil
		}
		known = append(known, f.Extensions...)
	}
	slices.Sort(known)
	return format.Format{}, fault.Inputf("cannot tell from its extension how to write %s; use one of %s", path, strings.Join(known, ", "))
}
