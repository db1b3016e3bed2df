package fit

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// sampleRows is about the most rows from which the noise is judged.
const sampleRows = 1 << 13

// sample evaluates m at x on evenly spaced measured rows, in one pass. Every
// rank gets the same sample.
func (j *Job) sample(m *refine.Model, x []float64) *loss.Sample {
	a, mean, w := m.A, m.Mean(), m.A.Width()
	// An odd stride does not keep to a few columns of an image.
	stride := a.TotalRows()/sampleRows | 1
	first := a.FirstAtStride(stride)
	means, responses := make([]float64, a.Rows()/stride+1), make([]float64, a.Rows()/stride+1)
	a.Pass(nil, make([]float64, w), x, func(lo, hi int, z, slope []float64) {
		for k := (lo - first + stride - 1) / stride; first+k*stride < hi; k++ {
			means[k] = mean(slope, z[(first+k*stride-lo)*w:][:w])
			responses[k] = kernel.Dot(slope, slope)
		}
	})
	var packed []float64
	for k, i := 0, first; i < a.Rows(); k, i = k+1, i+stride {
		if m.Kind(i) == problem.Measured && m.Weight(i) > 0 {
			packed = append(packed, means[k], m.Y[i], m.Weight(i), responses[k])
		}
	}
	s := &loss.Sample{Rows: m.Count(), Freedom: float64(j.freedom(x))}
	for row := range slices.Chunk(a.Gather(packed), 4) {
		s.Mean, s.Y = append(s.Mean, row[0]), append(s.Y, row[1])
		s.Weight, s.Response = append(s.Weight, row[2]), append(s.Response, row[3])
	}
	return s
}

// heavyTailed reports whether the residuals' mean square is more than their median suggests.
func heavyTailed(s *loss.Sample) bool {
	spread, squares := s.Spread(loss.Loss{Kind: loss.Gaussian}), 0.0
	for i, y := range s.Y {
		squares += s.Weight[i] * (s.Mean[i] - y) * (s.Mean[i] - y)
	}
	return !(squares < 1.3*spread*spread*float64(len(s.Y)))
}

// freedom is the number of reals that the data must determine at x.
func (j *Job) freedom(x []float64) int {
	if j.Freedom > 0 {
		return j.Freedom
	}
	free := 0
	for _, held := range j.held(x) {
		if !held {
			free++
		}
	}
	return max(free-j.symmetry(), 0)
}

// held marks the reals of x that are fixed, or that Omega holds at zero.
func (j *Job) held(x []float64) []bool {
	m := j.Model
	sparse := len(m.Terms) > 0 && problem.KeepsZeros(m.Terms[0].Reg)
	held := make([]bool, len(x))
	for i, v := range x {
		held[i] = m.IsFixed(i) || sparse && v == 0
	}
	return held
}

func (j *Job) symmetry() int {
	if j.turns() {
		return j.Symmetry + 1
	}
	return j.Symmetry
}

// turns reports whether a change of the unknown's global phase changes nothing.
func (j *Job) turns() bool {
	m := j.Model
	if !m.A.IsComplex() || m.NonNeg {
		return false
	}
	for i := 0; i < len(m.Fixed); i += 2 {
		if m.Fixed[i] != m.Fixed[i+1] {
			return false
		}
	}
	return true
}

// observations describes the measured y of all ranks.
type observations struct {
	least, most float64
	whole       bool // all are integers
}

func describe(e *problem.Equations) observations {
	const largestCount = 1e9
	least, most, fractional := math.Inf(1), math.Inf(-1), 0.0
	for i, y := range e.Y {
		if e.Kind(i) != problem.Measured {
			continue
		}
		if y < least {
			least = y
		}
		if y > most {
			most = y
		}
		if math.Abs(y) > largestCount || y != float64(int32(y)) {
			fractional = 1
		}
	}
	extremes := []float64{-least, most, fractional}
	e.A.Max(extremes)
	return observations{least: -extremes[0], most: extremes[1], whole: extremes[2] == 0}
}
