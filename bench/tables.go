package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/anchored/anchored/bench/internal/harness"
)

func init() {
	register(suite{"tables", "regression on tables beside statsmodels, and the command's start-up", runTables})
}

// regressionFlags maps the peer's kinds of regression to the product's flags.
// statsmodels has HC3 only for least squares.
var regressionFlags = map[string][]string{
	"median":   {"--noise", "laplace"},
	"linear":   nil,
	"logistic": {"--model", "logistic", "--errors", "model"},
	"poisson":  {"--model", "exp", "--errors", "model"},
}

func runTables(env *harness.Env) error {
	harness.Header("Table", "Regression", "Coefficients differ by", "Standard errors differ by", "Fit", "statsmodels' fit", "Whole command")
	for _, c := range []struct{ file, target, kind string }{
		{"engel.csv", "foodexp", "median"}, {"engel.csv", "foodexp", "linear"},
		{"randhie.csv", "mdvis", "poisson"}, {"randhie.csv", "mdvis", "linear"}, {"randhie.csv", "idp", "logistic"},
	} {
		if path, found := env.DataFile("tables/" + c.file); found {
			if err := compareRegression(env, c.file, path, c.target, c.kind); err != nil {
				return err
			}
		}
	}
	for _, kind := range []string{"linear", "logistic", "poisson"} {
		path := env.Path("raw.csv")
		if err := os.WriteFile(path, rawTable(env.Seed, kind), 0o600); err != nil {
			return err
		}
		if err := compareRegression(env, "100,000 rows, scales 1e12 apart, a category", path, "y", kind); err != nil {
			return err
		}
	}
	startUp, err := harness.Median(51, func() (time.Duration, error) {
		process, err := env.Anchored(nil, "--version")
		return process.Elapsed, err
	})
	fmt.Printf("\nDifferences are the largest, relative. The command starts and ends in %s.\n", harness.Duration(startUp))
	return err
}

func compareRegression(env *harness.Env, name, path, target, kind string) error {
	if !env.Wants(name + " " + kind) {
		return nil
	}
	var peer struct {
		Estimates, Errors []float64
		Seconds           float64
	}
	if _, err := env.Python(&peer, "tables.py", path, target, kind); err != nil {
		return err
	}
	var ours struct {
		Seconds      float64
		Coefficients []struct {
			Estimate float64
			Error    float64 `json:"standard_error"`
		}
	}
	// Both sides give the best of three runs.
	seconds, whole := math.Inf(1), time.Hour
	for range 3 {
		process, err := env.Anchored(&ours, append([]string{"fit", path, "--target", target, "--json"}, regressionFlags[kind]...)...)
		if err != nil {
			return err
		}
		seconds, whole = min(seconds, ours.Seconds), min(whole, process.Elapsed)
	}
	if len(ours.Coefficients) != len(peer.Estimates) {
		return fmt.Errorf("%s: %d coefficients, and the peer has %d", name, len(ours.Coefficients), len(peer.Estimates))
	}
	var estimates, standardErrors float64
	for i, c := range ours.Coefficients {
		estimates = max(estimates, math.Abs(c.Estimate/peer.Estimates[i]-1))
		standardErrors = max(standardErrors, math.Abs(c.Error/peer.Errors[i]-1))
	}
	var errorsCell any = standardErrors
	if kind == "median" {
		errorsCell = "the estimators differ"
	}
	harness.Row(name, kind, estimates, errorsCell, harness.Seconds(seconds), harness.Seconds(peer.Seconds), whole)
	return nil
}

// rawTable draws columns as users have them: not centred, and in any units.
func rawTable(seed uint64, kind string) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	text := bytes.NewBufferString("y,tiny,year,huge,site\n")
	for range 100_000 {
		tiny, year, huge, site := random.NormFloat64(), random.IntN(30), random.ExpFloat64(), random.IntN(4)
		z := 0.5*tiny + 0.02*float64(year) - 0.4*huge + 0.3*float64(site)
		y := 0.0
		switch kind {
		case "linear":
			y = z + random.NormFloat64()
		case "logistic":
			y = math.Floor(random.Float64() + 1/(1+math.Exp(-z)))
		case "poisson":
			for wait := random.ExpFloat64(); wait < math.Exp(z); wait += random.ExpFloat64() {
				y++
			}
		}
		fmt.Fprintf(text, "%.6g,%.6g,%d,%.6g,%c\n", y, 1e-6*tiny, 1990+year, 1e6*huge, 'a'+site)
	}
	return text.Bytes()
}
