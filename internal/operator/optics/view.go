package optics

import (
	"math"
	"math/cmplx"
	"slices"
)

// Lit marks the pixels whose light is at least that share of what a lit pixel typically has.
func Lit(light []float64, share float64) []bool {
	var sum, squares float64
	for _, v := range light {
		sum, squares = sum+v, squares+v*v
	}
	lit := make([]bool, len(light))
	for i, v := range light {
		lit[i] = v > 0 && v*sum >= share*squares
	}
	return lit
}

// Crop returns the least rectangle of a picture that holds all its lit pixels, with 0 at the others.
func Crop(x []complex128, size Size, lit []bool) ([]complex128, Size) {
	top, left, bottom, right := size.Rows, size.Cols, -1, -1
	for i, is := range lit {
		if r, c := i/size.Cols, i%size.Cols; is {
			top, left, bottom, right = min(top, r), min(left, c), max(bottom, r), max(right, c)
		}
	}
	if bottom < 0 {
		return slices.Clone(x), size
	}
	box := Size{bottom - top + 1, right - left + 1}
	cropped := make([]complex128, box.Pixels())
	for i := range cropped {
		if at := (top+i/box.Cols)*size.Cols + left + i%box.Cols; lit[at] {
			cropped[i] = x[at]
		}
	}
	return cropped, box
}

// Slope returns the mean rise of a picture's phase from one row, and from one column, to the next.
func Slope(x []complex128, size Size) (slope [2]float64) {
	for axis, length := range [2]int{size.Rows, size.Cols} {
		// Each lag settles the whole turns for the next, which measures more finely.
		for lag := 1; lag == 1 || lag <= length/3; lag *= 2 {
			apart := [2]int{lag * size.Cols, lag}[axis]
			var turn complex128
			for i := 0; i+apart < len(x); i++ {
				if axis == 0 || i%size.Cols+lag < size.Cols {
					turn += x[i+apart] * cmplx.Conj(x[i])
				}
			}
			slope[axis] += math.Remainder(cmplx.Phase(turn)-slope[axis]*float64(lag), 2*math.Pi) / float64(lag)
		}
	}
	return slope
}

// Level takes a slope out of a picture's phase.
func Level(x []complex128, size Size, slope [2]float64) {
	for i := range x {
		x[i] *= cmplx.Rect(1, -slope[0]*float64(i/size.Cols)-slope[1]*float64(i%size.Cols))
	}
}
