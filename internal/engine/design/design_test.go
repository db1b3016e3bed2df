package design

import (
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

// leastSquares is the RowFunc of the gradient and value of |A x - y|^2.
func leastSquares(y []float64, width int) RowFunc {
	return func(lo, hi int, z, sums []float64) {
		floats.Sub(z, y[lo*width:hi*width])
		sums[0] += floats.Dot(z, z)
	}
}

func TestPass(t *testing.T) {
	onEachDesign(t, func(t *testing.T, f fixture, d *Design) {
		x, y := normals(2, d.Len()), normals(3, d.Rows()*d.Width())
		z, grad, sums, fit := make([]float64, len(y)), slices.Clone(x), []float64{7}, leastSquares(y, d.Width())
		d.Apply(z, x)
		expect(t, "A x", z, product(f.real, x))
		d.Adjoint(grad, y)
		expect(t, "A^T y", grad, product(f.real.T(), y))
		d.Pass(grad, sums, x, fit)
		floats.Sub(z, y)
		expect(t, "the fused gradient", grad, product(f.real.T(), z))
		expect(t, "the sum", sums, []float64{floats.Dot(z, z)})
		d.Pass(nil, sums, nil, func(lo, hi int, _, sums []float64) { sums[0] += float64(hi - lo) })
		if d.Passes() != 3 || int(sums[0]) != d.Rows() {
			t.Errorf("counted %d passes and swept %v of %d rows", d.Passes(), sums[0], d.Rows())
		}
		again := slices.Clone(x)
		if d.Fork(d.Threads()).Pass(again, sums, x, fit); !slices.Equal(again, grad) {
			t.Error("a fork gave other bits")
		}
	})
}

func TestPassDoesNotAllocate(t *testing.T) {
	f := newFixture(matrix.Shape{Rows: 4000, Cols: 10, Complex: true}, Config{2, 1, 1}, 1)
	for _, name := range []string{"dense", "float32", "sparse", "streamed"} {
		d := New(f.operators(0, f.Rows)[name], f.cfg)
		x, grad, sums, fit := normals(2, d.Len()), make([]float64, d.Len()), []float64{0}, leastSquares(normals(3, 2*f.Rows), 2)
		if allocations := testing.AllocsPerRun(20, func() { d.Pass(grad, sums, x, fit) }); allocations > 0 {
			t.Errorf("%s: %v allocations a pass", name, allocations)
		}
	}
}

func TestRowsAndSquares(t *testing.T) {
	onEachDesign(t, func(t *testing.T, f fixture, d *Design) {
		row, m := normals(2, d.Len()), d.Rows()-2
		for c := range d.Width() {
			d.Row(row, m, c)
			expect(t, "a row", row, f.real.RawRowView(m*d.Width()+c))
		}
		for j := range row {
			row[j] = mat.Dot(f.real.ColView(j), f.real.ColView(j))
		}
		if !d.HasRows() && f.Cols > 2*probes {
			if ratio := floats.Sum(d.ColumnSquares()) / floats.Sum(row); math.Abs(ratio-1) > 0.1 {
				t.Errorf("the estimated column squares are %g times the true ones", ratio)
			}
			return
		}
		expect(t, "the column squares", d.ColumnSquares(), row)
		if size := d.Group() * f.RealCols(); d.HasRows() {
			block := f.entries[m*size:][:size]
			expect(t, "a row's square", d.RowSquares()[m:m+1], []float64{floats.Dot(block, block)})
		}
	})
}

func TestRanksAgreeWithOneProcess(t *testing.T) {
	f := newFixture(matrix.Shape{Rows: 50, Cols: 6, Complex: true}, Config{1, 1, 1}, 1)
	x, y, weights := normals(2, 12), normals(3, 100), blocksOfEveryRank(50, 2)
	residual := floats.SubTo(make([]float64, len(y)), product(f.real, x), y)
	for name := range f.operators(0, 1) {
		cluster.Simulate(3, func(ranks cluster.Reducer) {
			lo, hi := cluster.Share(ranks, f.Rows)
			d := New(Distribute(f.operators(lo, hi)[name], ranks), f.cfg)
			grad, sums := make([]float64, d.Len()), []float64{0}
			d.Pass(grad, sums, x, leastSquares(y[2*lo:], 2))
			expect(t, name+" gradient", grad, product(f.real.T(), residual))
			expect(t, name+" sum", sums, []float64{floats.Dot(residual, residual)})
			expect(t, name+" Gram matrix", fullGram(d, weights[4*lo:4*hi]), f.gram(weights, 2))
			expect(t, name+" first column's square", d.ColumnSquares()[:1], f.gram(nil, 2)[:1])
			expect(t, name+" gathered rows", d.Gather(y[2*lo:2*hi]), y)
			if some, none := d.Any(ranks.Rank() == 1), d.Any(false); !some || none || d.FirstRow() != lo || d.TotalRows() != f.Rows {
				t.Errorf("rank %d: votes %v and %v, rows from %d of %d", ranks.Rank(), some, none, d.FirstRow(), d.TotalRows())
			}
		})
	}
}

// exclusive counts the calls that overlap.
type exclusive struct {
	linop.Operator
	running, overlaps atomic.Int32
}

func (e *exclusive) Apply(dst, x []float64) {
	e.overlaps.Add(e.running.Add(1) - 1)
	runtime.Gosched()
	e.Operator.Apply(dst, x)
	e.running.Add(-1)
}

func TestForksTakeTurnsAtAUsersOperator(t *testing.T) {
	op := &exclusive{Operator: linop.Dense(mat.NewDense(3, 2, nil))}
	d := New(op, Config{})
	parallel.For(4, 4, func(int) {
		fork := d.Fork(1)
		for range 500 {
			fork.Apply(make([]float64, 3), make([]float64, 2))
		}
	})
	if n := op.overlaps.Load(); n > 0 {
		t.Errorf("%d calls overlapped", n)
	}
}

func TestCheckFiniteNamesTheEntry(t *testing.T) {
	f := newFixture(matrix.Shape{Rows: 9, Cols: 4}, Config{1, 1, 1}, 1)
	f.entries[6*4+3] = math.Inf(-1)
	for name, op := range f.operators(0, 9) {
		err := New(op, f.cfg).CheckFinite()
		if name != "opaque" && (!errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), "-Inf at row 7, column 4")) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFailedReadReachesTheCaller(t *testing.T) {
	op := &matrix.Streamed[float64]{Shape: matrix.Shape{Rows: 1 << 16, Cols: 4}, WindowRows: 64}
	op.Read = func(_ []float64, first int) error {
		if first > 1<<15 {
			return io.ErrUnexpectedEOF
		}
		return nil
	}
	defer func() {
		if err, _ := recover().(matrix.ReadError); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("the pass ended with %v", err)
		}
	}()
	New(op, Config{Threads: 2}).Pass(nil, nil, make([]float64, 4), nil)
}
