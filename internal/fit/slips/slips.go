// Package slips finds the rows of a table that cannot belong to it, such as a typed
// 9999, and spares those that are merely in a heavy tail.
//
// A slip lies beyond a wide gap, in one of three senses: its target is far from all
// other targets, a feature is far from the rest of its column, or its residual is far
// from all other residuals. A suspect is then judged by the fit of the other rows.
package slips

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
)

// Table is a regression with one real target and one row of the design an equation.
type Table struct {
	// A has one unit.
	A *design.Design
	// Y and Weights have an entry for each local row. A weight of 0 marks a row that is absent.
	Y, Weights []float64
	// Size returns the magnitude of a residual of unit weight, on a scale that the noise
	// model makes alike for all rows.
	Size func(mean, y float64) float64
	// Fit fits the rows that are not marked, and returns the fitted values of all.
	Fit func(out []bool) []float64
}

// search holds what is known of a table while its slips are sought.
type search struct {
	Table
	rows int
	// centre is the median target, and step is the last decimal place that the targets have, or 0.
	centre, step float64
	// farFeature marks the rows that are far from the rest in some column.
	farFeature []bool
	// means is the fit without the rows in out.
	out   []bool
	means []float64
}

// Find marks the local rows that are slips. Its last call of Fit leaves out just those,
// and is its only one if no row is suspect. Every rank must call it.
func Find(t Table) []bool {
	s := &search{Table: t}
	y := s.present(t.Y)
	s.rows, s.centre = len(y), roughQuantile(y, 0.5)
	s.step = lastPlace(y)
	farTarget := s.far(t.Y, s.limit(mostShare), leastGap)
	s.farFeature = s.farFeatures()
	s.fitWithout(union(farTarget, s.farFeature))
	if s.any(s.out) {
		s.fitWithout(s.judgeFar(farTarget))
	}
	if slips := s.out; !twoValued(y) {
		if suspects := s.offTheFit(); s.any(suspects) {
			s.fitWithout(union(slips, suspects))
			s.fitWithout(union(slips, s.judgeResiduals(suspects)))
		}
	}
	return s.out
}

func (s *search) fitWithout(out []bool) {
	if s.out == nil || s.A.Any(!slices.Equal(out, s.out)) {
		s.out, s.means = out, s.Fit(out)
	}
}

// limit is the most slips of a kind whose share of a long table is as given.
func (s *search) limit(share float64) int {
	const few = 2
	return min(s.rows/3, max(int(share*float64(s.rows)), few))
}

// present gathers the values of the rows that are not absent, from all ranks.
func (s *search) present(values []float64) []float64 {
	kept := make([]float64, 0, len(values))
	for i, v := range values {
		if s.Weights[i] > 0 {
			kept = append(kept, v)
		}
	}
	if s.A.Ranks().Size() == 1 {
		return kept
	}
	return s.A.Gather(kept)
}

// above marks the rows beyond a gap.
func (s *search) above(g gap, distances []float64) []bool {
	marks := make([]bool, len(distances))
	for i, d := range distances {
		marks[i] = g.count > 0 && d > g.below && s.Weights[i] > 0
	}
	return marks
}

// fitted reports whether a row is in the current fit.
func (s *search) fitted(i int) bool { return s.Weights[i] > 0 && !s.out[i] }

// largest returns the largest value of f over the fitted rows of all ranks.
func (s *search) largest(f func(i int) float64) float64 {
	most := []float64{0}
	for i := range s.Y {
		if s.fitted(i) {
			most[0] = max(most[0], f(i))
		}
	}
	s.A.Max(most)
	return most[0]
}

// size is that of a row's residual in the current fit.
func (s *search) size(i int) float64 {
	size := math.Sqrt(s.Weights[i]) * s.Size(s.means[i], s.Y[i])
	if math.IsNaN(size) {
		return math.Inf(1)
	}
	return size
}

func (s *search) any(marks []bool) bool { return s.A.Any(slices.Contains(marks, true)) }

func union(a, b []bool) []bool {
	either := slices.Clone(a)
	for i, marked := range b {
		either[i] = either[i] || marked
	}
	return either
}

func lastPlace(y []float64) float64 {
	const mostDecimals = 6
	for decimals := range mostDecimals + 1 {
		scale := math.Pow10(decimals)
		if !slices.ContainsFunc(y, func(v float64) bool { return math.Round(v*scale)/scale != v }) {
			return 1 / scale
		}
	}
	return 0
}

func twoValued(y []float64) bool {
	low, high := floats.Min(y), floats.Max(y)
	return !slices.ContainsFunc(y, func(v float64) bool { return v != low && v != high })
}
