package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/internal/operator/matrix"
)

func init() {
	register(suite{"gram", "Gram matrices and Cholesky factors against OpenBLAS", runGram})
}

// gramSpan is how long each side repeats a case.
const gramSpan = 700 * time.Millisecond

// gramCase is A^T W A, where W is the identity if rank is 0, and otherwise has a
// block of that rank for each equation.
type gramCase struct {
	kind string
	matrix.Shape
	units, rank int
}

var gramCases = []gramCase{
	{"real", matrix.Shape{Rows: 3000, Cols: 300}, 1, 0},
	{"real", matrix.Shape{Rows: 20000, Cols: 1000}, 1, 0},
	{"real, weighted", matrix.Shape{Rows: 1600, Cols: 200}, 1, 1},
	{"real, weighted", matrix.Shape{Rows: 5000, Cols: 500}, 1, 1},
	{"real, weighted", matrix.Shape{Rows: 20000, Cols: 1000}, 1, 1},
	{"real", matrix.Shape{Rows: 200000, Cols: 50}, 1, 0},
	{"real", matrix.Shape{Rows: 1000000, Cols: 10}, 1, 0},
	{"complex", matrix.Shape{Rows: 1600, Cols: 200, Complex: true}, 1, 0},
	{"complex", matrix.Shape{Rows: 8000, Cols: 1000, Complex: true}, 1, 0},
	{"complex, 2 x 2 weights", matrix.Shape{Rows: 1600, Cols: 200, Complex: true}, 1, 2},
	{"8 units, 8 x 8 weights", matrix.Shape{Rows: 5000, Cols: 20}, 8, 8},
	{"4 units, weights of rank 1", matrix.Shape{Rows: 5000, Cols: 100}, 4, 1},
}

var choleskySizes = []int{100, 200, 400, 1000, 2000, 4000}

func runGram(env *harness.Env) error {
	fmt.Print("For weights, OpenBLAS is given the rows with the weights' factors already applied.\n\n")
	harness.Header("Work", "anchored", "OpenBLAS", "Ratio")
	rng := rand.New(rand.NewPCG(env.Seed, 0))
	var err error
	for _, c := range gramCases {
		if name := fmt.Sprintf("Gram, %s, %d x %d", c.kind, c.Rows, c.Cols); env.Wants(name) {
			err = errors.Join(err, c.compare(env, rng, name))
		}
	}
	for _, n := range choleskySizes {
		if name := fmt.Sprint("Cholesky, ", n); env.Wants(name) {
			err = errors.Join(err, compareCholesky(env, rng, name, n))
		}
	}
	return err
}

func (c gramCase) compare(env *harness.Env, rng *rand.Rand, name string) error {
	d := design.New(passCase{Shape: c.Shape}.operator(rng), design.Config{Units: c.units})
	gram := make([]float64, d.Len()*d.Len())
	routine, rows, cols := "dsyrk", c.Rows*max(c.rank, 1), d.Len()
	var weights []float64
	if width := d.Width(); c.rank > 0 {
		weights = make([]float64, c.Rows*width*width)
		for block := range slices.Chunk(weights, width*width) {
			factor := linalg.ByRows(uniforms[float64](rng, width*c.rank), width, c.rank)
			linalg.Gemm(linalg.ByRows(block, width, width), 1, factor, factor.T(), 1)
		}
	} else if c.Complex {
		routine, cols = "zherk", c.Cols
	}
	least := leastTime(func() {}, func() { d.Gram(gram, weights) })
	return againstOpenBLAS(env, name, least, routine, rows, cols)
}

func compareCholesky(env *harness.Env, rng *rand.Rand, name string, n int) error {
	a, factor, definite := uniforms[float64](rng, n*n), make([]float64, n*n), true
	for i := range n {
		a[i*n+i] = float64(n)
	}
	least := leastTime(func() { copy(factor, a) }, func() { definite = linalg.Cholesky(factor, n, 0) })
	if !definite {
		return fmt.Errorf("%s failed", name)
	}
	return againstOpenBLAS(env, name, least, "dpotrf", n, n)
}

// leastTime repeats work for gramSpan, each time after prepare, which is not timed.
func leastTime(prepare, work func()) time.Duration {
	least := time.Hour
	for began := time.Now(); time.Since(began) < gramSpan; {
		prepare()
		least = min(least, harness.Time(1, work))
	}
	return least
}

func againstOpenBLAS(env *harness.Env, name string, ours time.Duration, routine string, rows, cols int) error {
	var seconds float64
	if _, err := env.Python(&seconds, "openblas.py", routine, strconv.Itoa(rows), strconv.Itoa(cols), fmt.Sprint(gramSpan.Seconds())); err != nil {
		return err
	}
	harness.Row(name, ours, harness.Seconds(seconds), ours.Seconds()/seconds)
	return nil
}
