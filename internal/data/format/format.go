// Package format is what the packages of the file formats build on: the Format
// that each exports, the Source that it reads, and the Entries that it lists.
package format

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
)

// Format is a kind of file.
type Format struct {
	Name string
	// Extensions, in lower case and with the dot, choose the format for writing.
	Extensions []string
	// Match chooses the format for reading, best by src.Head.
	Match func(src *Source) bool
	// Open lists what a file holds. Its errors need not name the file.
	Open func(src *Source) ([]Entry, error)
	// Write writes one array. It is nil for a format that is only read.
	Write func(w io.Writer, a *array.Array) error
	// WriteAll is set, in place of Write, for a container of named arrays.
	WriteAll func(w io.Writer, arrays []*array.Array) error
	// WriteTable is set for a format that keeps names and text.
	WriteTable func(w io.Writer, t *array.Table) error
}

// Magic matches the files that start with one of the prefixes.
func Magic(prefixes ...string) func(*Source) bool {
	return func(src *Source) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return bytes.HasPrefix(src.Head, []byte(p)) })
	}
}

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
	// Opened, if set, is told of each further file that the file leads to.
	Opened func(path string)
	// Context, if set, ends the reading when it is done.
	Context context.Context
	// SkipRemarks leaves out the columns of text when a table is read as an array.
	SkipRemarks bool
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
	Load func() (*array.Array, error)
	// Visit, if set, hands over Load's values piece by piece, in little memory.
	Visit func(take func(values []float64)) error
	// Table is set in place of Load for text and sheets.
	Table   func() (*array.Table, error)
	Refusal string
}

// Array reads a readable entry.
func (e Entry) Array() (*array.Array, error) {
	if e.Table != nil {
		t, err := e.Table()
		if err != nil {
			return nil, err
		}
		return t.Array()
	}
	a, err := e.Load()
	if err != nil {
		return nil, e.Blame(err)
	}
	a.Name = e.Name
	return a, nil
}

// Readable reports whether the entry holds an array or a table.
func (e Entry) Readable() bool { return e.Load != nil || e.Table != nil }

// Blame puts the entry's name before an error.
func (e Entry) Blame(err error) error {
	if e.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", e.Name, err)
}

// ParseShape reads the lengths of an array's axes.
func ParseShape(words []string) ([]int, error) {
	if len(words) > limits.Dimensions {
		return nil, fmt.Errorf("the array has %d axes, and the limit is %d", len(words), limits.Dimensions)
	}
	shape := make([]int, len(words))
	for i, word := range words {
		n, err := strconv.Atoi(word)
		if err != nil || n < 0 {
			return nil, fmt.Errorf("the header is damaged: %s is not a size", array.Quote(word))
		}
		shape[i] = n
	}
	return shape, nil
}
