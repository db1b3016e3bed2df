package survey_test

import (
	"testing"

	"github.com/anchored/anchored/internal/testkit/survey"
)

// The bounds leave room for chance in so small a sample. go run ./bench verdicts has the full one.
func TestTheVerdictSeldomMisleads(t *testing.T) {
	cases := uint64(135)
	if testing.Short() {
		cases = 7
	}
	var all survey.Tally
	for seed := range cases {
		o, err := survey.Draw(seed).Fit()
		if err != nil {
			t.Fatal(err)
		}
		if all.Add(o); o.Misleads() || o.FalselyExact() || o.NeedlesslyDoubted() || o.Miscalibrated() {
			t.Logf("%s: %s, error %.2g, estimated at %.2g", o.Name, o.Verdict, o.TrueError, o.ErrorEstimate)
		}
	}
	if all.Misleading > 2 || all.FalselyExact > 0 || all.NeedlesslyDoubted > 1+all.Good/16 || all.Miscalibrated > 1+all.Plausible/7 || all.MostPasses > 15000 {
		t.Errorf("%+v", all)
	}
}

// A design of signs in five columns has only sixteen distinct rows, so many are copies or sums of others.
func TestRowsThatCheckNothingDoNotMakeAWrongAnswerExact(t *testing.T) {
	for _, seed := range []uint64{20003, 21147} {
		if o, err := survey.Draw(seed).Fit(); err != nil || o.FalselyExact() {
			t.Errorf("seed %d: %s, and %g off: %v", seed, o.Verdict, o.TrueError, err)
		}
	}
}
