// Package fft computes unitary discrete Fourier transforms of any length, in
// place, in one and two dimensions, in either precision. Spectra are not shifted.
package fft

// Complex is a type in which a transform is stored and computed.
type Complex interface{ complex64 | complex128 }

// Direction is the sign of the exponent.
type Direction int

// Forward has the kernel exp(-2 pi i j k / n), and Inverse its conjugate.
const (
	Forward Direction = iota
	Inverse
)

// PlanOf transforms frames of one size, stored by rows. It never changes, so
// goroutines may share it, each with a team of its own.
type PlanOf[C Complex] struct {
	rows, cols   int
	down, across *Axis[C]
	// line stands in for across when there are too few rows to fill a strip.
	line *line[C]
}

type (
	// Plan is the PlanOf double precision.
	Plan = PlanOf[complex128]
	// Team is the TeamOf double precision.
	Team = TeamOf[complex128]
	// Plan64 is the PlanOf single precision, which is about twice as fast.
	Plan64 = PlanOf[complex64]
	// Team64 is the TeamOf single precision.
	Team64 = TeamOf[complex64]
)

// New is NewOf for complex128.
func New(rows, cols int) *Plan { return NewOf[complex128](rows, cols) }

// New64 is NewOf for complex64.
func New64(rows, cols int) *Plan64 { return NewOf[complex64](rows, cols) }

// NewOf plans the transform of a rows x cols frame. Either may be 1.
func NewOf[C Complex](rows, cols int) *PlanOf[C] { return newPlan(active[C](), rows, cols) }

func newPlan[C Complex](k *kernels[C], rows, cols int) *PlanOf[C] {
	if cols == 1 {
		rows, cols = 1, rows
	}
	p := &PlanOf[C]{rows: rows, cols: cols, down: newAxis(k, rows)}
	switch {
	case rows <= Lanes[C]()/2 && cols >= shortestLine:
		p.line = newLine(k, cols)
	case rows == cols:
		p.across = p.down
	default:
		p.across = newAxis(k, cols)
	}
	return p
}

// workspace is the working memory of one goroutine.
type workspace[C Complex] struct{ cells, line []C }

func (p *PlanOf[C]) newWorkspace() *workspace[C] {
	if l := p.line; l != nil {
		return &workspace[C]{NewScratch(p.down, l.down, l.across), make([]C, len(l.twiddles)+len(l.response))}
	}
	return &workspace[C]{cells: NewScratch(p.down, p.across)}
}

// stripOfRows transforms up to Lanes rows.
func (p *PlanOf[C]) stripOfRows(s *workspace[C], rows []C, dir Direction) {
	if p.line == nil {
		v := View[C]{rows, 1, p.cols}
		p.across.strip(s.cells, v, v, len(rows)/p.cols, dir)
		return
	}
	for ; len(rows) > 0; rows = rows[p.cols:] {
		p.line.transform(s, rows[:p.cols], dir)
	}
}
