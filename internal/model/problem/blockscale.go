package problem

import "math"

// BlockScale is the length of block that the observations suggest, to within a
// factor of 2: that at which g strays from g(0) about as far as they do or, if
// they lie below g(0), comes down to them. It is 1 if they suggest none.
func BlockScale(e *Equations) float64 {
	const directions = 16
	z := make([]float64, e.A.Width())
	atZero, count := e.Link.Value(z), e.Count()
	mean := e.Sum(func(_ int, y float64) float64 { return y }) / count
	spread := e.Sum(func(_ int, y float64) float64 { return math.Abs(y - atZero) }) / count
	survey := func(length float64) (stray, lowest float64) {
		lowest = math.Inf(1)
		for k := range directions {
			for i := range z {
				z[i] = length * math.Sin(float64((k+1)*(i+1)*(i+k+2))) * math.Sqrt(2/float64(len(z)))
			}
			value := e.Link.Value(z)
			stray, lowest = stray+math.Abs(value-atZero)/directions, min(lowest, value)
		}
		return stray, lowest
	}
	if spread == 0 {
		return 1
	}
	scale := firstLength(func(length float64) bool {
		stray, _ := survey(length)
		return stray >= spread
	})
	if mean < atZero {
		scale = max(scale, firstLength(func(length float64) bool {
			_, lowest := survey(length)
			return lowest <= mean
		}))
	}
	if scale == 0 {
		return 1
	}
	return scale
}

// firstLength returns about the least length from which reached holds, or 0 if none.
func firstLength(reached func(length float64) bool) float64 {
	low, high := -300.0, 300.0
	if !reached(math.Exp2(high)) {
		return 0
	}
	for high-low > 1 {
		if middle := (low + high) / 2; reached(math.Exp2(middle)) {
			high = middle
		} else {
			low = middle
		}
	}
	return math.Exp2(high)
}
