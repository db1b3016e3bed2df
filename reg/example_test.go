package reg_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// ridge is weight |x|^2 / 2.
type ridge struct{ weight float64 }

func (r ridge) Value(x []float64) float64 { return r.weight * floats.Dot(x, x) / 2 }

func (r ridge) Prox(dst, v []float64, t float64) { floats.ScaleTo(dst, 1/(1+t*r.weight), v) }

// The one equation bounds only the first entry. The regulariser settles the second.
func ExampleRegularizer() {
	problem := anchored.Problem{
		Design: linop.Dense(mat.NewDense(1, 2, []float64{1, 0})), Link: link.Square(), Observed: mat.NewVecDense(1, []float64{4}),
		Regularizers: []reg.Regularizer{ridge{0.1}},
	}
	solution, err := anchored.Solve(context.Background(), problem, anchored.SolveOptions{Anchor: anchored.GivenAnchor([]float64{0.6, 0.8})})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.2f\n", solution.Status, solution.X.Flat())
	// Output: optimal [2.00 8.00]
}
