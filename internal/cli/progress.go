package cli

// showProgress starts a progress bar, and returns the function that removes it.
func (t *task) showProgress() (stop func()) { return func() {} }
