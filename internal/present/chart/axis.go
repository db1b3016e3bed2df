package chart

import (
	"math"
	"strconv"
)

// Axis describes one scale of a chart.
type Axis struct {
	Label string
	// Log spaces the axis by decades. Zero and negative values are drawn on its lower end.
	Log bool
	// Whole puts ticks only on whole numbers, for a count.
	Whole bool
	// Min and Max fix the range. If they are equal, the data decide.
	Min, Max float64
}

// scale maps data to [0, 1], even zeros on a log axis, tiny ranges and huge values.
type scale struct {
	log     bool
	lo, hi  float64 // exponents, if log
	minStep float64 // between ticks
}

// fit returns the scale that holds the data, with a margin of the given fraction.
func (a Axis) fit(margin float64, data ...[]float64) scale {
	if a.Min < a.Max {
		data, margin = [][]float64{{a.Min, a.Max}}, 0
	}
	s := scale{log: a.Log, lo: math.Inf(1), hi: math.Inf(-1)}
	if a.Whole {
		s.minStep = 1
	}
	floored := false
	for _, values := range data {
		for _, v := range values {
			switch {
			case !finite(v):
			case a.Log && v <= 0:
				floored = true
			default:
				s.lo, s.hi = min(s.lo, s.warp(v)), max(s.hi, s.warp(v))
			}
		}
	}
	s.widen(margin)
	if floored {
		s.lo -= max(0.5, (s.hi-s.lo)/10)
	}
	return s
}

// widen adds the margin, and opens a range that is empty or lost in rounding.
func (s *scale) widen(margin float64) {
	if s.lo > s.hi {
		s.lo, s.hi = 0, 0
	}
	pad, size := margin*s.hi-margin*s.lo, max(math.Abs(s.lo), math.Abs(s.hi))
	switch {
	case s.log && s.hi-s.lo < 1e-9, size < 1e-300:
		pad = 1
	case s.hi-s.lo <= 1e-12*size:
		pad = size / 10
	}
	s.lo, s.hi = max(s.lo-pad, -math.MaxFloat64), min(s.hi+pad, math.MaxFloat64)
}

func (s scale) warp(v float64) float64 {
	if s.log {
		return math.Log10(v)
	}
	return v
}

// at returns the position of v, or NaN if it has none.
func (s scale) at(v float64) float64 {
	switch {
	case !finite(v):
		return math.NaN()
	case s.log && v <= 0:
		return 0
	}
	return s.position(s.warp(v))
}

// position takes halves so that the differences cannot overflow.
func (s scale) position(warped float64) float64 {
	return (warped/2 - s.lo/2) / (s.hi/2 - s.lo/2)
}

func (s scale) ticks() []tick {
	var values []float64
	switch {
	case !s.log:
		values = multiples(s.lo, s.hi, s.minStep)
	case s.hi-s.lo > 2.5:
		for _, exponent := range multiples(s.lo, s.hi, 1) {
			values = append(values, math.Pow10(int(exponent)))
		}
	case s.hi-s.lo > 0.9:
		for exponent := math.Floor(s.lo); exponent <= s.hi; exponent++ {
			decade := math.Pow10(int(exponent))
			values = append(values, decade, 2*decade, 5*decade)
		}
	default:
		values = multiples(math.Pow(10, s.lo), math.Pow(10, s.hi), 0)
	}
	var ticks []tick
	for _, v := range values {
		if at := s.at(v); at >= -1e-9 && at <= 1+1e-9 {
			ticks = append(ticks, tick{min(max(at, 0), 1), number(v, 14)})
		}
	}
	return ticks
}

// multiples returns a few round numbers in [lo, hi], at least minStep apart.
func multiples(lo, hi, minStep float64) []float64 {
	const most = 7
	rough := max(hi/most-lo/most, minStep)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	var values []float64
	first := math.Ceil(lo/step - 1e-9)
	for k := range most + 1 {
		if v := (first + float64(k)) * step; v <= hi+1e-9*step {
			values = append(values, v)
		}
	}
	return values
}

func number(v float64, digits int) string {
	if v == 0 {
		return "0" // not "-0"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
