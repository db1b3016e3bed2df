package kernel

func dot(x, y []float64) float64 { return plainDot(x, y) }

func axpy(dst []float64, alpha float64, x []float64) { plainAxpy(dst, alpha, x) }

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

// Project sets z[r*vectors+v] to the inner product of row r of a and row v of x.
// Both have cols columns.
func Project[T Float](z []float64, a []T, x []float64, cols, vectors int) {
	for r := range len(a) / cols {
		for v := range vectors {
			z[r*vectors+v] = plainDot(a[r*cols:][:cols], x[v*cols:])
		}
	}
}

// Accumulate adds u[r*vectors+v] times row r of a to row v of g, for all r and v.
func Accumulate[T Float](g []float64, a []T, u []float64, cols, vectors int) {
	for r := range len(a) / cols {
		for v := range vectors {
			plainAxpy(g[v*cols:], u[r*vectors+v], a[r*cols:][:cols])
		}
	}
}
