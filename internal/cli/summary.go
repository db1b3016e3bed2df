package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// summary is what a command prints: JSON fields under --json, and otherwise
// labelled lines followed by blocks of text. The zero value is empty.
type summary struct {
	fields object
	lines  [][2]string
	blocks []string
}

// set gives a JSON field its value: anything that encoding/json takes. An
// infinite or undefined number anywhere within it becomes null.
func (s *summary) set(key string, value any) { s.fields.set(key, value) }

// linef adds a labelled line to the readable summary.
func (s *summary) linef(label, format string, args ...any) {
	s.lines = append(s.lines, [2]string{label, fmt.Sprintf(format, args...)})
}

func (s *summary) hasLine(label string) bool {
	return slices.ContainsFunc(s.lines, func(line [2]string) bool { return line[0] == label })
}

// block adds a paragraph below the labelled lines. Tabs in it separate columns.
func (s *summary) block(text string) {
	s.blocks = append(s.blocks, strings.TrimRight(text, "\n"))
}

// table adds a block of aligned columns, whose first row is the header.
func (s *summary) table(rows [][]string) {
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = printable(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	s.block(strings.Join(lines, "\n"))
}

const columnGap = 2

// text renders the summary, with its labelled lines wrapped to a width, if that is positive.
func (s *summary) text(width int) ([]byte, error) {
	var out bytes.Buffer
	columns := tabwriter.NewWriter(&out, 0, 0, columnGap, ' ', 0)
	indent := 0
	for _, line := range s.lines {
		indent = max(indent, len(line[0])+columnGap)
	}
	for _, line := range s.lines {
		fmt.Fprintf(columns, "%s\t%s\n", line[0], strings.ReplaceAll(wrap(line[1], width-indent), "\n", "\n\t"))
	}
	for i, block := range s.blocks {
		if i > 0 || len(s.lines) > 0 {
			fmt.Fprintln(columns)
		}
		fmt.Fprintln(columns, block)
	}
	err := columns.Flush()
	return out.Bytes(), err
}

// wrap breaks lines at spaces to keep them within a width, if that is positive.
func wrap(text string, width int) string {
	out, start, space := []byte(text), 0, -1
	for i, c := range out {
		switch {
		case c == '\n':
			start = i + 1
		case c == ' ':
			space = i
		case width > 0 && i-start >= width && space > start:
			out[space], start = '\n', space+1
		}
	}
	return string(out)
}

func (s *summary) json() ([]byte, error) {
	out, err := json.MarshalIndent(s.fields, "", "  ")
	return append(out, '\n'), err
}

// print writes a summary to standard output, in the form that the user chose.
func (a *app) print(s *summary) error {
	render := func() ([]byte, error) { return s.text(terminalWidth(a.stdout)) }
	if a.json {
		render = s.json
	}
	out, err := render()
	if err != nil {
		return err
	}
	_, err = a.stdout.Write(out)
	return err
}

// counted writes a count with its noun, as in "1 row" and "2 rows".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// firstFew joins the first few names, and counts the rest.
func firstFew(names []string) string {
	const shown = 12
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// tally counts each outcome, in the given order: "60 optimal, 4 stalled".
func tally[T ~string](answers []answer, order []T) string {
	var parts []string
	for _, outcome := range order {
		count := 0
		for _, a := range answers {
			if a.outcome == string(outcome) {
				count++
			}
		}
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", outcome))
		}
	}
	return strings.Join(parts, ", ")
}
