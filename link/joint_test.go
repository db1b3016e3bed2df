package link_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/link"
)

func built(g link.Link, err error) link.Link {
	if err != nil {
		panic(err)
	}
	return g
}

func sumOf(terms ...link.Link) link.Link {
	return built(link.Sum(terms, []float64{0.7, 1.2, 0.4}[:len(terms)]))
}

// bare hides a link's optional methods.
type bare struct{ link.Link }

var outputWeights = []float64{1, 0.3, 0, 2.5}

func jointLinks() map[string]link.Link {
	relu, soft := built(link.Network(link.ReLU(), outputWeights)), built(link.LogSumExp(4, 1))
	return map[string]link.Link{
		"relu":            relu,
		"abs":             built(link.Network(link.Abs(), outputWeights)),
		"square":          built(link.Network(link.Square(), outputWeights)),
		"softplus":        built(link.Network(link.Softplus(), outputWeights)),
		"softplus2":       built(link.Network(link.Softplus2(), outputWeights)),
		"own activation":  built(link.Network(bare{link.Exp()}, outputWeights)),
		"max":             link.Max(4),
		"logsumexp":       soft,
		"sharp logsumexp": built(link.LogSumExp(4, 500)),
		"blunt logsumexp": built(link.LogSumExp(4, 0.01)),
		"polyhedral sum":  sumOf(link.Max(4), relu),
		"mixed sum":       sumOf(soft, relu, link.Abs()),
		"own terms":       sumOf(bare{link.Max(4)}, bare{soft}, link.Square()),
	}
}

func randomBlock(rng *rand.Rand, decades float64) (v []float64, t float64) {
	v = make([]float64, 4)
	for k := range v {
		v[k] = rng.NormFloat64()
	}
	floats.Scale(math.Pow(10, 2*rng.Float64()-1), v)
	return v, math.Pow(10, decades*(2*rng.Float64()-1))
}

// Fenchel's inequality is tight exactly when the prox and the conjugate are both right.
func TestJointProxClosesFenchelGap(t *testing.T) {
	for name, g := range jointLinks() {
		rng, z, slope := rand.New(rand.NewPCG(1, 2)), make([]float64, 4), make([]float64, 4)
		for range 300 {
			v, step := randomBlock(rng, 3)
			g.Prox(z, v, step)
			floats.Scale(1/step, floats.SubTo(slope, v, z))
			gap := g.Value(z) + g.Conjugate(slope) - floats.Dot(slope, z)
			if !(math.Abs(gap) <= 1e-8*(1+math.Abs(g.Value(z))+floats.Norm(z, 1))) {
				t.Errorf("%s: gap %g at v = %v, t = %g", name, gap, v, step)
				break
			}
		}
	}
}

func TestJointProjectionMatchesSearch(t *testing.T) {
	for name, g := range jointLinks() {
		projector, ok := g.(hinge.Projector)
		if !ok {
			continue
		}
		rng, slow := rand.New(rand.NewPCG(3, 4)), hinge.New(bare{g}, 4)
		got, want := make([]float64, 4), make([]float64, 4)
		for range 200 {
			v, drop := randomBlock(rng, 3)
			y := g.Value(v) - drop
			if y <= slow.Infimum {
				continue
			}
			s, wantS := projector.Project(got, v, y), slow.Prox(want, v, y, math.Inf(1))
			if !floats.EqualApprox(got, want, 1e-8) || math.Abs(s-wantS) > 1e-7*wantS {
				t.Fatalf("%s at %v, level %g: got %v with s = %g, want %v with s = %g", name, v, y, got, s, want, wantS)
			}
		}
	}
}

func TestSumConjugateIsInfiniteOutsideItsSlopes(t *testing.T) {
	g := jointLinks()["polyhedral sum"]
	if got := g.Conjugate([]float64{1.9, 0.36, 0, 3}); got != 0 {
		t.Errorf("at a corner of the slopes: %g, want 0", got)
	}
	for _, slope := range [][]float64{{1.9 + 1e-6, 0.36, 0, 3}, {0, 0, 0, 0}, {1, 1, -0.1, 1}} {
		if got := g.Conjugate(slope); !math.IsInf(got, 1) {
			t.Errorf("at %v: %g, want +Inf", slope, got)
		}
	}
}

func TestLogSumExpDoesNotOverflow(t *testing.T) {
	g, v, z := built(link.LogSumExp(3, 1e6)), []float64{1e12, -1e12, 1e12}, make([]float64, 3)
	if got := g.Value(v); math.Abs(got/1e12-1) > 1e-15 {
		t.Errorf("value %g, want 1e12", got)
	}
	if g.Prox(z, v, 1e12); !floats.EqualApprox(z, []float64{5e11, -1e12, 5e11}, 1e-12) {
		t.Errorf("prox %v, want that of max", z)
	}
}

func TestJointLinksRefuseBadParameters(t *testing.T) {
	refusal := func(_ link.Link, err error) error { return err }
	for name, err := range map[string]error{
		"negative weight":  refusal(link.Network(link.ReLU(), []float64{1, -1})),
		"NaN weight":       refusal(link.Network(link.ReLU(), []float64{math.NaN()})),
		"zero weights":     refusal(link.Network(link.ReLU(), []float64{0, 0})),
		"no weights":       refusal(link.Network(link.ReLU(), nil)),
		"joint activation": refusal(link.Network(link.Max(2), []float64{1})),
		"zero sharpness":   refusal(link.LogSumExp(2, 0)),
		"no units":         refusal(link.LogSumExp(0, 1)),
		"unequal units":    refusal(link.Sum([]link.Link{link.Max(2), link.Max(3)}, []float64{1, 1})),
		"missing weight":   refusal(link.Sum([]link.Link{link.Max(2)}, nil)),
	} {
		if !errors.Is(err, fault.ErrInput) {
			t.Errorf("%s: got %v, want an input error", name, err)
		}
	}
}

func BenchmarkJointHinge(b *testing.B) {
	for name, g := range jointLinks() {
		b.Run(name, func(b *testing.B) {
			h, v, z := hinge.New(g, 4), []float64{0.3, -1, 0.8, 0.7}, make([]float64, 4)
			y := g.Value(v) - 0.2
			b.ReportAllocs()
			for b.Loop() {
				h.Prox(z, v, y, math.Inf(1))
			}
		})
	}
}
