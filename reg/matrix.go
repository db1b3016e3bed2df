package reg

import "github.com/anchored/anchored/internal/base/fault"

// matrix is the shape in which a regulariser sees the flat unknown.
type matrix struct {
	rows, cols int
	complex    bool
}

// resolve checks the shape against the layout, which supplies it if it is 0 x 0.
func (m matrix) resolve(name string, layout Layout) (matrix, error) {
	entries := layout.N * layout.Units
	switch {
	case m.rows == 0 && m.cols == 0 && (layout.Units > 1 || layout.Matrix):
		m.rows, m.cols = layout.N, layout.Units
	case m.rows == 0 && m.cols == 0:
		return m, fault.Inputf("the %s regulariser needs a matrix, but the unknown is a vector of %d entries: give its shape", name, entries)
	case m.rows < 1 || m.cols < 1 || entries%m.rows != 0 || entries/m.rows != m.cols:
		return m, fault.Inputf("the %s regulariser has the shape %d x %d, but the unknown has %d entries: give a shape with that many", name, m.rows, m.cols, entries)
	}
	m.complex = layout.Complex
	return m, nil
}

// rowLen returns the number of reals in a row. With no shape the unknown is a column.
func (m matrix) rowLen() int {
	if m.complex {
		return 2 * m.cols
	}
	return max(1, m.cols)
}
