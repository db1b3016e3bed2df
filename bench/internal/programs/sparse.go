package programs

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
)

// writeSparse saves the design as SciPy's save_npz does, since the product writes only dense files.
func (d *Drawn) writeSparse(path string) error {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name, kind, shape string, values any) error {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
		if err != nil {
			return err
		}
		header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", kind, shape)
		_, err = fmt.Fprintf(member, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
		return errors.Join(err, binary.Write(member, binary.LittleEndian, values))
	}
	addIndices := func(name string, values ...int) error {
		narrow := make([]int32, len(values))
		for i, v := range values {
			narrow[i] = int32(v)
		}
		return add(name, "<i4", fmt.Sprint(len(values), ","), narrow)
	}
	return errors.Join(
		add("format", "|S3", "", []byte("csr")), add("data", "<f8", fmt.Sprint(len(d.Design), ","), d.Design),
		addIndices("shape", d.Rows, d.Cols), addIndices("indptr", d.RowStart...), addIndices("indices", d.Columns...),
		archive.Close(), os.WriteFile(path, file.Bytes(), 0o600),
	)
}
