package reg_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/reg"
)

func TestValuesAndProxesByHand(t *testing.T) {
	vector, twoUnits := reg.Layout{N: 4, Units: 1}, reg.Layout{N: 2, Units: 2}
	for _, c := range []struct {
		name    string
		r       reg.Regularizer
		layout  reg.Layout
		v, prox []float64
		value   float64
	}{
		{"l1", reg.L1(2), vector, []float64{3, -4, 0, 1}, []float64{2, -3, 0, 0}, 16},
		{"complex l1", reg.L1(2), reg.Layout{N: 2, Units: 1, Complex: true}, []float64{3, -4, 0, 1}, []float64{2.4, -3.2, 0, 0}, 12},
		{"group l1", reg.GroupL1(2, 2, 2), vector, []float64{3, -4, 0, 1}, []float64{2.4, -3.2, 0, 0}, 12},
		{"group l1 of units", reg.GroupL1(2, 0, 0), twoUnits, []float64{3, -4, 0, 1}, []float64{2.4, -3.2, 0, 0}, 12},
		// The singular values are 3 and 1.
		{"nuclear", reg.Nuclear(2, 2, 2), vector, []float64{1, 2, 2, 1}, []float64{1, 1, 1, 1}, 8},
		{"nuclear of units", reg.Nuclear(2, 0, 0), twoUnits, []float64{1, 2, 2, 1}, []float64{1, 1, 1, 1}, 8},
		{"complex nuclear", reg.Nuclear(2, 2, 2), reg.Layout{N: 4, Units: 1, Complex: true}, []float64{1, 0, 0, 2, 0, -2, 1, 0}, []float64{1, 0, 0, 1, 0, -1, 1, 0}, 8},
	} {
		r, err := c.r.(reg.Binder).Bind(c.layout)
		if err != nil {
			t.Fatal(err)
		}
		prox := make([]float64, len(c.v))
		if r.Prox(prox, c.v, 0.5); !floats.EqualApprox(prox, c.prox, 1e-12) || math.Abs(r.Value(c.v)-c.value) > 1e-12 {
			t.Errorf("%s: the value is %g and the prox %v, want %g and %v", c.name, r.Value(c.v), prox, c.value, c.prox)
		}
	}
}

func TestBindNamesWhatIsWrong(t *testing.T) {
	for want, r := range map[string]reg.Regularizer{
		"l1 weight is -1":        reg.L1(-1),
		"group-l1 weight is NaN": reg.GroupL1(math.NaN(), 2, 3),
		"nuclear weight is +Inf": reg.Nuclear(math.Inf(1), 2, 3),
		"shape 2 x 2":            reg.Nuclear(1, 2, 2),
		"shape -2 x -3":          reg.GroupL1(1, -2, -3),
		"needs a matrix":         reg.Nuclear(1, 0, 0),
	} {
		if _, err := r.(reg.Binder).Bind(reg.Layout{N: 6, Units: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
