package problem

// Program is the convex program
//
//	maximise <Anchor, x> - Omega(x)  subject to  mean (g(z_m) - y_m)+ <= Budget,
//
// over the measured equations, each with its weight. With a positive Multiplier there is no
// constraint, and Multiplier times the sum of (g(z_m) - y_m)+ is subtracted.
type Program struct {
	*Equations
	Anchor     []float64
	Budget     float64
	Multiplier float64
}

// Status is how the work on a program ended.
type Status string

// Only the checker gives the first three.
const (
	Optimal        Status = "optimal"
	Infeasible     Status = "infeasible"
	Unbounded      Status = "unbounded"
	IterationLimit Status = "iteration_limit"
	TimeLimit      Status = "time_limit"
	Stalled        Status = "stalled"
	Canceled       Status = "canceled"
)
