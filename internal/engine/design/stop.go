package design

import (
	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/linop"
)

// StopWhen has a long Gram or Cholesky of this design, and of those made from it later,
// call halt.Abandon once the signal is raised. Any goroutine may ask the signal.
func (d *Design) StopWhen(signal halt.Signal) { d.stop = signal }

// Sibling returns the design of another operator, which stops when d does.
func (d *Design) Sibling(op linop.Operator, cfg Config) *Design {
	sibling := New(op, cfg)
	sibling.stop = d.stop
	return sibling
}

// Stopping is the signal for work that every rank repeats. It is raised on all of them
// if on any, so they must ask it in step, from the design's own goroutine.
func (d *Design) Stopping() bool { return d.stop != nil && d.Any(d.stop()) }

// Cholesky is linalg.Cholesky on the design's threads, for a matrix that every rank holds.
func (d *Design) Cholesky(a []float64, n int) bool {
	return linalg.CholeskyUntil(d.Stopping, a, n, d.cfg.Threads)
}

// Factor is linalg.NewFactor in the same way.
func (d *Design) Factor(h []float64, n int, fixed []bool) *linalg.Factor {
	return linalg.NewFactorUntil(d.Stopping, h, n, fixed, d.cfg.Threads)
}

// CheckStop abandons a step of several passes at a stop, if each rank has so many rows
// that their own arithmetic makes the step long.
func (d *Design) CheckStop() {
	const manyRows = 1 << 18
	if d.TotalRows() > manyRows*d.ranks.Size() && d.Stopping() {
		halt.Abandon()
	}
}
