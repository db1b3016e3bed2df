package anchored

import (
	"time"

	"github.com/anchored/anchored/internal/base/fault"
)

// ErrInput matches, under errors.Is, every error that the caller can mend by
// changing the call or the data.
var ErrInput = fault.ErrInput

// Options hold what Solve and Fit have in common. The zero value serves.
type Options struct {
	// Tol is the relative tolerance. Zero means 1e-6.
	Tol float64
	// MaxIter limits the iterations spent on each column of observations. Zero
	// leaves that to the library.
	MaxIter int
	// TimeLimit limits the whole call. Zero means no limit.
	TimeLimit time.Duration
	// Threads is the most cores to use. Zero means all.
	Threads int
	// Seed seeds the random starts.
	Seed uint64
	// Progress, if set, is called once an iteration, never from two goroutines at once.
	Progress func(Progress)
	// Checkpoint names a file that the call updates as it goes, and resumes from
	// if it exists. One that another problem wrote is refused.
	Checkpoint string
}

// Progress describes one iteration.
type Progress struct {
	// Column is the column of observations being worked on, from 0.
	Column int
	// Stage names the method that is running.
	Stage string
	// Iteration counts over all stages of this column.
	Iteration int
	// Residual is the stage's relative measure of what remains, or NaN.
	Residual float64
}

func (o Options) validate() error {
	switch {
	case !(o.Tol >= 0 && o.Tol < 1):
		return fault.Inputf("the tolerance is %g: give a relative one between 0 and 1, such as 1e-6", o.Tol)
	case o.MaxIter < 0:
		return fault.Inputf("the iteration limit is %d: give a positive one, or 0 for the default", o.MaxIter)
	case o.TimeLimit < 0:
		return fault.Inputf("the time limit is %v: give a positive one, or 0 for none", o.TimeLimit)
	case o.Threads < 0:
		return fault.Inputf("the number of threads is %d: give a positive one, or 0 for all cores", o.Threads)
	}
	return nil
}
