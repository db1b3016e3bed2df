package kernel

import "unsafe"

// The plain twins of the assembly kernels.

func plainDot[T Float](x []T, y []float64) float64 {
	var s0, s1, s2, s3 float64
	y = y[:len(x)]
	for len(x) >= 4 && len(y) >= 4 {
		s0 += float64(x[0]) * y[0]
		s1 += float64(x[1]) * y[1]
		s2 += float64(x[2]) * y[2]
		s3 += float64(x[3]) * y[3]
		x, y = x[4:], y[4:]
	}
	for i, v := range x {
		s0 += float64(v) * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func plainAxpy[T Float](dst []float64, alpha float64, x []T) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] += alpha * float64(v)
	}
}

func plainScale(x []float64, alpha float64) {
	for i := range x {
		x[i] *= alpha
	}
}

func plainSquares[T Float](columns []float64, x []T) float64 {
	var sum float64
	columns = columns[:len(x)]
	for i, v := range x {
		square := float64(v) * float64(v)
		columns[i] += square
		sum += square
	}
	return sum
}

func plainPack[T Float](dst []float64, step int, x []T, mix Mix) {
	for first, width := 0, PanelWidth(); first < len(x); first += width {
		in, out := x[first:min(first+width, len(x))], dst[first/width*step:]
		for i := 0; i+1 < len(in); i += 2 {
			even, odd := float64(in[i]), float64(in[i+1])
			out[i], out[i+1] = mix.Even*even, mix.Odd*odd
			if mix.Swapped != 0 {
				out[i], out[i+1] = out[i]+mix.Swapped*odd, out[i+1]+mix.Swapped*even
			}
		}
		if last := len(in) - 1; last%2 == 0 {
			out[last] = mix.Even * float64(in[last])
		}
	}
}

// plainUpdate keeps tiles of 2 x 4 in registers. At an edge it repeats the last
// row or column, and drops the repeats.
func plainUpdate[T Float](p *Product, b []T) {
	if p.Paired {
		plainUpdatePairs(p, b)
		return
	}
	width := PanelWidth()
	for i := 0; i < p.Rows; i += 2 {
		down := min(1, p.Rows-1-i) * p.SRow
		for j := 0; j < p.Cols; j += 4 {
			last := min(3, p.Cols-1-j)
			second, third := min(1, last), min(2, last)
			var c00, c01, c02, c03, c10, c11, c12, c13 float64
			s, at := i*p.SRow, j/width*p.BPanel+j%width
			for range p.Depth {
				s0, s1 := p.S[s], p.S[s+down]
				b0, b1, b2, b3 := float64(b[at]), float64(b[at+second]), float64(b[at+third]), float64(b[at+last])
				c00, c01, c02, c03 = c00+s0*b0, c01+s0*b1, c02+s0*b2, c03+s0*b3
				c10, c11, c12, c13 = c10+s1*b0, c11+s1*b1, c12+s1*b2, c13+s1*b3
				s, at = s+p.SDepth, at+p.BDepth
			}
			sums := [2][4]float64{{c00, c01, c02, c03}, {c10, c11, c12, c13}}
			for r := range min(2, p.Rows-i) {
				plainAxpy(p.C[(i+r)*p.CRow+j:], p.Alpha, sums[r][:last+1])
			}
		}
	}
}

func pairAt[T Float](lane *T) *Pair { return (*Pair)(unsafe.Pointer(lane)) }

func plainPackPairs(dst []float64, step int, x, y []float64, scale float64) {
	for j, v := range x {
		*pairAt(&dst[inPanels(j, step)]) = Pair{float32(v), float32(scale * y[j])}
	}
}

func plainUpdatePairs[T Float](p *Product, b []T) {
	for i := range p.Rows {
		for j := range p.Cols {
			var sum Pair
			for k := range p.Depth {
				sum.addProduct(*pairAt(&p.S[i*p.SRow+k*p.SDepth]), *pairAt(&b[k*p.BDepth+inPanels(j, p.BPanel)]))
			}
			p.C[i*p.CRow+j] += p.Alpha * float64(sum[0]+sum[1])
		}
	}
}
