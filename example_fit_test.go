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
)

// Real phase retrieval, in which two of the observations are spoiled.
func ExampleFit() {
	random := rand.New(rand.NewPCG(1, 2))
	a := mat.NewDense(40, 3, nil)
	a.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, a)
	var y mat.VecDense
	y.MulVec(a, mat.NewVecDense(3, []float64{3, -1, 2}))
	y.MulElemVec(&y, &y)
	y.SetVec(7, 0)
	y.SetVec(21, 500)

	problem := anchored.Problem{Design: linop.Dense(a), Link: link.Square(), Observed: &y}
	estimate, err := anchored.Fit(context.Background(), problem, anchored.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.4f, without rows %v\n", estimate.Verdict, estimate.X.Flat(), estimate.Outliers)
	// Output: exact [3.0000 -1.0000 2.0000], without rows [7 21]
}

// Poisson regression of counts on an intercept and a dose.
func ExampleFit_poisson() {
	problem := anchored.Problem{
		Design:   linop.Dense(mat.NewDense(6, 2, []float64{1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1})),
		Link:     link.Exp(),
		Observed: mat.NewVecDense(6, []float64{0, 3, 3, 5, 6, 7}),
	}
	estimate, err := anchored.Fit(context.Background(), problem, anchored.FitOptions{Regression: true, Errors: anchored.ErrorsModel})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.3f ± %.3f\n", estimate.Verdict, estimate.X.Flat(), estimate.StdErr.Flat())
	// Output: plausible [0.693 1.099] ± [0.408 0.471]
}

// Probit regression, whose mean function is log-concave.
func ExampleFit_ownMeanFunction() {
	probit := link.LogConcave(link.Mean{Name: "probit", At: func(z float64) (value, slope float64) {
		return math.Erfc(-z/math.Sqrt2) / 2, math.Exp(-z*z/2) / math.Sqrt(2*math.Pi)
	}})
	problem := anchored.Problem{
		Design:   linop.Dense(mat.NewDense(8, 2, []float64{1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1})),
		Link:     probit,
		Observed: mat.NewVecDense(8, []float64{0, 0, 0, 1, 0, 1, 1, 1}),
	}
	estimate, err := anchored.Fit(context.Background(), problem, anchored.FitOptions{Noise: anchored.NoiseBinomial})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.3f\n", estimate.Verdict, estimate.X.Flat())
	// Output: plausible [-0.674 1.349]
}

// Two problems on one design.
func ExampleFitColumns() {
	problem := anchored.Problem{
		Design:   linop.Dense(mat.NewDense(4, 2, []float64{1, 0, 0, 1, 1, 1, 1, -2})),
		Link:     link.Abs(),
		Observed: mat.NewDense(4, 2, []float64{2.1, 3.7, 1.3, 0.6, 3.4, 3.1, 0.5, 4.9}),
	}
	estimates, err := anchored.FitColumns(context.Background(), problem, anchored.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, estimate := range estimates {
		fmt.Printf("%s %.2f\n", estimate.Verdict, estimate.X.Flat())
	}
	// Output:
	// exact [2.10 1.30]
	// exact [3.70 -0.60]
}
