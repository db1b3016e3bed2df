// Package dataio reads and writes users' files: NumPy, MATLAB, Octave, Matrix
// Market, delimited text and workbooks.
//
// A spec is a file, or file:name for something within a container. Every error
// from reading is bad input, and names the file.
package dataio

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
)

// Options settle what a text file or a workbook leaves ambiguous. The zero
// value reads UTF-8 and works out the layout.
type Options struct {
	// Encoding names the encoding of text without a byte-order mark.
	Encoding string
	// Separator is one character, or comma, semicolon, tab, space or pipe.
	Separator string
	// Decimal is the decimal mark: point or comma.
	Decimal string
	// Header is the line of the column names, counting from 1, or "none".
	Header string
	// Sheet names the sheet of a workbook.
	Sheet string
	// Threads bounds the cores that a reader uses. Zero means all.
	Threads int
	// Note, if set, is told of whatever a reader leaves out or assumes.
	Note func(text string)
}

// Entry is one thing that a file holds.
type Entry struct {
	// Name is empty if the file is no container.
	Name string
	// Type is the type of the values as the file has it, such as "int16".
	Type            string
	Shape           []int
	Complex, Sparse bool
	// Load reads the values. If it and Table are nil, Refusal says why.
	Load func() (*Array, error)
	// Table is set in place of Load for text and sheets.
	Table   func() (*Table, error)
	Refusal string
}

// File is an open file with the list of what it holds.
type File struct {
	// Format names the file's format for people.
	Format  string
	Entries []Entry
	source  *Source
	// name is what followed the colon in the spec.
	name string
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
		return nil, f.source.blame(err)
	}
	a.Source = spec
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
		return nil, f.source.blame(err)
	}
	t.Source = spec
	return t, nil
}

// Split parts a spec into its file and the name within it. A file whose own
// name has a colon wins over that reading.
func Split(spec string) (path, name string) {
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
	src, err := openSource(path, opt)
	if err != nil {
		return nil, fault.Inputf("cannot read %s: %w", path, atomicfile.Cause(err))
	}
	f := &File{source: src, name: name}
	if err := f.list(); err != nil {
		f.Close()
		return nil, src.blame(err)
	}
	return f, nil
}

func (f *File) list() error {
	format, err := formatOf(f.source)
	if err != nil {
		return err
	}
	f.Format = format.Name
	f.Entries, err = format.Open(f.source)
	return err
}

// Blame makes the error from loading an entry bad input, and names the file in it.
func (f *File) Blame(err error) error { return f.source.blame(err) }

// Close releases the file. Entries cannot be loaded afterwards.
func (f *File) Close() { f.source.close() }

func (f *File) array() (*Array, error) {
	if table := f.onlyTable(); table != nil {
		t, err := table()
		if err != nil {
			return nil, err
		}
		return t.namedArray(f.name)
	}
	entry, err := f.choose()
	if err != nil {
		return nil, err
	}
	return entry.array()
}

// onlyTable returns the file's one table if the spec names columns of it.
func (f *File) onlyTable() func() (*Table, error) {
	readable := slices.DeleteFunc(slices.Clone(f.Entries), func(e Entry) bool { return !e.readable() })
	if _, err := f.Selected(); err == nil || len(readable) != 1 {
		return nil
	}
	return readable[0].Table
}

func (e Entry) array() (*Array, error) {
	if e.Table != nil {
		t, err := e.Table()
		if err != nil {
			return nil, err
		}
		return t.array()
	}
	a, err := e.Load()
	if err != nil {
		return nil, e.blame(err)
	}
	a.Name = e.Name
	return a, nil
}

func (e Entry) readable() bool { return e.Load != nil || e.Table != nil }

func (e Entry) blame(err error) error {
	if e.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", e.Name, err)
}

// Selected returns the entries that the spec names: one, the members of a
// struct or a cell, or all if the spec has no name.
func (f *File) Selected() ([]Entry, error) {
	if f.name == "" {
		return f.Entries, nil
	}
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
		name := fold(f.name)
		var found []Entry
		for _, e := range f.Entries {
			rest, ok := strings.CutPrefix(fold(e.Name), name)
			if ok && rest == "" && e.Name == f.name {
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
		return nil, f.source.blame(fmt.Errorf("it is no container of named arrays; leave out :%s", f.name))
	}
	return nil, f.source.blame(fmt.Errorf("it has nothing named %q; it holds %s", f.name, describe(f.Entries)))
}

// choose returns the one readable entry that the spec names.
func (f *File) choose() (Entry, error) {
	selected, err := f.Selected()
	if err != nil {
		return Entry{}, err
	}
	readable := slices.DeleteFunc(slices.Clone(selected), func(e Entry) bool { return !e.readable() })
	switch {
	case len(readable) == 1:
		return readable[0], nil
	case len(readable) > 1:
		return Entry{}, fmt.Errorf("it holds %s; name one, as in %s:%s", describe(readable), f.source.Path, readable[0].Name)
	case len(selected) == 1:
		return Entry{}, selected[0].blame(errors.New(selected[0].Refusal))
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
	return shortList(words)
}

// shortList joins the first few words, and counts the rest.
func shortList(words []string) string {
	const shown = 20
	switch {
	case len(words) == 0:
		return "nothing"
	case len(words) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(words[:shown], ", "), len(words)-shown)
	}
	return strings.Join(words, ", ")
}
