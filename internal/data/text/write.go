package text

import (
	"encoding/csv"
	"io"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/grid"
)

// writeTextArray writes a header only if the array names its columns. An array
// with more than two axes gets one line for each value of its first index.
func writeTextArray(w io.Writer, a *array.Array, separator rune) error {
	dense, err := a.Dense()
	if err != nil || len(dense) == 0 {
		return err
	}
	rows, cols := a.FlatSize()
	return writeCells(w, separator, a.Columns, rows, cols, func(row, col int) string {
		return string(array.AppendEntry(nil, dense, row*cols+col, a.Complex))
	})
}

func writeTextTable(w io.Writer, t *array.Table, separator rune) error {
	var names []string
	if len(t.Columns) > 0 && !t.Columns[0].Unnamed || t.Named {
		names = t.Names()
	}
	return writeCells(w, separator, names, t.Rows, len(t.Columns), func(row, col int) string {
		c := &t.Columns[col]
		switch text := c.Text(row); {
		case c.Codes != nil && c.Codes[row] >= 0:
			return grid.Guard(text)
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
			record[i] = grid.Guard(name)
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
