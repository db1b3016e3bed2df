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
	// Project sets z[(r-lo)*vectors+v] to the inner product of row r and vector v, for
	// lo <= r < hi. One or two vectors lie end to end in x; more are its columns.
	Project(z, x []float64, lo, hi, vectors int)
	// Accumulate adds u[(r-lo)*vectors+v] times row r to row v of g, for lo <= r < hi.
	Accumulate(g, u []float64, lo, hi, vectors int)
	// View returns row r, for reading until the next call. It may use scratch, which holds a row.
	View(r int, scratch []float64) []float64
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

// Bracketed is a FrameWorker, or a Reader, with work that all its rows share.
type Bracketed interface {
	// BeginPass comes before the products with that x.
	BeginPass(x []float64)
	// EndPass completes grad, which started at zero, after the adjoint products.
	EndPass(grad []float64)
}

// Spread returns x, which is N x units by rows, as the vectors that Stored.Project
// needs to give A x. It may put them in scratch, which is twice as long as x.
func (s Shape) Spread(scratch, x []float64, units int) []float64 {
	n := s.RealCols()
	switch {
	case s.Complex && units == 1:
		for j := 0; j < n; j += 2 {
			scratch[j], scratch[j+1] = x[j], -x[j+1]
			scratch[n+j], scratch[n+j+1] = x[j+1], x[j]
		}
	case s.Complex:
		for j := 0; j < n; j += 2 {
			entries, byReal, byImag := x[j*units:][:2*units], scratch[2*j*units:], scratch[2*(j+1)*units:]
			for k := 0; k < len(entries); k += 2 {
				byReal[k], byReal[k+1] = entries[k], entries[k+1]
				byImag[k], byImag[k+1] = -entries[k+1], entries[k]
			}
		}
	case units == 2:
		for j := range n {
			scratch[j], scratch[n+j] = x[2*j], x[2*j+1]
		}
	default:
		return x
	}
	return scratch
}

// Collect turns the sums of Stored.Accumulate into A^H u, which is N x units by rows.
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
		x = s.Spread(make([]float64, 2*s.RealCols()), x, 1)
	}
	a.Project(dst, x, 0, s.Rows, s.Parts())
}

func (s Shape) adjoint(a Stored, dst, u []float64) {
	sums := make([]float64, s.Parts()*s.RealCols())
	a.Accumulate(sums, u, 0, s.Rows, s.Parts())
	s.Collect(dst, sums, 1)
}
