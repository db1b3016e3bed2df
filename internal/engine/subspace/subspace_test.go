package subspace

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/singular"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// opaque hides an operator's entries.
type opaque struct{ linop.Operator }

func forEachDesign(spec synth.Spec, check func(m *Maker, p *synth.Problem)) {
	for _, spec.Complex = range []bool{false, true} {
		spec.Rows, spec.Cols, spec.Link = 9, 12, link.Abs()
		p := synth.New(spec)
		for _, op := range []linop.Operator{p.Operator(), opaque{p.Operator()}} {
			check(&Maker{A: design.New(op, design.Config{})}, p)
		}
	}
}

func checkSpace(t *testing.T, m *Maker, s *Space, x []float64) {
	t.Helper()
	back := make([]float64, len(x))
	if s.Expand(back, s.Coordinates); !floats.EqualApprox(back, x, 1e-12) {
		t.Errorf("the coordinates give %v, want %v", back, x)
	}
	c := floats.Span(make([]float64, s.A.Len()), -1, 2)
	got, want := make([]float64, m.A.Rows()*m.A.Width()), make([]float64, m.A.Rows()*m.A.Width())
	s.A.Apply(got, c)
	s.Expand(back, c)
	if m.A.Apply(want, back); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("the restricted design gives %v, want %v", got, want)
	}
	if err := linop.DotTest(s.A.Operator(), 1e-10); err != nil {
		t.Error(err)
	}
}

func TestColumns(t *testing.T) {
	forEachDesign(synth.Spec{Sparsity: 3}, func(m *Maker, p *synth.Problem) {
		var support []int
		for j := range p.Cols {
			if p.Truth[j*len(p.Truth)/p.Cols] != 0 {
				support = append(support, j)
			}
		}
		checkSpace(t, m, m.Columns(support, p.Truth), p.Truth)
	})
}

func TestTangentTouchesTheMatricesOfOneRank(t *testing.T) {
	forEachDesign(synth.Spec{Rank: 2, ShapeRows: 3}, func(m *Maker, p *synth.Problem) {
		shape := singular.Shape{Rows: 3, Cols: 4, Complex: p.Complex}
		s := m.Tangent(shape, 3, p.Truth)
		checkSpace(t, m, s, p.Truth)
		if want := 2 * (3 + 4 - 2) * shape.Reals(); s.Free() != want {
			t.Errorf("%d free coordinates, want %d", s.Free(), want)
		}
		const step = 1e-5
		c, x, svd := floats.Span(make([]float64, s.A.Len()), -step, step), make([]float64, shape.Len()), singular.New(shape)
		floats.Add(c, s.Coordinates)
		s.Expand(x, c)
		if svd.Factor(x); svd.Value(2) > 100*step*step {
			t.Errorf("a step of %g leaves the manifold by %g", step, svd.Value(2))
		}
	})
}
