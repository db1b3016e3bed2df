package problem

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
)

// Scaling makes the rows of a design about equally long, and its columns of
// unit length: the scaled design is diag(RowStep)^(-1/2) A diag(Column).
type Scaling struct {
	// Column is the unit in which each real of x is measured.
	Column []float64
	// RowStep is the squared length of each local equation's rows, up to a factor.
	RowStep []float64
	// Balanced is set unless RowStep is all ones.
	Balanced bool
	// Uneven is set when the units of x differ so much that its plain length
	// says nothing about the smaller entries.
	Uneven bool
}

// ScaledLength is the length of the point x in the scaled coordinates.
func (s *Scaling) ScaledLength(x []float64) float64 {
	sum := 0.0
	for i, c := range x {
		c /= s.Column[i]
		sum += c * c
	}
	return math.Sqrt(sum)
}

// ScaledNorm is the length of the gradient g in the scaled coordinates.
func (s *Scaling) ScaledNorm(g []float64) float64 {
	sum := 0.0
	for i, c := range g {
		c *= s.Column[i]
		sum += c * c
	}
	return math.Sqrt(sum)
}

const (
	// evenSpread is the ratio of squared lengths that needs no balancing.
	evenSpread = 100
	// unevenUnits is the ratio of column units from which Uneven is set.
	unevenUnits = 1e3
	// balancingProbes random vectors give a squared length to about a third.
	balancingProbes = 16
	balancingRounds = 3
)

type scalingKey struct{}

// Equilibrate returns the scaling of a, computed once for all its forks.
func Equilibrate(a *design.Design) *Scaling {
	return a.Shared(scalingKey{}, func() any { return equilibrate(a) }).(*Scaling)
}

func equilibrate(a *design.Design) *Scaling {
	s := &Scaling{RowStep: slices.Repeat([]float64{1}, a.Rows())}
	columns := a.ColumnSquares()
	s.setColumns(columns)
	if rows := a.RowSquares(); !a.Diagonal() && (spread(nil, columns) > evenSpread || rowsUneven(a, rows)) {
		s.Balanced = true
		for range balancingRounds {
			s.balance(a)
		}
	}
	s.Uneven = slices.Max(s.Column) > unevenUnits*slices.Min(s.Column)
	return s
}

func rowsUneven(a *design.Design, squares []float64) bool {
	return squares != nil && spread(a, squares) > evenSpread
}

// spread is the ratio of the largest to the smallest positive value, over the
// ranks of a if that is not nil.
func spread(a *design.Design, values []float64) float64 {
	extremes := []float64{0, 0}
	for _, v := range values {
		if v > 0 {
			extremes[0], extremes[1] = max(extremes[0], v), max(extremes[1], 1/v)
		}
	}
	if a != nil {
		a.Max(extremes)
	}
	return extremes[0] * extremes[1]
}

// setColumns gives an empty column the largest unit of the others.
func (s *Scaling) setColumns(squares []float64) {
	s.Column = make([]float64, len(squares))
	for i, square := range squares {
		if square > 0 {
			s.Column[i] = 1 / math.Sqrt(square)
		}
	}
	fallback := slices.Max(s.Column)
	if fallback == 0 {
		fallback = 1
	}
	for i, unit := range s.Column {
		if unit == 0 {
			s.Column[i] = fallback
		}
	}
}

// balance rescales the rows and then the columns, by lengths that random
// products estimate, so that it serves any operator.
func (s *Scaling) balance(a *design.Design) {
	rng := rand.New(rand.NewPCG(1, 2))
	w, x := a.Width(), make([]float64, a.Len())
	clear(s.RowStep)
	for range balancingProbes {
		for i := range x {
			x[i] = s.Column[i] * rng.NormFloat64()
		}
		a.Pass(nil, nil, x, func(lo, _ int, z, _ []float64) {
			for i, c := range z {
				s.RowStep[lo+i/w] += c * c / balancingProbes
			}
		})
	}
	for m, square := range s.RowStep {
		if square == 0 {
			s.RowStep[m] = 1
		}
	}
	squares := make([]float64, a.Len())
	for probe := range balancingProbes {
		a.Pass(x, nil, nil, func(lo, _ int, z, _ []float64) {
			for i := range z {
				z[i] = Sign(uint64(probe), (a.FirstRow()+lo)*w+i) / math.Sqrt(s.RowStep[lo+i/w])
			}
		})
		for i, c := range x {
			squares[i] += c * c / balancingProbes
		}
	}
	if a.IsComplex() {
		for i := 0; i < len(squares); i += 2 {
			mean := (squares[i] + squares[i+1]) / 2
			squares[i], squares[i+1] = mean, mean
		}
	}
	s.setColumns(squares)
}

// Sign is a random sign that depends only on its arguments, so that any thread
// or rank draws the same one.
func Sign(stream uint64, index int) float64 {
	var source rand.PCG
	source.Seed(stream+0x9e3779b97f4a7c15*uint64(index), uint64(index))
	return float64(source.Uint64()>>63)*2 - 1
}
