package anchored_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
)

// The equations are f_m(x) = |B_m x|, for 200 matrices of 3 x 50.
func ExampleOracle() {
	const equations, unknowns = 200, 50
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = rng.NormFloat64()
		}
		return v
	}
	b, truth := mat.NewDense(3*equations, unknowns, draw(3*equations*unknowns)), draw(unknowns)

	norm := func(slope []float64, m int, x []float64) (float64, error) {
		squares := 0.0
		for row := 3 * m; row < 3*m+3; row++ {
			z := floats.Dot(b.RawRowView(row), x)
			floats.AddScaled(slope, z, b.RawRowView(row))
			squares += z * z
		}
		if squares > 0 { // at the corner, 0 is a subgradient
			floats.Scale(1/math.Sqrt(squares), slope)
		}
		return math.Sqrt(squares), nil
	}
	y := mat.NewVecDense(equations, nil)
	for m := range equations {
		value, _ := norm(make([]float64, unknowns), m, truth)
		y.SetVec(m, value)
	}

	problem := anchored.Problem{Oracle: &anchored.Oracle{Dim: unknowns, At: norm}, Observed: y}
	solution, err := anchored.Solve(context.Background(), problem, anchored.SolveOptions{})
	if err != nil {
		log.Fatal(err)
	}
	x := solution.X.Flat()
	floats.Scale(math.Copysign(1, floats.Dot(x, truth)), x) // a norm cannot see the sign
	fmt.Println(solution.Status, "and recovered:", floats.Distance(x, truth, 2) < 1e-5)
	// Output: optimal and recovered: true
}

// A robot measures its distance to the nearest point of each of several boxes.
// Each distance is convex in the position, and no link of a linear map gives them all.
func ExampleOracle_distances() {
	boxes := []struct{ low, high [3]float64 }{
		{[3]float64{0, 0, 0}, [3]float64{1, 2, 1}},
		{[3]float64{6, 0, 0}, [3]float64{9, 1, 3}},
		{[3]float64{0, 7, 0}, [3]float64{2, 8, 2}},
		{[3]float64{7, 8, 4}, [3]float64{8, 9, 6}},
		{[3]float64{0, 0, 7}, [3]float64{9, 9, 8}},
		{[3]float64{5, 6, 0}, [3]float64{6, 7, 1}},
	}
	distance := func(slope []float64, m int, x []float64) (float64, error) {
		for i, c := range x {
			slope[i] = c - min(max(c, boxes[m].low[i]), boxes[m].high[i])
		}
		length := floats.Norm(slope, 2)
		if length > 0 {
			floats.Scale(1/length, slope)
		}
		return length, nil
	}
	measured := mat.NewVecDense(len(boxes), []float64{3.01, 4.23, 3.17, 5.99, 4.99, 2.99})

	problem := anchored.Problem{Oracle: &anchored.Oracle{Dim: 3, At: distance}, Observed: measured}
	estimate, err := anchored.Fit(context.Background(), problem, anchored.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %.1f\n", estimate.Verdict, estimate.X.Flat())
	// Output: plausible: [3.0 4.0 2.0]
}
