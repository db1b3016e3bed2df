//go:build !amd64 || noasm

package kernel

// Only amd64 has kernels for single vectors and rows.

func dot[T Float](x []T, y []float64) float64 { return plainDot(x, y) }

func axpy(dst []float64, alpha float64, x []float64) { plainAxpy(dst, alpha, x) }

func scale(x []float64, alpha float64) { plainScale(x, alpha) }

func squares[T Float](columns []float64, x []T) float64 { return plainSquares(columns, x) }

func pack[T Float](dst []float64, step int, x []T, mix Mix) { plainPack(dst, step, x, mix) }

func scaleFirstRows(_, _ []float64, _ int, _ []float64, _ int) int { return 0 }

// PairsPay reports whether a paired Product is faster than a plain one of twice its depth.
func PairsPay() bool { return false }

func packPairs(dst []float64, step int, x, y []float64, scale float64) {
	plainPackPairs(dst, step, x, y, scale)
}

func exp(dst, x []float64) { plainExp(dst, x) }

func log(dst, x []float64) { plainLog(dst, x) }

func root(dst, x []float64) { plainRoot(dst, x) }

func maxAbs(x []float64) float64 { return plainMaxAbs(x) }

func combineVectors(_ Operation, _, _, _ []float64, _ int) int { return 0 }

func pairSumVectors(_, _, _ []float64) int { return 0 }

func scalePairVectors(_, _, _ []float64) int { return 0 }

func narrowVectors(_ []float32, _ float64, _, _ []float64) int { return 0 }
