package number

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// ParseFloat takes a number too large for a float64 as infinite, as NumPy does.
// It refuses Go's own spellings, 1_000 and 0x1p4, which in a data file are labels.
func ParseFloat(text string) (float64, bool) {
	if strings.IndexByte(text, '_') >= 0 || len(text) > 2 && (text[1]|' ' == 'x' || text[2]|' ' == 'x') {
		return 0, false
	}
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}

// fortranExponent matches 1.5D+03. It needs the point, since 2D1 is more likely a label.
var fortranExponent = regexp.MustCompile(`^([+-]?\d*\.\d*)[dD]([+-]?\d+)$`)

// ParseReal reads a real number as programs write it.
func ParseReal(text string) (float64, bool) {
	if v, ok := ParsePlain(text, '.'); ok {
		return v, true
	}
	if v, ok := ParseFloat(text); ok {
		return v, true
	}
	if text == "NA" || strings.EqualFold(strings.TrimLeft(text, "+-"), "nan") {
		return math.NaN(), true
	}
	if !strings.ContainsAny(text, "dD") {
		return 0, false
	}
	return ParseFloat(fortranExponent.ReplaceAllString(text, "${1}e$2"))
}
