package job

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/modelfile"
	"github.com/anchored/anchored/internal/present/report"
)

// Report is the outcome of a command: JSON fields for programs, labelled lines and
// blocks of text for people, and the arrays and the model that it made.
type Report struct {
	// Unproven is set if a status or verdict is not one to rely on.
	Unproven bool
	// Arrays holds, each under its name, what the command can write to files: the
	// estimate x, the predictions y, or a simulated problem.
	Arrays []*dataio.Array
	// Model is what --save writes. It is nil unless there is an estimate to predict with.
	Model *modelfile.File

	fields object
	lines  [][2]string
	blocks []string
	// plain, if set, takes the place of the lines and blocks.
	plain func() string
	// page holds what the web page has beyond the lines and blocks.
	page report.Page
	// plots give the page its first figures, once it is asked for.
	plots []func() []report.Figure
}

// set gives a JSON field its value: anything that encoding/json takes. An
// infinite or undefined number anywhere within it becomes null.
func (r *Report) set(key string, value any) { r.fields.set(key, value) }

// linef adds a labelled line to the readable summary.
func (r *Report) linef(label, format string, args ...any) {
	r.lines = append(r.lines, [2]string{label, fmt.Sprintf(format, args...)})
}

func (r *Report) hasLine(label string) bool {
	return slices.ContainsFunc(r.lines, func(line [2]string) bool { return line[0] == label })
}

// block adds a paragraph below the labelled lines. Tabs in it separate columns.
func (r *Report) block(text string) {
	r.blocks = append(r.blocks, strings.TrimRight(text, "\n"))
}

// table adds a block of aligned columns, whose first row is the header.
func (r *Report) table(rows [][]string) {
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = printable(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	r.block(strings.Join(lines, "\n"))
}

const columnGap = 2

// Text renders the summary, with its labelled lines wrapped to a width, if that is positive.
func (r *Report) Text(width int) string {
	if r.plain != nil {
		return r.plain()
	}
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, columnGap, ' ', 0)
	indent := 0
	for _, line := range r.lines {
		indent = max(indent, len(line[0])+columnGap)
	}
	for _, line := range r.lines {
		fmt.Fprintf(columns, "%s\t%s\n", line[0], strings.ReplaceAll(wrap(line[1], width-indent), "\n", "\n\t"))
	}
	for i, block := range r.blocks {
		if i > 0 || len(r.lines) > 0 {
			fmt.Fprintln(columns)
		}
		fmt.Fprintln(columns, block)
	}
	_ = columns.Flush() // writing to memory cannot fail
	return out.String()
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

// Page returns a report that serves for WriteHTML alone, and holds no arrays.
func (r *Report) Page() *Report {
	return &Report{lines: r.lines, blocks: r.blocks, page: r.page, plots: r.plots}
}

// MarshalJSON gives the fields as one object.
func (r *Report) MarshalJSON() ([]byte, error) { return r.fields.MarshalJSON() }

// WriteHTML writes the summary as a web page with plots.
func (r *Report) WriteHTML(w io.Writer) error {
	page := r.page
	page.Facts, page.Blocks = slices.Concat(r.lines, page.Facts), r.blocks
	for _, plot := range slices.Backward(r.plots) {
		page.Figures = slices.Concat(plot(), page.Figures)
	}
	return page.Write(w)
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

// listed joins names as a sentence does: "a, b or c".
func listed(names []string, conjunction string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
}
