// Package grid finds a table among the cells of a text file or a sheet: its names,
// its rows and its numbers, without the titles and remarks around it.
package grid

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// Record is a line of text or a row of a sheet, cut into trimmed cells.
type Record struct {
	Line  int
	Cells []string
	// IsText is set for each cell that a sheet stores as text. It is nil for a text file.
	IsText []bool
	// Comment is set for a line that starts with # or %, which Cells leaves out
	// unless it may be a part of a name.
	Comment bool
	// Quoted is set if the first cell is in quotes.
	Quoted bool
	// Progress is about what fraction of the file lies before the record's end, or 0 if that is not known.
	Progress float64
}

// length counts the cells up to the last that is not empty.
func (r Record) length() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1] == "" {
		n--
	}
	return n
}

// Grid is the cells of a text file or a sheet, in which a table is to be found.
type Grid struct {
	Source *format.Source
	// unit is "line" for text and "row" for a sheet.
	unit string
	// Records visits the records from headerLine on, until yield returns false.
	// Their cells last only for the call.
	Records func(yield func(Record) bool) error
	// HeaderLine is the line of the names if the user gave it, and else 0.
	HeaderLine int
	noHeader   bool
	// Decimal is the decimal mark, or 0 while it is not known.
	Decimal byte
	// Separator is that of a text file.
	Separator rune
	// Remarks make up the table's Layout.
	Remarks []string
}

// New returns a grid without records, with the settings that the user gave.
func New(src *format.Source, unit string) (*Grid, error) {
	g := &Grid{Source: src, unit: unit}
	switch strings.ToLower(src.Options.Decimal) {
	case "":
	case "point", "dot", ".":
		g.Decimal = '.'
	case "comma", ",":
		g.Decimal = ','
	default:
		return nil, fmt.Errorf("--decimal must be point or comma, not %q", src.Options.Decimal)
	}
	header := src.Options.Header
	if g.noHeader = strings.EqualFold(header, "none"); g.noHeader || header == "" {
		return g, nil
	}
	if g.HeaderLine, _ = strconv.Atoi(header); g.HeaderLine < 1 {
		return nil, fmt.Errorf("--header must be none, or the %s of the column names counting from 1, not %q", unit, header)
	}
	return g, nil
}

// isSheet reports a grid whose rows leave out their last empty cells.
func (g *Grid) isSheet() bool { return g.unit == "row" }

// Sampled reports whether enough of a file has been seen to tell its layout.
func Sampled(lines, bytes int) bool { return lines >= 1000 || lines >= 16 && bytes >= 1<<20 }

// Sample returns the first records that are not empty.
func (g *Grid) Sample() ([]Record, error) {
	var sample []Record
	var tooWide error
	rows, size := 0, 0
	err := g.Records(func(r Record) bool {
		if len(r.Cells) > limits.Columns {
			tooWide = fmt.Errorf("%s %d has %d cells, and the limit is %d; save so wide a matrix as .npy", g.unit, r.Line, len(r.Cells), limits.Columns)
			return false
		}
		if r.length() == 0 {
			return true
		}
		// Of a run of comments, only the last can be the header.
		if last := len(sample) - 1; r.Comment && last >= 0 && sample[last].Comment {
			sample = sample[:last]
		}
		r.Cells, r.IsText = slices.Clone(r.Cells), nil
		sample = append(sample, r)
		if !r.Comment {
			rows, size = rows+1, size+16*len(r.Cells)
		}
		return !Sampled(rows, size)
	})
	if err == nil && tooWide == nil && rows == 0 {
		err = errNoRows
	}
	return sample, errors.Join(err, tooWide)
}

var errNoRows = errors.New("it has no rows of data")

// Table reads the whole grid.
func (g *Grid) Table() (*array.Table, error) {
	sample, err := g.Sample()
	if err != nil {
		return nil, err
	}
	l, err := findLayout(g, sample)
	if err != nil {
		return nil, err
	}
	b := newBuilder(g, l)
	var failure error
	err = g.readAhead(func(r Record) bool {
		if r.Line >= l.firstLine {
			failure = b.add(r)
		}
		return failure == nil
	})
	if err := errors.Join(err, failure); err != nil {
		return nil, err
	}
	return b.finish()
}

// span names the lines from first to last.
func (g *Grid) span(first, last int) string {
	if first == last {
		return fmt.Sprint(g.unit, " ", first)
	}
	return fmt.Sprintf("%ss %d to %d", g.unit, first, last)
}
