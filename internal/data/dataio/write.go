package dataio

import (
	"io"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
)

// CheckOutput reports, before the work starts, an extension that names no
// format, a file that cannot be written, or one that is among the input specs.
func CheckOutput(path string, inputs ...string) error {
	if _, err := writerFor(path); err != nil {
		return err
	}
	files := make([]string, len(inputs))
	for i, spec := range inputs {
		files[i], _ = Split(spec)
	}
	return atomicfile.Check(path, files...)
}

// Write replaces the file, atomically, in the format that its extension names.
// Only .npz and .mat take several arrays.
func Write(path string, arrays ...*Array) error {
	kind, err := writerFor(path)
	if err != nil {
		return err
	}
	if kind.WriteAll == nil && len(arrays) != 1 {
		return fault.Inputf("cannot write %d arrays to %s; use .npz or .mat", len(arrays), path)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if kind.WriteAll != nil {
			return kind.WriteAll(w, arrays)
		}
		return kind.Write(w, arrays[0])
	})
}

// WriteTable is Write for a table. Formats without names and text take it as a
// matrix, or as a vector if it has one column.
func WriteTable(path string, t *Table) error {
	kind, err := writerFor(path)
	if err != nil {
		return err
	}
	if kind.WriteTable != nil {
		return atomicfile.Write(path, func(w io.Writer) error { return kind.WriteTable(w, t) })
	}
	a, err := t.Array()
	if err != nil {
		return fault.Inputf("cannot write %s: %w; use .csv", path, err)
	}
	if len(t.Columns) == 1 {
		a.Shape = a.Shape[:1]
	}
	return Write(path, a)
}
