package anchored

import (
	"fmt"

	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
)

// DiagonalAnchor is section 3.1's diagonal thresholding for an x with the given
// number of non-zero entries: the top eigenvector of the Hessian recipe, on the
// entries where its diagonal is largest.
//
// For a monotone link (3.5) holds the gradient, not the Hessian. This and the
// other sparse anchors then give its exact solution, the gradient's largest entries.
func DiagonalAnchor(sparsity int) Anchor { return sparseAnchor("diagonal", pursuit.Diagonal, sparsity) }

// RelaxationAnchor takes the entries from section 3.1's mixed nuclear and l1
// relaxation. It refuses an unknown of more than 2000 reals.
func RelaxationAnchor(sparsity int) Anchor {
	return sparseAnchor("relaxation", pursuit.Relaxation, sparsity)
}

// ExhaustiveAnchor solves (3.5) by trying every support. It refuses more than
// about ten million of them.
func ExhaustiveAnchor(sparsity int) Anchor {
	return sparseAnchor("exhaustive", pursuit.Exhaustive, sparsity)
}

// SparseAnchor grows a support from each of the largest entries of the Hessian's
// diagonal, and keeps the best. It needs fewer equations than [DiagonalAnchor].
func SparseAnchor(sparsity int) Anchor { return sparseAnchor("sparse", pursuit.Columns, sparsity) }

func sparseAnchor(name string, recipe pursuit.Recipe, sparsity int) Anchor {
	return Anchor{name: fmt.Sprintf("%s, %d entries", name, sparsity), build: func(m *monitor.Monitor, e *problem.Equations, _ int) ([]float64, error) {
		return pursuit.Anchor(m, e, recipe, sparsity)
	}}
}
