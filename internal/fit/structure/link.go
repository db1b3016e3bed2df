package structure

import (
	"slices"

	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/fit/start/units"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/link"
)

// pursueWithLink is pursue where the link's units or sharpness are unknown too. It takes
// turns: the link is fitted on the columns in use, and the set is searched under that link.
func pursueWithLink(f *state.Fit, c *state.Candidate) (trusted bool, err error) {
	// Under a wrong link many attempts would not agree, and a few find most of the columns.
	const turns, attempts, fewUnits = 4, 8, 2
	var columns, before []int // nil stands for all
	if _, sparse := c.Set.(pursuit.Sparse); sparse && scarce(&f.Model.Equations) {
		if f.AutoUnits {
			if err := relink(f, c, units.Resized(f.Model.Link, fewUnits)); err != nil {
				return false, err
			}
		}
		if _, err := pursue(f, c, attempts); err != nil {
			return false, err
		}
		columns = inUse(c)
	}
	for turn := 1; ; turn++ {
		if err := fitLink(f, c, columns); err != nil {
			return false, err
		}
		if trusted, err = pursue(f, c, attempts); err != nil {
			return false, err
		}
		// A link that was fitted on other columns is fitted again on these.
		if before, columns = columns, inUse(c); slices.Equal(before, columns) || turn == turns || f.Stopped() {
			return trusted, nil
		}
	}
}

// inUse lists the columns of the design on which a sparse candidate lies, or is nil.
func inUse(c *state.Candidate) []int {
	_, columns := c.Model.A.Operator().Dims()
	if _, sparse := c.Set.(pursuit.Sparse); !sparse {
		return nil
	}
	return pursuit.Sparse{Size: len(c.X) / columns}.Support(c.X)
}

// fitLink gives the candidate the link and the X that a search on some columns finds.
func fitLink(f *state.Fit, c *state.Candidate, columns []int) error {
	inner := f
	if columns != nil {
		space := (&subspace.Maker{A: f.Model.A, Fixed: f.Model.Fixed}).Columns(columns, make([]float64, f.Model.A.Len()))
		inner = f.On(pursuit.Restrict(f.Model, space))
		inner.Terms = func(int) ([]problem.Term, error) { return inner.Model.Terms, nil }
	}
	found, err := units.Search(inner)
	if err == nil {
		err = relink(f, c, found.Model.Link)
	}
	if err != nil {
		return err
	}
	if found.Guide = c.Guide; columns == nil {
		// What the search says of all the columns does not hold for a few.
		c.X, c.Extra, c.Symmetry = found.X, found.Extra, found.Symmetry
		return nil
	}
	c.Claims = found.Claims
	for k, j := range columns {
		n := c.Model.A.Units()
		copy(c.X[j*n:][:n], found.X[k*n:])
	}
	return nil
}

// relink makes the candidate 0 under a relative of the fit's link, in the set that suits that.
func relink(f *state.Fit, c *state.Candidate, g link.Link) (err error) {
	if c.Model, err = units.Under(f, g); err != nil {
		return err
	}
	c.X = make([]float64, c.Model.A.Len())
	if !f.StatesSet() {
		c.Set = favored(&c.Model.Equations)
		return nil
	}
	o := f.Options
	if f.AutoUnits && o.Rank > 0 {
		_, columns := c.Model.A.Operator().Dims()
		o.Shape, o.Rank = [2]int{columns, c.Model.A.Units()}, min(o.Rank, c.Model.A.Units())
	}
	c.Set, err = stated(&c.Model.Equations, o)
	return err
}
