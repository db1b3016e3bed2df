package anchored_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// The equations are y = 2 max(X^T a) + 0.5 |X^T a|, with X and both weights unknown.
func ExampleLift() {
	const equations, columns, units = 100, 2, 2
	rng := rand.New(rand.NewPCG(1, 2))
	a, y := mat.NewDense(equations, columns, nil), mat.NewVecDense(equations, nil)
	for m := range equations {
		a.SetRow(m, []float64{rng.NormFloat64(), rng.NormFloat64()})
		first, second := 0.6*a.At(m, 0), 0.8*a.At(m, 1)
		y.SetVec(m, 2*max(first, second)+0.5*math.Hypot(first, second))
	}

	lifting, err := anchored.Lift([]link.Link{link.Max(units), link.Abs()}, columns, units)
	if err != nil {
		log.Fatal(err)
	}
	problem := anchored.Problem{Design: linop.Dense(a), Link: lifting.Link(), Observed: y, Regularizers: []reg.Regularizer{lifting.Nuclear(0.5)}}
	estimate, err := anchored.Fit(context.Background(), problem, anchored.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	factors, err := lifting.Factor(estimate.X)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: the weights are %.3f, and the largest entry of X is %.3f\n", estimate.Verdict, factors.Weights, mat.Max(factors.X))
	// Output: exact: the weights are [2.000 0.500], and the largest entry of X is 0.800
}
