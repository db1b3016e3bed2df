// Package matrix holds the storage behind the designs of package linop, and the
// interfaces by which the project's own operators offer more than a product.
package matrix

// Shape gives an operator's size.
type Shape struct {
	Rows, Cols int
	Complex    bool
}

// Dims returns the numbers of rows and columns.
func (s Shape) Dims() (rows, cols int) { return s.Rows, s.Cols }

// IsComplex reports whether the entries are complex.
func (s Shape) IsComplex() bool { return s.Complex }

// Parts is the number of reals in an entry.
func (s Shape) Parts() int {
	if s.Complex {
		return 2
	}
	return 1
}

// RealCols is the number of reals in a row.
func (s Shape) RealCols() int { return s.Cols * s.Parts() }

// Stored is a matrix whose entries can be read, by several goroutines at once.
//
// Its methods treat a complex row as 2N reals. A complex product is then a real
// one with two vectors (see Shape.Spread), so one set of kernels serves real,
// complex and K-unit designs.
type Stored interface {
	// Project sets z[(r-lo)*vectors+v] to the inner product of row r and row v of x, for lo <= r < hi.
	Project(z, x []float64, lo, hi, vectors int)
	// Accumulate adds u[(r-lo)*vectors+v] times row r to row v of g, for lo <= r < hi.
	Accumulate(g, u []float64, lo, hi, vectors int)
	// Row copies row r to dst.
	Row(dst []float64, r int)
	// RowBytes is the mean storage of a row.
	RowBytes() int
}

// Framed is a matrix-free operator whose rows fall into frames of equal size
// that can be computed apart. A pass then runs frame by frame, on all cores.
type Framed interface {
	// Frames returns the number of frames, which divides the number of rows.
	Frames() int
	// NewWorker returns a worker with scratch space of its own, which may use that
	// many threads within a frame. Different workers run at the same time.
	NewWorker(threads int) FrameWorker
}

// FrameWorker multiplies by one frame A_l of a Framed operator.
type FrameWorker interface {
	// ApplyFrame sets z to A_l x.
	ApplyFrame(z, x []float64, frame int)
	// AddAdjointFrame adds A_l^H u to grad, and may overwrite u.
	AddAdjointFrame(grad, u []float64, frame int)
}

// Bracketed is a FrameWorker with work that all its frames share.
type Bracketed interface {
	// BeginPass comes before the calls of ApplyFrame with that x.
	BeginPass(x []float64)
	// EndPass completes grad, which started at zero, after the calls of AddAdjointFrame.
	EndPass(grad []float64)
}

// Spread turns x, which is N x units by rows, into the vectors that
// Stored.Project needs to give A x. dst holds units*Parts rows of RealCols.
func (s Shape) Spread(dst, x []float64, units int) {
	n := s.RealCols()
	for k := range units {
		if !s.Complex {
			for j := range n {
				dst[k*n+j] = x[j*units+k]
			}
			continue
		}
		forReal, forImag := dst[2*k*n:][:n], dst[(2*k+1)*n:][:n]
		for j := 0; j < n; j += 2 {
			re, im := x[j*units+2*k], x[j*units+2*k+1]
			forReal[j], forReal[j+1] = re, -im
			forImag[j], forImag[j+1] = im, re
		}
	}
}

// Collect is the transpose of Spread: it turns the sums of Stored.Accumulate into A^H u.
func (s Shape) Collect(dst, g []float64, units int) {
	n := s.RealCols()
	for k := range units {
		if !s.Complex {
			for j := range n {
				dst[j*units+k] = g[k*n+j]
			}
			continue
		}
		byReal, byImag := g[2*k*n:][:n], g[(2*k+1)*n:][:n]
		for j := 0; j < n; j += 2 {
			dst[j*units+2*k] = byReal[j] + byImag[j+1]
			dst[j*units+2*k+1] = byImag[j] - byReal[j+1]
		}
	}
}

func (s Shape) apply(a Stored, dst, x []float64) {
	if s.Complex {
		spread := make([]float64, 2*s.RealCols())
		s.Spread(spread, x, 1)
		x = spread
	}
	a.Project(dst, x, 0, s.Rows, s.Parts())
}

func (s Shape) adjoint(a Stored, dst, u []float64) {
	sums := make([]float64, s.Parts()*s.RealCols())
	a.Accumulate(sums, u, 0, s.Rows, s.Parts())
	s.Collect(dst, sums, 1)
}
