package link

// A link needs none of the interfaces in this file. Each saves work or opens a
// feature, so a link that wraps another should forward them. Fit needs no help to
// see that a link has the values of a built-in one of one unit, or of Max.

// Sloped is a link of one real that gives its value and its slope in one call.
type Sloped interface {
	ValueAndSlope(z float64) (value, slope float64)
}

// Invertible is a link with a strictly monotone mean function, which knows its inverse.
type Invertible interface {
	// Range returns the ends of the interval that the mean function covers.
	Range() (low, high float64)
	// Invert returns the z whose mean is y, which lies inside the range.
	Invert(y float64) float64
}

// Layer is a link that [Network] could have made. Fit can choose its number of units.
type Layer interface {
	Activation() Link
	Weights() []float64
}

// Softened is a link that [LogSumExp] could have made. Fit can choose its
// sharpness and its number of units.
type Softened interface {
	Sharpness() float64
}
