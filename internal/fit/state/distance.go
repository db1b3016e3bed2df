package state

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/num/kernel"
)

// wellLit is the share of the most light that a pixel must get to count in a picture's error.
const wellLit = 0.1

// Relative returns the length of a change of X over that of X, in the user's
// coordinates. Of a picture it takes the pixels that are well lit.
func (f *Fit) Relative(c *Candidate, change []float64) float64 {
	x, a := slices.Clone(c.X), c.Model.A
	change = slices.Clone(change)
	switch {
	case f.Basis != nil:
		b := f.Basis.With(a.Units())
		b.Point(x, x)
		b.Point(change, change)
	case c.IsPicture():
		light := a.ColumnSquares()
		least := wellLit * slices.Max(light)
		for i := range x {
			if light[i] < least {
				x[i], change[i] = 0, 0
			}
		}
	}
	return kernel.Norm(change) / kernel.Norm(x)
}

// IsPicture reports whether X is seen through an operator that lights each pixel apart.
func (c *Candidate) IsPicture() bool { return !c.Model.A.HasRows() && c.Model.A.Diagonal() }

// Distance is Relative for the way from X to the nearest point that the model cannot tell from other.
func (f *Fit) Distance(c *Candidate, other []float64) float64 {
	nearest := c.Aligned(other)
	floats.Sub(nearest, c.X)
	return f.Relative(c, nearest)
}

// Aligned returns a copy of x in the sign, phase, order or rotation of units that is nearest to X.
func (c *Candidate) Aligned(x []float64) []float64 {
	x = slices.Clone(x)
	switch units := c.Model.A.Units(); {
	case c.Symmetry > 0 && units > 1:
		rotateUnits(x, c.X, units)
	case units > 1:
		return matchUnits(x, c.X, units, c.unitsAreEven())
	case c.Turns():
		if lean := Inner(x, c.X, true); lean != 0 {
			cmplxs.Scale(lean/complex(cmplx.Abs(lean), 0), kernel.Complexes(x))
		}
	case kernel.Dot(x, c.X) < 0 && c.isEven():
		kernel.Scale(x, -1)
	}
	return x
}

// isEven reports whether -X has the means of X. Of an oracle only its values can say.
func (c *Candidate) isEven() bool {
	m := c.Model
	if m.Oracle == nil {
		return m.Link.Traits().Radial
	}
	mirrored := slices.Clone(m.Oracle.At(floats.ScaleTo(make([]float64, len(c.X)), -1, c.X)).Values)
	return floats.EqualApprox(mirrored, m.Oracle.At(c.X).Values, m.Monitor.Tol)
}

// unitsAreEven reports whether the link ignores the sign of a unit.
func (c *Candidate) unitsAreEven() bool {
	z := make([]float64, c.Model.A.Width())
	z[0] = 1
	value := c.Model.Link.Value(z)
	z[0] = -1
	return c.Model.Link.Value(z) == value
}

// matchUnits pairs the nearest two columns of x and the target, and so on with the rest.
func matchUnits(x, target []float64, units int, signs bool) []float64 {
	from, to := mat.NewDense(len(x)/units, units, x), mat.NewDense(len(x)/units, units, target)
	matched := mat.NewDense(len(x)/units, units, nil)
	var products mat.Dense
	products.Mul(from.T(), to)
	for range units {
		best, unit, place := math.Inf(-1), 0, 0
		for pair, product := range products.RawMatrix().Data {
			if signs {
				product = math.Abs(product)
			}
			if product > best {
				best, unit, place = product, pair/units, pair%units
			}
		}
		column := mat.Col(nil, unit, from)
		if signs && products.At(unit, place) < 0 {
			floats.Scale(-1, column)
		}
		matched.SetCol(place, column)
		for k := range units {
			products.Set(unit, k, math.NaN())
			products.Set(k, place, math.NaN())
		}
	}
	return matched.RawMatrix().Data
}

// rotateUnits solves the orthogonal Procrustes problem.
func rotateUnits(x, target []float64, units int) {
	var products, u, v, turned mat.Dense
	var svd mat.SVD
	from := mat.NewDense(len(x)/units, units, x)
	products.Mul(from.T(), mat.NewDense(len(x)/units, units, target))
	if mat.Norm(&products, 1) < math.Inf(1) && svd.Factorize(&products, mat.SVDThin) {
		svd.UTo(&u)
		svd.VTo(&v)
		turned.Product(from, &u, v.T())
		from.Copy(&turned)
	}
}
