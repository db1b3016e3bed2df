package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// Cause says why a standard error is undefined.
type Cause string

// The causes.
const (
	Held       Cause = "held at 0"
	Collinear  Cause = "the columns depend on each other"
	OwnRow     Cause = "the estimate rests on a row of leverage 1, which the fit meets whatever its noise"
	OwnCluster Cause = "the estimate rests on a single cluster"
	NoSpare    Cause = "no row is spare, so the noise cannot be measured"
	Tied       Cause = "so many rows tie at the quantile that it has no density there"
)

const (
	// fullLeverage is as near to 1 as the rounding of a basis lets a leverage be told from it.
	fullLeverage = 1 - 1e-6
	// vanishing is the share of its variance under independent rows at which a
	// coefficient's variance between clusters is rounding error.
	vanishing = 1e-10
)

// Errors holds the standard error of each real of the unknown.
type Errors struct {
	// StdErr is NaN where Why has a cause.
	StdErr []float64
	Why    []Cause
	// Freedom is that of Student's t for an estimate over its error. It is +Inf for the normal law.
	Freedom float64
}

// Sample is a fit at its minimum.
type Sample struct {
	// Basis is weighted by the expected second derivative of each row's loss in its mean.
	*Basis
	// Scores has the derivative of each local row's loss in its mean.
	Scores []float64
	// Rows counts those that were fitted, over all ranks.
	Rows float64
}

func (s Sample) spare() float64 { return s.Rows - float64(s.rank-len(s.pins)) }

// Dispersion is Pearson's estimate of the variance of a row of unit weight. It is NaN
// if no row is spare.
func (s Sample) Dispersion() float64 {
	total := []float64{0}
	for i, score := range s.Scores {
		if s.weights[i] > 0 {
			total[0] += score * score / s.weights[i]
		}
	}
	s.j.A.Sum(total)
	if s.spare() < 1 {
		return math.NaN()
	}
	return total[0] / s.spare()
}

// Model returns the errors that hold if the weights are the inverse variances over
// the dispersion, and rows are independent.
func (s Sample) Model(dispersion float64) Errors {
	e := s.errors(s.variances(nil), dispersion)
	if math.IsNaN(dispersion) {
		e.void(NoSpare, func(int) bool { return true })
	}
	return e
}

// Robust returns the sandwich HC3, in which each row's score is the one that it would
// have in a fit of the others (MacKinnon and White, 1985).
func (s Sample) Robust() Errors {
	squares := s.leverages()
	own := ownRows(squares)
	kernel.Divide.Each(squares, s.Scores, kernel.Subtract.With(squares, squares, 1))
	kernel.Multiply.Each(squares, squares, squares)
	for _, i := range own {
		squares[i] = 0
	}
	e := s.errors(s.variances(s.gram(squares)), 1)
	s.voidOwnRows(&e, own)
	return e
}

// ownRows lists the rows of leverage 1.
func ownRows(leverages []float64) (rows []int) {
	if kernel.MaxAbs(leverages) < fullLeverage {
		return nil
	}
	for i, h := range leverages {
		if h >= fullLeverage {
			rows = append(rows, i)
		}
	}
	return rows
}

// voidOwnRows voids the errors of the coefficients that a row of leverage 1 moves.
func (s Sample) voidOwnRows(e *Errors, rows []int) {
	if !s.j.A.Any(rows != nil) {
		return
	}
	own := make([]float64, len(s.weights))
	for _, i := range rows {
		own[i] = s.weights[i]
	}
	moved, whole, cause := s.variances(s.gram(own)), s.variances(nil), OwnRow
	if s.spare() < 1 {
		cause = NoSpare
	}
	e.void(cause, func(i int) bool { return moved[i] > negligibleShare*whole[i] })
}

// Clustered returns the sandwich of the clusters' summed scores, with the usual factor
// G/(G-1) (n-1)/(n-k). The clusters of the local rows are numbered from 0 to count-1 over all ranks.
func (s Sample) Clustered(clusters []int, count int) Errors {
	r := s.rank
	sums, squares := make([]float64, count*(r+1)), make([]float64, len(clusters))
	s.sweep(1, func(int) func(lo, hi int, q []float64) {
		return func(lo, hi int, q []float64) {
			for i := lo; i < hi; i++ {
				kernel.Axpy(sums[clusters[i]*r:][:r], s.Scores[i], q[(i-lo)*s.stride():][:r])
				squares[i] = s.Scores[i] * s.Scores[i]
				sums[count*r+clusters[i]] += s.weights[i] + squares[i]
			}
		}
	})
	s.j.A.Sum(sums)
	used := 0.0
	for _, weight := range sums[count*r:] {
		if weight > 0 {
			used++
		}
	}
	middle := make([]float64, r*r)
	linalg.Syrk(linalg.ByRows(middle, r, r), 1, linalg.ByRows(sums, count, r).T(), s.j.A.Threads())
	between, within := s.variances(middle), s.variances(s.gram(squares))
	e := s.errors(between, used/(used-1)*(s.Rows-1)/s.spare())
	e.Freedom = used - 1
	s.voidOwnRows(&e, ownRows(s.leverages()))
	e.void(OwnCluster, func(i int) bool { return used < 2 || between[i] < vanishing*within[i] })
	return e
}

func (s Sample) errors(variances []float64, factor float64) Errors {
	e := Errors{StdErr: make([]float64, s.n), Why: make([]Cause, s.n), Freedom: s.spare()}
	for i, variance := range variances {
		e.StdErr[i] = math.Sqrt(factor * max(variance, 0))
	}
	e.void(Held, func(i int) bool { return s.j.Fixed != nil && s.j.Fixed[i] })
	for _, null := range s.nulls {
		e.void(Collinear, func(i int) bool { return null[i] != 0 })
	}
	return e
}

// Undefined returns n errors that are all undefined.
func Undefined(n int, why Cause) Errors {
	return Errors{StdErr: slices.Repeat([]float64{math.NaN()}, n), Why: slices.Repeat([]Cause{why}, n)}
}

// void makes some errors undefined. The first cause stands.
func (e *Errors) void(why Cause, applies func(i int) bool) {
	for i := range e.StdErr {
		if e.Why[i] == "" && applies(i) {
			e.StdErr[i], e.Why[i] = math.NaN(), why
		}
	}
}

// Intervals returns the ends of the 95% interval around each estimate, and the
// two-sided p-value of its being 0. All are NaN where the error is.
func (e Errors) Intervals(x []float64) (lower, upper, p []float64) {
	const coverage = 0.95
	var law interface {
		Quantile(p float64) float64
		CDF(x float64) float64
	} = distuv.UnitNormal
	if e.Freedom > 0 && !math.IsInf(e.Freedom, 1) {
		law = distuv.StudentsT{Sigma: 1, Nu: e.Freedom}
	}
	reach := law.Quantile((1 + coverage) / 2)
	for i, se := range e.StdErr {
		lower, upper = append(lower, x[i]-reach*se), append(upper, x[i]+reach*se)
		tails := math.Abs(x[i]) / se
		if !math.IsNaN(tails) {
			tails = 2 * law.CDF(-tails)
		}
		p = append(p, tails)
	}
	return lower, upper, p
}
