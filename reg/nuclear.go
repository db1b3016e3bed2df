package reg

import (
	"sync"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/singular"
)

// Nuclear returns Omega(X) = weight * the sum of the singular values of X, which
// favours matrices of low rank. X is the unknown as a rows x cols matrix. A
// shape of 0 x 0 stands for the N x K unknown of a link with K units.
func Nuclear(weight float64, rows, cols int) Regularizer {
	return nuclear{weight: weight, matrix: matrix{rows: rows, cols: cols}, spare: new(sync.Pool)}
}

type nuclear struct {
	weight float64
	matrix
	spare *sync.Pool // of *nuclearWork
	stop  halt.Signal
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
	return nuclear{r.weight, shape, new(sync.Pool), r.stop}, checkWeight("nuclear", r.weight)
}

// Until returns the regulariser with a signal that abandons a long decomposition.
func (r nuclear) Until(stop halt.Signal) Regularizer {
	r.stop = stop
	return r
}

// borrow returns buffers for decomposing x, which the caller must put back.
func (r nuclear) borrow(x []float64) *nuclearWork {
	work, _ := r.spare.Get().(*nuclearWork)
	if work == nil || work.Len() != len(x) {
		shape := singular.Shape{Rows: len(x) / r.rowLen(), Cols: max(1, r.cols), Complex: r.complex}
		work = &nuclearWork{SVD: singular.New(shape)}
	}
	work.Stop = r.stop
	return work
}

func (r nuclear) Value(x []float64) float64 {
	work := r.borrow(x)
	defer r.spare.Put(work)
	work.Measure(x)
	sum := 0.0
	for i := range work.Count() {
		sum += work.Value(i)
	}
	return r.weight * sum
}

func (r nuclear) Prox(dst, v []float64, t float64) {
	work := r.borrow(v)
	defer r.spare.Put(work)
	work.Factor(v)
	work.Shrink(dst, t*r.weight)
}

func (r nuclear) AddCurvature(hessian, v, t []float64) {
	work := r.borrow(v)
	defer r.spare.Put(work)
	work.Factor(v)
	work.room = work.AddClipDerivative(hessian, t[0]*r.weight, 1/t[0], work.room)
}
