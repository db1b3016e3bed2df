package array

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// ShapeText writes a shape for people: "3 x 4".
func ShapeText(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	return JoinInts(shape, " x ")
}

// JoinInts writes whole numbers with a separator between them.
func JoinInts(values []int, separator string) string {
	words := make([]string, len(values))
	for i, n := range values {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, separator)
}

// ShortList joins the first few words, and counts the rest.
func ShortList(words []string) string {
	const shown = 20
	switch {
	case len(words) == 0:
		return "nothing"
	case len(words) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(words[:shown], ", "), len(words)-shown)
	}
	return strings.Join(words, ", ")
}

// Quote shows a piece of a file in a message, shortened and made printable.
func Quote(text string) string {
	const shown = 40
	if len(text) > shown {
		text = strings.ToValidUTF8(text[:shown], "") + "..."
	}
	return strconv.Quote(text)
}

// AppendEntry writes entry i of real or interleaved complex values.
func AppendEntry(dst []byte, values []float64, i int, isComplex bool) []byte {
	if isComplex {
		return AppendComplex(dst, values[2*i], values[2*i+1])
	}
	return AppendReal(dst, values[i])
}

// AppendReal writes the fewest digits that read back to the same number.
func AppendReal(dst []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(dst, "Inf"...)
	case size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}

// AppendComplex writes 1+2j, which NumPy, MATLAB, Octave and Excel all read.
func AppendComplex(dst []byte, re, im float64) []byte {
	dst = AppendReal(dst, re)
	if !math.Signbit(im) || math.IsNaN(im) {
		dst = append(dst, '+')
	}
	return append(AppendReal(dst, im), 'j')
}
