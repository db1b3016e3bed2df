package experiment

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/anchored/anchored/internal/base/checkpoint"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/present/chart"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func smallGrid() Grid {
	return Grid{
		Base: Setting{Model: catalog.Spec{Name: "square"}, Dim: 12},
		X:    Axis{"ratio", []float64{1, 9}}, Y: Axis{"delta", []float64{0.8, 0.9}},
		Trials: 4, Within: 1e-3, Seed: 3,
	}
}

func TestSweepMapsFailureAndSuccess(t *testing.T) {
	m := must(smallGrid().Run(t.Context(), Runner{Threads: 2}))
	if got, want := m.Values(), []float64{0, 1, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("the shares recovered are %v, want %v", got, want)
	}
	curve := m.Chart().(chart.Heat).Curves[0]
	for i, r := range curve.X {
		if delta := math.Sqrt(1 - math.Pi/r/math.Tan(math.Pi/r)); math.Abs(delta-curve.Y[i]) > 1e-9 {
			t.Errorf("the curve has delta %v at M/N = %v, and the formula %v", curve.Y[i], r, delta)
		}
	}
}

func TestThreadsRanksAndResumingChangeNothing(t *testing.T) {
	g := smallGrid()
	want := must(g.Run(t.Context(), Runner{Threads: 1})).Outcomes
	cluster.Simulate(3, func(ranks cluster.Reducer) {
		if got := must(g.Run(t.Context(), Runner{Threads: 2, Ranks: ranks})); !slices.Equal(got.Outcomes, want) {
			t.Errorf("rank %d has other outcomes", ranks.Rank())
		}
	})

	path := filepath.Join(t.TempDir(), "checkpoint")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := g.Run(ctx, Runner{Threads: 1, Checkpoint: must(checkpoint.Open(path, g.Fingerprint())), Progress: func(done int) {
		if done == 5 {
			interrupt()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted sweep gave %v", err)
	}
	cluster.Simulate(2, func(ranks cluster.Reducer) {
		runner := Runner{Threads: 1, Ranks: ranks}
		if ranks.Rank() == 0 {
			runner.Checkpoint = must(checkpoint.Open(path, g.Fingerprint()))
		}
		if got := must(g.Run(t.Context(), runner)); got.Resumed != 5 || !slices.Equal(got.Outcomes, want) {
			t.Errorf("rank %d resumed %d trials, and has %v; want %v", ranks.Rank(), got.Resumed, got.Outcomes, want)
		}
	})
}

// The file is from: anchored sweep --model square --dim 12 --ratio 1,9 --delta 0.8,0.9 --trials 4 --seed 3
func TestCheckpointOfVersion1Resumes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	if err := os.WriteFile(path, must(os.ReadFile("testdata/version1.checkpoint")), 0o600); err != nil {
		t.Fatal(err)
	}
	g := smallGrid()
	g.Base.Ratio, g.Base.Delta, g.Base.Noise.Kind = 8, 0.9, "gaussian"
	m := must(g.Run(t.Context(), Runner{Threads: 1, Checkpoint: must(checkpoint.Open(path, g.Fingerprint()))}))
	if got, want := m.Values(), []float64{0, 1, 0, 1}; m.Resumed != 16 || !slices.Equal(got, want) {
		t.Errorf("%d trials were resumed, with the shares %v; want 16 and %v", m.Resumed, got, want)
	}
}

func TestCurveIsTracedAlongEitherAxis(t *testing.T) {
	m := Map{Grid: smallGrid()}
	m.Base.Dim, m.Base.Ratio = 100, 0.5
	m.X, m.Y = Axis{"delta", []float64{0.8, 0.9}}, Axis{"sparsity", []float64{1, 5}}
	for _, s := range m.curve()[0].Y {
		if rows := s * math.Log(100) * math.Log(100); math.Abs(rows-50) > 1e-9 {
			t.Fatalf("the curve is at s = %v, which needs %v equations of the 50", s, rows)
		}
	}
}

func TestParseAxis(t *testing.T) {
	for text, want := range map[string][]float64{"3": {3}, "5, 2,5": {2, 5}, "0.1:0.4:4": {0.1, 0.2, 0.3, 0.4}} {
		if got := must(ParseAxis("ratio", text)); !slices.Equal(got.Values, want) {
			t.Errorf("%q gives %v, want %v", text, got.Values, want)
		}
	}
	for _, text := range []string{"", "1,,2", "nan", "5:1:3", "1:5:0", "1:5", "1:5:0.5", "1:5:1e12"} {
		if _, err := ParseAxis("ratio", text); !errors.Is(err, fault.ErrInput) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestOnsetsLieAroundTheThreshold(t *testing.T) {
	s := Setting{Model: catalog.Spec{Name: "relu"}, Dim: 40, Delta: 0.8}
	ratios, _, err := s.FindOnsets(t.Context(), 15, 2, 1)
	if got, want := Median(ratios), s.Threshold(); err != nil || math.Abs(got/want-1) > 0.15 {
		t.Errorf("the median onset is %v, and the threshold %v; error %v", got, want, err)
	}
}
