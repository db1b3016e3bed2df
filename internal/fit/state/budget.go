package state

// mostPasses is what a fit may have spent when it begins another try. A try and the
// last descent take the rest of 15,000, within which a hopeless problem is to end.
const mostPasses = 11000

// Affords reports whether the fit may go on searching, if it is to keep so many passes for later steps.
func (f *Fit) Affords(kept int) bool { return !f.Stopped() && f.Passes()+kept < mostPasses }
