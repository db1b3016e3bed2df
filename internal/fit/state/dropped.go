package state

import "github.com/anchored/anchored/internal/model/problem"

// Without returns the kinds of some equations, with more of them missing.
func Without(e *problem.Equations, leave func(i int) bool) []problem.Kind {
	kinds := make([]problem.Kind, len(e.Y))
	for i := range kinds {
		if kinds[i] = e.Kind(i); leave(i) {
			kinds[i] = problem.Missing
		}
	}
	return kinds
}

// Drop leaves measured rows out of the fit, as outliers.
func (c *Candidate) Drop(rows []bool) {
	c.Dropped, c.Model.Kinds = rows, Without(&c.Model.Equations, func(i int) bool { return rows[i] })
}

// Measured returns the equations with the rows that were dropped.
func (c *Candidate) Measured() *problem.Equations {
	e := c.Model.Equations
	if c.Dropped != nil {
		e.Kinds = make([]problem.Kind, len(e.Y))
		for i, dropped := range c.Dropped {
			if !dropped {
				e.Kinds[i] = c.Model.Kind(i)
			}
		}
	}
	return &e
}
