package reg

import (
	"math"

	"github.com/anchored/anchored/internal/num/kernel"
)

// GroupL1 returns Omega(X) = weight * the sum of the lengths of the rows of X,
// which favours matrices with few rows that are not zero. X is the unknown as a
// rows x cols matrix. A shape of 0 x 0 stands for the N x K unknown of a link
// with K units.
func GroupL1(weight float64, rows, cols int) Regularizer {
	return groupL1{weight, matrix{rows: rows, cols: cols}}
}

type groupL1 struct {
	weight float64
	matrix
}

func (r groupL1) Bind(layout Layout) (Regularizer, error) {
	shape, err := r.resolve("group-l1", layout)
	if err != nil {
		return nil, err
	}
	return groupL1{r.weight, shape}, checkWeight("group-l1", r.weight)
}

func length(x []float64) float64 { return math.Sqrt(kernel.Dot(x, x)) }

func (r groupL1) Value(x []float64) float64 {
	sum, size := 0.0, r.rowLen()
	for i := 0; i < len(x); i += size {
		sum += length(x[i : i+size])
	}
	return r.weight * sum
}

func (r groupL1) Prox(dst, v []float64, t float64) {
	size := r.rowLen()
	for i := 0; i < len(v); i += size {
		row, keep := v[i:i+size], 0.0
		if l := length(row); l > t*r.weight {
			keep = 1 - t*r.weight/l
		}
		for j, c := range row {
			dst[i+j] = keep * c
		}
	}
}

func (r groupL1) AddCurvature(hessian, v, t []float64) {
	n, size := len(v), r.rowLen()
	for first := 0; first < n; first += size {
		row := v[first : first+size]
		l := length(row)
		for i, c := range row {
			line := hessian[(first+i)*n+first:][:i+1]
			if l <= t[first]*r.weight {
				line[i] += 1 / t[first]
				continue
			}
			bend := r.weight / l
			kernel.Axpy(line, -bend*c/l/l, row[:i+1])
			line[i] += bend
		}
	}
}

func (groupL1) IgnoresSigns() {}
