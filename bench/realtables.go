package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anchored/anchored/bench/internal/harness"
)

func init() {
	register(suite{"real-tables", "the default fit of R's data sets beside statsmodels, with and without slips", runRealTables})
}

type tableFit struct {
	Outliers     []int
	Coefficients []struct {
		Estimate float64
		Error    float64 `json:"standard_error"`
	}
}

func runRealTables(env *harness.Env) error {
	var cases []struct {
		Name              string
		Rows              int
		Estimates, Errors []float64
	}
	if _, err := env.Python(&cases, "real_tables.py", env.Path(""), "500"); err != nil {
		return err
	}
	var lost, missed []string
	var estimates, standardErrors float64
	for _, c := range cases {
		var clean, spoilt tableFit
		for suffix, result := range map[string]*tableFit{".csv": &clean, ".spoilt.csv": &spoilt} {
			if _, err := env.Anchored(result, "fit", env.Path(c.Name+suffix), "--target", "y", "--json"); err != nil {
				return err
			}
		}
		if len(clean.Outliers) > 0 {
			lost = append(lost, c.Name)
			continue
		}
		for i, ours := range clean.Coefficients {
			estimates = max(estimates, math.Abs(ours.Estimate-c.Estimates[i])/c.Errors[i])
			standardErrors = max(standardErrors, math.Abs(ours.Error/c.Errors[i]-1))
		}
		if !slices.Equal(spoilt.Outliers, []int{0, c.Rows - 1}) {
			missed = append(missed, c.Name)
		}
	}
	kept := len(cases) - len(lost)
	harness.Header("Tables", "No row lost", "Coefficients differ by, in errors", "HC3 errors differ by", "Just the two slips left out")
	harness.Row(len(cases), kept, estimates, standardErrors, kept-len(missed))
	fmt.Printf("\nRows were lost from: %s\nThe slips were not found exactly in: %s\n", strings.Join(lost, ", "), strings.Join(missed, ", "))
	return nil
}
