//go:build !amd64 || noasm

package kernel

// Only amd64 has kernels for single vectors and rows.

func dot[T Float](x []T, y []float64) float64 { return plainDot(x, y) }

func axpy(dst []float64, alpha float64, x []float64) { plainAxpy(dst, alpha, x) }

func squares[T Float](columns []float64, x []T) float64 { return plainSquares(columns, x) }

func pack[T Float](dst []float64, step int, x []T, mix Mix) { plainPack(dst, step, x, mix) }

func scaleFirstRows(_, _ []float64, _ int, _ []float64, _ int) int { return 0 }
