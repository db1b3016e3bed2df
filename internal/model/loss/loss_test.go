package loss

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestLossesAreLogLikelihoodRatios(t *testing.T) {
	counts := func(mean, y float64) float64 { return distuv.Poisson{Lambda: mean}.LogProb(y) }
	for _, c := range []struct {
		loss          Loss
		mean, y, want float64
	}{
		{Loss{Kind: Gaussian}, 1, 4, 4.5},
		{Loss{Kind: Laplace}, 1, 4, 3},
		{Loss{Kind: Amplitude}, 1, 9, 2},
		{Loss{Kind: Amplitude}, 4, -1, 2},
		{Loss{Kind: Poisson}, 2.5, 7, counts(7, 7) - counts(2.5, 7)},
		{Loss{Kind: Poisson}, 1000.9, 1000, counts(1000, 1000) - counts(1000.9, 1000)},
		{Loss{Kind: Poisson}, 2.5, 0, -counts(2.5, 0)},
		{Loss{Kind: Poisson, Shift: 3}, 2, -1, counts(2, 2) - counts(5, 2)},
		{Loss{Kind: Binomial}, 0.2, 1, -math.Log(0.2)},
		{Loss{Kind: Binomial}, 0.2, 0, -math.Log(0.8)},
		{Loss{Kind: Gaussian, Cap: 2}, 1, 4, 2},
	} {
		if got, _, _ := c.loss.At(c.mean, c.y); !(math.Abs(got-c.want) <= 1e-7*c.want) {
			t.Errorf("%+v at mean %g, y %g: got %g, want %g", c.loss, c.mean, c.y, got, c.want)
		}
	}
}

func TestSlopesMatchDifferences(t *testing.T) {
	const h = 1e-6
	random := rand.New(rand.NewPCG(1, 2))
	for _, l := range []Loss{{Kind: Gaussian}, {Kind: Laplace}, {Kind: Laplace, Rounding: 0.1}, {Kind: Poisson, Shift: 0.3}, {Kind: Binomial}, {Kind: Amplitude}} {
		for range 50 {
			mean, y := 0.05+0.9*random.Float64(), random.Float64()
			_, slope, _ := l.At(mean, y)
			above, _, _ := l.At(mean+h, y)
			below, _, _ := l.At(mean-h, y)
			if want := (above - below) / (2 * h); !(math.Abs(slope-want) < 1e-6) {
				t.Fatalf("%+v at mean %g, y %g: slope %g, want %g", l, mean, y, slope, want)
			}
		}
	}
}

func TestAMeanThatIsNoNumberCostsInfinityEvenUnderACap(t *testing.T) {
	for kind := Gaussian; kind <= Amplitude; kind++ {
		l := Loss{Kind: kind, Cap: 1}
		if value, _, _ := l.At(math.NaN(), 0.5); !math.IsInf(value, 1) {
			t.Errorf("%v gives %g", kind, value)
		}
	}
}

// drawn returns a sample at the true means, whose observations come from observe.
func drawn(observe func(r *rand.Rand, mean float64) float64) *Sample {
	const rows = 2000
	random, s := rand.New(rand.NewPCG(3, 4)), &Sample{Rows: rows}
	for range rows {
		mean := 1 + 20*random.ExpFloat64()
		s.Mean, s.Y = append(s.Mean, mean), append(s.Y, observe(random, mean))
		s.Weight, s.Response = append(s.Weight, 1), append(s.Response, 1)
	}
	return s
}

func TestTheTrueNoiseScoresBestAndGivesItsLevel(t *testing.T) {
	const level = 0.2
	noises := map[Kind]func(*rand.Rand, float64) float64{
		Gaussian: func(r *rand.Rand, mean float64) float64 { return mean + level*r.NormFloat64() },
		Laplace:  func(r *rand.Rand, mean float64) float64 { return mean + level*(r.ExpFloat64()-r.ExpFloat64()) },
		Poisson: func(r *rand.Rand, mean float64) float64 {
			return level * level * distuv.Poisson{Lambda: mean / level / level, Src: r}.Rand()
		},
	}
	for truth, observe := range noises {
		s := drawn(observe)
		if got := s.Spread(Loss{Kind: truth}); math.Abs(got/level-1) > 0.1 {
			t.Errorf("%v: spread %g, want %g", truth, got, level)
		}
		for other := range noises {
			if other != truth && !(s.Score(Loss{Kind: truth}) < s.Score(Loss{Kind: other})) {
				t.Errorf("%v scores no worse than the true %v", other, truth)
			}
		}
	}
}

func TestTheCapFindsGrossErrorsAndNoOthers(t *testing.T) {
	s := drawn(func(r *rand.Rand, mean float64) float64 { return mean + r.NormFloat64() })
	for _, spoiled := range []int{0, 300} {
		for i := range spoiled {
			s.Y[i] += 30
		}
		if got := s.Outliers(s.Capped(Loss{Kind: Gaussian}, 1e-6)); got != spoiled {
			t.Errorf("found %d outliers of %d", got, spoiled)
		}
	}
}
