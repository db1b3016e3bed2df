package format

import (
	"fmt"

	"github.com/anchored/anchored/internal/data/array"
)

// ColourNote tells the user what Luma does.
const ColourNote = "it is in colour, and is read as grey: 0.299 red + 0.587 green + 0.114 blue"

// Luma is exact for a grey that is stored as three equal colours.
func Luma(red, green, blue float64) float64 { return green + 0.299*(red-green) + 0.114*(blue-green) }

// ErrUnequalFrames refuses a frame that does not stack with the first.
func ErrUnequalFrames(name string, shape []int, firstName string, first []int) error {
	return fmt.Errorf("%s is %s but %s is %s; all frames must have one size and type, so crop it or leave it out",
		name, array.ShapeText(shape), firstName, array.ShapeText(first))
}
