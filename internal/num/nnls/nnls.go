// Package nnls projects onto a cone by non-negative least squares, with Lawson
// and Hanson's active-set method.
package nnls

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/num/kernel"
)

// Cone is the set of non-negative combinations of a matrix's rows. It keeps the
// active rows from one projection to the next, so a nearby target is cheap.
type Cone struct {
	rows    *mat.Dense
	lengths []float64
	// active lists the rows in use; weights and factors are for those rows at unit length.
	active         []int
	weights, trial []float64
	factors        factors
	gains          []float64
	shortlist      []int
}

// New returns the cone of the rows, which it shares.
func New(rows *mat.Dense) *Cone {
	m, n := rows.Dims()
	c := &Cone{rows: rows, lengths: make([]float64, m), gains: make([]float64, m), trial: make([]float64, min(m, n))}
	for i := range m {
		c.lengths[i] = kernel.Norm(rows.RawRowView(i))
	}
	return c
}

// Project sets residual to target less its nearest point of the cone. No row has
// a positive product with the residual, rounding aside.
func (c *Cone) Project(ctx context.Context, residual, target []float64) error {
	floor := 1e-13 * kernel.Norm(target)
	c.factors.aim(target)
	c.refit(residual, target)
	for range 10 * (len(c.lengths) + len(target)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A sweep over all rows costs more than many steps, so it fills a shortlist.
		c.shortlist = c.shortlist[:0]
		for i := range c.lengths {
			c.shortlist = append(c.shortlist, i)
		}
		c.rank(residual, floor, 16+len(target)/8)
		before := kernel.Norm(residual)
		for steps := len(c.shortlist)/2 + 1; steps > 0 && len(c.shortlist) > 0; {
			best := c.shortlist[0]
			c.shortlist = slices.Delete(c.shortlist, 0, 1)
			if c.factors.push(c.rows.RawRowView(best), c.lengths[best], target) {
				c.active, c.weights = append(c.active, best), append(c.weights, 0)
				c.refit(residual, target)
				c.rank(residual, floor, len(c.shortlist))
				steps--
			}
		}
		if kernel.Norm(residual) >= before {
			return nil
		}
	}
	return errors.New("non-negative least squares did not finish")
}

// Weights returns the weight of each row in the last projection.
func (c *Cone) Weights() []float64 {
	weights := make([]float64, len(c.lengths))
	for k, i := range c.active {
		weights[i] = c.weights[k] / c.lengths[i]
	}
	return weights
}

// rank keeps those rows of the shortlist that would shorten the residual fastest, best first.
func (c *Cone) rank(residual []float64, floor float64, keep int) {
	c.shortlist = slices.DeleteFunc(c.shortlist, func(i int) bool {
		c.gains[i] = kernel.Dot(c.rows.RawRowView(i), residual) / c.lengths[i]
		return !(c.gains[i] > floor) // a zero row gives NaN
	})
	slices.SortFunc(c.shortlist, func(i, j int) int { return cmp.Compare(c.gains[j], c.gains[i]) })
	c.shortlist = c.shortlist[:min(keep, len(c.shortlist))]
}

// refit moves the weights toward the least-squares fit on the active rows,
// dropping each row whose weight reaches zero on the way.
func (c *Cone) refit(residual, target []float64) {
	for {
		trial := c.trial[:len(c.active)]
		c.factors.solve(trial)
		step, blocking := 1.0, -1
		for k, t := range trial {
			if w := c.weights[k]; t < 0 && w/(w-t) <= step {
				step, blocking = w/(w-t), k
			}
		}
		for k, t := range trial {
			c.weights[k] = max(c.weights[k]+step*(t-c.weights[k]), 0)
		}
		if blocking < 0 {
			c.factors.residual(residual, target)
			return
		}
		c.factors.remove(blocking)
		c.active = slices.Delete(c.active, blocking, blocking+1)
		c.weights = slices.Delete(c.weights, blocking, blocking+1)
	}
}
