package survey

import "github.com/anchored/anchored"

const (
	// The relative errors beyond which an answer is wrong, and an exact one false,
	// and within which it is good.
	wrongFrom, inexactFrom, goodTo = 0.5, 0.01, 0.1
	// A calibrated estimate of the error is within this factor of it. Errors that
	// are both below negligible are rounding, and agree.
	calibratedTo, negligible = 2, 1e-6
)

// Misleads reports whether the answer is wrong, and its verdict says to rely on it.
func (o Outcome) Misleads() bool {
	return o.Verdict != anchored.Doubtful && !(o.TrueError <= wrongFrom)
}

// FalselyExact reports whether the answer is called exact, and is not.
func (o Outcome) FalselyExact() bool {
	return o.Verdict == anchored.Exact && !(o.TrueError <= inexactFrom)
}

// NeedlesslyDoubted reports whether a good answer is called doubtful.
func (o Outcome) NeedlesslyDoubted() bool {
	return o.Verdict == anchored.Doubtful && o.TrueError <= goodTo
}

// Miscalibrated reports whether a plausible answer's error is far from its estimate.
func (o Outcome) Miscalibrated() bool {
	estimate, truth := max(o.ErrorEstimate, negligible), max(o.TrueError, negligible)
	return o.Verdict == anchored.Plausible && !(estimate <= calibratedTo*truth && truth <= calibratedTo*estimate)
}

// Tally counts outcomes. Each count of faults follows the count that it is a share of.
type Tally struct {
	Cases                    int
	Trusted, Misleading      int
	Exact, FalselyExact      int
	Good, NeedlesslyDoubted  int
	Plausible, Miscalibrated int
	// MostPasses is the most that a doubtful answer took.
	MostPasses int
}

// Add counts an outcome.
func (t *Tally) Add(o Outcome) {
	for count, applies := range map[*int]bool{
		&t.Cases: true, &t.Trusted: o.Verdict != anchored.Doubtful, &t.Misleading: o.Misleads(),
		&t.Exact: o.Verdict == anchored.Exact, &t.FalselyExact: o.FalselyExact(),
		&t.Good: o.TrueError <= goodTo, &t.NeedlesslyDoubted: o.NeedlesslyDoubted(),
		&t.Plausible: o.Verdict == anchored.Plausible, &t.Miscalibrated: o.Miscalibrated(),
	} {
		if applies {
			*count++
		}
	}
	if o.Verdict == anchored.Doubtful {
		t.MostPasses = max(t.MostPasses, o.Passes)
	}
}
