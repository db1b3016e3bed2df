package reg_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

type composite interface {
	Split() (reg.Regularizer, linop.Operator, float64)
}

func boundTV(t *testing.T, weight float64, rows, cols int, isComplex bool) reg.Regularizer {
	t.Helper()
	r, err := reg.TV(weight, rows, cols).(reg.Binder).Bind(reg.Layout{N: rows * cols, Units: 1, Complex: isComplex})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTVOfSmallPictures(t *testing.T) {
	if got := boundTV(t, 2, 2, 2, false).Value([]float64{0, 3, 4, 10}); got != 2*(5+7+6) {
		t.Errorf("real: got %v, want 36", got)
	}
	if got := boundTV(t, 1, 2, 2, true).Value([]float64{0, 0, 0, 3, 4, 0, 0, 3}); got != 5+0+5 {
		t.Errorf("complex: got %v, want 10", got)
	}
}

func TestTVDifferencesPassTheDotTest(t *testing.T) {
	for _, size := range [][2]int{{1, 5}, {5, 1}, {4, 7}} {
		for _, isComplex := range []bool{false, true} {
			_, inner, _ := boundTV(t, 1, size[0], size[1], isComplex).(composite).Split()
			if err := linop.DotTest(inner, 1e-12); err != nil {
				t.Errorf("%v, complex %v: %v", size, isComplex, err)
			}
		}
	}
}

// The two sides of a straight edge move together by t*weight over their widths.
func TestTVProxLowersAnEdge(t *testing.T) {
	const rows, cols, left, move = 3, 6, 2, 0.3
	var v, want []float64
	for i := range rows * cols {
		before, after := 0.0, move/left
		if i%cols >= left {
			before, after = 1, 1-move/(cols-left)
		}
		v = append(v, before*math.Cos(1), before*math.Sin(1))
		want = append(want, after*math.Cos(1), after*math.Sin(1))
	}
	got := make([]float64, len(v))
	if boundTV(t, 2*move, rows, cols, true).Prox(got, v, 0.5); !floats.EqualApprox(got, want, 1e-7) {
		t.Errorf("got %v, want %v", got, want)
	}
}
