//go:build !noasm

package kernel

// Each of these does the first entries, which fill whole vectors, and returns their number.

const quad = 4

// combineVectors moves on through b if step is 1, and otherwise reads only its first vector.
func combineVectors(op Operation, dst, a, b []float64, step int) int {
	switch {
	case level == plain || len(a) < 2*quad:
		return 0
	case level == avx512:
		combineAVX512(&dst[0], &a[0], &b[0], len(a)/(2*quad), 16*quad*step, int(op), 1)
	default:
		combineAVX2(&dst[0], &a[0], &b[0], len(a)/quad, 8*quad*step, int(op), 1)
	}
	return len(a) &^ (lanes() - 1)
}

func pairSumVectors(dst, a, b []float64) int {
	if level == plain || len(dst) < quad {
		return 0
	}
	pairSumsAVX2(&dst[0], &a[0], &b[0], len(dst)/quad)
	return len(dst) / quad * quad
}

func scalePairVectors(dst, a, weights []float64) int {
	if level == plain || len(weights) < quad {
		return 0
	}
	scalePairsAVX2(&dst[0], &a[0], &weights[0], len(weights)/quad)
	return len(weights) / quad * quad
}

func narrowVectors(dst []float32, scale float64, x, factors []float64) int {
	if level == plain || len(x) < quad {
		return 0
	}
	narrowAVX2(&dst[0], &x[0], &factors[0], len(x)/quad, scale)
	return len(x) / quad * quad
}
