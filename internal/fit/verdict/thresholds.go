package verdict

// The thresholds of the verdict.
const (
	// leastInliers is the share of the rows that must hold: the rest could be another answer's.
	leastInliers = 0.5
	// unmetSlack, in tolerances, is for a saturated row: the tolerance is on the mean row, and this is the worst.
	unmetSlack = 10
	// errorSlack, in tolerances, is the uncertainty that exact allows, since that is known only to a small factor.
	errorSlack = 3
	// ChanceMargin, in nats, makes a wrong answer that meets the equations a chance of 1 in 160,000.
	ChanceMargin = 12
	// notableDispersion makes a standard error a fifth too small, which is worth a warning
	// unless it is within dispersionErrors over the root of the rows, which chance can give.
	notableDispersion, dispersionErrors = 1.5, 5
)
