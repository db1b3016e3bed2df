package verdict

// The thresholds of the verdict.
const (
	// LeastInliers is the share of the rows that must hold: the rest could be another answer's.
	LeastInliers = 0.5
	// unmetSlack, in tolerances, is for a saturated row: the tolerance is on the mean row, and this is the worst.
	unmetSlack = 10
	// errorSlack, in tolerances, is the uncertainty that exact allows, since that is known only to a small factor.
	errorSlack = 3
	// ChanceMargin, in nats, makes a wrong answer that meets the equations a chance of 1 in 160,000.
	ChanceMargin = 12
	// largestError is the expected relative error beyond which an estimate is doubtful.
	largestError = 0.3
	// slightNoise is the relative noise that measurements are taken to have where none can show.
	slightNoise = 0.003
	// LinearTo is the relative error across which a model is as good as linear.
	LinearTo = 0.1
	// A fit may be stuck if its error, the variance that it leaves or its share of
	// outliers is larger than these, or if it has fewer rows for each freedom.
	suspectError, suspectUnexplained, suspectOutliers, fewRows = 0.15, 0.25, 0.01, 2.5
	// No false minimum is so sharp that its error seems less than negligibleError.
	negligibleError = 1e-3
	// Over photonRows spare rows, chance raises a dispersion by a third of the way from 1 to photonSlack.
	photonRows, photonSlack = 800, 1.15
	// AmpleSpare equations of a design of signs leave a coincidence a chance of one in four billion.
	AmpleSpare = 32
	// With fewer than leastSpare spare equations, the one residual is small by luck too often.
	leastSpare = 2
	// leastLead, in nats, is reached by a chance fit in about one hopeless problem in 400.
	leastLead = 6
	// Decisive, in nats, is the lead by which an estimate displaces another: odds of 20 to 1.
	Decisive = 3
	// notableDispersion makes a standard error a fifth too small, which is worth a warning
	// unless it is within dispersionErrors over the root of the rows, which chance can give.
	notableDispersion, dispersionErrors = 1.5, 5
	// mostUnexplained of the object's mark on held-out frames may remain. Good measured
	// pictures leave 0.1 to 0.25, and those of a wrong geometry 0.5 or more.
	mostUnexplained = 0.4
	// nearBaseline is a held-out misfit, over that with no object, at which the frames show next to nothing.
	nearBaseline = 0.95
	// notableCorrection is a gain that chance and a few more sweeps do not give.
	notableCorrection = 0.15
	// With less than leastOverlap most pixels are seen once. With less than ampleOverlap, which is
	// under three times, the overlap is the likeliest cause of a failure.
	leastOverlap, ampleOverlap = 0.3, 0.6
)
