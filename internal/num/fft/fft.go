// Package fft computes unitary discrete Fourier transforms of any length, in
// place, in one and two dimensions. Spectra are not shifted.
package fft

// Direction is the sign of the exponent.
type Direction int

// Forward has the kernel exp(-2 pi i j k / n), and Inverse its conjugate.
const (
	Forward Direction = iota
	Inverse
)

// Plan transforms frames of one size, stored by rows. It never changes, so
// goroutines may share it, each with a Team of its own.
type Plan struct {
	rows, cols   int
	down, across *axis
	// line stands in for across when there are too few rows to fill a strip.
	line    *line
	kernels *kernels
}

// New plans the transform of a rows x cols frame. Either may be 1.
func New(rows, cols int) *Plan {
	if cols == 1 {
		rows, cols = 1, rows
	}
	p := &Plan{rows: rows, cols: cols, down: newAxis(rows), kernels: active}
	switch {
	case rows <= lanes/2 && cols >= shortestLine:
		p.line = newLine(cols)
	case rows == cols:
		p.across = p.down
	default:
		p.across = newAxis(cols)
	}
	return p
}

// workspace is the working memory of one goroutine.
type workspace struct {
	cells []cell
	line  []complex128
}

func (p *Plan) newWorkspace() *workspace {
	if p.line != nil {
		return newWorkspace(max(p.rows, p.line.down.n, p.line.across.n), len(p.line.twiddles)+len(p.line.response))
	}
	return newWorkspace(max(p.down.scratchCells(), p.across.scratchCells()), 0)
}

func newWorkspace(cells, line int) *workspace {
	// The allocator puts a power of two on a multiple of itself, which keeps
	// vectors from straddling cache lines.
	size := 1
	for size < cells {
		size *= 2
	}
	return &workspace{cells: make([]cell, size), line: make([]complex128, line)}
}

// stripOfRows transforms up to lanes rows.
func (p *Plan) stripOfRows(s *workspace, rows []complex128, dir Direction) {
	if p.line == nil {
		v := view{rows, 1, p.cols}
		p.across.strip(p.kernels, s.cells, v, v, len(rows)/p.cols, dir)
		return
	}
	for ; len(rows) > 0; rows = rows[p.cols:] {
		p.line.transform(p.kernels, s, rows[:p.cols], dir)
	}
}

// Multiply sets dst to a times b, entry by entry. dst may be either.
func Multiply(dst, a, b []complex128) { active.multiply(dst, a[:len(dst)], b[:len(dst)]) }

// AddConjProduct adds conj(a) times b to dst, entry by entry.
func AddConjProduct(dst, a, b []complex128) { active.addConjProduct(dst, a[:len(dst)], b[:len(dst)]) }
