package pursuit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/singular"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// opaque hides an operator's entries.
type opaque struct{ linop.Operator }

func equations(t *testing.T, p *synth.Problem, op linop.Operator) (*monitor.Monitor, *problem.Equations) {
	a := design.New(op, design.Config{Threads: 1})
	return monitor.New(t.Context(), a, monitor.Settings{Tol: 1e-6}), &problem.Equations{A: a, Link: p.Link, Y: p.Y}
}

func TestLargestAgreesWithASort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		values, order := make([]float64, 1+rng.IntN(40)), []int(nil)
		for i := range values {
			values[i], order = float64(rng.IntN(10)), append(order, i)
		}
		slices.SortStableFunc(order, func(a, b int) int { return int(values[b] - values[a]) })
		k := 1 + rng.IntN(12)
		if got, want := largest(values, k), order[:min(k, len(order))]; !slices.Equal(got, want) {
			t.Fatalf("the %d largest of %v are at %v, want %v", k, values, got, want)
		}
	}
}

func TestChoicesOfARankAreKnownDegrees(t *testing.T) {
	// Segre varieties have binomial degrees, and a determinant that of its size.
	for _, c := range [][4]int{{2, 2, 1, 2}, {3, 5, 1, 15}, {5, 3, 1, 15}, {4, 4, 3, 4}, {4, 4, 2, 20}, {3, 6, 3, 1}} {
		set := LowRank{singular.New(singular.Shape{Rows: c[0], Cols: c[1]}), c[2]}
		if got := math.Exp(set.Choices()); math.Abs(got-float64(c[3])) > 1e-9 {
			t.Errorf("%d x %d of rank %d: degree %g, want %d", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestTheHessiansFormsAgree(t *testing.T) {
	for _, isComplex := range []bool{false, true} {
		p := synth.New(synth.Spec{Rows: 40, Cols: 6, Complex: isComplex, Link: link.Square(), Spread: 100})
		for _, op := range []linop.Operator{p.Operator(), opaque{p.Operator()}} {
			_, e := equations(t, p, op)
			h, n := newHessian(e, 2), e.A.Len()
			whole, diagonal, column := h.matrix(), h.diagonal(), make([]float64, n)
			for j := range n {
				unit := make([]float64, n)
				unit[j] = 1
				h.product(e.A, h.units)(column, unit)
				if !floats.EqualApprox(column, whole[j*n:][:n], 1e-12) || math.Abs(diagonal[j*6/n]-column[j]) > 1e-12 {
					t.Fatalf("column %d is %v by products and %v in the matrix, with %g on the diagonal", j, column, whole[j*n:][:n], diagonal[j*6/n])
				}
			}
		}
	}
}

func TestExhaustiveFindsTheLargestEigenvalue(t *testing.T) {
	const n, count = 9, 3
	for seed := range uint64(5) {
		p := synth.New(synth.Spec{Rows: 15, Cols: n, Link: link.Square(), Seed: seed})
		m, e := equations(t, p, p.Operator())
		h := newHessian(e, count)
		whole := mat.NewSymDense(n, h.matrix())
		top := func(support []int) float64 {
			var block mat.SymDense
			var eigen mat.EigenSym
			block.SubsetSym(whole, support)
			eigen.Factorize(&block, false)
			return slices.Max(eigen.RawValues())
		}
		got, err := Exhaustive(m, h, SparseEntries(e.A, count))
		if err != nil {
			t.Fatal(err)
		}
		for _, support := range combin.Combinations(n, count) {
			if top(support) > top(got)+1e-12 {
				t.Fatalf("the support %v beats %v", support, got)
			}
		}
	}
}

func TestRecipesPointAtTheTruth(t *testing.T) {
	for name, recipe := range map[string]Recipe{"diagonal": Diagonal, "columns": Columns, "relaxation": Relaxation, "exhaustive": Exhaustive} {
		for _, spec := range []synth.Spec{{Link: link.Square()}, {Link: link.Abs(), Complex: true}, {Link: link.ReLU()}} {
			spec.Rows, spec.Cols, spec.Sparsity = 400, 20, 3
			p := synth.New(spec)
			m, e := equations(t, p, p.Operator())
			unit, err := Anchor(m, e, recipe, 3)
			if err != nil {
				t.Fatal(err)
			}
			if support := SparseEntries(e.A, 3).Support(unit); len(support) != 3 || !(p.Error(unit) < 0.35) {
				t.Errorf("%s, %s: the anchor is off by %.2f, on the support %v", name, spec.Link.Traits().Name, p.Error(unit), support)
			}
		}
	}
}

func TestSearchNeedsFewStartsForEntriesOfOneSize(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 350, Cols: 400, Sparsity: 16, Link: link.Square()})
	for i, c := range p.Truth {
		if c != 0 {
			p.Truth[i] = math.Copysign(1, c)
		}
	}
	p.Y = p.Evaluate(p.Truth)
	m, e := equations(t, p, p.Operator())
	if found := Search(m, e, SparseEntries(e.A, 16), nil, 20, nil); !found.Fits || !(p.Error(found.X) < 1e-8) {
		t.Errorf("after %d starts the error is %g", found.Starts, p.Error(found.X))
	}
}

func TestSearchDistrustsUnrelatedObservations(t *testing.T) {
	for seed := range uint64(4) {
		spec := synth.Spec{Rows: 80, Cols: 100, Sparsity: 4, Link: link.Square(), Seed: seed}
		p := synth.New(spec)
		slices.Reverse(p.Y)
		m, e := equations(t, p, p.Operator())
		if found := Search(m, e, SparseEntries(e.A, 4), nil, 60, nil); found.Trusted {
			t.Errorf("seed %d: trusted a misfit of %.2f after %d starts", seed, found.Misfit, found.Starts)
		}
	}
}

func TestClimbStopsBeforeItFitsTheNoise(t *testing.T) {
	p := synth.New(synth.Spec{Rows: 100, Cols: 400, Sparsity: 5, Link: link.Linear(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}})
	m, e := equations(t, p, p.Operator())
	kind := SparseEntries(e.A, 1)
	if found := Climb(m, e, kind, nil, 20); !found.Trusted || len(kind.Support(found.X)) > 12 {
		t.Errorf("kept %d entries for 5, trusted: %v", len(kind.Support(found.X)), found.Trusted)
	}
}
