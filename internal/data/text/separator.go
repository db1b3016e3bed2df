package text

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/grid"
)

const (
	// blanks separates cells by runs of spaces and tabs.
	blanks = ' '
	// unseparated is for a single column. It is ASCII's unit separator, which text does not hold.
	unseparated = '\x1f'
)

var separatorNames = map[string]rune{"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "pipe": '|', "space": blanks}

func separatorText(separator rune) string {
	switch separator {
	case unseparated:
		return "one column"
	case blanks:
		return "separated by blanks"
	case '\t':
		return "separated by tabs"
	}
	return fmt.Sprintf("separated by %q", string(separator))
}

func parseSeparator(name string) (rune, error) {
	if separator, ok := separatorNames[strings.ToLower(name)]; ok {
		return separator, nil
	}
	separator, size := utf8.DecodeRuneInString(name)
	if size != len(name) || strings.ContainsRune("\"\r\n\x00\ufffd", separator) {
		return 0, fmt.Errorf("the separator %q must be comma, semicolon, tab, space, pipe or one character", name)
	}
	return separator, nil
}

// chooseSeparator takes the separator that cuts most lines into numbers or, if
// the table holds text too, into equally many cells.
func chooseSeparator(g *grid.Grid) (rune, error) {
	if name := g.Source.Options.Separator; name != "" {
		return parseSeparator(name)
	}
	lines, err := textLines(g.Source, g.HeaderLine)
	if err != nil {
		return 0, err
	}
	var sample []string
	for size := 0; !grid.Sampled(len(sample), size) && lines.Next(); size += len(lines.Text) {
		if told := separatorLine.FindStringSubmatch(lines.Text); told != nil {
			return parseSeparator(told[1])
		}
		if !isFiller(lines.Text) && !isComment(lines.Text) && strings.Trim(lines.Text, ",; \t") != "" {
			sample = append(sample, lines.Text)
		}
	}
	if err := lines.Err(); err != nil {
		return 0, err
	}
	separator := bestSeparator(sample[len(sample)/2:])
	if body := decimalLookalikes(sample); len(body) > 0 && g.Decimal != '.' {
		return settleComma(g, sample, body)
	}
	return separator, nil
}

func bestSeparator(lines []string) rune {
	even := unseparated
	for _, separator := range []rune{'\t', ';', ',', '|', blanks} {
		s := splitter{separator: separator}
		var widths []int
		numeric, mixed := 0, 0
		for _, line := range lines {
			cells, _ := s.split(line)
			if len(cells) < 2 {
				continue
			}
			widths = append(widths, len(cells))
			if numbers, texts := grid.CountCells(cells); numbers > 1 && texts == 0 {
				numeric++
			} else if numbers > 0 || separator != blanks {
				mixed++
			}
		}
		if 2*numeric > len(lines) {
			return separator
		}
		if even == unseparated && len(widths) > 0 && 2*(numeric+mixed) >= len(lines) {
			even = separator
		}
	}
	return even
}

var (
	wholePair   = regexp.MustCompile(`^\s*[+-]?\d+(,\d+([eE][+-]?\d+)?)?\s*$`)
	leadingZero = regexp.MustCompile(`,0\d|^\s*-0,`)
)

// decimalLookalikes returns the sample's last lines if, like 12,5, they could be
// two columns of whole numbers or one with decimal commas.
func decimalLookalikes(sample []string) []string {
	start := len(sample)
	for start > 0 && wholePair.MatchString(sample[start-1]) {
		start--
	}
	if body := sample[start:]; start <= len(sample)/2 && slices.ContainsFunc(body, hasComma) {
		return body
	}
	return nil
}

func hasComma(text string) bool { return strings.Contains(text, ",") }

func settleComma(g *grid.Grid, sample, body []string) (rune, error) {
	above := sample[:len(sample)-len(body)]
	const remedy = "give --decimal comma for one column, or --separator comma for two"
	example := array.Quote(body[slices.IndexFunc(body, hasComma)])
	switch {
	case len(above) > 0 && hasComma(above[len(above)-1]):
		return ',', nil
	case g.Decimal == ',':
		return unseparated, nil
	case len(above) > 0 || slices.ContainsFunc(body, func(line string) bool { return !hasComma(line) || leadingZero.MatchString(line) }):
		return 0, fmt.Errorf("%s may be one number with a decimal comma, or two numbers; %s", example, remedy)
	}
	g.Source.Notef("%s is read as two numbers; to be sure, %s", example, remedy)
	return ',', nil
}
