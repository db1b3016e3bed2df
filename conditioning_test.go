package anchored_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// features returns a design with a constant column and so many powers of shift + scale k, for k from 0.
func features(rows, degree int, shift, scale float64) linop.Operator {
	a := mat.NewDense(rows, degree+1, nil)
	a.Apply(func(k, power int, _ float64) float64 { return math.Pow(shift+scale*float64(k), float64(power)) }, a)
	return linop.Dense(a)
}

func fittedValues(t *testing.T, p anchored.Problem, o anchored.FitOptions) (*anchored.Estimate, []float64) {
	t.Helper()
	e := fitOf(t.Context(), t, p, o)
	rows, _ := p.Design.Dims()
	values, x := make([]float64, rows), e.X.Real()
	var z mat.Dense
	_, units := x.Dims()
	z.ReuseAs(rows, units)
	for k := range units {
		p.Design.Apply(values, mat.Col(nil, k, x))
		z.SetCol(k, values)
	}
	for m := range values {
		values[m] = link.Predict(e.Link, z.RawRowView(m))
	}
	return e, values
}

func TestFittedValuesDoNotDependOnTheFeaturesOrigin(t *testing.T) {
	const rows = 101
	for _, c := range []struct {
		link  link.Link
		noise anchored.NoiseModel
	}{
		{link.Linear(), anchored.NoiseGaussian}, {link.Linear(), anchored.NoiseLaplace}, {link.Linear(), anchored.NoiseAuto},
		{link.Exp(), anchored.NoisePoisson}, {link.Logistic(), anchored.NoiseBinomial}, {link.Max(2), anchored.NoiseGaussian},
	} {
		y := make([]float64, rows)
		for k := range y {
			y[k] = 0.1 + math.Abs(float64(k)-35)/100 + 0.03*math.Sin(float64(k*k))
		}
		for name, f := range map[string]struct {
			degree int
			shift  float64
		}{"Unix time": {1, 1.7e9}, "powers of the year": {3, 1920}} {
			if f.degree > 1 && c.link.Traits().Units > 1 {
				continue // two cubics have many near ties
			}
			o := anchored.FitOptions{Noise: c.noise}
			p := anchored.Problem{Design: features(rows, f.degree, -1, 2.0/(rows-1)), Link: c.link, Observed: mat.NewVecDense(rows, y)}
			_, want := fittedValues(t, p, o)
			p.Design = features(rows, f.degree, f.shift, 1)
			e, got := fittedValues(t, p, o)
			rms := floats.Distance(got, y, 2) / math.Sqrt(rows)
			if apart := synth.RelativeError(got, want); apart > 1e-5 || e.Verdict != anchored.Plausible || math.Abs(e.RMS/rms-1) > 1e-6 {
				t.Errorf("%s, %s, %s: %g apart, with an RMS of %g reported as %g: %s", c.link.Traits().Name, c.noise, name, apart, rms, e.RMS, e.Reason)
			}
		}
	}
}

func TestTheVerdictDoesNotDependOnTheTargetsOffset(t *testing.T) {
	const rows = 200
	for _, noise := range []float64{0, 0.01} {
		for _, offset := range []float64{0, 1e7, 1.7e9} {
			y, want := make([]float64, rows), anchored.Exact
			for k := range y {
				y[k] = offset + 0.5*float64(k) + noise*math.Sin(float64(k*k))
			}
			if y[30], y[90] = y[30]+25, y[90]-8; noise > 0 {
				want = anchored.Plausible
			}
			e := fitOf(t.Context(), t, anchored.Problem{Design: features(rows, 1, 0, 1), Link: link.Linear(), Observed: mat.NewVecDense(rows, y)}, anchored.FitOptions{})
			if slope := e.X.Flat()[1]; e.Verdict != want || !slices.Equal(e.Outliers, []int{30, 90}) || math.Abs(slope-0.5) > 1e-4 {
				t.Errorf("noise %g, offset %g: %s, with the slope %g and the outliers %v", noise, offset, e.Reason, slope, e.Outliers)
			}
		}
	}
}

func TestOneFarRowDoesNotHoldBackALikelihood(t *testing.T) {
	for _, far := range []float64{1e4, 1e9, 1e13} {
		s := synth.New(synth.Spec{Rows: 200, Cols: 2, Link: link.Logistic(), Noise: synth.Noise{Kind: synth.Binomial}})
		p := stated(s)
		p.Missing = append([]bool{true}, make([]bool, s.Rows-1)...)
		want := fitOf(t.Context(), t, p, anchored.FitOptions{}).X.Flat()
		// The row agrees with the others, so it adds nothing to their likelihood.
		s.A[1], s.Y[0] = math.Copysign(far, want[1]), 1
		if e := fitOf(t.Context(), t, stated(s), anchored.FitOptions{}); synth.RelativeError(e.X.Flat(), want) > 1e-4 || e.Verdict != anchored.Plausible {
			t.Errorf("at %g: %v, want %v: %s", far, e.X.Flat(), want, e.Reason)
		}
	}
}

func TestNonNegativeLeastSquaresReachesItsOptimum(t *testing.T) {
	const rows, cols = 200, 40
	a, y := mat.NewDense(rows, cols, nil), make([]float64, rows)
	a.Apply(func(m, j int, _ float64) float64 { return math.Exp(-float64(m) / math.Pow(1.15, float64(j))) }, a)
	for m := range y {
		y[m] = a.At(m, 10) + 2*a.At(m, 25) + 0.003*math.Sin(float64(m*m))
	}
	e := fitOf(t.Context(), t, anchored.Problem{Design: linop.Dense(a), Link: link.Linear(), Observed: mat.NewVecDense(rows, y), NonNeg: true}, anchored.FitOptions{Noise: anchored.NoiseGaussian})
	// At the optimum no column pulls, except downward at a bound.
	var residual, pull mat.VecDense
	residual.MulVec(a, mat.NewVecDense(cols, e.X.Flat()))
	residual.SubVec(mat.NewVecDense(rows, y), &residual)
	pull.MulVec(a.T(), &residual)
	for j, c := range e.X.Flat() {
		if g := pull.AtVec(j); c < 0 || g > 1e-9 || c > 0 && g < -1e-9 {
			t.Errorf("entry %d is %g, and its column pulls by %g", j, c, g)
		}
	}
}

func TestOnlyColumnsThatDependToRoundingAreNamed(t *testing.T) {
	for gap, want := range map[float64][]int{0: {1, 3}, 1e-9: nil} {
		s := synth.New(synth.Spec{Rows: 50, Cols: 4, Link: link.Linear(), Noise: synth.Noise{Kind: synth.Gaussian, Level: 0.1}})
		for row := range slices.Chunk(s.A, s.Cols) {
			row[3] = 3*row[1] + gap*row[3]
		}
		e := fitOf(t.Context(), t, stated(s), anchored.FitOptions{Noise: anchored.NoiseGaussian})
		if x := e.X.Flat(); !slices.Equal(e.Collinear, want) || gap == 0 && math.Abs(x[3]-3*x[1]) > 1e-9 || gap > 0 && e.RMS > 0.15 {
			t.Errorf("%g apart: the columns %v, and %v with an RMS of %g", gap, e.Collinear, x, e.RMS)
		}
	}
}

// exactLeastSquares solves the normal equations in rational arithmetic.
func exactLeastSquares(rows [][]*big.Rat) (x []float64) {
	n := len(rows[0]) - 1
	normal := make([][]*big.Rat, n)
	for i := range normal {
		for j := range n + 1 {
			sum := new(big.Rat)
			for _, row := range rows {
				sum.Add(sum, new(big.Rat).Mul(row[i], row[j]))
			}
			normal[i] = append(normal[i], sum)
		}
	}
	for i, pivot := range normal {
		for k, row := range normal {
			factor := new(big.Rat).Quo(row[i], pivot[i])
			for j := 0; k != i && j <= n; j++ {
				row[j].Sub(row[j], new(big.Rat).Mul(factor, pivot[j]))
			}
		}
	}
	for i, row := range normal {
		value, _ := new(big.Rat).Quo(row[n], row[i]).Float64()
		x = append(x, value)
	}
	return x
}

func TestNISTsTablesAgreeWithRationalArithmetic(t *testing.T) {
	files, _ := filepath.Glob("../shared/data/nist/*.csv")
	if len(files) == 0 {
		t.Skip("the third-party data is not in ../shared/data")
	}
	for _, file := range files {
		records := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(file)))).ReadAll())
		target := slices.Index(records[0], "y")
		var exact [][]*big.Rat
		var a, y []float64
		for _, record := range records[1:] {
			cells, row := slices.Concat([]string{"1"}, record[:target], record[target+1:], record[target:target+1]), []*big.Rat{}
			for _, cell := range cells {
				value, _ := new(big.Rat).SetString(cell)
				row, a = append(row, value), append(a, must(strconv.ParseFloat(cell, 64)))
			}
			exact, y, a = append(exact, row), append(y, a[len(a)-1]), a[:len(a)-1]
		}
		p := anchored.Problem{Design: must(linop.FromRows(len(y), len(a)/len(y), a)), Link: link.Linear(), Observed: mat.NewVecDense(len(y), y)}
		e, digits := fitOf(t.Context(), t, p, anchored.FitOptions{Regression: true, Noise: anchored.NoiseGaussian}), math.Inf(1)
		for j, want := range exactLeastSquares(exact) {
			digits = min(digits, -math.Log10(math.Abs(e.X.Flat()[j]/want-1)))
		}
		if t.Logf("%s: %.1f digits", file, digits); !(digits >= 7) || e.Verdict == anchored.Doubtful {
			t.Errorf("%s: %.1f digits: %s", file, digits, e.Reason)
		}
	}
}
