package optics

import (
	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
)

// chunkPixels is the part of a frame that one call of a Correction's Turn sees.
const chunkPixels = 8 << 10

// Correction says how one frame changes the object. Its functions run on
// disjoint ranges from several goroutines at once.
type Correction struct {
	// Turn replaces z, the blocks of A x from equation first onward, with u, and returns a cost.
	Turn func(first int, z []complex128) float64
	// Steps multiply A^H u, pixel by pixel. Nil stands for 1.
	Steps []float64
	// Confine, unless nil, is shown each run of x that has changed, and its place.
	Confine func(x []complex128, at int)
}

// Corrector changes an object one frame at a time, on all cores. One goroutine
// may use it at a time.
type Corrector struct {
	worker  *worker
	pool    *parallel.Pool
	frame   []complex128
	costs   []float64 // one a chunk
	turn    func(chunk int)
	scatter func(lo, hi int)
}

// NewCorrector returns a corrector for the unknown of s.Windowed(), which must have one mode.
func (s *Stack) NewCorrector(threads int, how Correction) *Corrector {
	w, pixels := s.Windowed().NewWorker(threads).(*worker), s.Frame.Pixels()
	c := &Corrector{
		worker: w, pool: parallel.NewPool(threads),
		frame: make([]complex128, pixels), costs: make([]float64, (pixels+chunkPixels-1)/chunkPixels),
	}
	c.turn = func(chunk int) {
		lo := chunk * chunkPixels
		c.costs[chunk] = how.Turn(w.frame*pixels+lo, c.frame[lo:min(lo+chunkPixels, pixels)])
	}
	update := func(z, mask []complex128, at int) {
		if how.Steps != nil {
			for i, step := range how.Steps[at:][:len(z)] {
				z[i] = complex(step*real(z[i]), step*imag(z[i]))
			}
		}
		x := w.x[at:][:len(z)]
		fft.AddConjProduct(x, mask, z)
		if how.Confine != nil {
			how.Confine(x, at)
		}
	}
	c.scatter = func(lo, hi int) { w.eachRun(lo, hi, update) }
	return c
}

// Correct turns z = A_k x into u for frame k, adds A_k^H u to x, and returns the frame's cost.
func (c *Corrector) Correct(x []float64, frame int) (cost float64) {
	w := c.worker
	w.ApplyFrame(kernel.Reals(c.frame), x, frame)
	c.pool.Run(len(c.costs), c.turn)
	w.toObject(c.scatter)
	for _, part := range c.costs {
		cost += part
	}
	return cost
}

// Brightest returns, for each pixel of the object, the most light that any one
// frame sheds on it: the largest |mask|^2.
func (s *Stack) Brightest() []float64 { return s.overMasks(kernel.Max) }
