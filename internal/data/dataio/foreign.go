package dataio

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"
)

// Formats that are known only so as to say how to convert them. In a remedy,
// FILE stands for the file, and STEM for it without its extension.
func init() {
	const (
		hdf5   = "\x89HDF\r\n\x1a\n"
		resave = "s = load('FILE'); save('-v7', 'STEM_v7.mat', '-struct', 's')"
	)
	refuse := func(match func(*Source) bool, remedy string) {
		Register(Format{Match: match, Open: func(src *Source) ([]Entry, error) {
			stem := strings.TrimSuffix(src.Path, filepath.Ext(src.Path))
			return nil, errors.New(strings.NewReplacer("FILE", src.Path, "STEM", stem).Replace(remedy))
		}})
	}
	refuse(matVersion(2), "it is a MAT-file of version 7.3, which is HDF5 and is not read; convert it in MATLAB with: "+resave)
	refuse(func(src *Source) bool {
		return magic(hdf5)(src) || bytes.Index(src.Head, []byte(hdf5)) == 512 && !matVersion(2)(src)
	}, `it is an HDF5 file, which is not read; convert it with: python -c "import h5py, numpy; f = h5py.File('FILE'); n = []; f.visit(n.append); `+
		`numpy.savez('STEM.npz', **{k: f[k][()] for k in n if isinstance(f[k], h5py.Dataset)})"`)
	refuse(magic("Octave-1-L", "Octave-1-B"), "it is in Octave's binary format, which is not read; convert it in Octave with: "+resave)
	refuse(magic("\xd0\xcf\x11\xe0"), "it is an old Excel workbook or one with a password, which is not read; save it as .xlsx without a password, or as .csv")
	refuse(magic("\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"), "it holds pickled Python objects, which are never loaded; save the array with numpy.save")
	refuse(magic("PAR1\x15", "ARROW1\x00"), "it is a Parquet or Arrow table, which is not read; save it as .csv")
	refuse(magic("\xfd7zXZ\x00", "\x28\xb5\x2f\xfd", "7z\xbc\xaf"), "it is compressed in a way that is not read; unpack it first")
}
