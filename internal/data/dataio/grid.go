package dataio

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
)

// record is a line of text or a row of a sheet, cut into trimmed cells.
type record struct {
	line  int
	cells []string
	// comment is set for a line that starts with # or %, which cells leaves out.
	comment bool
	// quoted is set if the first cell is in quotes.
	quoted bool
}

// length counts the cells up to the last that is not empty.
func (r record) length() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// grid is the cells of a text file or a sheet, in which a table is to be found.
type grid struct {
	src *Source
	// unit is "line" for text and "row" for a sheet.
	unit string
	// records visits the records from headerLine on, until yield returns false.
	// Their cells last only for the call.
	records func(yield func(record) bool) error
	// headerLine is the line of the names if the user gave it, and else 0.
	headerLine int
	noHeader   bool
	// decimal is the decimal mark, or 0 while it is not known.
	decimal byte
	// remarks make up the table's Layout.
	remarks []string
}

func newGrid(src *Source, unit string) (*grid, error) {
	g := &grid{src: src, unit: unit}
	switch strings.ToLower(src.options.Decimal) {
	case "":
	case "point", "dot", ".":
		g.decimal = '.'
	case "comma", ",":
		g.decimal = ','
	default:
		return nil, fmt.Errorf("--decimal must be point or comma, not %q", src.options.Decimal)
	}
	header := src.options.Header
	if g.noHeader = strings.EqualFold(header, "none"); g.noHeader || header == "" {
		return g, nil
	}
	if g.headerLine, _ = strconv.Atoi(header); g.headerLine < 1 {
		return nil, fmt.Errorf("--header must be none, or the %s of the column names counting from 1, not %q", unit, header)
	}
	return g, nil
}

// isSheet reports a grid whose rows leave out their last empty cells.
func (g *grid) isSheet() bool { return g.unit == "row" }

// sampled reports whether enough of a file has been seen to tell its layout.
func sampled(lines, bytes int) bool { return lines >= 1000 || lines >= 16 && bytes >= 1<<20 }

func (g *grid) sample() ([]record, error) {
	var sample []record
	var tooWide error
	rows, size := 0, 0
	err := g.records(func(r record) bool {
		if len(r.cells) > limits.Columns {
			tooWide = fmt.Errorf("%s %d has %d cells, and the limit is %d; save so wide a matrix as .npy", g.unit, r.line, len(r.cells), limits.Columns)
			return false
		}
		if r.length() == 0 {
			return true
		}
		// Of a run of comments, only the last can be the header.
		if last := len(sample) - 1; r.comment && last >= 0 && sample[last].comment {
			sample = sample[:last]
		}
		r.cells = slices.Clone(r.cells)
		sample = append(sample, r)
		if !r.comment {
			rows, size = rows+1, size+16*len(r.cells)
		}
		return !sampled(rows, size)
	})
	if err == nil && tooWide == nil && rows == 0 {
		err = errNoRows
	}
	return sample, errors.Join(err, tooWide)
}

var errNoRows = errors.New("it has no rows of data")

func (g *grid) table() (*Table, error) {
	sample, err := g.sample()
	if err != nil {
		return nil, err
	}
	l, err := findLayout(g, sample)
	if err != nil {
		return nil, err
	}
	b := newBuilder(g, l)
	var failure error
	err = g.records(func(r record) bool {
		if r.line >= l.firstLine {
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
func (g *grid) span(first, last int) string {
	if first == last {
		return fmt.Sprint(g.unit, " ", first)
	}
	return fmt.Sprintf("%ss %d to %d", g.unit, first, last)
}
