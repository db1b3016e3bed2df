package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/testkit/survey"
)

func init() {
	register(suite{"verdicts", "how often the verdict and the error estimate mislead, on hard problems of every family", verdicts})
}

// surveySize is a multiple of the number of families.
const surveySize = 900

// verdicts lists each fault on the standard error stream. -only picks by family.
func verdicts(env *harness.Env) error {
	outcomes, errs := make([]survey.Outcome, surveySize), make([]error, surveySize)
	parallel.For(parallel.Threads(0), surveySize, func(i int) {
		if c := survey.Draw(env.Seed*surveySize + uint64(i)); env.Wants(c.Family) {
			outcomes[i], errs[i] = c.Fit()
		}
	})
	if err := errors.Join(errs...); err != nil {
		return err
	}
	const all = "all"
	tallies := map[string]*survey.Tally{}
	for _, family := range append(survey.Families(), all) {
		tallies[family] = new(survey.Tally)
	}
	for _, o := range outcomes {
		if o.Case == nil {
			continue
		}
		tallies[o.Family].Add(o)
		tallies[all].Add(o)
		if o.Misleads() || o.FalselyExact() || o.NeedlesslyDoubted() || o.Miscalibrated() {
			fmt.Fprintf(os.Stderr, "%s: %s, error %.2g, estimated at %.2g\n", o.Name, o.Verdict, o.TrueError, o.ErrorEstimate)
		}
	}
	harness.Header("Family", "Problems", "Status 0, and over 50% off", "`exact`, and over 1% off", "Within 10%, and `doubtful`", "`plausible`, and the estimate within a factor of 2", "Most passes to `doubtful`")
	for _, family := range append(survey.Families(), all) {
		t := tallies[family]
		harness.Row(family, t.Cases, share(t.Misleading, t.Trusted), share(t.FalselyExact, t.Exact), share(t.NeedlesslyDoubted, t.Good), share(t.Plausible-t.Miscalibrated, t.Plausible), t.MostPasses)
	}
	return nil
}

func share(part, whole int) string {
	return fmt.Sprintf("%d of %d (%.1f%%)", part, whole, 100*float64(part)/float64(max(whole, 1)))
}
