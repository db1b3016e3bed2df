package basis_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/operator/matrix"
)

const rows = 90

func table(cols int, isComplex bool, fill func(row []float64, m int)) *matrix.Dense[float64] {
	a := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: cols, Complex: isComplex}}
	rng, n := rand.New(rand.NewPCG(1, 2)), a.RealCols()
	for m := range rows {
		for range n {
			a.Data = append(a.Data, rng.NormFloat64())
		}
		fill(a.Data[m*n:], m)
	}
	return a
}

func powers(row []float64, m int) {
	for j := range row {
		row[j] = math.Pow(-3-6*float64(m)/rows, float64(j))
	}
}

func rationalDot(x, y []float64) float64 {
	sum := new(big.Rat)
	for i, c := range x {
		term := new(big.Rat).SetFloat64(c)
		sum.Add(sum, term.Mul(term, new(big.Rat).SetFloat64(y[i])))
	}
	value, _ := sum.Float64()
	return value
}

type opaque struct{ matrix.Operator }

func TestBasisIsOrthonormalAndExact(t *testing.T) {
	for name, c := range map[string]struct {
		a         *matrix.Dense[float64]
		dependent []int
	}{
		"powers":      {a: table(11, false, powers)},
		"time":        {a: table(3, false, func(r []float64, m int) { r[0], r[2] = 1.7e9+1e-5*float64(m), 1 })},
		"near twins":  {a: table(4, false, func(r []float64, _ int) { r[1], r[3] = 1e-30*(r[0]+1e-13*r[1]), 1e40*r[3] })},
		"complex":     {a: table(3, true, func(r []float64, _ int) { r[4], r[5] = -r[1]+1e-9*r[4], r[0]+1e-9*r[5] })},
		"sum":         {table(5, false, func(r []float64, _ int) { r[2], r[3] = 0.1*r[0]+r[1]/3, 0 }), []int{2, 3}},
		"dummy trap":  {table(3, false, func(r []float64, m int) { r[0], r[1], r[2] = float64(m%2), float64(1-m%2), 1 }), []int{1}},
		"time, twice": {table(4, false, func(r []float64, m int) { r[0], r[1], r[2] = 1, 1.7e9+float64(m), float64(m) }), []int{2}},
	} {
		a := design.New(c.a, design.Config{})
		b := basis.Quick(a, basis.Options{})
		if b == nil || !slices.Equal(b.Dependent, c.dependent) {
			t.Fatalf("%s: the basis is %+v, want the dependent columns %v", name, b, c.dependent)
		}
		n, w := a.Len(), a.Width()
		gram, given, q, x := make([]float64, n*n), make([]float64, n), make([]float64, n), make([]float64, n)
		b.Design.Gram(gram, nil)
		for k := range n {
			if slices.Contains(c.dependent, k/w) {
				continue
			}
			if gram[k*n+k]--; floats.Norm(gram[k*n:][:k+1], 2) > 1e-6 && b.Condition < 1e9 || floats.Norm(gram[k*n:][:k+1], 2) > 0.05 {
				t.Errorf("%s: row %d of Q^T Q - I is %v", name, k, gram[k*n:][:k+1])
			}
			clear(x)
			x[k] = 1
			b.Point(x, x)
			for i := range rows * w {
				a.Row(given, i/w, i%w)
				if b.Design.Row(q, i/w, i%w); math.Abs(q[k]-rationalDot(given, x)) > 1e-14 {
					t.Fatalf("%s: Q holds %v where A T is %v", name, q[k], rationalDot(given, x))
				}
			}
		}
	}
}

func TestMapsAgreeWithTheDesign(t *testing.T) {
	dense := table(4, false, func(r []float64, _ int) { r[0], r[3] = r[0]+1e6, 1 })
	fixed := []bool{false, false, true, false, false, false, false, false}
	for _, op := range []matrix.Operator{dense, opaque{dense}} {
		a := design.New(op, design.Config{Units: 2})
		b := basis.Of(a, basis.Options{Fixed: fixed, RowWeights: slices.Repeat([]float64{0, 1, 4}, rows/3)})
		v, x, back := []float64{1, 2, 0, 4, 5, 6, 7, 8}, make([]float64, 8), make([]float64, 8)
		z, want := make([]float64, 2*rows), make([]float64, 2*rows)
		b.Point(x, v)
		b.Design.Apply(z, v)
		basis.Apply(a, want, x)
		if b.Coordinates(back, x); x[2] != 0 || !floats.EqualApprox(z, want, 1e-8) || !floats.EqualApprox(back, v, 1e-8) {
			t.Errorf("v = %v gives x = %v and back %v", v, x, back)
		}
		a.Adjoint(x, z)
		b.Design.Adjoint(v, z)
		if b.Gradient(back, x); !floats.EqualApprox(back, v, 1e-7) {
			t.Errorf("the gradient is %v, want %v", back, v)
		}
		if b.GivenGradient(back, v); !floats.EqualApprox(back, x, 1e-7) {
			t.Errorf("the given gradient is %v, want %v", back, x)
		}
	}
}

func TestSoundColumnsNeedNoBasis(t *testing.T) {
	a := design.New(table(5, false, func(r []float64, _ int) { r[0], r[1] = 1e20*r[0], 1e-20*r[1] }), design.Config{})
	if b := basis.Quick(a, basis.Options{}); b != nil || a.Passes() > 0 {
		t.Errorf("the basis is %v, after %d passes", b, a.Passes())
	}
}

func TestAQuickLookKeepsToTheMemoryLimit(t *testing.T) {
	const tall, cols = 4000, 200
	twins, rng := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: tall, Cols: cols}}, rand.New(rand.NewPCG(1, 2))
	for i := range tall * cols {
		if twins.Data = append(twins.Data, rng.NormFloat64()); i%cols == 1 {
			twins.Data[i] = twins.Data[i-1] + 1e-6*twins.Data[i]
		}
	}
	a := design.New(twins, design.Config{})
	if basis.Quick(a, basis.Options{}) == nil {
		t.Fatal("the twin columns went unseen")
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(8 * len(twins.Data))))
	if basis.Quick(a, basis.Options{}) != nil {
		t.Error("the look was taken with no room for it")
	}
}

func TestRanksShareOneBasis(t *testing.T) {
	whole := table(6, false, powers)
	want := basis.Of(design.New(whole, design.Config{}), basis.Options{}).Matrix()
	cluster.Simulate(3, func(r cluster.Reducer) {
		a := design.New(design.Distribute(whole.Part(cluster.Share(r, rows)), r), design.Config{})
		if got := basis.Of(a, basis.Options{}).Matrix(); !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("rank %d has %v, want %v", r.Rank(), got, want)
		}
	})
}
