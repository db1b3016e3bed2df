package array

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/anchored/anchored/internal/base/fault"
)

// Table is a set of columns of one length.
type Table struct {
	// Source is the file or file:name that it was read from, for messages.
	Source  string
	Rows    int
	Columns []Column
	// Named is set if the file names its columns. If not, they are called 1, 2, ...
	Named bool
	// Layout says for people how the file was understood.
	Layout string
	// Origin places each row in the text or the sheet that it came from.
	Origin *Origin
}

// Column is one column of a table.
type Column struct {
	Name string
	// Unnamed is set if Name was made up from the column's position.
	Unnamed bool
	// Values has NaN for each cell that is empty, marked as missing, or text.
	Values []float64
	// Imag holds the imaginary parts if any cell is complex.
	Imag []float64
	// Codes is set if any cell is text. It has the cell's position in Levels,
	// or -1 for a number or an empty cell.
	Codes []int32
	// Levels lists the distinct texts in the order that they first appear.
	Levels []string
}

// FirstText returns the first row that holds text, or -1.
func (c *Column) FirstText() int {
	return slices.IndexFunc(c.Codes, func(code int32) bool { return code >= 0 })
}

// Text returns a cell as text, which is empty for a missing value.
func (c *Column) Text(row int) string {
	switch {
	case c.Codes != nil && c.Codes[row] >= 0:
		return c.Levels[c.Codes[row]]
	case math.IsNaN(c.Values[row]):
		return ""
	case c.Imag != nil:
		return string(AppendComplex(nil, c.Values[row], c.Imag[row]))
	}
	return string(AppendReal(nil, c.Values[row]))
}

// Where names a 0-based row for a message: "line 7" of a text file, or else
// "row 5", counting from 1.
func (t *Table) Where(row int) string { return t.Origin.where(row) }

// Find returns the position of the column with a name. If none has it exactly,
// letter case, spacing, underscores and a leading % or # do not count.
func (t *Table) Find(name string) (int, error) {
	i, err := t.find(name)
	if err != nil {
		return 0, fault.Inputf("%s: %w", t.Source, err)
	}
	return i, nil
}

func (t *Table) find(name string) (int, error) {
	for _, fold := range []func(string) string{strings.TrimSpace, strings.ToLower, foldName} {
		var found []int
		for i := range t.Columns {
			if fold(t.Columns[i].Name) == fold(name) {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return 0, fmt.Errorf("the name %q fits both %q and %q; rename one of these columns", name, t.Columns[found[0]].Name, t.Columns[found[1]].Name)
		}
	}
	if !t.Named {
		return 0, fmt.Errorf("there is no column %q: no row of names was found, so the columns are called 1 to %d; if the file has one, give its line with --header", name, len(t.Columns))
	}
	return 0, fmt.Errorf("there is no column %q; the columns are %s", name, ShortList(t.Names()))
}

func foldName(name string) string {
	words := strings.Fields(strings.NewReplacer("_", " ", "-", " ").Replace(strings.TrimLeft(name, "%# ")))
	return strings.ToLower(norm.NFC.String(strings.Join(words, "")))
}

// Names lists the columns' names.
func (t *Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i := range t.Columns {
		names[i] = t.Columns[i].Name
	}
	return names
}

// NamedArray is the matrix of the columns in a list, such as "a,b".
func (t *Table) NamedArray(list string) (*Array, error) {
	names := strings.Split(list, ",")
	if _, err := t.find(list); err == nil {
		names = []string{list}
	}
	part := *t
	part.Columns = nil
	for _, name := range names {
		i, err := t.find(name)
		if err != nil {
			return nil, err
		}
		part.Columns = append(part.Columns, t.Columns[i])
	}
	return part.Array()
}

// Array is the table as a matrix.
func (t *Table) Array() (*Array, error) {
	isComplex := false
	for i := range t.Columns {
		c := &t.Columns[i]
		if row := c.FirstText(); row >= 0 {
			return nil, fmt.Errorf("%s, column %s: %s is not a number", t.Where(row), c.Name, Quote(c.Text(row)))
		}
		isComplex = isComplex || c.Imag != nil
	}
	a, err := NewDense([]int{t.Rows, len(t.Columns)}, isComplex, false)
	if err != nil {
		return nil, err
	}
	for row, at := 0, 0; row < t.Rows; row++ {
		for i := range t.Columns {
			c := &t.Columns[i]
			a.Data[at] = c.Values[row]
			if c.Imag != nil {
				a.Data[at+1] = c.Imag[row]
			}
			at += a.Width()
		}
	}
	a.Origin = t.Origin
	if t.Named {
		a.Columns = t.Names()
	}
	return a, nil
}

// TableOf splits a matrix into its columns.
func TableOf(a *Array) (*Table, error) {
	rows, cols, err := a.Matrix()
	if err != nil {
		return nil, fmt.Errorf("a table has two axes, and this array is %s", ShapeText(a.Shape))
	}
	if rows == 0 || cols == 0 {
		return nil, errors.New("the array is empty")
	}
	dense, err := a.Dense()
	if err != nil {
		return nil, err
	}
	t := &Table{Rows: rows, Columns: make([]Column, cols), Named: a.Columns != nil}
	for j := range t.Columns {
		c := &t.Columns[j]
		c.Name, c.Unnamed = strconv.Itoa(j+1), !t.Named
		if t.Named {
			c.Name = a.Columns[j]
		}
		c.Values = strided(dense[j*a.Width():], rows, cols*a.Width())
		if a.Complex {
			c.Imag = strided(dense[2*j+1:], rows, 2*cols)
		}
	}
	return t, nil
}

func strided(values []float64, n, stride int) []float64 {
	picked := make([]float64, n)
	for i := range picked {
		picked[i] = values[i*stride]
	}
	return picked
}

// Origin maps a table's rows to the lines of its file. It keeps only the rows
// at which the two fall out of step.
type Origin struct {
	// Unit is "line" for text and "row" for a sheet.
	Unit string
	// CountingLine is the first line of data if it reads 0, 1, 2 and so on, and else 0.
	CountingLine int
	rows, lines  []int
}

// Add records the line of the next row.
func (o *Origin) Add(row, line int) {
	if last := len(o.rows) - 1; last < 0 || line-o.lines[last] != row-o.rows[last] {
		o.rows, o.lines = append(o.rows, row), append(o.lines, line)
	}
}

func (o *Origin) where(row int) string {
	if o == nil || len(o.rows) == 0 {
		return fmt.Sprint("row ", row+1)
	}
	i := max(sort.SearchInts(o.rows, row+1)-1, 0)
	return fmt.Sprint(o.Unit, " ", o.lines[i]+row-o.rows[i])
}

// CleanText composes accents, which macOS stores apart from their letters.
func CleanText(text string) string { return norm.NFC.String(text) }

// HeaderDoubt is advice for an array whose first row may be no data, and is empty for any other.
func (a *Array) HeaderDoubt() string {
	if a.Origin == nil || a.Origin.CountingLine == 0 {
		return ""
	}
	return fmt.Sprintf("%s %d of %s may be the column numbers that pandas writes as names; if so, give --header %[2]d",
		a.Origin.Unit, a.Origin.CountingLine, a.Source)
}
