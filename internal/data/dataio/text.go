package dataio

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/anchored/anchored/internal/base/limits"
)

func openText(src *Source) ([]Entry, error) {
	return []Entry{{Type: "table", Table: func() (*Table, error) { return readText(src) }}}, nil
}

func readText(src *Source) (*Table, error) {
	t, err := tabulateText(src)
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return nil, errors.New("it is in no known binary format, and is not UTF-8 text; if it is text, name its encoding, as in --encoding windows-1252")
	}
	return t, err
}

func tabulateText(src *Source) (*Table, error) {
	g, err := newGrid(src, "line")
	if err != nil {
		return nil, err
	}
	separator, err := chooseSeparator(g)
	if err != nil {
		return nil, err
	}
	g.records = textRecords(src, separator, g.headerLine)
	if g.decimal == 0 {
		if g.decimal, err = chooseDecimal(g); err != nil {
			return nil, err
		}
	}
	g.remarks = []string{separatorText(separator)}
	if g.decimal == ',' {
		g.remarks = append(g.remarks, "decimal commas")
	}
	return g.table()
}

// textLines reads the file's lines, from the one numbered first.
func textLines(src *Source, first int) (*lineReader, error) {
	decoder := encoding.UTF8Validator
	if name := src.options.Encoding; name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("--encoding %s is not known; use a name such as utf-8, utf-16le, windows-1252 or shift_jis", name)
		}
		decoder = named.NewDecoder()
	}
	lines := newLineReader(transform.NewReader(src.Stream(), unicode.BOMOverride(decoder)))
	for lines.number < first-1 {
		if !lines.next() {
			break
		}
	}
	return lines, nil
}

func textRecords(src *Source, separator rune, headerLine int) func(func(record) bool) error {
	return func(yield func(record) bool) error {
		lines, err := textLines(src, headerLine)
		if err != nil {
			return err
		}
		s := splitter{separator: separator}
		for lines.next() {
			if isFiller(lines.text) {
				continue
			}
			r := record{line: lines.number, quoted: lines.text[0] == '"'}
			if r.comment = isComment(lines.text); r.comment {
				// As a table, its line of sizes would pass for data.
				if mtxBanner.MatchString(lines.text) {
					return lines.errorf("a Matrix Market file must start with this banner, in UTF-8; save it so")
				}
				// A comment is free text, so one that cannot be split is only no header.
				r.cells, _ = s.split(strings.TrimLeft(lines.text, "#% \t"))
			} else if r.cells, err = s.splitRecord(lines); err != nil {
				return err
			}
			if !yield(r) {
				return nil
			}
		}
		return lines.err()
	}
}

// separatorLine is the first line by which a file tells Excel its separator.
var separatorLine = regexp.MustCompile(`^"?sep=(.)"?$`)

// isFiller reports a line with nothing of the table: a blank one, a rule of
// dashes, a code fence, or the end-of-file mark of DOS.
func isFiller(line string) bool {
	if line != "" && '0' <= line[0] && line[0] <= '9' {
		return false
	}
	return strings.Trim(line, " \t\x1a") == "" || strings.HasPrefix(line, "```") ||
		strings.Trim(line, "-=+|: \t") == "" && (strings.Contains(line, "---") || strings.Contains(line, "===")) ||
		strings.Contains(line[:min(len(line), 5)], "sep=") && separatorLine.MatchString(line)
}

func isComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return strings.HasPrefix(line, "%") || strings.HasPrefix(line, "#") && !sheetError.MatchString(line)
}

// splitter cuts lines into cells, which last until its next call.
type splitter struct {
	separator rune
	cells     []string
	buffer    bufio.Reader
}

// splitRecord splits the current line, with those that a quoted cell runs into.
func (s *splitter) splitRecord(lines *lineReader) ([]string, error) {
	cells, err := s.split(lines.text)
	if err == nil {
		return cells, nil
	}
	first, text := lines.number, []byte(lines.text)
	for quotes := strings.Count(lines.text, `"`); quotes%2 == 1 && len(text) < limits.LineBytes && lines.next(); {
		text = append(append(text, '\n'), lines.text...)
		quotes += strings.Count(lines.text, `"`)
	}
	if err := lines.err(); err != nil {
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
	case strings.Contains(text, `"`):
		return s.splitQuoted(text)
	case s.separator == blanks:
		text, _, _ = strings.Cut(text, " # ")
		if strings.HasSuffix(text, "i") || strings.HasSuffix(text, "j") {
			text = spacedSign.ReplaceAllString(text, "$1$2")
		}
		s.cells = appendWords(s.cells, text)
	default:
		for cell := range strings.SplitSeq(text, string(s.separator)) {
			s.cells = append(s.cells, trimCell(cell))
		}
	}
	return s.cells, nil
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
		cells[i] = trimCell(cell)
	}
	return cells, err
}

// trimCell also drops the NULs of fixed-width exports, and stray byte-order marks.
func trimCell(cell string) string {
	if n := len(cell); n > 0 && ' ' < cell[0] && cell[0] <= '~' && ' ' < cell[n-1] && cell[n-1] <= '~' {
		return cell
	}
	return strings.TrimSpace(strings.Trim(cell, " \x00\ufeff\u200b"))
}
