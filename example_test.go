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

// measure returns a Gaussian design, and f of its product with x.
func measure(rows int, x []float64, f func(z float64) float64) (*mat.Dense, *mat.VecDense) {
	rng := rand.New(rand.NewPCG(1, 1))
	a, y := mat.NewDense(rows, len(x), nil), mat.NewVecDense(rows, nil)
	a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
	for m := range rows {
		y.SetVec(m, f(mat.Dot(a.RowView(m), mat.NewVecDense(len(x), x))))
	}
	return a, y
}

// ReLU regression with the automatic anchor.
func ExampleSolve() {
	a, y := measure(60, []float64{1, -2, 0.5}, func(z float64) float64 { return max(z, 0) })

	problem := anchored.Problem{Design: linop.Dense(a), Link: link.ReLU(), Observed: y}
	s, err := anchored.Solve(context.Background(), problem, anchored.SolveOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.3f\n", s.Status, s.X.Flat())
	// Output: optimal [1.000 -2.000 0.500]
}

// With fewer equations than unknowns the program is unbounded, until a regulariser bounds it.
func ExampleSolve_sparse() {
	x := make([]float64, 200)
	x[3], x[70] = 2, -1
	a, y := measure(120, x, math.Abs)
	guess := make([]float64, 200)
	guess[3], guess[70], guess[9] = 1, -1, 0.3

	problem := anchored.Problem{Design: linop.Dense(a), Link: link.Abs(), Observed: y}
	for _, weight := range []float64{0, 0.3} {
		problem.Regularizers = []reg.Regularizer{reg.L1(weight)}
		s, err := anchored.Solve(context.Background(), problem, anchored.SolveOptions{Anchor: anchored.GivenAnchor(guess)})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %.3f %.3f\n", s.Status, s.X.Flat()[3], s.X.Flat()[70])
	}
	// Output:
	// unbounded 0.000 0.000
	// optimal 2.000 -1.000
}

// runningSum is an operator that stores no matrix: entry m of A x is x[0] + ... + x[m].
type runningSum int

func (n runningSum) Dims() (rows, cols int) { return int(n), int(n) }
func (runningSum) IsComplex() bool          { return false }

func (runningSum) Apply(dst, x []float64) {
	sum := 0.0
	for m := range dst {
		sum += x[m]
		dst[m] = sum
	}
}

func (runningSum) Adjoint(dst, u []float64) {
	sum := 0.0
	for j := len(dst) - 1; j >= 0; j-- {
		sum += u[j]
		dst[j] = sum
	}
}

// Growth rates from sizes, through an operator of your own.
func ExampleSolve_operator() {
	if err := linop.DotTest(runningSum(3), 1e-12); err != nil {
		log.Fatal(err)
	}
	sizes := mat.NewVecDense(3, []float64{math.Exp(0.1), math.Exp(0.4), math.Exp(0.2)})

	problem := anchored.Problem{Design: runningSum(3), Link: link.Exp(), Observed: sizes}
	s, err := anchored.Solve(context.Background(), problem, anchored.SolveOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.3f\n", s.Status, s.X.Flat())
	// Output: optimal [0.100 0.300 -0.200]
}

// squaredHinge is the link max(z, 0)^2 / 2.
type squaredHinge struct{}

func (squaredHinge) Traits() link.Traits          { return link.Traits{Name: "squared hinge", Degree: 2} }
func (squaredHinge) Value(z []float64) float64    { return math.Pow(max(z[0], 0), 2) / 2 }
func (squaredHinge) Subgradient(dst, z []float64) { dst[0] = max(z[0], 0) }

func (squaredHinge) Prox(dst, v []float64, t float64) { dst[0] = min(v[0], v[0]/(1+t)) }

func (squaredHinge) Conjugate(s []float64) float64 {
	if s[0] < -1e-9 {
		return math.Inf(1)
	}
	return s[0] * s[0] / 2
}

// A link of your own.
func ExampleSolve_link() {
	a, y := measure(60, []float64{1, -2, 0.5}, func(z float64) float64 { return squaredHinge{}.Value([]float64{z}) })

	problem := anchored.Problem{Design: linop.Dense(a), Link: squaredHinge{}, Observed: y}
	s, err := anchored.Solve(context.Background(), problem, anchored.SolveOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.3f\n", s.Status, s.X.Flat())
	// Output: optimal [1.000 -2.000 0.500]
}
