package kernel

import "unsafe"

// Product describes C += Alpha S B, where C is Rows x Cols and S is Rows x Depth.
// Entry (k, j) of B is at k*BDepth + j/w*BPanel + j%w, with w = PanelWidth():
// so BPanel is w for a matrix stored by rows, and larger for packed panels.
type Product struct {
	Rows, Cols, Depth int
	Alpha             float64
	C                 []float64
	CRow              int
	S                 []float64
	SRow, SDepth      int
	BDepth, BPanel    int
	// Paired says that each float64 of S and B holds a Pair from PackPairs, which
	// stands for two steps of depth. Their products are summed in float32.
	Paired bool

	// Memory to prefetch meanwhile, if any.
	ahead      uintptr
	aheadBytes int
}

// Update carries out a product. It does no blocking for the caches.
func Update[T Float](p *Product, b []T) {
	if p.Rows == 0 || p.Cols == 0 || p.Depth == 0 {
		return
	}
	// The assembly checks no bounds.
	_ = p.C[(p.Rows-1)*p.CRow+p.Cols-1]
	_ = p.S[(p.Rows-1)*p.SRow+(p.Depth-1)*p.SDepth]
	_ = b[(p.Depth-1)*p.BDepth+inPanels(p.Cols-1, p.BPanel)]
	update(p, b)
}

// inPanels is the place of column j in a row whose panels are step apart.
func inPanels(j, step int) int { return j + wholePanels(j)*(step-PanelWidth()) }

// Mix maps each pair (p, q) of a row to (Even p + Swapped q, Odd q + Swapped p).
type Mix struct{ Even, Odd, Swapped float64 }

// Times is the Mix that multiplies by alpha.
func Times(alpha float64) Mix { return Mix{Even: alpha, Odd: alpha} }

// ConjugateTimes is the Mix that conjugates complex entries and multiplies them by re + i im.
func ConjugateTimes(re, im float64) Mix { return Mix{Even: re, Odd: -re, Swapped: im} }

// Pack writes the mixed row x into panels that are step apart.
func Pack[T Float](dst []float64, step int, x []T, mix Mix) {
	if len(x) > 0 {
		_ = dst[inPanels(len(x)-1, step)]
		pack(dst, step, x, mix)
	}
}

// PackPairs is Pack for a paired Product: it rounds row x, and scale times row y, into pairs.
func PackPairs(dst []float64, step int, x, y []float64, scale float64) {
	if len(x) > 0 {
		_ = dst[inPanels(len(x)-1, step)]
		packPairs(dst, step, x, y[:len(x)], scale)
	}
}

// Narrow rounds scale x[i] factors[i] into pairs of neighbours, as a row of a paired Product's S.
// If x has an odd length, the second of the last pair is left alone.
func Narrow(dst []float64, scale float64, x, factors []float64) {
	narrowed(unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(dst))), 2*len(dst))[:len(x)], scale, x, factors)
}

// Singles rounds scale x to float32.
func Singles(dst []float32, scale float64, x []float64) {
	for lo := 0; lo < len(x); lo += len(ones) {
		hi := min(lo+len(ones), len(x))
		narrowed(dst[lo:hi], scale, x[lo:hi], ones[:])
	}
}

func narrowed(singles []float32, scale float64, x, factors []float64) {
	for i := narrowVectors(singles, scale, x, factors[:len(x)]); i < len(x); i++ {
		singles[i] = float32(scale * x[i] * factors[i])
	}
}

// ScaleTo sets dst to alpha x.
func ScaleTo[T Float](dst []float64, alpha float64, x []T) { Pack(dst, PanelWidth(), x, Times(alpha)) }

// ScaleRows sets dst, which must not overlap a, to each row of n reals times its
// weight. The weights are step apart, and a negative one counts as 0.
func ScaleRows(dst, a []float64, n int, weights []float64, step int) {
	for r := scaleFirstRows(dst, a, n, weights, step); r < len(a)/n; r++ {
		weight, scaled := max(weights[r*step], 0), dst[r*n:][:n]
		for j, entry := range a[r*n:][:n] {
			scaled[j] = weight * entry
		}
	}
}

// AddSquares adds the square of each entry of x to columns, and returns their sum.
func AddSquares[T Float](columns []float64, x []T) float64 { return squares(columns[:len(x)], x) }
