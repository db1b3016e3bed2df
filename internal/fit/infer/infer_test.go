package infer_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/infer"
	"github.com/anchored/anchored/linop"
)

// line is a weighted least-squares problem with an intercept and unequal noise.
type line struct {
	x    *mat.Dense
	y, w []float64
}

func drawLine(rows, cols int) line {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	l := line{x: mat.NewDense(rows, cols, nil)}
	for i := range rows {
		row := l.x.RawRowView(i)
		for j := range row {
			row[j] = random.NormFloat64()
		}
		row[0] = 1
		l.y, l.w = append(l.y, floats.Sum(row)+row[1]*random.ExpFloat64()), append(l.w, 0.5+random.Float64())
	}
	return l
}

func (l line) operator(t *testing.T, lo, hi int) linop.Operator {
	t.Helper()
	cols := l.x.RawMatrix().Cols
	op, err := linop.FromRows(hi-lo, cols, l.x.RawMatrix().Data[lo*cols:hi*cols])
	if err != nil {
		t.Fatal(err)
	}
	return op
}

func sampleOn(op linop.Operator, y, w []float64) infer.Sample {
	a := design.New(op, design.Config{Threads: 2})
	basis, scores := infer.NewBasis(infer.Jacobian{A: a}, w), make([]float64, len(y))
	a.Apply(scores, basis.Solve(y))
	floats.Sub(scores, y)
	floats.Mul(scores, w)
	return infer.Sample{Basis: basis, Scores: scores, Rows: float64(a.TotalRows())}
}

func (l line) sample(t *testing.T) infer.Sample {
	return sampleOn(l.operator(t, 0, len(l.y)), l.y, l.w)
}

// solve fits by Householder's QR, without one row.
func (l line) solve(t *testing.T, without int) []float64 {
	t.Helper()
	x, y := mat.DenseCopyOf(l.x), slices.Clone(l.y)
	for i, w := range l.w {
		if i == without {
			w = 0
		}
		floats.Scale(math.Sqrt(w), x.RawRowView(i))
		y[i] *= math.Sqrt(w)
	}
	var b mat.VecDense
	if err := b.SolveVec(x, mat.NewVecDense(len(y), y)); err != nil {
		t.Fatal(err)
	}
	return b.RawVector().Data
}

func near(t *testing.T, what string, got, want []float64, tol float64) {
	t.Helper()
	if !floats.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tol*math.Abs(b) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestRobustErrorsAreThoseOfLeavingEachRowOut(t *testing.T) {
	l := drawLine(40, 4)
	whole, want := l.solve(t, -1), make([]float64, 4)
	for i := range l.y {
		for j, v := range l.solve(t, i) {
			want[j] = math.Hypot(want[j], v-whole[j])
		}
	}
	near(t, "coefficients", l.sample(t).Solve(l.y), whole, 1e-12)
	near(t, "errors", l.sample(t).Robust().StdErr, want, 1e-9)
}

func TestErrorsDoNotDependOnTheOriginOfAColumn(t *testing.T) {
	for _, cols := range []int{3, 120} {
		l := drawLine(1200, cols)
		for i := range l.y {
			l.x.Set(i, 1, float64(i%100))
		}
		want := l.sample(t).Robust().StdErr
		for i := range l.y {
			l.x.Set(i, 1, 1.7e9+float64(i%100))
		}
		near(t, "errors in Unix time", l.sample(t).Robust().StdErr[1:], want[1:], 1e-6)
	}
}

type opaque struct{ linop.Operator }

func TestOperatorsAndRanksGiveTheSameErrors(t *testing.T) {
	l, clusters := drawLine(600, 5), make([]int, 600)
	for i := range clusters {
		clusters[i] = i % 17
	}
	all := func(s infer.Sample, clusters []int) []float64 {
		return slices.Concat(s.Robust().StdErr, s.Model(s.Dispersion()).StdErr, s.Clustered(clusters, 17).StdErr)
	}
	want := all(l.sample(t), clusters)
	near(t, "operator", all(sampleOn(opaque{l.operator(t, 0, 600)}, l.y, l.w), clusters), want, 1e-9)
	cluster.Simulate(3, func(r cluster.Reducer) {
		lo, hi := 200*r.Rank(), 200*r.Rank()+200
		s := sampleOn(design.Distribute(l.operator(t, lo, hi), r), l.y[lo:hi], l.w[lo:hi])
		near(t, "ranks", all(s, clusters[lo:hi]), want, 1e-9)
	})
}

func TestOnlyTheUndefinedErrorsAreVoid(t *testing.T) {
	l := drawLine(300, 7)
	for i := range l.y {
		row := l.x.RawRowView(i)
		row[3], row[4], row[5] = 0.1*row[2]+3e4*row[6], 0, 0
	}
	l.x.Set(7, 4, 1)
	e := l.sample(t).Robust()
	if want := []infer.Cause{"", "", infer.Collinear, infer.Collinear, infer.OwnRow, infer.Collinear, infer.Collinear}; !slices.Equal(e.Why, want) {
		t.Errorf("the causes are %q, want %q", e.Why, want)
	}
	// The others are those of the table without the lone row and the needless columns.
	l.w[7] = 0
	few := line{mat.NewDense(300, 4, nil), l.y, l.w}
	for to, from := range []int{0, 1, 2, 6} {
		few.x.SetCol(to, mat.Col(nil, from, l.x))
	}
	near(t, "defined errors", e.StdErr[:2], few.sample(t).Robust().StdErr[:2], 1e-6)
}

func TestIntervalsFollowStudentsLaw(t *testing.T) {
	// Tables of t give 2.228139 at 10 degrees of freedom.
	lower, upper, p := infer.Errors{StdErr: []float64{2, math.NaN()}, Freedom: 10}.Intervals([]float64{2 * 2.228139, 1})
	near(t, "interval and p-value", []float64{lower[0] + 1, upper[0], p[0]}, []float64{1, 4 * 2.228139, 0.05}, 1e-6)
	if !math.IsNaN(lower[1]) || !math.IsNaN(p[1]) {
		t.Errorf("an undefined error gave %v and %v", lower[1], p[1])
	}
}
