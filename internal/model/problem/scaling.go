package problem

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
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
	// empty marks the rows that are known to be zero. It may be nil.
	empty []bool
	// lengths holds the squared lengths of the rows where RowStep does not, or is nil.
	lengths []float64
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
	// glanceProbes random vectors show rows whose squared lengths differ by glanceSpread.
	glanceProbes, glanceSpread = 6, 1e5
	// balancingProbes random vectors give a squared length to about a third.
	balancingProbes = 16
	balancingRounds = 3
	// Balancing is repeated, at most mostRebalancings times, while its potential falls by settledBalance.
	mostRebalancings, settledBalance = 20, 0.2
)

type (
	scalingKey    struct{}
	rowScalingKey struct{}
)

// Equilibrate returns the scaling of a, computed once for all its forks.
func Equilibrate(a *design.Design) *Scaling {
	return a.Shared(scalingKey{}, func() any { return equilibrate(a) }).(*Scaling)
}

func equilibrate(a *design.Design) *Scaling {
	s := &Scaling{RowStep: slices.Repeat([]float64{1}, a.Rows())}
	columns := a.ColumnSquares()
	s.setColumns(columns)
	for _, square := range a.RowSquares() {
		s.empty = append(s.empty, square == 0)
	}
	if rows := a.RowSquares(); !a.Diagonal() && (spread(nil, columns) > evenSpread || rowsUneven(a, rows)) {
		s.balance(a)
	}
	return s
}

// equilibrateRows is Equilibrate, with more care for rows of very different
// lengths. It looks for them in an operator too. And a few huge rows with zeros in them
// mislead a balancing that starts from the columns, so it also tries one from the rows.
func equilibrateRows(a *design.Design) *Scaling {
	s := Equilibrate(a)
	// The rows of a Fourier transform are equally long.
	if _, framed := a.Operator().(matrix.Framed); framed && a.Diagonal() || a.HasRows() && !s.Balanced {
		return s
	}
	return a.Shared(rowScalingKey{}, func() any {
		if !s.Balanced {
			probed := &Scaling{Column: s.Column, RowStep: make([]float64, a.Rows())}
			if probed.probeRows(a, glanceProbes); spread(a, probed.RowStep) <= glanceSpread {
				return &Scaling{Column: s.Column, RowStep: s.RowStep, empty: probed.empty}
			}
			s = probed
			s.balance(a)
		}
		if spread(a, s.RowStep) <= glanceSpread {
			return s
		}
		other := &Scaling{Column: slices.Repeat([]float64{1}, a.Len()), RowStep: make([]float64, a.Rows())}
		if other.balance(a); other.imbalance(a) < s.imbalance(a) {
			s = other
		}
		for range mostRebalancings {
			before := s.imbalance(a)
			s = &Scaling{Column: s.Column, RowStep: make([]float64, a.Rows())}
			if s.balance(a); s.imbalance(a) > before-settledBalance {
				break
			}
		}
		return s
	}).(*Scaling)
}

// imbalance is the potential that balancing lowers: minus the mean log of the
// squared factors of the rows and of the columns.
func (s *Scaling) imbalance(a *design.Design) float64 {
	columns, count := 0.0, 0.0
	for i, square := range a.ColumnSquares() {
		if square > 0 {
			columns, count = columns+2*math.Log(s.Column[i]), count+1
		}
	}
	return s.meanLogStep(a) - columns/count
}

func (s *Scaling) meanLogStep(a *design.Design) float64 {
	sums := []float64{0, 0}
	for m, step := range s.RowStep {
		if !s.IsEmpty(m) {
			sums[0], sums[1] = sums[0]+math.Log(step), sums[1]+1
		}
	}
	a.Sum(sums)
	return sums[0] / max(sums[1], 1)
}

// measureRows sets the lengths, in the measure of a balanced RowStep.
func (s *Scaling) measureRows(a *design.Design) {
	probed := &Scaling{Column: s.Column, RowStep: make([]float64, a.Rows())}
	probed.probeRows(a, balancingProbes)
	kernel.Scale(probed.RowStep, float64(a.TotalRows()*a.Units())/float64(a.Len()*a.Width()))
	s.lengths = probed.RowStep
}

// RowLength is the length of local equation m's block for a scaled x whose length is
// the root of the number of equations.
func (s *Scaling) RowLength(m int) float64 {
	switch {
	case s.IsEmpty(m):
		return 0
	case s.lengths != nil:
		return math.Sqrt(s.lengths[m])
	}
	return math.Sqrt(s.RowStep[m])
}

// IsEmpty reports whether the rows of local equation m are zero.
func (s *Scaling) IsEmpty(m int) bool {
	return s.empty != nil && s.empty[m]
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
	s.Balanced = true
	for range balancingRounds {
		s.probeRows(a, balancingProbes)
		s.probeColumns(a)
	}
	// An empty row takes the mean step of the others, in logs.
	typical := math.Exp(s.meanLogStep(a))
	for m, empty := range s.empty {
		if empty {
			s.RowStep[m] = typical
		}
	}
}

func (s *Scaling) probeRows(a *design.Design, probes int) {
	rng := rand.New(rand.NewPCG(1, 2))
	w, x := a.Width(), make([]float64, a.Len())
	clear(s.RowStep)
	for range probes {
		a.CheckStop()
		for i := range x {
			x[i] = s.Column[i] * rng.NormFloat64()
		}
		a.Pass(nil, nil, x, func(lo, _ int, z, _ []float64) {
			for i, c := range z {
				s.RowStep[lo+i/w] += c * c / float64(probes)
			}
		})
	}
	s.empty = make([]bool, a.Rows())
	for m, square := range s.RowStep {
		s.empty[m] = square == 0
	}
}

func (s *Scaling) probeColumns(a *design.Design) {
	w, x, squares := a.Width(), make([]float64, a.Len()), make([]float64, a.Len())
	for probe := range balancingProbes {
		a.CheckStop()
		a.Pass(x, nil, nil, func(lo, _ int, z, _ []float64) {
			for i := range z {
				if z[i] = 0; !s.empty[lo+i/w] {
					z[i] = Sign(uint64(probe), (a.FirstRow()+lo)*w+i) / math.Sqrt(s.RowStep[lo+i/w])
				}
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
