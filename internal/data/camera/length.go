package camera

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// metres holds the units of length.
var metres = map[string]float64{
	"": 1, "m": 1, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "µm": 1e-6, "μm": 1e-6, "micron": 1e-6, "microns": 1e-6,
	"nm": 1e-9, "A": 1e-10, "Å": 1e-10, "angstrom": 1e-10, "pm": 1e-12,
}

// ParseLength reads metres, or a number with its unit.
func ParseLength(text string) (float64, error) {
	text = strings.TrimSpace(text)
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	unit, known := metres[text[len(number):]]
	v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !known || math.IsInf(v, 0) {
		return 0, errors.New("give a length in metres, or with one of the units m, cm, mm, um, nm, A and pm, as in 520nm")
	}
	return v * unit, nil
}

// Span is the lengths that a quantity can have, in metres, and one that is typical.
type Span struct {
	least, most float64
	example     string
}

// The spans reach from electron microscopes to millimetre waves. A number outside
// them is nearly always one whose unit was left out.
var (
	Wavelengths = Span{1e-13, 2e-2, "520nm"}
	Pixels      = Span{1e-12, 2e-2, "6.5um"}
	Distances   = Span{1e-10, 200, "1.2m"}
)

func (s Span) holds(v float64) bool { return s.least <= v && v <= s.most }

// Parse is ParseLength for a length within the span.
func (s Span) Parse(text string) (float64, error) {
	v, err := ParseLength(text)
	if err == nil && !s.holds(v) {
		err = errors.New("no instrument has that: a bare number is metres, so give a positive length with its unit, as in " + s.example)
	}
	return v, err
}

// LengthText writes a length with a unit that suits it.
func LengthText(v float64) string {
	for _, unit := range []string{"m", "mm", "µm", "nm"} {
		if math.Abs(v) >= 0.99995*metres[unit] {
			return strconv.FormatFloat(v/metres[unit], 'g', 4, 64) + " " + unit
		}
	}
	return strconv.FormatFloat(v/metres["pm"], 'g', 4, 64) + " pm"
}
