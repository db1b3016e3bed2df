package anchored_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/internal/operator/scene"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
)

var newPins = flag.Bool("new-pins", false, "record the pinned fits again")

const pinFile = "testdata/pinned.json"

// pin is the outcome of one seeded fit.
type pin struct {
	Verdict anchored.Verdict
	Error   float64
	Passes  int
}

// flaws are what a pinned problem's observations suffer.
type flaws struct {
	noise, outliers float64
	seed            uint64
}

// family draws a problem, and gives the error of an answer to it.
type family func(flaws) (anchored.Problem, anchored.FitOptions, func(x []float64) float64)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func drawn(spec synth.Spec, o anchored.FitOptions, priors ...reg.Regularizer) family {
	return func(f flaws) (anchored.Problem, anchored.FitOptions, func([]float64) float64) {
		spec.Noise, spec.Outliers, spec.Seed = synth.Noise{Kind: synth.Gaussian, Level: f.noise}, f.outliers, f.seed
		s := synth.New(spec)
		p := stated(s)
		p.Regularizers, p.NonNeg = priors, spec.NonNeg
		return p, o, s.Error
	}
}

func asOracle(spec synth.Spec) family {
	return func(f flaws) (anchored.Problem, anchored.FitOptions, func([]float64) float64) {
		spec.Noise, spec.Outliers, spec.Seed = synth.Noise{Kind: synth.Gaussian, Level: f.noise}, f.outliers, f.seed
		s := synth.New(spec)
		return anchored.Problem{Oracle: &anchored.Oracle{Dim: len(s.Truth), At: s.At}, Observed: stated(s).Observed}, anchored.FitOptions{}, s.Error
	}
}

func side(n int) optics.Size { return optics.Size{Rows: n, Cols: n} }

func masked(n, masks int, seed uint64) *optics.Stack {
	return must(optics.Coded(side(n), scene.Masks(side(n), masks, seed)))
}

func scanned(seed uint64) *optics.Stack {
	return must(optics.Scanned(optics.Ptychography, side(32), side(16), scene.Lens(side(16), 1.5, 3), scene.Raster(side(32), side(16), 4, seed)))
}

func photographed(instrument func(seed uint64) *optics.Stack) family {
	return func(f flaws) (anchored.Problem, anchored.FitOptions, func([]float64) float64) {
		stack := instrument(f.seed)
		truth := kernel.Reals(scene.Object(stack.Object))
		y := synth.Noise{Kind: synth.Gaussian, Level: f.noise / 4}.Apply(stack.Intensities(truth), f.seed)
		synth.Spoil(y, f.outliers, f.seed)
		p := anchored.Problem{Design: stack, Link: link.Square(), Observed: mat.NewVecDense(len(y), y)}
		return p, anchored.FitOptions{}, func(x []float64) float64 { return synth.PhaseError(x, truth) }
	}
}

func pinnedFamilies() map[string]family {
	plain := anchored.FitOptions{}
	return map[string]family{
		"square":          drawn(synth.Spec{Rows: 160, Cols: 40, Link: link.Square()}, plain),
		"square, few":     drawn(synth.Spec{Rows: 90, Cols: 30, Complex: true, Link: link.Square()}, plain),
		"square, large":   drawn(synth.Spec{Rows: 1600, Cols: 200, Complex: true, Link: link.Square()}, plain),
		"abs, correlated": drawn(synth.Spec{Rows: 240, Cols: 30, Complex: true, Correlation: 0.9, Link: link.Abs()}, plain),
		"square, nonneg":  drawn(synth.Spec{Rows: 120, Cols: 30, NonNeg: true, Link: link.Square()}, plain),
		"convex only":     drawn(synth.Spec{Rows: 240, Cols: 30, Link: link.Square()}, anchored.FitOptions{ConvexOnly: true}),
		"linear":          drawn(synth.Spec{Rows: 200, Cols: 20, Link: link.Linear()}, plain),
		"relu":            drawn(synth.Spec{Rows: 300, Cols: 30, Link: link.ReLU()}, plain),
		"exp":             drawn(synth.Spec{Rows: 200, Cols: 20, Link: link.Exp()}, plain),
		"logistic":        drawn(synth.Spec{Rows: 200, Cols: 10, Link: link.Logistic()}, plain),
		"sqrt":            drawn(synth.Spec{Rows: 200, Cols: 10, Link: link.Sqrt()}, plain),
		"sparse square":   drawn(synth.Spec{Rows: 140, Cols: 200, Sparsity: 5, Link: link.Square()}, anchored.FitOptions{Sparsity: 5}),
		"sparse linear":   drawn(synth.Spec{Rows: 80, Cols: 200, Sparsity: 6, Link: link.Linear()}, anchored.FitOptions{Sparsity: 6}),
		"l1 auto":         drawn(synth.Spec{Rows: 100, Cols: 150, Sparsity: 5, Link: link.Linear()}, anchored.FitOptions{AutoL1: true}),
		"l1":              drawn(synth.Spec{Rows: 160, Cols: 120, Sparsity: 4, Link: link.Square()}, plain, reg.L1(0.1)),
		"low rank":        drawn(synth.Spec{Rows: 150, Cols: 100, Rank: 1, ShapeRows: 10, Link: link.Square()}, anchored.FitOptions{Rank: 1, Shape: [2]int{10, 10}}),
		"max":             drawn(synth.Spec{Rows: 400, Cols: 6, Link: link.Max(3)}, plain),
		"network":         drawn(synth.Spec{Rows: 500, Cols: 8, Link: must(link.Network(link.ReLU(), []float64{1, 1, 1}))}, plain),
		"logsumexp":       drawn(synth.Spec{Rows: 400, Cols: 5, Link: must(link.LogSumExp(3, 4))}, anchored.FitOptions{FitSharpness: true}),
		"oracle square":   asOracle(synth.Spec{Rows: 120, Cols: 15, Link: link.Square()}),
		"oracle exp":      asOracle(synth.Spec{Rows: 100, Cols: 10, Link: link.Exp()}),
		"masks":           photographed(func(seed uint64) *optics.Stack { return masked(32, 6, seed) }),
		"scan":            photographed(scanned),
	}
}

func runPinned(t *testing.T) map[string]pin {
	pins := map[string]pin{}
	for name, draw := range pinnedFamilies() {
		for kind, f := range map[string]flaws{"clean": {}, "noisy": {noise: 0.02}, "spoiled": {outliers: 0.1}} {
			for f.seed = 1; f.seed <= 3; f.seed++ {
				p, o, distance := draw(f)
				o.Threads = 1
				e := fitOf(t.Context(), t, p, o)
				pins[fmt.Sprintf("%s, %s, %d", name, kind, f.seed)] = pin{e.Verdict, float64(float32(distance(e.X.Flat()))), e.Passes}
			}
		}
	}
	return pins
}

// A change may cost some of these fits passes, but not all of them, and it may lose none.
func TestPinnedFitsLoseNoRecoveryAndLittleSpeed(t *testing.T) {
	const recovered, worse, slower = 1e-5, 1.5, 1.1
	if testing.Short() {
		t.Skip("two hundred fits take some seconds")
	}
	now, before := runPinned(t), map[string]pin{}
	if *newPins {
		if err := os.WriteFile(pinFile, must(json.MarshalIndent(now, "", "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := json.Unmarshal(must(os.ReadFile(pinFile)), &before); err != nil {
		t.Fatal(err)
	}
	growth, compared, passes, allowed := 0.0, 0.0, 0, 0
	for _, name := range slices.Sorted(maps.Keys(now)) {
		is, was := now[name], before[name]
		switch {
		case was.Error < 0.3 && (is.Error > max(worse*was.Error, recovered) || was.Verdict != anchored.Doubtful && is.Verdict == anchored.Doubtful),
			was.Error < recovered && was.Verdict == anchored.Exact && is.Verdict != anchored.Exact:
			t.Errorf("%s: %v, and was %v", name, is, was)
		case is.Error < was.Error/10 && was.Error > recovered:
			t.Logf("%s is rescued: %v, and was %v", name, is, was)
			continue
		case float64(is.Passes) > slower*float64(was.Passes):
			t.Logf("%s is slower: %v, and was %v", name, is, was)
		}
		growth, compared = growth+math.Log(float64(is.Passes)/float64(was.Passes)), compared+1
		passes, allowed = passes+is.Passes, allowed+was.Passes
	}
	growth = math.Exp(growth / compared)
	t.Logf("%.0f fits took %d passes, and had taken %d; the geometric mean of their ratios is %.3f", compared, passes, allowed, growth)
	if !(growth <= slower) {
		t.Errorf("the passes have grown %.2f times", growth)
	}
}
