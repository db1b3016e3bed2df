// Package text reads and writes tables of delimited text.
package text

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/grid"
	"github.com/anchored/anchored/internal/data/mtx"
)

// Format reads any file as text, and writes one of an extension with a separator.
func Format(extension string, separator rune) format.Format {
	return format.Format{
		Name: "text", Extensions: []string{extension}, Match: func(*format.Source) bool { return true }, Open: openText,
		Write:      func(w io.Writer, a *array.Array) error { return writeTextArray(w, a, separator) },
		WriteTable: func(w io.Writer, t *array.Table) error { return writeTextTable(w, t, separator) },
	}
}

func openText(src *format.Source) ([]format.Entry, error) {
	if len(src.Head) == 0 {
		return nil, errors.New("the file is empty")
	}
	return []format.Entry{{Type: "table", Table: func() (*array.Table, error) { return readText(src) }}}, nil
}

func readText(src *format.Source) (*array.Table, error) {
	t, err := tabulateText(src)
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return nil, errors.New("it is in no known binary format, and is not UTF-8 text; if it is text, name its encoding, as in --encoding windows-1252")
	}
	return t, err
}

func tabulateText(src *format.Source) (*array.Table, error) {
	g, err := grid.New(src, "line")
	if err != nil {
		return nil, err
	}
	separator, err := chooseSeparator(g)
	if err != nil {
		return nil, err
	}
	g.Separator = separator
	g.Records = textRecords(g)
	if g.Decimal == 0 {
		if g.Decimal, err = grid.ChooseDecimal(g); err != nil {
			return nil, err
		}
	}
	g.Remarks = []string{separatorText(separator)}
	if g.Decimal == ',' {
		g.Remarks = append(g.Remarks, "decimal commas")
	}
	return g.Table()
}

// textLines reads the file's lines, from the one numbered first.
func textLines(src *format.Source, first int) (*format.LineReader, error) {
	decoder := encoding.UTF8Validator
	if name := src.Options.Encoding; name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("--encoding %s is not known; use a name such as utf-8, utf-16le, windows-1252 or shift_jis", name)
		}
		decoder = named.NewDecoder()
	}
	lines := format.NewLineReader(transform.NewReader(src.Stream(), unicode.BOMOverride(decoder)))
	for lines.Number < first-1 {
		if !lines.Next() {
			break
		}
	}
	return lines, nil
}

func textRecords(g *grid.Grid) func(func(grid.Record) bool) error {
	src, separator := g.Source, g.Separator
	return func(yield func(grid.Record) bool) error {
		lines, err := textLines(src, g.HeaderLine)
		if err != nil {
			return err
		}
		s := splitter{separator: separator}
		seen, perByte := 0, 1/float64(src.Size)
		if src.IsPacked() {
			perByte = 0
		}
		for isFirst := true; lines.Next(); isFirst = isFirst && isFiller(lines.Text) {
			if seen += len(lines.Text) + 1; isFiller(lines.Text) {
				continue
			}
			r := grid.Record{Line: lines.Number, Quoted: lines.Text[0] == '"', Progress: float64(seen) * perByte}
			if r.Comment = isComment(lines.Text); r.Comment {
				// As a table, its line of sizes would pass for data.
				if mtx.Banner.MatchString(lines.Text) {
					return lines.Errorf("a Matrix Market file must start with this banner, in UTF-8; save it so")
				}
				// A comment is free text, so one that cannot be split is only no header.
				text := strings.TrimLeft(lines.Text, "#% \t")
				if isFirst && separator != blanks && startsName(lines.Text) {
					text = lines.Text
				}
				r.Cells, _ = s.split(text)
			} else if r.Cells, err = s.splitRecord(lines); err != nil {
				return err
			}
			if !yield(r) {
				return nil
			}
		}
		return lines.Err()
	}
}

// separatorLine is the first line by which a file tells Excel its separator.
var separatorLine = regexp.MustCompile(`^"?sep=(.)"?$`)

// isFiller reports a line with nothing of the table: a blank one, a rule of
// dashes, a code fence, or the end-of-file mark of DOS.
func isFiller(line string) bool {
	if digits := strings.TrimPrefix(line, "-"); digits != "" && '0' <= digits[0] && digits[0] <= '9' {
		return false
	}
	return strings.Trim(line, " \t\x1a") == "" || strings.HasPrefix(line, "```") ||
		strings.Trim(line, "-=+|: \t") == "" && (strings.Contains(line, "---") || strings.Contains(line, "===")) ||
		strings.Contains(line[:min(len(line), 5)], "sep=") && separatorLine.MatchString(line)
}

func isComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "#") && !grid.SheetError.MatchString(line)
}

// startsName reports a sign that belongs to the first name, as in "% fat" and
// "# of rooms". Before other words, # is how NumPy marks a header.
func startsName(line string) bool { return line[0] == '%' || strings.HasPrefix(line, "# of ") }

// splitter cuts lines into cells, which last until its next call.
type splitter struct {
	separator rune
	cells     []string
	buffer    bufio.Reader
}

// splitRecord splits the current line, with those that a quoted cell runs into.
func (s *splitter) splitRecord(lines *format.LineReader) ([]string, error) {
	cells, err := s.split(lines.Text)
	if err == nil {
		return cells, nil
	}
	first, text := lines.Number, []byte(lines.Text)
	for quotes := strings.Count(lines.Text, `"`); quotes%2 == 1 && len(text) < limits.LineBytes && lines.Next(); {
		text = append(append(text, '\n'), lines.Text...)
		quotes += strings.Count(lines.Text, `"`)
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if cells, err = s.split(string(text)); err != nil {
		return nil, fmt.Errorf("line %d has a quoted cell that does not end at a separator; close the quote, or check --separator", first)
	}
	return cells, nil
}

// spacedSign is the middle of a complex number as MATLAB displays it: 1 + 2i.
var spacedSign = regexp.MustCompile(` ([+-]) +([\d.eE+-]+[ij])\b`)

func (s *splitter) split(text string) ([]string, error) {
	s.cells = s.cells[:0]
	switch {
	case s.separator != blanks && s.separator < utf8.RuneSelf && s.splitSimple(text):
	case strings.Contains(text, `"`):
		return s.splitQuoted(text)
	case s.separator == blanks:
		text, _, _ = strings.Cut(text, " # ")
		if strings.HasSuffix(text, "i") || strings.HasSuffix(text, "j") {
			text = spacedSign.ReplaceAllString(text, "$1$2")
		}
		s.cells = format.AppendWords(s.cells, text)
	default:
		for cell := range strings.SplitSeq(text, string(s.separator)) {
			s.cells = append(s.cells, grid.TrimCell(cell))
		}
	}
	return s.cells, nil
}

// splitSimple takes the usual line, in which any quotes enclose a whole cell and
// no more quotes. If the line is another, it leaves no cells.
func (s *splitter) splitSimple(text string) bool {
	separator, hasQuotes := byte(s.separator), strings.IndexByte(text, '"') >= 0
	for {
		cell, end := text, strings.IndexByte(text, separator)
		if hasQuotes && strings.HasPrefix(text, `"`) {
			end = strings.IndexByte(text[1:], '"') + 2
			if end < 2 || end < len(text) && text[end] != separator {
				break
			}
			cell = text[1 : end-1]
		} else if end >= 0 {
			cell = text[:end]
		}
		if hasQuotes && strings.IndexByte(cell, '"') >= 0 {
			break
		}
		if s.cells = append(s.cells, grid.TrimCell(cell)); end < 0 || end == len(text) {
			return true
		}
		text = text[end+1:]
	}
	s.cells = s.cells[:0]
	return false
}

func (s *splitter) splitQuoted(text string) ([]string, error) {
	if s.separator == blanks {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	read := func(lazy bool) ([]string, error) {
		s.buffer.Reset(strings.NewReader(strings.TrimRight(text, " ")))
		r := csv.NewReader(&s.buffer)
		r.Comma, r.TrimLeadingSpace, r.LazyQuotes = s.separator, s.separator != '\t', lazy
		return r.Read()
	}
	cells, err := read(false)
	if errors.Is(err, csv.ErrBareQuote) { // as in 12" pipe
		cells, err = read(true)
	}
	for i, cell := range cells {
		cells[i] = grid.TrimCell(cell)
	}
	return cells, err
}
