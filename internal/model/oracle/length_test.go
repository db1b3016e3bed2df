package oracle

import "testing"

func TestSurveyFindsTheScale(t *testing.T) {
	for _, length := range []float64{1e-20, 1, 1e20} {
		e := &Equations{Dim: 1, Y: []float64{length * length}, Index: []int{0}, Rows: 1, Func: func(slope []float64, _ int, x []float64) (float64, error) {
			slope[0] = 2 * x[0]
			return x[0] * x[0], nil
		}}
		if err := e.Survey(); err != nil || e.Length < length/2 || e.Length > 2*length {
			t.Errorf("the likely length is %g, want about %g: %v", e.Length, length, err)
		}
	}
}
