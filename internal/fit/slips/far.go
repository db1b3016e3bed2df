package slips

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/kernel"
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

// bulk returns about the median of some values, and a distance from it that lies below
// any gap: those above one are fewer than half of the values that differ from the median.
func bulk(values []float64) (centre, reach float64) {
	centre = roughQuantile(values, 0.5)
	var distances []float64
	for i := 0; i < len(values); i += strideFor(len(values), probeSize) {
		if values[i] != centre {
			distances = append(distances, math.Abs(values[i]-centre))
		}
	}
	if len(distances) < 3 {
		return centre, 0
	}
	return centre, roughQuantile(distances, 0.5)
}

// far marks the values that a wide gap parts from the rest.
func (s *search) far(values []float64, limit int, least float64) []bool {
	present := s.present(values)
	centre, reach := bulk(present)
	if !slices.ContainsFunc(present, func(v float64) bool { return math.Abs(v-centre) > least*reach }) {
		return make([]bool, len(values))
	}
	distances := make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - centre)
	}
	g := widestGap(s.present(distances), limit)
	if !g.isWide() || g.ratio < least {
		return make([]bool, len(values))
	}
	return s.above(g, distances)
}

// farFeatures marks the rows that are far in some column. Two sieves leave few columns
// to be sorted: one for values beyond the bulk, and one for an empty octave among them.
func (s *search) farFeatures() []bool {
	marks, n := make([]bool, len(s.Y)), s.A.Len()
	stored, ok := s.A.Operator().(matrix.Stored)
	if !ok {
		return marks
	}
	source, scratch := matrix.Reader(stored), make([]float64, n)
	centres, reaches := s.columnBulks(source)
	columns := s.outreaching(source, centres, reaches)
	counts := make([]octaves, len(columns))
	for i := 0; columns != nil && i < len(s.Y); i++ {
		row := source.View(i, scratch)
		for k := 0; k < len(columns) && s.Weights[i] > 0; k++ {
			counts[k].add(row[columns[k]] - centres[columns[k]])
		}
	}
	for k, j := range columns {
		if s.A.Sum(counts[k][:]); hasHole(&counts[k], s.limit(featureShare)) {
			column := make([]float64, len(s.Y))
			for i := range column {
				column[i] = source.View(i, scratch)[j]
			}
			marks = union(marks, s.far(column, s.limit(featureShare), featureGap))
		}
	}
	return marks
}

// outreaching lists the columns that may have a value featureGap times as far as their
// bulk reaches. A sum of a few squares bounds each of them, at the speed of a pass.
func (s *search) outreaching(source matrix.Stored, centres, reaches []float64) (columns []int) {
	const blockReals, blocksSummed = 512, 32
	n := len(centres)
	blockRows := max(blockReals/n, 1)
	repeated, block, squares := slices.Repeat(centres, blockRows), make([]float64, blockRows*n), make([]float64, blockRows*n)
	largest := make([]float64, n)
	for lo, count := 0, 1; lo < len(s.Y); lo, count = lo+blockRows, count+1 {
		hi := min(lo+blockRows, len(s.Y))
		rows := block[:(hi-lo)*n]
		kernel.AddSquares(squares, floats.SubTo(rows, matrix.ViewRows(source, lo, hi, rows), repeated[:len(rows)]))
		if count%blocksSummed == 0 || hi == len(s.Y) {
			for sums := range slices.Chunk(squares, n) {
				for j, sum := range sums {
					largest[j], sums[j] = max(largest[j], sum), 0
				}
			}
		}
	}
	s.A.AddPasses(1)
	s.A.Max(largest)
	for j, reach := range reaches {
		if math.Sqrt(largest[j]) > featureGap*reach {
			columns = append(columns, j)
		}
	}
	return columns
}

func (s *search) columnBulks(source matrix.Stored) (centres, reaches []float64) {
	const rowsUsed = 63
	var rows []float64
	centres, reaches = make([]float64, s.A.Len()), make([]float64, s.A.Len())
	for _, i := range s.A.EveryNth(strideFor(s.A.TotalRows(), rowsUsed)) {
		rows = append(rows, source.View(i, centres)...)
	}
	rows = s.A.Gather(rows)
	column := make([]float64, len(rows)/len(centres))
	for j := range centres {
		for i := range column {
			column[i] = rows[i*len(centres)+j]
		}
		centres[j], reaches[j] = bulk(column)
	}
	return centres, reaches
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
	s.look()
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
