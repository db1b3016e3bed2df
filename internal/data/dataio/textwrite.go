package dataio

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
)

func init() {
	for extension, separator := range map[string]rune{".csv": ',', ".tsv": '\t', ".txt": ' '} {
		Register(Format{
			Name:       "text",
			Extensions: []string{extension},
			Write:      func(w io.Writer, a *Array) error { return writeTextArray(w, a, separator) },
			WriteTable: func(w io.Writer, t *Table) error { return writeTextTable(w, t, separator) },
		})
	}
}

// writeTextArray writes a header only if the array names its columns. An array
// with more than two axes gets one line for each value of its first index.
func writeTextArray(w io.Writer, a *Array, separator rune) error {
	dense, err := a.Dense()
	if err != nil || len(dense) == 0 {
		return err
	}
	rows, cols := a.flatSize()
	return writeCells(w, separator, a.Columns, rows, cols, func(row, col int) string {
		return string(appendEntry(nil, dense, row*cols+col, a.Complex))
	})
}

func writeTextTable(w io.Writer, t *Table, separator rune) error {
	var names []string
	if len(t.Columns) > 0 && !t.Columns[0].Unnamed || t.Named {
		names = t.Names()
	}
	return writeCells(w, separator, names, t.Rows, len(t.Columns), func(row, col int) string {
		c := &t.Columns[col]
		switch text := c.Text(row); {
		case c.Codes != nil && c.Codes[row] >= 0:
			return guard(text)
		case text == "":
			return "NaN"
		default:
			return text
		}
	})
}

func writeCells(w io.Writer, separator rune, names []string, rows, cols int, cell func(row, col int) string) error {
	out := csv.NewWriter(w)
	out.Comma = separator
	record := make([]string, cols)
	if names != nil {
		for i, name := range names {
			record[i] = guard(name)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	for row := range rows {
		for col := range record {
			record[col] = cell(row, col)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// formulaStarts are the characters that make a spreadsheet evaluate a cell.
const formulaStarts = "=+-@\t\r"

// guard puts an apostrophe before text that a spreadsheet would take for a formula.
func guard(text string) string {
	if trimmed := strings.TrimLeft(text, " \n"); trimmed != "" && strings.ContainsAny(trimmed[:1], formulaStarts) {
		return "'" + text
	}
	return text
}

// unguard undoes guard.
func unguard(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && guard(rest) == text {
		return rest
	}
	return text
}

func appendEntry(dst []byte, values []float64, i int, isComplex bool) []byte {
	if isComplex {
		return appendComplex(dst, values[2*i], values[2*i+1])
	}
	return appendReal(dst, values[i])
}

// appendReal writes the fewest digits that read back to the same number.
func appendReal(dst []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(dst, "Inf"...)
	case size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}

// appendComplex writes 1+2j, which NumPy, MATLAB, Octave and Excel all read.
func appendComplex(dst []byte, re, im float64) []byte {
	dst = appendReal(dst, re)
	if !math.Signbit(im) || math.IsNaN(im) {
		dst = append(dst, '+')
	}
	return append(appendReal(dst, im), 'j')
}
