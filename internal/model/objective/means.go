package objective

import (
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
)

// Means sets dst to the expected observation of each local row, in one pass.
func (m *Model) Means(dst, x []float64) { m.VisitMeans(dst, nil, x, nil) }

// VisitMeans is Means, and shows each run of rows to f, unless that is nil, while it is in cache.
// The arguments of f are a design.RowFunc's, but its blocks are only scratch.
func (m *Model) VisitMeans(dst, sums, x []float64, f func(lo, hi int, scratch, sums []float64)) {
	fill, count := m.meansOfBlocks(), len(sums)
	all := make([]float64, count+m.A.Width())
	m.Visit(nil, all, x, func(lo, hi int, z, all []float64) {
		if fill(dst[lo:hi], z, all[count:]); f != nil {
			f(lo, hi, z, all[:count])
		}
	})
	copy(sums, all)
}

// meansOfBlocks returns Mean for many blocks at once. It spoils z and slope.
func (m *Model) meansOfBlocks() func(dst, z, slope []float64) {
	mean, w := m.Mean(), m.A.Width()
	oneByOne := func(dst, z, slope []float64) {
		for i := range dst {
			dst[i] = mean(slope, z[i*w:(i+1)*w])
		}
	}
	switch g := m.Link; {
	case m.Wall > 0:
	case g == link.Linear():
		return func(dst, z, _ []float64) { copy(dst, z) }
	case m.IsIntensity():
		unit := make([]float64, w)
		unit[0] = 1
		gain := mean(make([]float64, w), unit)
		return func(dst, z, _ []float64) {
			if kernel.BlockDots(dst, z, z, w); gain != 1 {
				kernel.Scale(dst, gain)
			}
		}
	case g == link.Exp() || g == link.Logistic():
		return func(dst, z, slope []float64) {
			if !(kernel.MaxAbs(z) < kernel.ExpReach) {
				oneByOne(dst, z, slope)
			} else if kernel.Exp(dst, z); g != link.Exp() {
				kernel.Divide.Each(dst, dst, kernel.Add.With(z, dst, 1))
			}
		}
	}
	return oneByOne
}
