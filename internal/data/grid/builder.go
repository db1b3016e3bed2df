package grid

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/number"
)

// builder collects the rows of a grid into columns.
type builder struct {
	g *Grid
	layout
	t *array.Table
	// codes finds each column's texts in its Levels.
	codes      []map[string]int32
	lookalikes [][]lookalike
	// filled is set for the columns that have a cell with anything in it.
	filled []bool
	// footer is the first of the lines of mere text since the last row of data.
	footer   Record
	lastLine int
	// reserved is the number of rows that the columns have room for.
	reserved int
	// plainMark is the decimal mark of most numbers. A sheet stores them with a point, whatever it shows.
	plainMark byte
	// sawComment is set once a comment that looks like data has been reported.
	sawComment bool
	// grouped and otherMark place the first number with a mark between thousands,
	// and the first with the other decimal mark. Together they are ambiguous.
	grouped, otherMark string
}

func newBuilder(g *Grid, l layout) *builder {
	t := &array.Table{Columns: make([]array.Column, l.width), Named: l.names != nil, Origin: &array.Origin{Unit: g.unit, CountingLine: l.countingLine}}
	b := &builder{g: g, plainMark: g.Decimal, layout: l, t: t, codes: make([]map[string]int32, l.width), filled: make([]bool, l.width), lookalikes: make([][]lookalike, l.width)}
	if g.isSheet() {
		b.plainMark = '.'
	}
	return b
}

func (b *builder) add(r Record) error {
	length := r.length()
	switch {
	case r.Comment:
		if numbers, _ := CountCells(r.Cells); numbers > 0 && length == b.least && !b.sawComment {
			b.sawComment = true
			b.g.Source.Notef("line %d starts with # or %%, so it and any like it are left out as comments; if it is data, put its first cell in quotes", r.Line)
		}
		return nil
	case length == 0 && (b.width > 1 || !r.Quoted):
		// Only pandas's "" in a single column is a missing value and no empty row.
		return nil
	case b.t.Named && r.Line == b.headerLine+1 && b.width > 1 && strings.Trim(strings.Join(r.Cells, ""), "-") == "":
		b.g.Source.Notef("%s %d is taken as units, and left out", b.g.unit, r.Line)
		return nil
	case len(r.Cells) < b.least && isProse(r):
		if b.lastLine = r.Line; b.footer.Line == 0 {
			b.footer = Record{Line: r.Line, Cells: slices.Clone(r.Cells)}
		}
		return nil
	case b.footer.Line > 0:
		return b.ragged(b.footer)
	case len(r.Cells) < b.least || length > b.width:
		return b.ragged(r)
	}
	if b.t.Rows == b.reserved {
		if err := b.reserve(r.Progress); err != nil {
			return err
		}
	}
	for j := range b.t.Columns {
		c, cell := &b.t.Columns[j], ""
		if j < length {
			cell = r.Cells[j]
			b.filled[j] = b.filled[j] || cell != ""
		}
		if v, ok := number.ParsePlain(cell, b.plainMark); ok && c.Codes == nil && c.Imag == nil {
			c.Values = append(c.Values, v)
		} else {
			b.addCell(j, cell, r.Line)
		}
		if b.expectsText(r, j) && !math.IsNaN(c.Values[b.t.Rows]) {
			b.lookalikes[j] = append(b.lookalikes[j], lookalike{b.t.Rows, strings.Clone(cell)})
		}
	}
	b.t.Origin.Add(b.t.Rows, r.Line)
	b.t.Rows++
	return nil
}

// reserve doubles the room, or makes it what the whole file seems to need once that can be told.
func (b *builder) reserve(progress float64) error {
	const telling, margin = 1000, 1.05
	b.reserved = 2*b.t.Rows + 1
	if b.t.Rows > telling && progress > 0 {
		expected := margin * float64(b.t.Rows) / progress
		// Early rows may be unlike the rest, so the room grows by at most 16 times, and at least a quarter.
		b.reserved = int(max(1.25*float64(b.t.Rows), min(expected, 16*float64(b.t.Rows))))
	}
	if err := limits.Memory(8*float64(b.reserved)*float64(b.width), "a table of more than %d rows and %d columns", b.t.Rows, b.width); err != nil {
		return err
	}
	for j := range b.t.Columns {
		c := &b.t.Columns[j]
		c.Values = append(pages.Make[float64](b.reserved)[:0], c.Values...)
	}
	return nil
}

func isProse(r Record) bool { return kindOf(r.Cells[0]) == textCell && r.length() == 1 }

func (b *builder) ragged(r Record) error {
	if b.g.isSheet() {
		return fmt.Errorf("row %d has a cell to the right of the table's %d columns; clear it", r.Line, b.width)
	}
	return fmt.Errorf("line %d has %d cells, and the other rows have %d (%s); correct the line, put # before it, or check --separator and --decimal",
		r.Line, len(r.Cells), b.width, b.g.Remarks[0])
}

func (b *builder) addCell(j int, cell string, line int) {
	c := &b.t.Columns[j]
	v, code := value{re: math.NaN()}, int32(-1)
	if known, ok := b.codes[j][cell]; ok {
		code = known
	} else if parsed, ok := b.parse(cell); ok {
		v = parsed
	} else if parsed, ok := b.parseOtherMark(cell); ok {
		if v = parsed; b.otherMark == "" {
			b.otherMark = b.place(cell, line)
		}
	} else if !isMissing(cell) {
		code = b.addLevel(j, cell)
	}
	if v.grouped && b.grouped == "" && b.g.Source.Options.Decimal == "" {
		b.grouped = b.place(cell, line)
		b.g.Source.Notef("%s is read as %s, with a mark between thousands; --decimal says which mark is which", b.grouped, array.AppendReal(nil, v.re))
	}
	if v.isComplex && c.Imag == nil {
		c.Imag = make([]float64, b.t.Rows)
	}
	c.Values = append(c.Values, v.re)
	if c.Imag != nil {
		c.Imag = append(c.Imag, v.im)
	}
	if c.Codes != nil {
		c.Codes = append(c.Codes, code)
	}
}

func (b *builder) parse(cell string) (value, bool) {
	if b.g.isSheet() {
		if v, ok := number.ParseFloat(cell); ok {
			return value{re: v}, true
		}
	}
	return parseNumber(cell, b.g.Decimal)
}

// parseOtherMark reads a 1.5 that was typed among decimal commas, or the reverse.
func (b *builder) parseOtherMark(cell string) (value, bool) {
	if b.g.Source.Options.Decimal != "" {
		return value{}, false
	}
	v, ok := parseNumber(cell, otherMark(b.g.Decimal))
	return v, ok && !v.grouped
}

func (b *builder) place(cell string, line int) string {
	return fmt.Sprintf("%s on %s %d", array.Quote(cell), b.g.unit, line)
}

func (b *builder) addLevel(j int, cell string) int32 {
	c := &b.t.Columns[j]
	if c.Codes == nil {
		c.Codes, b.codes[j] = slices.Repeat([]int32{-1}, b.t.Rows), map[string]int32{}
	}
	cell = strings.Clone(cell)
	level := cleanText(cell)
	code, ok := b.codes[j][level]
	if !ok {
		code, c.Levels = int32(len(c.Levels)), append(c.Levels, level)
	}
	b.codes[j][level], b.codes[j][cell] = code, code
	return code
}

func cleanText(cell string) string { return array.CleanText(unguard(cell)) }

func (b *builder) finish() (*array.Table, error) {
	t := b.t
	if b.otherMark != "" && b.grouped != "" {
		return nil, fmt.Errorf("the mark in %s may separate thousands, or decimals as in %s; use one decimal mark throughout, and name it with --decimal", b.grouped, b.otherMark)
	}
	if b.footer.Line > 0 {
		b.g.Source.Notef("the text below the table (%s) is left out", b.g.span(b.footer.Line, b.lastLine))
	}
	if t.Rows == 0 {
		return nil, errNoRows
	}
	for j, name := range b.names {
		t.Columns[j].Name = strings.Clone(cleanText(name))
	}
	for j := range t.Columns {
		b.settleLabels(j)
	}
	t.Columns = b.withoutMargins()
	if len(t.Columns) == 0 {
		return nil, errNoRows
	}
	b.dropTotal()
	header := "no column names"
	if t.Named {
		header = fmt.Sprintf("names on %s %d", b.g.unit, b.headerLine)
	}
	remarks := append(slices.Clone(b.g.Remarks), header)
	if t.Named && len(t.Columns) > 1 && isIndex(&t.Columns[0]) {
		t.Columns, remarks = t.Columns[1:], append(remarks, "an unnamed index column left out")
	}
	t.Layout = strings.Join(remarks, ", ")
	isComplex := slices.ContainsFunc(t.Columns, func(c array.Column) bool { return c.Imag != nil })
	for j := range t.Columns {
		c := &t.Columns[j]
		if c.Unnamed = c.Name == ""; c.Unnamed {
			c.Name = strconv.Itoa(j + 1)
		}
		readWords(c, isComplex)
	}
	return t, nil
}

// withoutMargins leaves out the empty columns without a name. In a bare matrix
// those between others stay, as missing values.
func (b *builder) withoutMargins() []array.Column {
	first, end := slices.Index(b.filled, true), len(b.filled)
	for end > 0 && !b.filled[end-1] {
		end--
	}
	var kept []array.Column
	for j, c := range b.t.Columns {
		if b.filled[j] || c.Name != "" || !b.t.Named && first < j && j < end {
			kept = append(kept, c)
		}
	}
	// With no names to go by, a separator at the end of each line may be a habit or a lost column.
	if !b.t.Named && !b.g.isSheet() && len(kept) > 0 && len(kept) < b.width && b.g.Separator != '|' {
		b.g.Source.Notef("each line has %d cells, but the first or the last is always empty, so the table has %d columns; if values are missing there, fill them in",
			b.width, len(kept))
	}
	return kept
}

// isIndex reports the row labels that pandas and R write in a first column without a name.
func isIndex(c *array.Column) bool {
	return (c.Name == "" || c.Name == "Unnamed: 0") && c.Imag == nil &&
		!slices.ContainsFunc(c.Values, func(v float64) bool { return !math.IsNaN(v) && v != math.Trunc(v) })
}

var totalLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|mean|average):?$`)

// dropTotal leaves out a last row that sums up the others.
func (b *builder) dropTotal() {
	t, last := b.t, b.t.Rows-1
	at := slices.IndexFunc(t.Columns, func(c array.Column) bool { return c.Text(last) != "" })
	if last == 0 || at < 0 {
		return
	}
	label := &t.Columns[at]
	if !totalLabel.MatchString(label.Text(last)) || slices.Index(label.Codes, label.Codes[last]) < last {
		return
	}
	b.g.Source.Notef("%s is labelled %s, and is left out", t.Where(last), array.Quote(label.Text(last)))
	t.Rows = last
	for j := range t.Columns {
		dropLast(&t.Columns[j])
	}
}

func dropLast(c *array.Column) {
	last := len(c.Values) - 1
	c.Values = c.Values[:last]
	if c.Imag != nil {
		c.Imag = c.Imag[:last]
	}
	if c.Codes != nil {
		c.Codes = c.Codes[:last]
		if c.Levels = c.Levels[:slices.Max(c.Codes)+1]; len(c.Levels) == 0 {
			c.Codes, c.Levels = nil, nil
		}
	}
}

// readWords makes a column numeric if each of its texts stands for a number.
// Excel writes the imaginary unit as a bare letter.
func readWords(c *array.Column, isComplex bool) {
	var values []value
	for _, level := range c.Levels {
		v, ok := wordValue(level)
		if isComplex && (level == "i" || level == "j") {
			v, ok = value{im: 1, isComplex: true}, true
		}
		if !ok {
			return
		}
		values = append(values, v)
	}
	for row, code := range c.Codes {
		if code < 0 {
			continue
		}
		c.Values[row] = values[code].re
		if values[code].isComplex {
			if c.Imag == nil {
				c.Imag = make([]float64, len(c.Values))
			}
			c.Imag[row] = values[code].im
		}
	}
	c.Codes, c.Levels = nil, nil
}
