package anchored

import (
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/lifting"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/reg"
)

// Lifting states f_m = sum_t w_t mu_t(X^T a_m), where both the N x K matrix X and
// the T weights w_t >= 0 are unknown. As each mu_t is positively homogeneous, of
// a degree p_t, f_m is convex in the N K x T matrix Z whose column t is X times
// w_t^(1/p_t). That matrix has rank one, which the nuclear norm favours.
type Lifting struct {
	link           *lifting.Link
	columns, units int
}

// Lift returns the lifting of the terms mu_t, which each take K = units values,
// for a design of N columns.
func Lift(terms []link.Link, columns, units int) (*Lifting, error) {
	if columns < 1 {
		return nil, fault.Inputf("a lifting has %d columns: give the number in the design", columns)
	}
	g, err := lifting.New(terms, units)
	if err != nil {
		return nil, err
	}
	return &Lifting{g, columns, units}, nil
}

// Link returns the link of the lifted problem, whose unknown, flat, is Z by rows.
func (l *Lifting) Link() link.Link { return l.link.Fastest() }

// Nuclear returns weight times the nuclear norm of Z.
func (l *Lifting) Nuclear(weight float64) reg.Regularizer {
	return reg.Nuclear(weight, l.columns*l.units, l.link.Terms())
}

// Factors are X and w, as read back from Z.
//
// No data can tell (X, w_t) from (s X, w_t / s^p_t) for any s > 0. X is therefore
// given a Frobenius norm of 1. Any symmetry that all terms share, such as the
// order of the units, remains open too.
type Factors struct {
	X       *mat.Dense
	Weights []float64
	// Remainder is the distance from Z to the matrix that X and Weights make, over
	// the length of Z. Unless it is small, Z is not of the lifted form.
	Remainder float64
}

// Factor reads X and w back from an answer to the lifted problem.
func (l *Lifting) Factor(z Point) (Factors, error) {
	if n, units := z.Dims(); n != l.columns || units != l.units*l.link.Terms() {
		return Factors{}, fault.Inputf("the point is %d x %d, but this lifting's unknown is %d x %d", n, units, l.columns, l.units*l.link.Terms())
	}
	x, weights, remainder := l.link.Factor(z.flat)
	return Factors{mat.NewDense(l.columns, l.units, x), weights, remainder}, nil
}
