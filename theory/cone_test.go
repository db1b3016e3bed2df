package theory_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
	"github.com/anchored/anchored/theory"
)

// fixture is one line of testdata/cones.jsonl, which make_cones.py beside it writes.
type fixture struct {
	Model         string
	Complex       bool
	L1            float64
	Design, Truth []float64
	Anchors       [][]float64
	Cases         []struct {
		Rows, Anchor int
		Distance     float64
	}
}

// coneCase is a noiseless problem with SciPy's distance of its anchor from the cone.
type coneCase struct {
	name         string
	design       linop.Operator
	link         link.Link
	set          theory.AscentSet
	l1, distance float64
}

func (c coneCase) inside() bool { return c.distance < 1e-9 }

func coneCases(t *testing.T) []coneCase {
	t.Helper()
	file, err := os.Open("testdata/cones.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var all []coneCase
	for lines := json.NewDecoder(file); lines.More(); {
		var f fixture
		if err := lines.Decode(&f); err != nil {
			t.Fatal(err)
		}
		inside := 0
		for _, c := range f.Cases {
			one := coneCase{
				name: fmt.Sprintf("%s, complex %v, l1 %v, %d rows, anchor %d", f.Model, f.Complex, f.L1, c.Rows, c.Anchor),
				link: must(catalog.Spec{Name: f.Model}.Link()), l1: f.L1, distance: c.Distance,
				set: theory.AscentSet{Truth: f.Truth, Anchor: f.Anchors[c.Anchor], Complex: f.Complex},
			}
			if entries := f.Design[:c.Rows*len(f.Truth)]; f.Complex {
				one.design = must(linop.FromComplexRows(c.Rows, len(f.Truth)/2, entries))
			} else {
				one.design = must(linop.FromRows(c.Rows, len(f.Truth), entries))
			}
			if f.L1 > 0 {
				one.set.Regularizer = reg.L1(f.L1)
			}
			if all = append(all, one); one.inside() {
				inside++
			}
		}
		if inside < 3 || inside > len(f.Cases)-3 {
			t.Fatalf("%s: %d of %d cases are inside, so they do not straddle the threshold", f.Model, inside, len(f.Cases))
		}
	}
	return all
}

func TestConeTestAgreesWithSciPy(t *testing.T) {
	for _, c := range coneCases(t) {
		gradients := must(theory.Gradients(c.design, c.link, c.set.Truth))
		cone := must(c.set.ConeTest(t.Context(), gradients))
		// With a regulariser the test stops at its first proof, short of the least distance.
		if cone.Inside != c.inside() || cone.Distance < c.distance-1e-7 || c.l1 == 0 && cone.Distance > c.distance+1e-9 {
			t.Errorf("%s: inside %v at distance %v, where SciPy has %v", c.name, cone.Inside, cone.Distance, c.distance)
		}
		if err := checkProof(cone, gradients, c.set, c.l1); err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

// checkProof recomputes what the multipliers or the direction claim, for a real l1 weight.
func checkProof(cone theory.Cone, gradients *mat.Dense, set theory.AscentSet, l1 float64) error {
	if !cone.Inside {
		if rise := mat.Max(product(gradients, cone.Direction)); rise > 1e-9 {
			return fmt.Errorf("an equation rises by %v along the direction", rise)
		}
		if gain := floats.Dot(set.Anchor, cone.Direction) - l1*l1Slope(set.Truth, cone.Direction); !(gain > 0) {
			return fmt.Errorf("the objective gains %v along the direction", gain)
		}
		return nil
	}
	sum := product(gradients.T(), cone.Multipliers).RawVector().Data
	for i, g := range cone.Subgradient {
		if x := set.Truth[i]; math.Abs(g) > l1+1e-7 || x != 0 && math.Abs(g-math.Copysign(l1, x)) > 1e-7 {
			return fmt.Errorf("%v is no subgradient at %v", g, x)
		}
		sum[i] += g
	}
	if floats.Min(cone.Multipliers) < 0 || floats.Distance(sum, set.Anchor, 2) > 2e-6 {
		return errors.New("the multipliers do not make the anchor")
	}
	return nil
}

func TestConeTestIgnoresUnitsAndRepeatedRows(t *testing.T) {
	for _, rows := range []int{40, 240} {
		p := synth.New(synth.Spec{Rows: rows, Cols: 30, Link: link.ReLU(), Seed: 1})
		set := theory.AscentSet{Truth: p.Truth, Anchor: p.Anchor(0.9)}
		gradients := gradientsOf(p)
		want := must(set.ConeTest(t.Context(), gradients))
		var small, large, both mat.Dense
		small.Scale(1e-12, gradients)
		large.Scale(1e12, gradients)
		both.Stack(&small, &large)
		got := must(set.ConeTest(t.Context(), &both))
		if got.Inside != (rows == 240) || math.Abs(got.Distance-want.Distance) > 1e-12 {
			t.Errorf("%d rows: inside %v at distance %v, want %v", rows, got.Inside, got.Distance, want.Distance)
		}
	}
}

func TestConeTestStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	set := theory.AscentSet{Truth: []float64{1}, Anchor: []float64{1}}
	if _, err := set.ConeTest(ctx, mat.NewDense(1, 1, []float64{1})); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSearchOutsideFindsTheEdgeOfAKnownCone(t *testing.T) {
	// The orthant holds every vector within asin(1/sqrt(n)) of its diagonal, and no wider cap.
	const n = 9
	orthant, ones := mat.NewDense(n, n, nil), make([]float64, n)
	for i := range n {
		orthant.Set(i, i, 1)
		ones[i] = 1
	}
	edge := math.Sqrt(1 - 1.0/n)
	if found := must(theory.AscentSet{Truth: ones, Delta: edge + 0.001}.SearchOutside(t.Context(), orthant, 1)); found != nil {
		t.Errorf("%v is said to be outside", found)
	}
	if found := must(theory.AscentSet{Truth: ones, Delta: edge - 0.001}.SearchOutside(t.Context(), orthant, 1)); found == nil || floats.Min(found) >= 0 {
		t.Errorf("found %v", found)
	}
}

func TestSearchOutsideBeatsRandomAnchors(t *testing.T) {
	const delta = 0.8
	for _, spec := range []synth.Spec{{Rows: 70}, {Rows: 180, Complex: true}} {
		spec.Cols, spec.Link, spec.Seed = 20, link.Square(), 2
		p := synth.New(spec)
		gradients := gradientsOf(p)
		inside := func(anchor []float64) bool {
			return must(theory.AscentSet{Truth: p.Truth, Anchor: anchor}.ConeTest(t.Context(), gradients)).Inside
		}
		set := theory.AscentSet{Truth: p.Truth, Delta: delta, Complex: p.Complex}
		found := must(set.SearchOutside(t.Context(), gradients, 1))
		if found == nil || inside(found) || floats.Dot(found, p.Truth) < delta-1e-9 || !inside(p.Anchor(delta)) {
			t.Errorf("complex %v: a random anchor should be inside, and the one found outside: %v", p.Complex, found)
		}
		spec.Rows *= 10
		if found := must(set.SearchOutside(t.Context(), gradientsOf(synth.New(spec)), 1)); found != nil {
			t.Errorf("complex %v: %d equations leave out %v", p.Complex, spec.Rows, found)
		}
	}
}
