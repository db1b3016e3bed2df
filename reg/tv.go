package reg

import (
	"math"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/linop"
)

// TV returns Omega(X) = weight * the isotropic total variation of the unknown
// as a rows x cols picture X, which favours pictures with flat regions:
//
//	sum over pixels of sqrt(|X[r+1,c] - X[r,c]|^2 + |X[r,c+1] - X[r,c]|^2)
//
// A difference that would leave the picture is 0. X may be complex.
func TV(weight float64, rows, cols int) Regularizer {
	return totalVariation{weight, matrix{rows: rows, cols: cols}}
}

type totalVariation struct {
	weight float64
	matrix
}

func (r totalVariation) Bind(layout Layout) (Regularizer, error) {
	shape, err := r.resolve("tv", layout)
	if err != nil {
		return nil, err
	}
	return totalVariation{r.weight, shape}, checkWeight("tv", r.weight)
}

// Split states the regulariser as a sum of lengths of the differences, which
// spares the solvers its prox.
func (r totalVariation) Split() (outer Regularizer, inner linop.Operator, norm float64) {
	return groupL1{r.weight, matrix{r.rows * r.cols, 2, r.complex}}, differences(r.matrix), math.Sqrt(8)
}

func (r totalVariation) Value(x []float64) float64 {
	outer, inner, _ := r.Split()
	d := make([]float64, 2*len(x))
	inner.Apply(d, x)
	return outer.Value(d)
}

// Prox solves the dual, min |v - D^T p| over p with lengths of at most t*weight,
// by accelerated projected gradient steps, until the duality gap closes.
func (r totalVariation) Prox(dst, v []float64, t float64) {
	const maxSteps, stepsPerCheck, tolerance = 100_000, 20, 1e-14
	outer, inner, norm := r.Split()
	step := 1 / (norm * norm)
	dual, ahead := make([]float64, 2*len(v)), make([]float64, 2*len(v))
	d, shrunk := make([]float64, 2*len(v)), make([]float64, 2*len(v))
	primal := func(p []float64) {
		inner.Adjoint(dst, p)
		for i, c := range v {
			dst[i] = c - dst[i]
		}
		inner.Apply(d, dst)
	}
	for k, run := 0, 0.0; ; k, run = k+1, run+1 {
		if k%stepsPerCheck == 0 {
			primal(dual)
			if gap := t*outer.Value(d) - kernel.Dot(dual, d); !(gap > tolerance*kernel.Dot(v, v)) || k >= maxSteps {
				return
			}
		}
		primal(ahead)
		kernel.Axpy(ahead, step, d)
		outer.Prox(shrunk, ahead, t)
		progress := 0.0
		for i, last := range dual {
			dual[i] = ahead[i] - shrunk[i]
			progress += (step*d[i] - shrunk[i]) * (dual[i] - last)
			ahead[i] = dual[i] + run/(run+3)*(dual[i]-last)
		}
		if progress < 0 {
			run = 0
		}
	}
}

// differences is the real operator that gives, pixel by pixel, the step to the
// pixel below and then that to the pixel on the right.
type differences matrix

func (differences) IsComplex() bool { return false }

func (d differences) Dims() (rows, cols int) {
	n := d.rows * matrix(d).rowLen()
	return 2 * n, n
}

func (d differences) Apply(dst, x []float64) {
	line := matrix(d).rowLen()
	parts := line / d.cols
	for start := 0; start < len(x); start += line {
		row, below, out := x[start:][:line], x[min(start+line, len(x)-line):][:line], dst[2*start:][:2*line]
		for i, v := range row {
			at := 2*i - i&(parts-1)
			out[at], out[at+parts] = below[i]-v, 0
			if i+parts < line {
				out[at+parts] = row[i+parts] - v
			}
		}
	}
}

func (d differences) Adjoint(dst, u []float64) {
	line := matrix(d).rowLen()
	parts := line / d.cols
	for start := 0; start < len(dst); start += line {
		for i := range line {
			at, sum := 2*(start+i)-i&(parts-1), 0.0
			if start > 0 {
				sum += u[at-2*line]
			}
			if start+line < len(dst) {
				sum -= u[at]
			}
			if i >= parts {
				sum += u[at-parts]
			}
			if i+parts < line {
				sum -= u[at+parts]
			}
			dst[start+i] = sum
		}
	}
}
