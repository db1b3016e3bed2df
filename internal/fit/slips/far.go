package slips

import (
	"math"

	"github.com/anchored/anchored/internal/operator/matrix"
)

const (
	// featureShare is the largest share of a long column that can be slips. A far value
	// that is commoner is a code or a regime, which its user knows of.
	featureShare = 0.02
	// featureGap is the least for a feature. Its values are often chosen, not drawn, and
	// a table has many columns in which to open a gap by chance.
	featureGap = 2 * leastGap
)

// far marks the values that a wide gap parts from the rest.
func (s *search) far(values []float64, limit int, least float64) []bool {
	centre, distances := roughQuantile(s.present(values), 0.5), make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - centre)
	}
	g := widestGap(s.present(distances), limit)
	if !g.isWide() || g.ratio < least {
		return make([]bool, len(values))
	}
	return s.above(g, distances)
}

// farFeatures marks the rows that are far in some column. One pass finds the columns
// that need a closer look.
func (s *search) farFeatures() []bool {
	marks, n := make([]bool, len(s.Y)), s.A.Len()
	stored, ok := s.A.Operator().(matrix.Stored)
	if !ok {
		return marks
	}
	source, scratch := matrix.Reader(stored), make([]float64, n)
	centres, counts := s.columnCentres(source), make([]octaves, n)
	for i, w := range s.Weights {
		if w > 0 {
			for j, v := range source.View(i, scratch) {
				counts[j].add(v - centres[j])
			}
		}
	}
	s.A.AddPasses(1)
	column := make([]float64, len(s.Y))
	for j := range counts {
		if s.A.Sum(counts[j][:]); hasHole(&counts[j], s.limit(featureShare)) {
			for i := range column {
				column[i] = source.View(i, scratch)[j]
			}
			marks = union(marks, s.far(column, s.limit(featureShare), featureGap))
		}
	}
	return marks
}

func (s *search) columnCentres(source matrix.Stored) []float64 {
	const rowsUsed = 31
	var rows []float64
	centres := make([]float64, s.A.Len())
	for _, i := range s.A.EveryNth(strideFor(s.A.TotalRows(), rowsUsed)) {
		rows = append(rows, source.View(i, centres)...)
	}
	rows = s.A.Gather(rows)
	column := make([]float64, len(rows)/len(centres))
	for j := range centres {
		for i := range column {
			column[i] = rows[i*len(centres)+j]
		}
		centres[j] = roughQuantile(column, 0.5)
	}
	return centres
}

// judgeFar decides on the far rows, which the current fit has left out. One that is far
// in both its target and a feature is a large unit, such as a capital among towns.
func (s *search) judgeFar(farTarget []bool) []bool {
	const (
		// unexplained is how many times a far target must exceed what the fit accounts for.
		unexplained = 5
		// ordinary is how many times the other targets' reach an ordinary one may have.
		ordinary = 2
	)
	reach := s.largest(func(i int) float64 { return math.Abs(s.Y[i] - s.centre) })
	miss := s.largest(func(i int) float64 { return math.Abs(s.Y[i] - s.means[i]) })
	size := s.largest(s.size)
	slips := make([]bool, len(s.Y))
	for i, variance := range s.predictionVariances(s.out) {
		switch {
		case !s.out[i] || math.IsInf(variance, 1):
		case farTarget[i]:
			accounted := math.Abs(s.means[i]-s.centre) + miss*math.Sqrt(variance)
			slips[i] = math.Abs(s.Y[i]-s.means[i]) > unexplained*accounted
		default:
			slips[i] = math.Abs(s.Y[i]-s.centre) <= ordinary*reach && s.size(i) > size
		}
	}
	return slips
}
