package oracle

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/kernel"
)

// Survey asks the first questions, which set Origin and Length.
func (e *Equations) Survey() error {
	if err := e.measure(); err != nil {
		return err
	}
	return e.chooseUnits()
}

func (e *Equations) measure() (err error) {
	e.Origin = e.NewSample()
	if err = e.Evaluate(e.Origin, make([]float64, e.Dim)); err == nil {
		e.Length, err = e.likelyLength(e.Origin)
	}
	return err
}

// likelyLength returns the distance from 0, along a fixed direction without
// pattern, at which the functions have changed about as much as the
// observations differ from f(0). It is 1 if they do not differ or never change.
func (e *Equations) likelyLength(origin *Sample) (float64, error) {
	target := floats.Distance(e.Y, origin.Values, 1)
	direction, x, at := make([]float64, e.Dim), make([]float64, e.Dim), e.NewSample()
	for i := range direction {
		direction[i] = math.Sin(float64(1 + i*i))
	}
	kernel.Normalize(direction)
	// The exponents of 2 that are known to be too near and too far.
	const widest = 200
	near, far, stride := -math.Inf(1), math.Inf(1), 2.0
	for exponent := 0.0; target > 0 && math.Abs(exponent) < widest; stride *= 2 {
		err := e.Evaluate(at, floats.ScaleTo(x, math.Exp2(exponent), direction))
		switch {
		case errors.Is(err, ErrOverflow) || (err == nil && floats.Distance(at.Values, origin.Values, 1) >= target):
			far = exponent
		case err != nil:
			return 0, err
		default:
			near = exponent
		}
		if far-near <= 1 {
			return math.Exp2((near + far) / 2), nil
		}
		exponent = max(exponent-stride, min(exponent+stride, (near+far)/2))
	}
	return 1, nil
}
