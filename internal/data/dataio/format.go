package dataio

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
)

// Format is a kind of file.
type Format struct {
	Name string
	// Extensions, in lower case and with the dot, choose the format for writing.
	Extensions []string
	// Match chooses the format for reading, best by src.Head. A file that no
	// format matches is delimited text.
	Match func(src *Source) bool
	// Open lists what a file holds. Its errors need not name the file.
	Open func(src *Source) ([]Entry, error)
	// Write writes one array. It is nil for a format that is only read.
	Write func(w io.Writer, a *Array) error
	// WriteAll is set, in place of Write, for a container of named arrays.
	WriteAll func(w io.Writer, arrays []*Array) error
	// WriteTable is set for a format that keeps names and text.
	WriteTable func(w io.Writer, t *Table) error
}

var formats []Format

// Register adds a format. Call it from an init function.
func Register(format Format) { formats = append(formats, format) }

// magic matches the files that start with one of the prefixes.
func magic(prefixes ...string) func(*Source) bool {
	return func(src *Source) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return bytes.HasPrefix(src.Head, []byte(p)) })
	}
}

func formatOf(src *Source) (Format, error) {
	for _, format := range formats {
		if format.Match != nil && format.Match(src) {
			return format, nil
		}
	}
	switch {
	case src.IsDir:
		return Format{}, errors.New("it is a folder; name a file in it")
	case len(src.Head) == 0:
		return Format{}, errors.New("the file is empty")
	}
	return Format{Name: "text", Open: openText}, nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func writerFor(path string) (Format, error) {
	var known []string
	for _, format := range formats {
		if format.Write == nil && format.WriteAll == nil {
			continue
		}
		if slices.Contains(format.Extensions, extension(path)) {
			return format, nil
		}
		known = append(known, format.Extensions...)
	}
	slices.Sort(known)
	return Format{}, fault.Inputf("cannot tell from its extension how to write %s; use one of %s", path, strings.Join(known, ", "))
}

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
	format, err := writerFor(path)
	if err != nil {
		return err
	}
	if format.WriteAll == nil && len(arrays) != 1 {
		return fault.Inputf("cannot write %d arrays to %s; use .npz or .mat", len(arrays), path)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if format.WriteAll != nil {
			return format.WriteAll(w, arrays)
		}
		return format.Write(w, arrays[0])
	})
}

// WriteTable is Write for a table. Formats without names and text take it as a
// matrix, or as a vector if it has one column.
func WriteTable(path string, t *Table) error {
	format, err := writerFor(path)
	if err != nil {
		return err
	}
	if format.WriteTable != nil {
		return atomicfile.Write(path, func(w io.Writer) error { return format.WriteTable(w, t) })
	}
	a, err := t.array()
	if err != nil {
		return fault.Inputf("cannot write %s: %w; use .csv", path, err)
	}
	if len(t.Columns) == 1 {
		a.Shape = a.Shape[:1]
	}
	return Write(path, a)
}
