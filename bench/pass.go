package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

func init() {
	register(suite{"pass", "one fused pass against a streaming read of as many bytes", runPass})
}

// passCase is a stored design. It is sparse if it has perRow entries in each row.
type passCase struct {
	kind string
	matrix.Shape
	units, perRow int
	single        bool
}

var passCases = []passCase{
	{kind: "real", Shape: matrix.Shape{Rows: 50000, Cols: 1000}},
	{kind: "real", Shape: matrix.Shape{Rows: 500000, Cols: 100}},
	{kind: "real", Shape: matrix.Shape{Rows: 3000000, Cols: 10}},
	{kind: "real", Shape: matrix.Shape{Rows: 2500, Cols: 20000}},
	{kind: "complex", Shape: matrix.Shape{Rows: 8000, Cols: 1000, Complex: true}},
	{kind: "complex", Shape: matrix.Shape{Rows: 100000, Cols: 200, Complex: true}},
	{kind: "float32", Shape: matrix.Shape{Rows: 100000, Cols: 1000}, single: true},
	{kind: "complex float32", Shape: matrix.Shape{Rows: 40000, Cols: 1000, Complex: true}, single: true},
	{kind: "3 units", Shape: matrix.Shape{Rows: 200000, Cols: 200}, units: 3},
	{kind: "8 units", Shape: matrix.Shape{Rows: 200000, Cols: 200}, units: 8},
	{kind: "sparse, 20 a row", Shape: matrix.Shape{Rows: 1000000, Cols: 2000}, perRow: 20},
	{kind: "sparse, 200 a row", Shape: matrix.Shape{Rows: 100000, Cols: 2000}, perRow: 200},
	{kind: "complex, in cache", Shape: matrix.Shape{Rows: 1600, Cols: 200, Complex: true}},
	{kind: "real, in cache", Shape: matrix.Shape{Rows: 3000, Cols: 300}},
	{kind: "real, in cache", Shape: matrix.Shape{Rows: 400, Cols: 50}},
}

func (c passCase) name() string { return fmt.Sprintf("%s, %d x %d", c.kind, c.Rows, c.Cols) }

// uniforms is faster than drawing normal values, and the time of a product does not depend on them.
func uniforms[T kernel.Float](rng *rand.Rand, n int) []T {
	values := pages.Make[T](n)
	for i := range values {
		values[i] = T(rng.Float32() - 0.5)
	}
	return values
}

func (c passCase) operator(rng *rand.Rand) linop.Operator {
	switch {
	case c.single:
		return &matrix.Dense[float32]{Shape: c.Shape, Data: uniforms[float32](rng, c.Rows*c.RealCols())}
	case c.perRow == 0:
		return &matrix.Dense[float64]{Shape: c.Shape, Data: uniforms[float64](rng, c.Rows*c.RealCols())}
	}
	starts, columns, gap := make([]int, c.Rows+1), make([]int, c.Rows*c.perRow), c.Cols/c.perRow
	for i := range columns {
		starts[i/c.perRow+1], columns[i] = i+1, i%c.perRow*gap+rng.IntN(gap)
	}
	return matrix.NewSparse(c.Shape, starts, columns, uniforms[float64](rng, len(columns)*c.Parts()))
}

// leastSquaresPass returns a call that finds the gradient of |A x - y|^2.
func leastSquaresPass(rng *rand.Rand, d *design.Design) func() {
	x, grad, y := uniforms[float64](rng, d.Len()), make([]float64, d.Len()), uniforms[float64](rng, d.Rows()*d.Width())
	residual := func(lo, hi int, z, _ []float64) { kernel.Axpy(z, -1, y[lo*d.Width():hi*d.Width()]) }
	return func() { d.Pass(grad, nil, x, residual) }
}

// streamingRead returns a call that sums the squares of that many bytes, on all cores.
func streamingRead(rng *rand.Rand, bytes int) func() {
	data, threads, pool := uniforms[float64](rng, bytes/8), parallel.Threads(0), parallel.NewPool(0)
	read := func(i int) {
		lo, hi := parallel.Split(len(data), threads, i)
		kernel.Dot(data[lo:hi], data[lo:hi])
	}
	return func() { pool.Run(threads, read) }
}

// typicalPair times the calls in turn for a while, and returns the pair with the
// median ratio. On a shared host the speed of memory drifts from second to second.
func typicalPair(span time.Duration, first, second func()) (time.Duration, time.Duration) {
	const burst = 3
	var pairs [][2]time.Duration
	for began := time.Now(); time.Since(began) < span; {
		pairs = append(pairs, [2]time.Duration{harness.Time(burst, first), harness.Time(burst, second)})
	}
	slices.SortFunc(pairs, func(p, q [2]time.Duration) int { return cmp.Compare(p[0]*q[1], q[0]*p[1]) })
	return pairs[len(pairs)/2][0], pairs[len(pairs)/2][1]
}

func runPass(env *harness.Env) error {
	fmt.Printf("%s, %d threads. The bytes are the design's and the observations'.\n\n", kernel.Instructions(), parallel.Threads(0))
	harness.Header("Design", "MB", "Pass", "Read", "GB/s of the pass", "Share of the read's speed")
	rng := rand.New(rand.NewPCG(env.Seed, 0))
	for _, c := range passCases {
		if !env.Wants(c.name()) {
			continue
		}
		op := c.operator(rng)
		d := design.New(op, design.Config{Units: c.units})
		bytes := c.Rows * (op.(matrix.Stored).RowBytes() + 8*d.Width())
		pass, read := typicalPair(2*time.Second, leastSquaresPass(rng, d), streamingRead(rng, bytes))
		harness.Row(c.name(), float64(bytes)/1e6, pass, read, float64(bytes)/float64(pass), fmt.Sprintf("%.0f%%", 100*float64(read)/float64(pass)))
		debug.FreeOSMemory()
	}
	return nil
}
