// Package dataio reads and writes users' files, in whichever format each is.
//
// A spec is a file, or file:name for something within a container. Every error
// from reading is bad input, and names the file.
package dataio

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/hdf5"
)

// File is an open file with the list of what it holds.
type File struct {
	// Format names the file's format for people.
	Format  string
	Entries []Entry
	source  *format.Source
}

// Read returns the array that a spec names. A container that holds one array
// needs no name. The columns of a table must all be numeric.
func Read(spec string, opt Options) (*Array, error) {
	f, err := Open(spec, opt)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	a, err := f.array()
	if err != nil {
		return nil, f.source.Blame(err)
	}
	a.Source = f.describeSpec(spec)
	return a, nil
}

// ReadTable returns the table that a spec names. The columns of a plain matrix
// are numbered from 1, and the vectors of a container or a struct are columns.
func ReadTable(spec string, opt Options) (*Table, error) {
	f, err := Open(spec, opt)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	t, err := f.table()
	if err != nil {
		return nil, f.source.Blame(err)
	}
	t.Source = f.describeSpec(spec)
	return t, nil
}

// describeSpec names standard input in words.
func (f *File) describeSpec(spec string) string {
	if path, _ := Split(spec); path == format.StandardInput {
		return f.source.Path + spec[len(path):]
	}
	return spec
}

// Split parts a spec into its file and the name within it. A file whose own
// name has a colon wins over that reading.
func Split(spec string) (path, name string) {
	if name, ok := strings.CutPrefix(spec+":", format.StandardInput+":"); ok {
		return format.StandardInput, strings.TrimSuffix(name, ":")
	}
	for end := len(spec); end > 0; end = strings.LastIndexByte(spec[:end], ':') {
		if _, err := os.Stat(spec[:end]); err == nil {
			return spec[:end], strings.TrimPrefix(spec[end:], ":")
		}
	}
	// The colon of a Windows drive comes before any dot.
	if colon := strings.LastIndexByte(spec, ':'); colon > 0 && strings.Contains(spec[:colon], ".") {
		return spec[:colon], spec[colon+1:]
	}
	return spec, ""
}

// Open lists what a spec's file holds, without reading the values.
func Open(spec string, opt Options) (*File, error) {
	path, name := Split(spec)
	src, err := format.OpenSource(path, opt)
	if err != nil {
		return nil, err
	}
	src.Name = name
	return list(src)
}

func list(src *format.Source) (*File, error) {
	kind := formatOf(src)
	entries, err := kind.Open(src)
	if err != nil {
		src.Close()
		return nil, src.Blame(err)
	}
	return &File{Format: kind.Name, Entries: entries, source: src}, nil
}

// Files lists the files that a spec stands for: its own, the frames of a folder,
// and all that an HDF5 file refers to. It reads no values, and never a pipe.
func Files(spec string) []string {
	path, _ := Split(spec)
	files := []string{path}
	info, err := os.Stat(path)
	switch {
	case path == format.StandardInput:
		// The shell may have opened it on a file.
		return []string{os.Stdin.Name()}
	case err == nil && info.IsDir():
		frames, _ := FrameFiles(path)
		return append(files, frames...)
	case err == nil && info.Mode().IsRegular():
		return append(files, hdf5.Referred(path)...)
	}
	return files
}

// Blame makes the error from loading an entry bad input, and names the file in it.
func (f *File) Blame(err error) error { return f.source.Blame(err) }

// Close releases the file. Entries cannot be loaded afterwards.
func (f *File) Close() { f.source.Close() }

func (f *File) array() (*Array, error) {
	if table := f.onlyTable(); table != nil {
		t, err := table()
		if err != nil {
			return nil, err
		}
		return t.NamedArray(f.source.Name)
	}
	entry, err := f.choose()
	if err != nil {
		return nil, err
	}
	if entry.Table == nil || !f.source.Options.SkipRemarks {
		return entry.Array()
	}
	t, err := entry.Table()
	if err != nil {
		return nil, err
	}
	if rest := slices.DeleteFunc(slices.Clone(t.Columns), isMostlyText); len(rest) > 0 {
		t.Columns = rest
	}
	return t.Array()
}

// isMostlyText tells remarks from numbers with a slip among them.
func isMostlyText(c Column) bool {
	lead := 0
	for row, code := range c.Codes {
		if code >= 0 {
			lead++
		} else if !math.IsNaN(c.Values[row]) {
			lead--
		}
	}
	return lead > 0
}

// onlyTable returns the file's one table if the spec names columns of it.
func (f *File) onlyTable() func() (*Table, error) {
	readable := slices.DeleteFunc(slices.Clone(f.Entries), func(e Entry) bool { return !e.Readable() })
	if _, err := f.Selected(); err == nil || len(readable) != 1 {
		return nil
	}
	return readable[0].Table
}

// Selected returns the entries that the spec names: one, the members of a
// struct or a cell, or all if the spec has no name.
func (f *File) Selected() ([]Entry, error) {
	if f.source.Name == "" {
		return f.Entries, nil
	}
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
		name := fold(f.source.Name)
		var found []Entry
		for _, e := range f.Entries {
			rest, ok := strings.CutPrefix(fold(e.Name), name)
			if ok && rest == "" && e.Name == f.source.Name {
				return []Entry{e}, nil
			}
			if ok && (rest == "" || strings.ContainsAny(rest[:1], ".({")) {
				found = append(found, e)
			}
		}
		if found != nil {
			return found, nil
		}
	}
	if len(f.Entries) == 1 && f.Entries[0].Name == "" {
		return nil, f.source.Blame(fmt.Errorf("it is no container of named arrays; leave out :%s", f.source.Name))
	}
	return nil, f.source.Blame(fmt.Errorf("it has nothing named %q; it holds %s", f.source.Name, describe(f.Entries)))
}

// choose returns the one readable entry that the spec names.
func (f *File) choose() (Entry, error) {
	selected, err := f.Selected()
	if err != nil {
		return Entry{}, err
	}
	readable := slices.DeleteFunc(slices.Clone(selected), func(e Entry) bool { return !e.Readable() })
	switch {
	case len(readable) == 1:
		return readable[0], nil
	case len(readable) > 1:
		return Entry{}, fmt.Errorf("it holds %s; name one, as in %s:%s", describe(readable), f.source.Path, readable[0].Name)
	case len(selected) == 1:
		return Entry{}, selected[0].Blame(errors.New(selected[0].Refusal))
	}
	return Entry{}, fmt.Errorf("it has no numeric array; it holds %s", describe(selected))
}

func describe(entries []Entry) string {
	words := make([]string, len(entries))
	for i, e := range entries {
		switch {
		case e.Table != nil:
			words[i] = e.Name
		case e.Load != nil:
			words[i] = fmt.Sprintf("%s (%s)", e.Name, ShapeText(e.Shape))
		default:
			words[i] = fmt.Sprintf("%s (%s)", e.Name, e.Type)
		}
	}
	return array.ShortList(words)
}
