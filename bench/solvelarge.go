package main

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

func init() {
	register(suite{"solve-large", "noisy programs with thousands of unknowns, to their proof", solveLarge})
}

// largeNoise is the standard deviation of the noise over the mean of y.
const largeNoise = 0.05

func solveLarge(env *harness.Env) error {
	harness.Header("Program", "Status", "Last method", "Iterations", "Passes", "Time")
	for _, c := range []struct {
		name string
		link link.Link
		draw func(*rand.Rand) (linop.Operator, error)
	}{
		{"relu, sparse 70000 x 7000", link.ReLU(), func(rng *rand.Rand) (linop.Operator, error) { return sparseRows(rng, 70_000, 7000, 20) }},
		{"square, 256 x 256 picture, 8 masks", link.Square(), func(rng *rand.Rand) (linop.Operator, error) { return maskedPicture(rng, 256, 8) }},
		{"relu, dense 10000 x 2000", link.ReLU(), func(rng *rand.Rand) (linop.Operator, error) { return denseRows(rng, 10_000, 2000) }},
		{"relu, dense 35000 x 7000", link.ReLU(), func(rng *rand.Rand) (linop.Operator, error) { return denseRows(rng, 35_000, 7000) }},
	} {
		if !env.Wants(c.name) {
			continue
		}
		rng := rand.New(rand.NewPCG(env.Seed, 3))
		op, err := c.draw(rng)
		if err != nil {
			return err
		}
		y, sigma := observeNoisily(rng, op, c.link)
		p := anchored.Problem{Design: op, Link: c.link, Observed: mat.NewVecDense(len(y), y)}
		s, err := anchored.Solve(context.Background(), p, anchored.SolveOptions{Noise: anchored.GaussianNoise(sigma)})
		if err != nil {
			return err
		}
		harness.Row(c.name, s.Status, s.Method, s.Iterations, s.Passes, s.Elapsed)
	}
	return nil
}

func normalValues(rng *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

func denseRows(rng *rand.Rand, rows, cols int) (linop.Operator, error) {
	return linop.FromRows(rows, cols, normalValues(rng, rows*cols))
}

func sparseRows(rng *rand.Rand, rows, cols, each int) (linop.Operator, error) {
	starts, columns := make([]int, rows+1), make([]int, rows*each)
	for i := range columns {
		starts[i/each+1], columns[i] = i+1, rng.IntN(cols)
	}
	return linop.CSR(rows, cols, starts, columns, normalValues(rng, rows*each))
}

func maskedPicture(rng *rand.Rand, side, count int) (linop.Operator, error) {
	masks := make([][]complex128, count)
	for i := range count * side * side {
		masks[i%count] = append(masks[i%count], cmplx.Rect(1, 2*math.Pi*rng.Float64()))
	}
	return linop.CodedDiffraction(side, side, masks)
}

func observeNoisily(rng *rand.Rand, op linop.Operator, g link.Link) (y []float64, sigma float64) {
	rows, cols := op.Dims()
	parts := 1
	if op.IsComplex() {
		parts = 2
	}
	z := make([]float64, rows*parts)
	op.Apply(z, normalValues(rng, cols*parts))
	for m := range rows {
		y = append(y, g.Value(z[m*parts:][:parts]))
	}
	sigma = largeNoise * floats.Sum(y) / float64(rows)
	floats.AddScaled(y, sigma, normalValues(rng, rows))
	return y, sigma
}
