package linop_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/linop"
)

func built(op linop.Operator, err error) linop.Operator {
	if err != nil {
		panic(err)
	}
	return op
}

func expectProduct(t *testing.T, name string, op linop.Operator, x, want []float64) {
	t.Helper()
	got := make([]float64, len(want))
	if op.Apply(got, x); !slices.Equal(got, want) {
		t.Errorf("%s: A x is %v, not %v", name, got, want)
	}
	if err := linop.DotTest(op, 1e-12); err != nil {
		t.Errorf("%s: %v", name, err)
	}
}

func TestRealDesigns(t *testing.T) {
	entries := []float64{1, 0, 2, 0, 0, 0, -3, 4, 0}
	for name, op := range map[string]linop.Operator{
		"dense":                         linop.Dense(mat.NewDense(3, 3, entries)),
		"transposed":                    linop.Dense(mat.NewDense(3, 3, []float64{1, 0, -3, 0, 0, 4, 2, 0, 0}).T()),
		"with gaps":                     linop.Dense(mat.NewDense(3, 4, []float64{9, 1, 0, 2, 9, 0, 0, 0, 9, -3, 4, 0}).Slice(0, 3, 1, 4)),
		"rows":                          built(linop.FromRows(3, 3, entries)),
		"float32":                       built(linop.FromRows(3, 3, []float32{1, 0, 2, 0, 0, 0, -3, 4, 0})),
		"sparse, unsorted and repeated": built(linop.CSR(3, 3, []int{0, 3, 3, 5}, []int{2, 0, 2, 1, 0}, []float64{5, 1, -3, 4, -3})),
	} {
		expectProduct(t, name, op, []float64{1, 10, 100}, []float64{201, 0, 37})
	}
}

func TestComplexRowsAreNotConjugated(t *testing.T) {
	a := mat.NewCDense(2, 2, []complex128{1 + 2i, 0, 3, -1i})
	for name, op := range map[string]linop.Operator{
		"dense":   linop.ComplexDense(a),
		"adjoint": linop.ComplexDense(mat.NewCDense(2, 2, []complex128{1 - 2i, 3, 0, 1i}).H()),
		"float32": built(linop.FromComplexRows(2, 2, []float32{1, 2, 0, 0, 3, 0, 0, -1})),
		"sparse":  built(linop.ComplexCSR(2, 2, []int{0, 1, 3}, []int{0, 1, 0}, []float64{1, 2, 0, -1, 3, 0})),
	} {
		// x = (1 + i, 10)
		expectProduct(t, name, op, []float64{1, 1, 10, 0}, []float64{-1, 3, 3, -7})
	}
}

func TestBadDesignsAreRefused(t *testing.T) {
	refusal := func(_ linop.Operator, err error) error { return err }
	one := []float64{1}
	for want, err := range map[string]error{
		"at least one row":      refusal(linop.FromRows(0, 1, one)),
		"there are 1 in all":    refusal(linop.FromRows(math.MaxInt, 1, one)),
		"2 values in each row":  refusal(linop.FromComplexRows(1, 1, one)),
		"2 row starts, not 1":   refusal(linop.CSR(1, 1, []int{0}, []int{0}, one)),
		"must rise":             refusal(linop.CSR(2, 1, []int{0, 2, 1}, []int{0}, one)),
		"needs 2 values, not 1": refusal(linop.ComplexCSR(1, 1, []int{0, 1}, []int{0}, one)),
		"column 1, outside":     refusal(linop.CSR(1, 1, []int{0, 1}, []int{1}, one)),
	} {
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("expected %q, and got %v", want, err)
		}
	}
}

// flawed is the complex 1 x 1 design i, with a caller's adjoint.
type flawed func(dst, u []float64)

func (flawed) Dims() (rows, cols int)     { return 1, 1 }
func (flawed) IsComplex() bool            { return true }
func (flawed) Apply(dst, x []float64)     { dst[0], dst[1] = -x[1], x[0] }
func (f flawed) Adjoint(dst, u []float64) { f(dst, u) }

func TestDotTestFindsCommonMistakes(t *testing.T) {
	for name, op := range map[string]flawed{
		"no conjugate":    func(dst, u []float64) { dst[0], dst[1] = -u[1], u[0] },
		"adds to dst":     func(dst, u []float64) { dst[0], dst[1] = dst[0]+u[1], dst[1]-u[0] },
		"spoils an input": func(dst, u []float64) { dst[0], dst[1], u[0] = u[1], -u[0], 0 },
		"gives NaN":       func(dst, _ []float64) { dst[0] = math.NaN() },
	} {
		if err := linop.DotTest(op, 1e-10); !errors.Is(err, fault.ErrInput) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if err := linop.DotTest(flawed(func(dst, u []float64) { dst[0], dst[1] = u[1], -u[0] }), 1e-10); err != nil {
		t.Error(err)
	}
}
