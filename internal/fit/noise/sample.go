package noise

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// SampleRows is about the most rows from which the noise is judged.
const SampleRows = 1 << 13

// Sample evaluates a candidate on evenly spaced measured rows, in one pass. Every
// rank gets the same sample.
func Sample(c *state.Candidate) *loss.Sample {
	m := c.Model
	a, mean, w := m.A, m.Mean(), m.A.Width()
	// An odd stride does not keep to a few columns of an image.
	stride := a.TotalRows()/SampleRows | 1
	first := a.FirstAtStride(stride)
	means, responses := make([]float64, a.Rows()/stride+1), make([]float64, a.Rows()/stride+1)
	m.Visit(nil, make([]float64, w), c.X, func(lo, hi int, z, slope []float64) {
		for k := (lo - first + stride - 1) / stride; first+k*stride < hi; k++ {
			means[k] = mean(slope, z[(first+k*stride-lo)*w:][:w])
			if responses[k] = kernel.Dot(slope, slope); m.Oracle != nil {
				row := m.Oracle.At(c.X).Slope(first + k*stride)
				responses[k] = kernel.Dot(row, row)
			}
		}
	})
	var packed []float64
	for k, i := 0, first; i < a.Rows(); k, i = k+1, i+stride {
		if m.Kind(i) == problem.Measured && m.Weight(i) > 0 {
			packed = append(packed, means[k], m.Y[i], m.Weight(i), responses[k])
		}
	}
	s := &loss.Sample{Rows: m.Count(), Freedom: float64(c.Freedom()), Centre: m.Centre}
	for row := range slices.Chunk(a.Gather(packed), 4) {
		s.Mean, s.Y = append(s.Mean, row[0]), append(s.Y, row[1])
		s.Weight, s.Response = append(s.Weight, row[2]), append(s.Response, row[3])
	}
	return s
}

// Squares is the Gaussian loss, under which residuals are taken as they stand.
var Squares = loss.Loss{Kind: loss.Gaussian}

// Explains reports whether some noise that the fit may choose accounts for the
// largest residuals of a candidate too. Its equations may be those of amplitudes.
func Explains(f *state.Fit, c *state.Candidate, s *loss.Sample) bool {
	if !s.HeavyTailed(Squares) {
		return true
	}
	if f.Model.IsIntensity() && c.Model.IsAmplitude() {
		intensities := loss.Sample{Weight: s.Weight, Rows: s.Rows, Freedom: s.Freedom}
		intensities.Mean, intensities.Y = floats.MulTo(slices.Clone(s.Y), s.Mean, s.Mean), floats.MulTo(slices.Clone(s.Y), s.Y, s.Y)
		s = &intensities
	}
	// Laplace's noise has tails that would excuse gross errors, and the rounds are its fit.
	return slices.ContainsFunc(candidates(f, f.Model, shape.Describe(&f.Model.Equations)), func(l loss.Loss) bool {
		return l.Kind != loss.Laplace && !s.HeavyTailed(l)
	})
}

// IsRounding reports whether the residuals, outliers aside, are too small to say anything about noise.
func IsRounding(m *objective.Model, s *loss.Sample) bool {
	return s.Spread(m.Loss) <= m.Monitor.Tol*s.Signal(m.Loss)/4
}
