package number

import (
	"math"
	"strconv"
	"strings"
)

// mostPlaces is the greatest power of ten that a float64 holds without rounding.
const mostPlaces = 22

// ParsePlain reads what nearly every cell holds: up to 19 digits, with perhaps a
// minus sign, a decimal mark and a small exponent. It gives what ParseFloat
// would, in half the time, and leaves all else to that.
func ParsePlain(text string, mark byte) (float64, bool) {
	const mostDigits = 19
	rest, negative := strings.CutPrefix(text, "-")
	whole, digits := appendDigits(0, rest)
	leading, places := digits, 0
	if rest = rest[digits:]; rest != "" && rest[0] == mark {
		if whole == 0 && digits <= 1 {
			leading = 0
		}
		whole, places = appendDigits(whole, rest[1:])
		rest = rest[1+places:]
	}
	if digits+places == 0 || leading+places > mostDigits {
		return 0, false
	}
	if rest != "" {
		if rest[0]|' ' != 'e' || len(rest) > len("e+000") {
			return 0, false
		}
		exponent, err := strconv.Atoi(rest[1:])
		if err != nil {
			return 0, false
		}
		places -= exponent
	}
	v, ok := divide(whole, places)
	if negative {
		v = -v
	}
	return v, ok
}

// appendDigits adds to a number the digits that text starts with, and counts them.
func appendDigits(number uint64, text string) (_ uint64, digits int) {
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		number = 10*number + uint64(text[digits]-'0')
	}
	return number, digits
}

// divide returns the float nearest to whole / 10^places, unless it cannot be sure of it.
func divide(whole uint64, places int) (float64, bool) {
	if places < 0 || places > mostPlaces {
		return 0, false
	}
	high, power := float64(whole), math.Pow10(places)
	quotient := high / power
	if whole < 1<<53 {
		// Both are exact, so the result is rounded only once.
		return quotient, true
	}
	// The remainder is found exactly, so the correction is good to far better than slack.
	const slack = 1e-9
	correction := (math.FMA(-quotient, power, high) + float64(int64(whole-uint64(high)))) / power
	nearest := quotient + correction*(1-slack)
	return nearest, nearest == quotient+correction*(1+slack)
}
