package objective

// Outcome says how a descent ended.
type Outcome struct {
	// Start and Loss are the model's objective before and after.
	Start float64 `checkpoint:"Start"`
	Loss  float64 `checkpoint:"Loss"`
	// Fits is set when the residual came down to Options.Enough.
	Fits       bool `checkpoint:"Fits"`
	Iterations int  `checkpoint:"Iterations"`
	// Converged is false if a limit ended the descent.
	Converged bool `checkpoint:"Converged"`
}

// Then joins the outcomes of two descents on one objective.
func (o Outcome) Then(next Outcome) Outcome {
	next.Start, next.Iterations = o.Start, o.Iterations+next.Iterations
	return next
}
