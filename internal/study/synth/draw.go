package synth

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/link"
)

func gaussians(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64()
	}
	return v
}

// drawDesign makes each row a stationary first-order autoregression.
func (s Spec) drawDesign() []float64 {
	reals := s.reals()
	stride := s.Cols * reals
	a := gaussians(stream(s.Seed, designStream), s.DesignRows()*stride)
	if s.Complex {
		floats.Scale(math.Sqrt(0.5), a)
	}
	if s.Correlation != 0 {
		fresh := math.Sqrt(1 - s.Correlation*s.Correlation)
		for start := 0; start < len(a); start += stride {
			for j := start + reals; j < start+stride; j++ {
				a[j] = s.Correlation*a[j-reals] + fresh*a[j]
			}
		}
	}
	if s.Mean != 0 {
		for i := 0; i < len(a); i += reals {
			a[i] += s.Mean
		}
	}
	return a
}

func (s Spec) drawTruth() []float64 {
	rng := stream(s.Seed, truthStream)
	perRow := s.Units() * s.reals()
	var x []float64
	if s.Rank > 0 {
		x = s.drawLowRank(rng)
	} else {
		x = s.drawEntries(rng, s.Cols*s.Units())
	}
	if 0 < s.Sparsity && s.Sparsity < s.Cols {
		for _, j := range rng.Perm(s.Cols)[s.Sparsity:] {
			clear(x[j*perRow:][:perRow])
		}
	}
	s.normalizeUnits(x)
	return x
}

// drawEntries draws n Gaussian entries that meet the truth's constraints.
func (s Spec) drawEntries(rng *rand.Rand, n int) []float64 {
	v := gaussians(rng, n*s.reals())
	for i := range v {
		switch {
		case s.Complex && i%2 == 1 && (s.Real || s.NonNeg):
			v[i] = 0
		case s.NonNeg:
			v[i] = math.Abs(v[i])
		}
	}
	return v
}

// drawLowRank sums Rank outer products.
func (s Spec) drawLowRank(rng *rand.Rand) []float64 {
	rows, cols := s.ShapeRows, s.Cols*s.Units()/s.ShapeRows
	x := make([]float64, rows*cols*s.reals())
	for range s.Rank {
		u, v := s.drawEntries(rng, rows), s.drawEntries(rng, cols)
		for k := range rows * cols {
			i, j := k/cols, k%cols
			if !s.Complex {
				x[k] += u[i] * v[j]
				continue
			}
			c := entry(u, i) * entry(v, j)
			x[2*k] += real(c)
			x[2*k+1] += imag(c)
		}
	}
	return x
}

func entry(v []float64, i int) complex128 { return complex(v[2*i], v[2*i+1]) }

func (s Spec) normalizeUnits(x []float64) {
	norm, units := s.Norm, s.Units()
	if norm == 0 {
		norm = 1
	}
	squares := make([]float64, units)
	for i, v := range x {
		squares[i%units] += v * v
	}
	for i := range x {
		x[i] *= norm / math.Sqrt(squares[i%units])
	}
}

// enterDomain serves a link that is defined only for z > 0, as 1/z is, by
// making the design and the truth positive.
func (p *Problem) enterDomain() {
	if _, ok := p.Link.(link.Transformer); !ok || !math.IsNaN(link.Predict(p.Link, []float64{-1})) {
		return
	}
	for _, v := range [][]float64{p.A, p.Truth} {
		for i := range v {
			v[i] = math.Abs(v[i])
		}
	}
}

// spreadColumns scales the columns geometrically, and the truth inversely.
func (p *Problem) spreadColumns() {
	if p.Spread <= 1 || p.Cols == 1 {
		return
	}
	scales := make([]float64, p.Cols)
	floats.LogSpan(scales, 1/math.Sqrt(p.Spread), math.Sqrt(p.Spread))
	reals, perRow := p.reals(), p.Units()*p.reals()
	for i := range p.A {
		p.A[i] *= scales[i/reals%p.Cols]
	}
	for i := range p.Truth {
		p.Truth[i] /= scales[i/perRow]
	}
}

// Anchor returns a unit vector, independent of the design, whose correlation
// with the truth is delta.
func (p *Problem) Anchor(delta float64) []float64 {
	return Anchor(p.Truth, p.Complex, delta, p.Seed)
}

// Anchor returns a random unit vector whose inner product with the direction
// of truth is delta. For complex vectors that product is real, so the truth is
// already in the anchor's phase. A truth of one entry is its own anchor.
func Anchor(truth []float64, isComplex bool, delta float64, seed uint64) []float64 {
	along := make([]float64, len(truth))
	floats.ScaleTo(along, 1/floats.Norm(truth, 2), truth)
	taken := [][]float64{along}
	if isComplex {
		taken = append(taken, rotate(along, 1i))
	}
	if len(taken) == len(truth) {
		return along
	}
	a := gaussians(stream(seed, anchorStream), len(truth))
	for _, direction := range taken {
		floats.AddScaled(a, -floats.Dot(a, direction), direction)
	}
	floats.Scale(math.Sqrt(1-delta*delta)/floats.Norm(a, 2), a)
	floats.AddScaled(a, delta, along)
	return a
}

// rotate returns the complex vector x times c.
func rotate(x []float64, c complex128) []float64 {
	out := make([]float64, len(x))
	for i := range len(x) / 2 {
		v := c * entry(x, i)
		out[2*i], out[2*i+1] = real(v), imag(v)
	}
	return out
}
