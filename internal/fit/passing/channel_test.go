package passing

import (
	"math"
	"math/cmplx"
	"testing"
)

func TestBesselMatchesItsSeries(t *testing.T) {
	for _, k := range []float64{0, 0.01, 0.7, 3, 25, 300} {
		var i0, i1 float64
		for j, term := 0.0, math.Exp(-k); j < 600; j++ {
			i0, i1 = i0+term, i1+term*k/2/(j+1)
			term *= k * k / 4 / ((j + 1) * (j + 1))
		}
		if got, stray := bessel(k); math.Abs(got/i0-1) > 1e-5 || math.Abs(stray/(1-i1/i0)-1) > 1e-5 {
			t.Errorf("at %g: %g and %g, want %g and %g", k, got, stray, i0, 1-i1/i0)
		}
	}
}

// onGrid sums the posterior of a block over a fine grid of its values.
func onGrid(c *channel, y, p, v float64) (sum posterior) {
	const half = 400
	across, each := 0, v
	if c.isComplex {
		across, each = half, v/2
	}
	step := 6 * math.Sqrt(each) / half
	normal := func(r, variance float64) float64 {
		return math.Exp(-r*r/(2*variance)) / math.Sqrt(2*math.Pi*variance)
	}
	for i := -half; i <= half; i++ {
		for j := -across; j <= across; j++ {
			re, im := float64(i)*step, float64(j)*step
			weight, at := step*normal(re, each), p+re
			if c.isComplex {
				weight *= step * normal(im, each)
			}
			if c.Radial {
				at = cmplx.Abs(complex(at, im))
			}
			mean, _ := c.At(at)
			weight *= normal(y-mean, c.Floor+c.Gain*c.height(mean))
			sum.density, sum.shift, sum.square = sum.density+weight, sum.shift+weight*re, sum.square+weight*(re*re+im*im)
		}
	}
	return posterior{density: sum.density, shift: sum.shift / sum.density, square: sum.square / sum.density}
}

func TestChannelMatchesASumOverAGrid(t *testing.T) {
	relu := Curve{At: func(z float64) (float64, float64) { return max(z, 0), 1 }, Invert: func(y float64) float64 { return y }, High: math.Inf(1)}
	noise := Noise{Floor: 0.003, Gain: 0.001}
	for name, c := range map[string]*channel{
		"real square":    {Curve: powerCurve(1, 2), Noise: noise},
		"complex square": {Curve: powerCurve(1, 2), Noise: noise, isComplex: true},
		"complex abs":    {Curve: powerCurve(1, 1), Noise: noise, isComplex: true},
		"relu":           {Curve: relu, Noise: noise},
	} {
		// The first is summed over nodes, and the second has the closed form.
		for _, y := range []float64{0.3, 1.5} {
			const p, v = 0.6, 0.3
			at := reading{y: y, t: c.edge(y), precision: 1}
			_, at.slope = c.At(at.t)
			got, want := c.observe(&at, p, v), onGrid(c, y, p, v)
			if math.Abs(got.density/want.density-1) > 0.02 || math.Abs(got.shift-want.shift) > 0.01 || math.Abs(got.square-want.square) > 0.01 {
				t.Errorf("%s at %g: %+v, want %+v", name, y, got, want)
			}
		}
	}
}
