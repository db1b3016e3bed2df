package anchored_test

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

func stated(s *synth.Problem) anchored.Problem {
	return anchored.Problem{Design: s.Operator(), Link: s.Link, Observed: mat.NewVecDense(len(s.Y), s.Y)}
}

func solved(t *testing.T, p anchored.Problem, o anchored.SolveOptions, want anchored.Status) *anchored.Solution {
	t.Helper()
	s, err := anchored.Solve(context.Background(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	if s.Status != want {
		t.Fatalf("the status is %s, want %s (%s)", s.Status, want, s.Advice)
	}
	return s
}

func TestSolveRecoversNoiselessSignalsToTheTolerance(t *testing.T) {
	specs := []synth.Spec{{Link: link.Square(), Complex: true}, {Link: link.Abs(), Complex: true}}
	for _, name := range catalog.Scalar {
		g, err := catalog.Spec{Name: name}.Link()
		if err != nil {
			t.Fatal(err)
		}
		specs = append(specs, synth.Spec{Link: g})
	}
	for _, spec := range specs {
		for _, hard := range []bool{false, true} {
			if spec.Rows, spec.Cols = 240, 20; hard {
				spec.Correlation, spec.Spread = 0.9, 1e4
			}
			truth := synth.New(spec)
			s := solved(t, stated(truth), anchored.SolveOptions{}, anchored.Optimal)
			if e := truth.Error(s.X.Flat()); e > 1e-6 {
				t.Errorf("%s, complex %v, ill-conditioned %v: the error is %.2g", spec.Link.Traits().Name, spec.Complex, hard, e)
			}
		}
	}
}

func TestSolveKeepsToTheDataUnits(t *testing.T) {
	truth := synth.New(synth.Spec{Rows: 120, Cols: 10, Link: link.Square(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}})
	o := anchored.SolveOptions{Noise: anchored.GaussianNoise(0.1)}
	want, y := solved(t, stated(truth), o, anchored.Optimal), slices.Clone(truth.Y)
	for _, factor := range []float64{1e-12, 1e12} {
		floats.ScaleTo(truth.Y, factor, y)
		o.Noise = anchored.GaussianNoise(0.1 * factor)
		if got := solved(t, stated(truth), o, anchored.Optimal).Objective / math.Sqrt(factor); math.Abs(got/want.Objective-1) > 2e-6 {
			t.Errorf("at a scale of %g the objective is %.9g, want %.9g", factor, got, want.Objective)
		}
	}
}

func TestInfeasibleProgramsNameTheSmallestBudget(t *testing.T) {
	// x <= 1 and x >= 4 cost 3 between them.
	p := anchored.Problem{Design: linop.Dense(mat.NewDense(2, 1, []float64{1, -1})), Link: link.Linear(), Observed: mat.NewVecDense(2, []float64{1, -4})}
	s := solved(t, p, anchored.SolveOptions{}, anchored.Infeasible)
	if math.Abs(s.Excess-1.5) > 1e-4 || math.Abs(s.Conflict[0]/s.Conflict[1]-1) > 1e-6 {
		t.Errorf("the least excess is %g, and the conflict %v", s.Excess, s.Conflict)
	}
	_, rest, _ := strings.Cut(s.Advice, "about ")
	advised, err := strconv.ParseFloat(strings.TrimSuffix(strings.Fields(rest)[0], "."), 64)
	if err != nil {
		t.Fatal(err)
	}
	solved(t, p, anchored.SolveOptions{Budget: advised}, anchored.Optimal)

	p.Link = link.Square()
	if s = solved(t, p, anchored.SolveOptions{}, anchored.Infeasible); !strings.Contains(s.Advice, "row 2 ") {
		t.Errorf("the advice is %q", s.Advice)
	}
}

func TestUnboundedProgramsComeWithARay(t *testing.T) {
	truth := synth.New(synth.Spec{Rows: 6, Cols: 10, Link: link.Square()})
	anchor := truth.Anchor(0.9)
	s := solved(t, stated(truth), anchored.SolveOptions{Anchor: anchored.GivenAnchor(anchor)}, anchored.Unbounded)
	ray := s.Ray.Flat()
	if gain, seen := floats.Dot(anchor, ray), floats.Max(truth.Evaluate(ray)); gain < 1e-3 || seen > 1e-16 || !strings.Contains(s.Advice, "More equations") {
		t.Errorf("the ray gains %g and is seen as %g; the advice is %q", gain, seen, s.Advice)
	}
}

func TestColumnsEqualSeparateCalls(t *testing.T) {
	truth := synth.New(synth.Spec{Rows: 150, Cols: 12, Complex: true, Link: link.Square()})
	p, observed := stated(truth), mat.NewDense(150, 3, nil)
	for c := range 3 {
		observed.SetCol(c, truth.Evaluate(synth.New(synth.Spec{Rows: 1, Cols: 12, Complex: true, Link: link.Square(), Seed: uint64(c)}).Truth))
	}
	p.Observed = observed
	all, err := anchored.SolveColumns(context.Background(), p, anchored.SolveOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for c, got := range all {
		p.Observed = observed.ColView(c)
		if want := solved(t, p, anchored.SolveOptions{}, anchored.Optimal); !floats.EqualApprox(got.X.Flat(), want.X.Flat(), 1e-6) {
			t.Errorf("column %d differs from its own call", c)
		}
	}
}

func TestConcurrentCallsGiveTheSameBitsAndLeaveTheirInput(t *testing.T) {
	truth := synth.New(synth.Spec{Rows: 1500, Cols: 60, Complex: true, Link: link.Square(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.05}})
	design, y := slices.Clone(truth.A), slices.Clone(truth.Y)
	p, o := stated(truth), anchored.SolveOptions{Options: anchored.Options{Threads: 3}, Noise: anchored.GaussianNoise(0.05)}
	want := solved(t, p, o, anchored.Optimal).X.Flat()
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() {
			if s, err := anchored.Solve(context.Background(), p, o); err != nil || !slices.Equal(s.X.Flat(), want) {
				t.Errorf("a concurrent call differs, with the error %v", err)
			}
		})
	}
	if calls.Wait(); !slices.Equal(design, truth.A) || !slices.Equal(y, truth.Y) {
		t.Error("the input has changed")
	}
}
