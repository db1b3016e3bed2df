package singular

import (
	"math"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
)

// AddClipDerivative adds factor times the derivative of X - Shrink(X, cut) to
// the lower triangle of dst, which is Len x Len by rows. It allocates only when
// room is too short, and returns the room for the next call.
//
// That map is T h(T^T T) with h(s^2) = min(1, cut/s). Its derivative is a
// product with h(T^T T) from the right, plus a term of rank one for each pair
// of singular values at which h differs.
func (s *SVD) AddClipDerivative(dst []float64, cut, factor float64, room []float64) []float64 {
	n := s.Len()
	if len(room) < n*s.short {
		room = make([]float64, n*s.short)
	}
	s.addRightProduct(dst, cut, factor, room[:s.short*s.short])
	for i := range s.above(cut) {
		for j := i; j < s.short; j++ {
			s.pairDirection(room[(j-i)*n:][:n], i, j, cut)
		}
		s.meter.Spend(n * n * (s.short - i) / 2)
		linalg.Syrk(linalg.ByRows(dst, n, n), -factor*float64(s.Reals()), linalg.ByRows(room, s.short-i, n).T(), 1)
	}
	return room
}

// addRightProduct adds the map from H to H h(T^T T), using h as room.
func (s *SVD) addRightProduct(dst []float64, cut, factor float64, h []float64) {
	clear(h)
	for i := range s.short {
		h[i*s.short+i] = factor
	}
	for i := range s.above(cut) {
		_, v := s.pair(i)
		s.addOuter(h, factor*(cut/s.values[i]-1), v, v)
	}
	// A line is a row of X if T is the real form, and a column if it is its
	// transpose. Rows of the real form hold conjugates, hence the sign.
	reals, n := s.Reals(), s.Len()
	lines, lineStride, step, sign := s.Rows, s.Cols*reals, reals, -1.0
	if s.Rows < s.Cols {
		lines, lineStride, step, sign = s.Cols, reals, s.Cols*reals, 1
	}
	for line := range lines {
		at := func(k int) int { return line*lineStride + k/reals*step + k%reals }
		for k := range s.short {
			for l := range k + 1 {
				entry := h[k*s.short+l]
				if k%reals != l%reals {
					entry *= sign
				}
				dst[at(k)*n+at(l)] += entry
			}
		}
	}
}

// pairDirection sets dst to the vector whose square values i and j take from
// the derivative, for i <= j and value i above cut.
func (s *SVD) pairDirection(dst []float64, i, j int, cut float64) {
	wi, vi := s.pair(i)
	wj, vj := s.pair(j)
	weight := clipSlope(s.values[i], s.values[j], cut)
	if i == j {
		weight /= 2
	}
	clear(s.scratch)
	s.addOuter(s.scratch, 1, wi, vj)
	s.addOuter(s.scratch, 1, wj, vi)
	s.fold(dst, s.scratch)
	kernel.Scale(dst, math.Sqrt(weight))
}

// clipSlope returns minus the divided difference of h between a^2 and b^2, for
// a >= b and a > cut, in a form that survives a = b.
func clipSlope(a, b, cut float64) float64 {
	if b > cut {
		return cut / a / b / (a + b)
	}
	return (a - cut) / (a - b) / a / (a + b)
}
