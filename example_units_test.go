package anchored_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// twoUnits observes g(X^T a) at 100 Gaussian rows a, where X has the columns
// (1, 2, -1) and (-2, 1, 3).
func twoUnits(g link.Link) anchored.Problem {
	const rows = 100
	rng := rand.New(rand.NewPCG(1, 2))
	entries, y := make([]float64, 3*rows), mat.NewVecDense(rows, nil)
	for m := range rows {
		a := entries[3*m:][:3]
		a[0], a[1], a[2] = rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
		y.SetVec(m, g.Value([]float64{a[0] + 2*a[1] - a[2], -2*a[0] + a[1] + 3*a[2]}))
	}
	design, err := linop.FromRows(rows, 3, entries)
	if err != nil {
		log.Fatal(err)
	}
	return anchored.Problem{Design: design, Link: g, Observed: y}
}

// printUnits sorts two units, since the data do not determine their order.
func printUnits(x []float64) {
	units := [][]float64{{x[0], x[2], x[4]}, {x[1], x[3], x[5]}}
	slices.SortFunc(units, slices.Compare)
	fmt.Printf("%.3f\n", units)
}

// A network of two ReLU units is recovered from its outputs.
func ExampleFit_network() {
	g, err := link.Network(link.ReLU(), []float64{1, 1})
	if err != nil {
		log.Fatal(err)
	}
	estimate, err := anchored.Fit(context.Background(), twoUnits(g), anchored.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(estimate.Verdict)
	printUnits(estimate.X.Flat())
	// Output:
	// exact
	// [[-2.000 1.000 3.000] [1.000 2.000 -1.000]]
}

// One convex program recovers X from max(z) + 0.2 |z|^2, where z = X^T a.
func ExampleSolve_sum() {
	g, err := link.Sum([]link.Link{link.Max(2), link.Square()}, []float64{1, 0.2})
	if err != nil {
		log.Fatal(err)
	}
	solution, err := anchored.Solve(context.Background(), twoUnits(g), anchored.SolveOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(solution.Status)
	printUnits(solution.X.Flat())
	// Output:
	// optimal
	// [[-2.000 1.000 3.000] [1.000 2.000 -1.000]]
}

// Fit chooses the number of pieces, up to the link's 6, and the sharpness. In logs,
// power = v^3 + 1/v is a logsumexp of two pieces with sharpness 1.
func ExampleFit_surrogate() {
	const rows = 60
	var entries, logPower []float64
	for m := range rows {
		v := 0.1 * float64(m+1)
		entries, logPower = append(entries, 1, math.Log(v)), append(logPower, math.Log(v*v*v+1/v))
	}
	design, err := linop.FromRows(rows, 2, entries)
	if err != nil {
		log.Fatal(err)
	}
	largest, err := link.LogSumExp(6, 10)
	if err != nil {
		log.Fatal(err)
	}
	p := anchored.Problem{Design: design, Link: largest, Observed: mat.NewVecDense(rows, logPower)}
	estimate, err := anchored.Fit(context.Background(), p, anchored.FitOptions{AutoUnits: true, FitSharpness: true})
	if err != nil {
		log.Fatal(err)
	}
	units := estimate.Link.Traits().Units
	sharpness := estimate.Link.(interface{ Sharpness() float64 }).Sharpness()
	exponents := slices.Sorted(slices.Values(estimate.X.Flat()[units:]))
	fmt.Printf("%d pieces, sharpness %.3f, exponents %.3f\n", units, sharpness, exponents)
	// Output: 2 pieces, sharpness 1.000, exponents [-1.000 3.000]
}
