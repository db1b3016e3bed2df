package linalg

import "github.com/anchored/anchored/internal/num/kernel"

// Map sets dst to a symmetric matrix times x.
type Map func(dst, x []float64)

// CG solves positive definite systems by preconditioned conjugate gradients.
// It keeps its buffers from one solve to the next.
type CG struct {
	Apply        Map
	Precondition Map         // an approximate inverse; nil for none
	Tol          float64     // on the residual, relative to |b|
	MaxIter      int         // 0 for twice the dimension
	Stop         func() bool // asked before each product; may be nil

	work []float64
}

// Solve improves x towards the solution of A x = b; starting from zero saves a
// product. It gives up at a direction without positive curvature.
func (c *CG) Solve(x, b []float64) (iterations int, converged bool) {
	n := len(b)
	if len(c.work) != 4*n {
		c.work = make([]float64, 4*n)
	}
	residual, direction, product, smoothed := c.work[:n], c.work[n:2*n], c.work[2*n:3*n], c.work[3*n:]
	copy(residual, b)
	if kernel.MaxAbs(x) != 0 {
		c.Apply(product, x)
		kernel.Axpy(residual, -1, product)
	}
	limit := c.MaxIter
	if limit == 0 {
		limit = 2 * n
	}
	target, previous := c.Tol*kernel.Norm(b), 1.0
	clear(direction)
	for ; ; iterations++ {
		if kernel.Norm(residual) <= target {
			return iterations, true
		}
		if iterations >= limit || c.Stop != nil && c.Stop() {
			return iterations, false
		}
		if c.Precondition != nil {
			c.Precondition(smoothed, residual)
		} else {
			smoothed = residual
		}
		energy := kernel.Dot(residual, smoothed)
		kernel.Scale(direction, energy/previous)
		kernel.Axpy(direction, 1, smoothed)
		previous = energy
		c.Apply(product, direction)
		curvature := kernel.Dot(direction, product)
		if positive := curvature > 0; !positive {
			return iterations, false
		}
		kernel.Axpy(x, energy/curvature, direction)
		kernel.Axpy(residual, -energy/curvature, product)
	}
}
