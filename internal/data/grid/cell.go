package grid

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/data/number"
)

// value is the value of a cell.
type value struct {
	re, im    float64
	isComplex bool
	// grouped is set if a point or a comma was taken to separate thousands.
	grouped bool
}

// thousands matches, for each decimal mark, a number with its digits in groups.
var thousands = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([,'’\x{a0}\x{2009}\x{202f}]\d{3})+(\.\d*)?$`),
	',': regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([.'’\x{a0}\x{2009}\x{202f}]\d{3})+(,\d*)?$`),
}

func otherMark(decimal byte) byte {
	if decimal == ',' {
		return '.'
	}
	return ','
}

// parseNumber reads a real or a complex number that has the given decimal mark.
func parseNumber(cell string, decimal byte) (value, bool) {
	other := otherMark(decimal)
	if cell == "" || cell[0] > '9' && strings.IndexByte("iInN\xe2", cell[0]) < 0 {
		return value{}, false
	}
	if strings.IndexByte(cell, other) < 0 {
		if v, ok := number.ParseFloat(strings.Replace(cell, ",", ".", 1)); ok {
			return value{re: v}, true
		}
	}
	cell = strings.ReplaceAll(cell, "−", "-")
	grouped := strings.IndexByte(cell, other) >= 0
	if thousands[decimal].MatchString(cell) {
		cell = strings.Map(func(r rune) rune {
			if r == rune(other) || r == '\'' || r > '~' {
				return -1
			}
			return r
		}, cell)
	} else if grouped {
		return value{}, false
	}
	cell = strings.ReplaceAll(cell, ",", ".")
	if v, ok := number.ParseReal(cell); ok {
		return value{re: v, grouped: grouped}, true
	}
	return parseComplex(cell)
}

// complexSpelling turns NumPy's (1+-2j), MATLAB's 1 + 2i and Excel's 1+i into Go's spelling.
var complexSpelling = strings.NewReplacer(" + ", "+", " - ", "-", "+-", "-", "-nan", "+nan", "-NaN", "+nan", "*", "")

func parseComplex(cell string) (value, bool) {
	if cell[0] == '(' && cell[len(cell)-1] == ')' {
		cell = cell[1 : len(cell)-1]
	}
	// A bare i may be a name, which only its column can tell.
	if len(cell) < 2 || strings.IndexByte("ij", cell[len(cell)-1]) < 0 || strings.ContainsAny(cell, "_xX") {
		return value{}, false
	}
	body := complexSpelling.Replace(cell[:len(cell)-1])
	if strings.HasSuffix(body, "+") || strings.HasSuffix(body, "-") {
		body += "1"
	}
	z, err := strconv.ParseComplex(body+"i", 128)
	return value{re: real(z), im: imag(z), isComplex: true}, err == nil
}

// SheetError matches what a spreadsheet shows for a failed formula.
var SheetError = regexp.MustCompile(`^#(N/A|NA|NV|DIV/0!|VALUE!|NUM!|REF!|NAME\?|NULL!|SPILL!|CALC!)($|[\s,;|])`)

// isMissing reports a cell that has no value, in a column of numbers or of text.
func isMissing(cell string) bool {
	if len(cell) > len("#DIV/0!") {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "nan", "null", "<na>":
		return true
	}
	return cell[0] == '#' && SheetError.MatchString(cell)
}

// wordValue gives the words that stand for numbers in a column with no other text.
func wordValue(cell string) (value, bool) {
	switch strings.ToLower(cell) {
	case "true":
		return value{re: 1}, true
	case "false":
		return value{}, true
	case "none", "missing", "-", "--", "–", "—", "?", ".":
		return value{re: math.NaN()}, true
	}
	return value{}, false
}

type cellKind int

const (
	emptyCell cellKind = iota
	numberCell
	textCell
)

// kindOf classes a cell before the decimal mark is known.
func kindOf(cell string) cellKind {
	if cell == "" {
		return emptyCell
	}
	_, asPoint := parseNumber(cell, '.')
	if asPoint || isMissing(cell) {
		return numberCell
	}
	if _, asComma := parseNumber(cell, ','); asComma {
		return numberCell
	}
	if _, isWord := wordValue(cell); isWord {
		return numberCell
	}
	return textCell
}

// CountCells counts the cells that are numbers or missing values, and those that are text.
func CountCells(cells []string) (numbers, texts int) {
	var counts [3]int
	for _, cell := range cells {
		counts[kindOf(cell)]++
	}
	return counts[numberCell], counts[textCell]
}

// TrimCell drops spaces, the NULs of fixed-width exports, and stray byte-order marks.
func TrimCell(cell string) string {
	if n := len(cell); n > 0 && ' ' < cell[0] && cell[0] <= '~' && ' ' < cell[n-1] && cell[n-1] <= '~' {
		return cell
	}
	return strings.TrimSpace(strings.Trim(cell, " \x00\ufeff\u200b"))
}
