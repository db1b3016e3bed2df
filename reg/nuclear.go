package reg

import (
	"sync"

	"github.com/anchored/anchored/internal/num/singular"
)

// Nuclear returns Omega(X) = weight * the sum of the singular values of X, which
// favours matrices of low rank. X is the unknown as a rows x cols matrix. A
// shape of 0 x 0 stands for the N x K unknown of a link with K units.
func Nuclear(weight float64, rows, cols int) Regularizer {
	return nuclear{weight, matrix{rows: rows, cols: cols}, new(sync.Pool)}
}

type nuclear struct {
	weight float64
	matrix
	spare *sync.Pool // of *nuclearWork
}

type nuclearWork struct {
	*singular.SVD
	room []float64
}

func (r nuclear) Bind(layout Layout) (Regularizer, error) {
	shape, err := r.resolve("nuclear", layout)
	if err != nil {
		return nil, err
	}
	return nuclear{r.weight, shape, new(sync.Pool)}, checkWeight("nuclear", r.weight)
}

// factor decomposes x in buffers that the caller must put back.
func (r nuclear) factor(x []float64) *nuclearWork {
	work, _ := r.spare.Get().(*nuclearWork)
	if work == nil || work.Len() != len(x) {
		shape := singular.Shape{Rows: len(x) / r.rowLen(), Cols: max(1, r.cols), Complex: r.complex}
		work = &nuclearWork{SVD: singular.New(shape)}
	}
	work.Factor(x)
	return work
}

func (r nuclear) Value(x []float64) float64 {
	work := r.factor(x)
	defer r.spare.Put(work)
	sum := 0.0
	for i := range work.Count() {
		sum += work.Value(i)
	}
	return r.weight * sum
}

func (r nuclear) Prox(dst, v []float64, t float64) {
	work := r.factor(v)
	defer r.spare.Put(work)
	work.Shrink(dst, t*r.weight)
}

func (r nuclear) AddCurvature(hessian, v, t []float64) {
	work := r.factor(v)
	defer r.spare.Put(work)
	work.room = work.AddClipDerivative(hessian, t[0]*r.weight, 1/t[0], work.room)
}
