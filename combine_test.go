package anchored_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/scene"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/reg"
)

// opaque hides all of an operator but its products, and opaqueLink all of a link but its convex function.
type (
	opaque     struct{ linop.Operator }
	opaqueLink struct{ link.Link }
)

// forwarding is a wrapper that says what it wraps.
type forwarding struct{ linop.Operator }

func (w forwarding) Unwrap() linop.Operator { return w.Operator }

// cell is one combination of features. Its truth lies in every set, so all that works must find it.
type cell struct {
	*synth.Problem
	stated  anchored.Problem
	options anchored.FitOptions
}

func newCell(g link.Link, set string) *cell {
	spec := synth.Spec{Rows: 260, Cols: 12, Link: g, Seed: 5, NonNeg: set == "nonneg"}
	c := new(cell)
	switch set {
	case "sparsity", "l1 auto", "l1":
		spec.Sparsity = 4
	case "rank":
		spec.Rank, spec.ShapeRows = 1, 4
		if spec.Units() > 1 {
			spec.Rank, spec.ShapeRows = 2, spec.Cols
		} else {
			c.options.Shape = [2]int{4, 3}
		}
	}
	c.Problem = synth.New(spec)
	c.stated = stated(c.Problem)
	c.stated.NonNeg, c.options.Rank, c.options.AutoL1 = spec.NonNeg, spec.Rank, set == "l1 auto"
	switch set {
	case "sparsity":
		c.options.Sparsity = spec.Sparsity
	case "l1":
		c.stated.Regularizers = []reg.Regularizer{reg.L1(0.05)}
	}
	return c
}

// cellOptions apply an option. Each returns the word that must be in the refusal, or "" if it must work.
var cellOptions = map[string]func(c *cell) (refusal string){
	"none":        func(*cell) string { return "" },
	"convex only": func(c *cell) string { c.options.ConvexOnly = true; return "" },
	"noise":       func(c *cell) string { c.options.Noise = anchored.NoiseGaussian; return "" },
	"start":       func(c *cell) string { c.options.Start = c.Truth; return "" },
	"weights": func(c *cell) string {
		// The spoiled rows have no weight, and the named loss would keep them.
		c.stated.Weights, c.options.Noise = make([]float64, c.Rows), anchored.NoiseGaussian
		for m := range c.Y {
			if c.stated.Weights[m] = float64(m % 5); m%5 == 0 {
				c.Y[m] = 0.5
			}
		}
		return ""
	},
	"offsets": func(c *cell) string {
		c.stated.Offsets = make([]float64, c.Rows)
		if c.Units() > 1 || c.Link.Traits().Radial || c.stated.Oracle != nil {
			return "ffset"
		}
		for m := range c.Y {
			c.stated.Offsets[m] = math.Sin(float64(m))
			c.Y[m] = link.Predict(c.Link, []float64{kernel.Dot(c.Truth, c.A[m*c.Cols:]) + c.stated.Offsets[m]})
		}
		return ""
	},
	"sharpness": func(c *cell) string {
		c.options.FitSharpness = true
		if _, soft := c.stated.Link.(link.Softened); !soft {
			return "sharpness"
		}
		c.stated.Link = must(link.LogSumExp(c.Units(), 1))
		return ""
	},
	"units": func(c *cell) string {
		c.options.AutoUnits = true
		switch c.stated.Link.(type) {
		case link.Softened:
			c.stated.Link = must(link.LogSumExp(4, 3))
		case link.Layer:
			c.stated.Link = must(link.Network(link.ReLU(), []float64{1, 1, 1, 1}))
		default:
			if c.Units() == 1 || c.stated.Oracle != nil {
				return "units"
			}
			c.stated.Link = link.Max(4)
		}
		return ""
	},
}

func TestEveryCombinationWorksOrIsRefusedByName(t *testing.T) {
	links := []link.Link{
		link.Linear(), link.Exp(), link.Logistic(), link.ReLU(), link.Square(),
		link.Max(2), must(link.LogSumExp(2, 3)), must(link.Network(link.ReLU(), []float64{1, 1})),
	}
	cells := 0
	for _, operator := range []string{"dense", "opaque", "oracle"} {
		for _, g := range links {
			for _, set := range []string{"all", "nonneg", "sparsity", "l1 auto", "l1", "rank"} {
				for _, option := range slices.Sorted(maps.Keys(cellOptions)) {
					_, transformed := g.(link.Transformer)
					// An oracle is a convex function, and knows no units to tell apart.
					if cells++; operator == "oracle" && (transformed || g.Traits().Units > 1) || testing.Short() && cells%13 != 0 {
						continue
					}
					if fault := runCell(t, newCell(g, set), operator, option); fault != "" {
						t.Errorf("%s, %s, %s, %s: %s", operator, g.Traits().Name, set, option, fault)
					}
				}
			}
		}
	}
}

func runCell(t *testing.T, c *cell, operator, option string) (fault string) {
	var names []string
	switch operator {
	case "opaque":
		c.stated.Design = opaque{c.stated.Design}
	case "oracle":
		c.stated.Design, c.stated.Link, c.stated.Oracle = nil, nil, &anchored.Oracle{Dim: len(c.Truth), At: c.At}
		if c.options.Sparsity+c.options.Rank > 0 || c.options.AutoL1 {
			names = append(names, "a sparsity, a rank or an automatic l1 weight")
		}
	}
	if name := cellOptions[option](c); name != "" {
		names = append(names, name)
	}
	c.options.Threads = 1
	e, err := anchored.Fit(t.Context(), c.stated, c.options)
	switch {
	case names == nil && err != nil:
		return err.Error()
	case names == nil:
		if x := e.X.Flat(); len(x) != len(c.Truth) || !(c.Error(x) < 1e-4) || e.Verdict == anchored.Doubtful {
			return fmt.Sprintf("%d reals with an RMS of %.2g: %s", len(x), e.RMS, e.Reason)
		}
	case !errors.Is(err, anchored.ErrInput) || !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(err.Error(), name) }):
		return fmt.Sprintf("got %v, want a refusal that names %q", err, names)
	}
	return ""
}

func TestTheLinkIsFittedWithASparseUnknown(t *testing.T) {
	for _, cols := range []int{30, 300} {
		soft := synth.New(synth.Spec{Rows: 500, Cols: cols, Sparsity: 5, Link: must(link.LogSumExp(3, 4)), Seed: 1})
		p := stated(soft)
		p.Link = must(link.LogSumExp(3, 1))
		e := fitOf(t.Context(), t, p, anchored.FitOptions{Sparsity: 5, FitSharpness: true})
		if sharpness := e.LinkSpec().Sharpness; e.Verdict != anchored.Exact || math.Abs(sharpness-4) > 1e-5 || soft.Error(e.X.Flat()) > 1e-5 {
			t.Errorf("%d columns: a sharpness of %g: %s", cols, sharpness, e.Reason)
		}
		hard := synth.New(synth.Spec{Rows: 500, Cols: cols, Sparsity: 5, Link: link.Max(3), Seed: 1})
		p = stated(hard)
		p.Link = link.Max(8)
		e = fitOf(t.Context(), t, p, anchored.FitOptions{Sparsity: 5, AutoUnits: true})
		if units := e.LinkSpec().Units; e.Verdict != anchored.Exact || units != 3 || hard.Error(e.X.Flat()) > 1e-5 {
			t.Errorf("%d columns: %d units: %s", cols, units, e.Reason)
		}
	}
}

func TestGrossErrorsDoNotSpoilAPicture(t *testing.T) {
	for seed := range uint64(3) {
		stack := masked(48, 8, seed)
		truth := kernel.Reals(scene.Object(stack.Object))
		y, random := stack.Intensities(truth), rand.New(rand.NewPCG(seed, 1))
		for m := range y {
			if random.Float64() < 0.1 {
				y[m] *= 30
			}
		}
		e := fitOf(t.Context(), t, anchored.Problem{Design: stack, Link: link.Square(), Observed: mat.NewVecDense(len(y), y)}, anchored.FitOptions{})
		if distance := synth.PhaseError(e.X.Flat(), truth); e.Verdict != anchored.Exact || distance > 1e-5 || e.Passes > 1000 {
			t.Errorf("seed %d: %g off after %d passes: %s", seed, distance, e.Passes, e.Reason)
		}
	}
}

func TestAWrappedOperatorFaresAsTheBuiltInOne(t *testing.T) {
	for name, instrument := range map[string]func(uint64) *optics.Stack{
		"masks": func(seed uint64) *optics.Stack { return masked(40, 4, seed) },
		"scan":  scanned,
		"disc": func(seed uint64) *optics.Stack {
			return must(optics.Scanned(optics.Ptychography, side(48), side(16), scene.Lens(side(16), 0.9, 3), scene.Raster(side(48), side(16), 4, seed)))
		},
		"spectrum": func(seed uint64) *optics.Stack {
			return must(optics.Scanned(optics.FourierPtychography, side(40), side(16), scene.Lens(side(16), 0.9, 1), scene.Raster(side(40), side(16), 4, seed)))
		},
	} {
		p, o, _ := photographed(instrument)(flaws{seed: 1})
		want, inner := fitOf(t.Context(), t, p, o), p.Design
		p.Design = forwarding{inner}
		if got := fitOf(t.Context(), t, p, o); got.Passes != want.Passes || !slices.Equal(got.X.Flat(), want.X.Flat()) {
			t.Errorf("%s, forwarded: %d passes, want %d and the same bits", name, got.Passes, want.Passes)
		}
		p.Design = opaque{inner}
		got := fitOf(t.Context(), t, p, o)
		if apart := synth.PhaseError(got.X.Flat(), want.X.Flat()); got.Verdict != want.Verdict || apart > 1e-4 {
			t.Errorf("%s, opaque: %s and %g apart, want %s: %s", name, got.Verdict, apart, want.Verdict, got.Reason)
		}
	}
}

func TestAUsersLinkFaresAsItsBuiltInTwin(t *testing.T) {
	exponential := link.Mean{Name: "mine", At: func(z float64) (value, slope float64) { return math.Exp(z), math.Exp(z) }}
	for name, c := range map[string]struct{ builtIn, own link.Link }{
		"wrapped":       {link.Exp(), opaqueLink{link.Exp()}},
		"value, slope":  {link.Exp(), link.Convex(exponential)},
		"by logarithms": {link.Exp(), link.LogConvex(exponential)},
		"radial":        {link.Square(), opaqueLink{link.Square()}},
		"joint":         {link.Max(2), opaqueLink{link.Max(2)}},
	} {
		p := stated(synth.New(synth.Spec{Rows: 200, Cols: 5, Link: c.builtIn, Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}}))
		want := fitOf(t.Context(), t, p, anchored.FitOptions{})
		p.Link = c.own
		got := fitOf(t.Context(), t, p, anchored.FitOptions{})
		if !slices.Equal(got.X.Flat(), want.X.Flat()) || got.Passes > want.Passes+1 || got.Link.Traits() != c.own.Traits() {
			t.Errorf("%s: %v after %d passes, want %v after %d", name, got.X.Flat(), got.Passes, want.X.Flat(), want.Passes)
		}
	}
}

func TestALinkThatDiffersFarOutIsNoTwin(t *testing.T) {
	const knee = 50
	huber := link.Convex(link.Mean{Name: "huber", At: func(z float64) (value, slope float64) {
		inner := min(max(z, -knee), knee)
		return inner * (2*z - inner), 2 * inner
	}})
	s := synth.New(synth.Spec{Rows: 100, Cols: 4, Link: huber, Norm: 2 * knee})
	if e := fitOf(t.Context(), t, stated(s), anchored.FitOptions{}); e.Verdict != anchored.Exact || synth.SignError(e.X.Flat(), s.Truth) > 1e-6 {
		t.Errorf("%g off: %s", synth.SignError(e.X.Flat(), s.Truth), e.Reason)
	}
}

func TestAWeightRepeatsARowAndAnOffsetFixesACoefficient(t *testing.T) {
	const rows, cols, repeated = 120, 4, 40
	for _, c := range []struct {
		link  link.Link
		noise anchored.NoiseModel
	}{
		{link.Linear(), anchored.NoiseGaussian}, {link.Linear(), anchored.NoiseLaplace}, {link.Exp(), anchored.NoisePoisson},
		{link.Softplus(), anchored.NoiseGaussian}, {link.Square(), anchored.NoiseGaussian}, {link.Max(2), anchored.NoiseGaussian},
	} {
		s := synth.New(synth.Spec{Rows: rows, Cols: cols, Link: c.link, Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.05}})
		for m, y := range s.Y {
			if c.noise == anchored.NoisePoisson {
				s.Y[m] = math.Round(math.Abs(y))
			}
		}
		o, p := anchored.FitOptions{Noise: c.noise}, stated(s)
		plain := fitOf(t.Context(), t, p, o).X.Flat()
		p.Weights = append(slices.Repeat([]float64{2}, repeated), slices.Repeat([]float64{1}, rows-repeated)...)
		got := fitOf(t.Context(), t, p, o).X.Flat()
		long := anchored.Problem{
			Design: must(linop.FromRows(rows+repeated, cols, slices.Concat(s.A, s.A[:repeated*cols]))), Link: c.link,
			Observed: mat.NewVecDense(rows+repeated, slices.Concat(s.Y, s.Y[:repeated])),
		}
		if s.Truth = fitOf(t.Context(), t, long, o).X.Flat(); !(s.Error(got) < s.Error(plain)/100) {
			t.Errorf("%s, %s: the weights give %v, and repeated rows %v", c.link.Traits().Name, c.noise, got, s.Truth)
		}
		if s.Units() > 1 || c.link.Traits().Radial {
			continue
		}
		// With its first coefficient held at its estimate, a fit must give the others theirs.
		a := mat.NewDense(rows, cols, s.A)
		p = anchored.Problem{Design: linop.Dense(mat.DenseCopyOf(a.Slice(0, rows, 1, cols))), Link: c.link, Observed: p.Observed, Offsets: mat.Col(nil, 0, a)}
		kernel.Scale(p.Offsets, plain[0])
		if got = fitOf(t.Context(), t, p, o).X.Flat(); synth.RelativeError(got, plain[1:]) > 1e-4 {
			t.Errorf("%s, %s: the offset gives %v, want %v", c.link.Traits().Name, c.noise, got, plain[1:])
		}
	}
}
