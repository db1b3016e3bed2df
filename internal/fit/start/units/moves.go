package units

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/num/kernel"
)

// unit returns column k of x, which has the given number of columns.
func unit(x []float64, units, k int) []float64 {
	column := make([]float64, len(x)/units)
	for j := range column {
		column[j] = x[j*units+k]
	}
	return column
}

// withoutUnit returns x less its column k.
func withoutUnit(x []float64, units, k int) (fewer []float64) {
	for row := range slices.Chunk(x, units) {
		fewer = append(append(fewer, row[:k]...), row[k+1:]...)
	}
	return fewer
}

// withSpareUnit returns x with a last column of zeros.
func withSpareUnit(x []float64, units int) (more []float64) {
	for row := range slices.Chunk(x, units) {
		more = append(append(more, row...), 0)
	}
	return more
}

func setUnit(x []float64, k int, column []float64) {
	for j, entry := range column {
		x[j*(len(x)/len(column))+k] = entry
	}
}

// direction returns a random vector of the given length, in the span of the
// moments or else anywhere.
func (s *hunt) direction(rng *rand.Rand, length float64, inSpan bool) []float64 {
	v := make([]float64, s.cols)
	for j := range v {
		v[j] = rng.NormFloat64()
	}
	if inSpan {
		kernel.Scale(v, 1e-3)
		for _, axis := range s.moments.span {
			kernel.Axpy(v, rng.NormFloat64(), axis)
		}
	}
	kernel.Normalize(v)
	kernel.Scale(v, length)
	return v
}

// unitSize guesses the length of unit k from the size of the observations.
func (s *hunt) unitSize(k int) float64 {
	switch degree := s.model.link.Traits().Degree; {
	case s.model.pieces:
		return s.spread
	case s.model.isIdle(k):
		return 0
	case degree > 0:
		return math.Pow(s.spread/(s.model.weights[k]*math.Sqrt(float64(s.model.units))), 1/degree)
	}
	// Softplus is nearly homogeneous once its argument is large.
	return max(1, s.spread/(s.model.weights[k]*math.Sqrt(float64(s.model.units))))
}

// fresh returns small random units. Pieces begin near the linear fit, and warm.
func (s *hunt) fresh(rng *rand.Rand, number int) point {
	p := point{x: make([]float64, s.cols*s.model.units)}
	for k := range s.model.units {
		column := s.direction(rng, 0.5*s.unitSize(k), number%12 != 9)
		if s.model.pieces {
			kernel.Axpy(column, 1, s.moments.linear)
		}
		setUnit(p.x, k, column)
	}
	if s.model.pieces {
		p.temperature = s.spread * logUniform(rng, 0.08, 0.5)
	}
	return p
}

func logUniform(rng *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, rng.Float64())
}

// moved returns best with one or two units changed, in a way that no descent could.
func (s *hunt) moved(rng *rand.Rand, best point, d *stepper) point {
	p, units := best.clone(), s.model.units
	k, other := rng.IntN(units), rng.IntN(units)
	column := unit(p.x, units, k)
	switch choice := rng.IntN(3); {
	case s.model.pieces:
		d.load(best)
		if shares := d.shares(make([]float64, units)); floats.Min(shares)*float64(d.rows) < 1 {
			k = floats.MinIdx(shares)
		}
		s.relocate(rng, &p, k, d)
		return p
	case choice == 0 && s.model.weights[k] != s.model.weights[other] && s.model.link.Traits().Degree == 0:
		setUnit(p.x, k, unit(best.x, units, other))
		k = other
	case choice == 1 && !s.model.isEven():
		// A unit and its negative differ by a linear term, which the others can half hide.
		kernel.Scale(column, -1)
	default:
		column = s.direction(rng, 0.3*s.unitSize(k), true)
	}
	setUnit(p.x, k, column)
	return p
}

// grown returns a fit of one unit fewer, with a last unit added.
func (s *hunt) grown(rng *rand.Rand, fewer point, d *stepper) point {
	k := s.model.units - 1
	p := point{x: withSpareUnit(fewer.x, k), temperature: fewer.temperature}
	if !s.model.pieces {
		setUnit(p.x, k, s.direction(rng, 0.1*s.unitSize(k), true))
		return p
	}
	setUnit(p.x, k, unit(p.x, k+1, 0))
	d.load(p)
	s.relocate(rng, &p, k, d)
	return p
}

// relocate takes piece k from where it is, and sets it across a row where the
// fit is too low, tilted against the piece that leads there.
func (s *hunt) relocate(rng *rand.Rand, p *point, k int, d *stepper) {
	units, at := s.model.units, rng.IntN(d.rows)
	for range 4 {
		if m := rng.IntN(d.rows); d.now.residual[m] < d.now.residual[at] {
			at = m
		}
	}
	leader := floats.MaxIdx(d.now.slopes[at*units:][:units])
	if leader == k {
		k = (k + 1) % units
	}
	column, row := s.direction(rng, 0.3*s.spread, true), d.row(at)
	kernel.Axpy(column, -kernel.Dot(column, row)/(kernel.Dot(row, row)+1e-300), row)
	kernel.Axpy(column, 1, unit(p.x, units, leader))
	setUnit(p.x, k, column)
	if !s.fitTemperature {
		p.temperature = s.spread * logUniform(rng, 0.02, 0.2)
	}
}
