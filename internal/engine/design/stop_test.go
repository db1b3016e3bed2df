package design

import (
	"testing"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// Only the last rank hears the stop, and all must abandon the same work.
func TestLongWorkIsAbandonedOnAllRanks(t *testing.T) {
	if testing.Short() {
		t.Skip("only long work can be stopped")
	}
	const rows, n = 1000, 1600
	large := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: n}, Data: normals(1, rows*n)}
	for size := 1; size <= 2; size++ {
		cluster.Simulate(size, func(ranks cluster.Reducer) {
			d := New(Distribute(large.Part(cluster.Share(ranks, rows)), ranks), Config{Threads: 1})
			d.StopWhen(func() bool { return ranks.Rank() == size-1 })
			square := make([]float64, n*n)
			if halt.Try(func() { d.Fork(1).Gram(square, nil) }) {
				t.Errorf("rank %d of %d finished the Gram matrix", ranks.Rank(), size)
			}
			clear(square)
			for i := range n {
				square[i*n+i] = 4
			}
			if halt.Try(func() { d.Cholesky(square, n) }) {
				t.Errorf("rank %d of %d finished the factor", ranks.Rank(), size)
			}
			few := d.Sibling(Distribute(large.Part(0, 10), ranks), Config{})
			if !halt.Try(func() { few.Gram(square, nil) }) {
				t.Errorf("rank %d of %d abandoned a short sum", ranks.Rank(), size)
			}
		})
	}
}
