package anchored_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/internal/testkit/trial"
	"github.com/anchored/anchored/link"
)

var forms = []string{"dense", "sparse", "operator", "oracle"}

// program returns one whose rows are filled by f, which gives each observation.
func program(model string, rows, cols int, f func(m int, row []float64) float64) *trial.Program {
	p := &trial.Program{Model: catalog.Spec{Name: model}, Rows: rows, Cols: cols, Design: make([]float64, rows*cols), Anchor: make([]float64, cols)}
	for m := range rows {
		p.Y = append(p.Y, f(m, p.Design[m*cols:][:cols]))
	}
	return p
}

func linearProgram(design, y, anchor []float64) *trial.Program {
	return &trial.Program{Model: catalog.Spec{Name: "linear"}, Rows: len(y), Cols: len(anchor), Design: design, Y: y, Anchor: anchor}
}

// solveAs gives the program in a form. An anchor of zeros stands for the automatic one.
func solveAs(t *testing.T, p *trial.Program, form string, change ...func(*anchored.Problem, *anchored.SolveOptions)) *anchored.Solution {
	t.Helper()
	p.Form = form
	stated, err := p.Problem()
	if err != nil {
		t.Fatal(err)
	}
	o := anchored.SolveOptions{Options: anchored.Options{Threads: 1, MaxIter: 20_000}, Budget: p.Budget}
	if floats.Norm(p.Anchor, 1) > 0 {
		o.Anchor = anchored.GivenAnchor(p.Anchor)
	}
	for _, f := range change {
		f(&stated, &o)
	}
	s, err := anchored.Solve(t.Context(), stated, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func expectOptimum(t *testing.T, name string, s *anchored.Solution, want float64) {
	t.Helper()
	if slack := 3e-6 * math.Abs(want); s.Status != anchored.Optimal || !(math.Abs(s.Objective-want) <= slack && math.Abs(s.Bound-want) <= slack) {
		t.Errorf("%s: %s at %.9g, below %.9g, want %.9g", name, s.Status, s.Objective, s.Bound, want)
	}
}

func TestARowOfRoundingCountsAsOneOfZeros(t *testing.T) {
	for _, model := range []string{"linear", "relu", "softplus", "square"} {
		rng := rand.New(rand.NewPCG(1, 1))
		p := program(model, 60, 6, func(m int, row []float64) float64 {
			for j := range row {
				row[j] = math.Sin(math.Pi * float64((j+1)*m) / 59)
			}
			return 0
		})
		truth := []float64{1, -0.5, 0.3, 0.2, -0.1, 0.4}
		for m := range p.Y {
			p.Y[m] = p.Link().Value([]float64{floats.Dot(p.Design[6*m:][:6], truth)}) + 0.1*rng.NormFloat64()
		}
		p.Budget, p.Anchor = 0.06, p.MeanGradient(truth)
		clean := *p
		clean.Design = slices.Clone(p.Design)
		clear(clean.Design[6*59:])
		for _, form := range forms {
			expectOptimum(t, model+", "+form, solveAs(t, p, form), solveAs(t, &clean, "dense").Objective)
		}
	}
}

// The anchor pushes the tiny column's entry against its bound, so that column plays no part.
func TestATinyColumnDoesNotHideTheOthers(t *testing.T) {
	scaled := func(seed uint64, factor float64) *trial.Program {
		s := synth.New(synth.Spec{Rows: 60, Cols: 6, Link: link.Square(), NonNeg: true, Seed: seed})
		s.Truth[0] = 0
		p := program("square", 60, 6, func(m int, row []float64) float64 {
			copy(row, s.A[6*m:])
			row[0] *= factor
			return math.Pow(floats.Dot(row, s.Truth), 2)
		})
		p.NonNeg, p.Budget, p.Anchor = true, 0.01, append([]float64{-0.5}, s.Truth[1:]...)
		return p
	}
	for seed := range uint64(7) {
		want := solveAs(t, scaled(seed, 0), "dense").Objective
		for _, factor := range []float64{1e-6, 1e-9, 1e-15} {
			for _, form := range forms[:3] {
				expectOptimum(t, form, solveAs(t, scaled(seed, factor), form), want)
			}
		}
	}
}

func TestTheHessianAnchorIgnoresAColumnThatAddsNothing(t *testing.T) {
	const rows, cols = 600, 60
	s := synth.New(synth.Spec{Rows: rows, Cols: cols, Link: link.Square(), Seed: 1})
	solve := func(extra int, share float64) *anchored.Solution {
		p := program("square", rows, cols+extra, func(m int, row []float64) float64 {
			copy(row, s.A[cols*m:][:cols])
			if extra > 0 {
				row[0], row[cols] = row[0]*math.Sqrt(1-share*share), row[0]*share
			}
			return math.Pow(floats.Dot(s.A[cols*m:][:cols], s.Truth), 2)
		})
		return solveAs(t, p, "dense", func(_ *anchored.Problem, o *anchored.SolveOptions) { o.Anchor = anchored.HessianAnchor(nil, nil) })
	}
	want := solve(0, 0).Objective
	expectOptimum(t, "an empty column", solve(1, 0), want)
	expectOptimum(t, "a column in two parts", solve(1, 0.6), want)
}

func TestAConflictShowsBesideAHugeRowOrAnOffset(t *testing.T) {
	for name, p := range map[string]*trial.Program{
		"a huge row":  linearProgram([]float64{1e9, 1e9, 1, 0, 0, 1, -1, 0}, []float64{1e9, 0.3, 1, -0.5}, []float64{1, 1}),
		"a huge y":    linearProgram([]float64{1, 1, 1, 0, 0, 1, -1, 0}, []float64{1e12, 0.3, 1, -0.5}, []float64{1, 1}),
		"tiny rows":   linearProgram([]float64{1, 1, 1e-12, 0, 0, 1, -1e-9, 0}, []float64{1, 0.3e-12, 1, -0.5e-9}, []float64{1, 1}),
		"an offset":   linearProgram([]float64{1, 0, 0, 1, -1, 0}, []float64{1e9 + 0.3, 1e9 + 1, -1e9 - 0.5}, []float64{1, 1}),
		"a timestamp": linearProgram([]float64{1, 1.7e9, 1, 1.7e9 + 2, -1, -1.7e9 - 1}, []float64{1, 2, -1.501}, []float64{1, 1.7e9 + 1}),
	} {
		for _, form := range forms {
			if s := solveAs(t, p, form); s.Status != anchored.Infeasible && (form != "oracle" || trial.Proven(s.Status)) {
				t.Errorf("%s, %s: %s with an excess of %g", name, form, s.Status, s.Excess)
			}
		}
	}
}

func TestALineKeepsItsSlopeUnderOffsets(t *testing.T) {
	for _, offsets := range [][2]float64{{1.7e9, 20}, {1.7e9, 1e7}, {0, 1e9}, {-1e6, -1e5}} {
		for _, noise := range []float64{0, 0.1} {
			line := func(start, level float64) *trial.Program {
				p := program("linear", 100, 2, func(m int, row []float64) float64 {
					row[0], row[1] = 1, start+float64(m)
					return level + 0.5*float64(m) + noise*math.Sin(float64(m*m))
				})
				p.Budget = 0.3 * noise
				return p
			}
			want := solveAs(t, line(0, 0), "dense").X.Flat()[1]
			for _, form := range forms[:3] {
				if s := solveAs(t, line(offsets[0], offsets[1]), form); s.Status != anchored.Optimal || !(math.Abs(s.X.Flat()[1]-want) < 1e-4) || math.Abs(want-0.5) > 0.01 {
					t.Errorf("offsets %g, noise %g, %s: %s at %v, want the slope %g", offsets, noise, form, s.Status, s.X.Flat(), want)
				}
			}
		}
	}
}

func TestASlightTiltIsFollowedToItsEnd(t *testing.T) {
	for _, tilt := range []float64{1e-7, 1e-9, 1e-11} {
		anchor := []float64{1, 1 + tilt}
		for _, form := range forms {
			if s := solveAs(t, linearProgram([]float64{1, 1, -1, -1}, []float64{1, 1}, anchor), form); s.Status != anchored.Unbounded && (form != "oracle" || trial.Proven(s.Status)) {
				t.Errorf("a tilt of %g on a strip, %s: %s", tilt, form, s.Status)
			}
			if s := solveAs(t, linearProgram([]float64{1, 1, 1, 0}, []float64{1, 1}, anchor), form); s.Status != anchored.Unbounded && trial.Proven(s.Status) {
				t.Errorf("a tilt of %g on a wedge, %s: %s", tilt, form, s.Status)
			}
			// The strip ends so far out that the tilt adds 1 percent.
			s := solveAs(t, linearProgram([]float64{1, 1, -1, -1, 0, 1, 0, -1}, []float64{1, 1, 0.01 / tilt, 1}, anchor), form)
			if want := 1.01 / math.Sqrt2; trial.Proven(s.Status) && !(math.Abs(s.Objective-want) < 1e-5) || s.Bound < want-1e-6-1e-15/tilt || form != "oracle" && tilt > 1e-10 && s.Status != anchored.Optimal {
				t.Errorf("a tilt of %g on a long strip, %s: %s at %.8g, below %.8g", tilt, form, s.Status, s.Objective, s.Bound)
			}
		}
	}
}

func TestNearlyEqualColumnsAreSolvedAndEqualOnesNamed(t *testing.T) {
	s := synth.New(synth.Spec{Rows: 50, Cols: 4, Link: link.ReLU(), Seed: 2})
	twins := func(apart float64) *trial.Program {
		return program("relu", 50, 4, func(m int, row []float64) float64 {
			copy(row, s.A[4*m:])
			y := max(floats.Dot(row[:3], s.Truth[:3])+min(apart*1e20, 1)*row[3], 0)
			row[3] = row[1]/3 + apart*row[3]
			return y
		})
	}
	if got := solveAs(t, twins(1e-8), "dense"); got.Status != anchored.Optimal || got.Dependent != nil || math.Abs(got.X.Flat()[3]/1e8-1) > 1e-5 {
		t.Errorf("nearly equal: %s at %v, with the dependent columns %v", got.Status, got.X.Flat(), got.Dependent)
	}
	if got := solveAs(t, twins(0), "dense"); got.Status != anchored.Optimal || !slices.Equal(got.Dependent, []int{3}) {
		t.Errorf("equal: %s, with the dependent columns %v", got.Status, got.Dependent)
	}
	if got := solveAs(t, twins(1e-13), "dense"); got.Status != anchored.Stalled || !strings.Contains(got.Advice, "float64") {
		t.Errorf("beyond float64: %s: %s", got.Status, got.Advice)
	}
}

func TestARowOfWeightTwoCountsTwice(t *testing.T) {
	for _, model := range []string{"linear", "square", "softplus"} {
		s := synth.New(synth.Spec{Rows: 30, Cols: 4, Link: (&trial.Program{Model: catalog.Spec{Name: model}}).Link(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}})
		var repeats []int
		weights := make([]float64, 30)
		for m := range weights {
			weights[m], repeats = float64(m%4)/10, append(repeats, slices.Repeat([]int{m}, m%4)...)
		}
		from := func(rows int, source func(int) int) *trial.Program {
			p := program(model, rows, 4, func(m int, row []float64) float64 {
				copy(row, s.A[4*source(m):])
				return s.Y[source(m)]
			})
			p.Budget, p.Anchor, p.Nuclear, p.Shape = 0.08, s.Anchor(0.9), map[string]float64{"softplus": 0.05}[model], [2]int{2, 2}
			return p
		}
		want := solveAs(t, from(len(repeats), func(m int) int { return repeats[m] }), "dense")
		for _, form := range []string{"dense", "oracle"} {
			got := solveAs(t, from(30, func(m int) int { return m }), form, func(p *anchored.Problem, _ *anchored.SolveOptions) { p.Weights = weights })
			if expectOptimum(t, model+", "+form, got, want.Objective); math.Abs(got.Excess-0.08) > 1e-5 {
				t.Errorf("%s, %s: the weighted excess is %g", model, form, got.Excess)
			}
		}
	}
}

func TestAnAnchorFromASearchIsNotConvex(t *testing.T) {
	for g, want := range map[link.Link]bool{link.Square(): true, link.ReLU(): true, link.Max(2): false} {
		p := synth.New(synth.Spec{Rows: 100, Cols: 4, Link: g})
		s, err := anchored.Solve(t.Context(), anchored.Problem{Design: p.Operator(), Link: g, Observed: mat.NewVecDense(p.Rows, p.Y)}, anchored.SolveOptions{})
		if err != nil || s.AnchorConvex != want {
			t.Errorf("%s: %+v, %v", g.Traits().Name, s, err)
		}
	}
}
