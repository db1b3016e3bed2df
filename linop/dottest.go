package linop

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// DotTest checks that op's Adjoint is the adjoint of its Apply: that <A x, u> and
// <x, A^H u> agree, for random x and u, to the relative tolerance tol (1e-10 suits
// float64 arithmetic). It also checks that both overwrite dst and keep their input.
func DotTest(op Operator, tol float64) error {
	rows, cols := op.Dims()
	shape := matrix.Shape{Rows: rows, Cols: cols, Complex: op.IsComplex()}
	if err := checkShape(shape); err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(entries int) []float64 {
		v := make([]float64, entries*shape.Parts())
		for i := range v {
			v[i] = rng.NormFloat64()
		}
		return v
	}
	for range 3 {
		x, u, ax, ahu := draw(cols), draw(rows), draw(rows), draw(cols)
		xBefore, uBefore := slices.Clone(x), slices.Clone(u)
		op.Apply(ax, x)
		op.Adjoint(ahu, u)
		if !slices.Equal(x, xBefore) || !slices.Equal(u, uBefore) {
			return fault.Inputf("the operator changes its input: Apply and Adjoint may write only to dst")
		}
		// Entries of x and u are standard normal, so these norms are the products' typical sizes.
		left, right, size := kernel.Dot(ax, u), kernel.Dot(x, ahu), max(kernel.Norm(ax), kernel.Norm(ahu))
		if agree := math.Abs(left-right) <= tol*size; !agree {
			return fault.Inputf("the operator fails the dot test: <A x, u> = %.12g but <x, A^H u> = %.12g; "+
				"Adjoint must set dst to the conjugate transpose of A times u", left, right)
		}
	}
	return nil
}
