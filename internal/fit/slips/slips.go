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
	// Fit fits the rows that are not marked, and Means gives that fit's values at all rows.
	Fit   func(out []bool)
	Means func() []float64
}

// search holds what is known of a table while its slips are sought.
type search struct {
	Table
	rows int
	// absent is set if this rank has such rows.
	absent bool
	// targets holds those of all ranks, and centre is about their median.
	targets []float64
	centre  float64
	// farFeature marks the rows that are far from the rest in some column.
	farFeature []bool
	// means is the fit without the rows in out.
	out   []bool
	means []float64
}

// Find marks the local rows that are slips. Its last call of Fit leaves out just those,
// and is its only one if no row is suspect. Every rank must call it.
func Find(t Table) []bool {
	s := &search{Table: t, absent: slices.Contains(t.Weights, 0)}
	s.targets = s.present(t.Y)
	s.rows, s.centre = len(s.targets), roughQuantile(s.targets, 0.5)
	farTarget := s.far(t.Y, s.limit(mostShare), leastGap)
	s.farFeature = s.farFeatures()
	s.fitWithout(union(farTarget, s.farFeature))
	if s.any(s.out) {
		s.fitWithout(s.judgeFar(farTarget))
	}
	if slips := s.out; !twoValued(s.targets) {
		if suspects := s.offTheFit(); s.any(suspects) {
			s.fitWithout(union(slips, suspects))
			s.fitWithout(union(slips, s.judgeResiduals(suspects)))
		}
	}
	return s.out
}

func (s *search) fitWithout(out []bool) {
	if s.out == nil || s.A.Any(!slices.Equal(out, s.out)) {
		s.out, s.means = out, nil
		s.Fit(out)
	}
}

// look makes the fitted values ready. A table of two values, with no far row, needs none.
func (s *search) look() {
	if s.means == nil {
		s.means = s.Means()
	}
}

// limit is the most slips of a kind whose share of a long table is as given.
func (s *search) limit(share float64) int {
	const few = 2
	return min(s.rows/3, max(int(share*float64(s.rows)), few))
}

// present gathers the values of the rows that are not absent, from all ranks. The result must not be changed.
func (s *search) present(values []float64) []float64 {
	kept := values
	if s.absent {
		kept = make([]float64, 0, len(values))
		for i, v := range values {
			if s.Weights[i] > 0 {
				kept = append(kept, v)
			}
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
	most := 0.0
	for i := range s.Y {
		if !s.fitted(i) {
			continue
		}
		if v := f(i); v > most {
			most = v
		}
	}
	all := []float64{most}
	s.A.Max(all)
	return all[0]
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

// lastPlace is the last decimal place that the values have, or 0.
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
	first, other := y[0], y[0]
	for _, v := range y {
		if other == first {
			other = v
		} else if v != first && v != other {
			return false
		}
	}
	return true
}
