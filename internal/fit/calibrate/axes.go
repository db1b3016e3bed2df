package calibrate

import (
	"slices"

	"github.com/anchored/anchored/internal/operator/optics"
)

// Axes says how a scan lies against its frames.
type Axes struct {
	// Reversed marks the stated coordinates that run backward, and Swapped says
	// that the first is the column.
	Reversed [2]bool
	Swapped  bool
	// Transposed is set, with Swapped, if it is the frames that are turned, so that
	// the probe swaps its axes too.
	Transposed bool
}

// otherAxes lists the ways in which the scan might lie, the likeliest first.
func (m *model) otherAxes() (all []Axes) {
	blind := m.given.IsBlind()
	if !blind && m.frame.Rows == m.frame.Cols {
		all = append(all, Axes{Swapped: true, Transposed: true})
	}
	for _, reversed := range [][2]bool{{}, {true, false}, {false, true}, {true, true}} {
		if blind && m.kind == optics.Ptychography && reversed[1] {
			// A wave that is turned half round and conjugated has the same far field.
			continue
		}
		all = append(all, Axes{Reversed: reversed, Swapped: true})
		if reversed != [2]bool{} {
			all = append(all, Axes{Reversed: reversed})
		}
	}
	return all
}

// turn lays the stated scan along other axes, and reports whether the object has
// room for that. It needs a blank after it.
func (m *model) turn(axes Axes) bool {
	low, high := optics.Bounds(m.stated)
	ends := [2]float64{low[0] + high[0], low[1] + high[1]}
	// The axis of a microscope lights the middle of the spectrum.
	middle := [2]float64{float64(m.size.Rows/2 - m.frame.Rows/2), float64(m.size.Cols/2 - m.frame.Cols/2)}
	spectrum := m.kind == optics.FourierPtychography
	if spectrum {
		ends = [2]float64{2 * middle[0], 2 * middle[1]}
	}
	m.axes, m.stated = axes, slices.Clone(m.stated)
	for k, p := range m.stated {
		for axis, reversed := range axes.Reversed {
			if reversed {
				p[axis] = ends[axis] - p[axis]
			}
		}
		switch {
		case axes.Swapped && spectrum && !axes.Transposed:
			p = [2]float64{p[1] - middle[1] + middle[0], p[0] - middle[0] + middle[1]}
		case axes.Swapped:
			p = [2]float64{p[1], p[0]}
		}
		m.stated[k] = p
	}
	if axes.Transposed || (axes.Swapped && m.given.Elastic) {
		m.size = optics.Size{Rows: m.size.Cols, Cols: m.size.Rows}
	}
	if m.positions = slices.Clone(m.stated); axes.Transposed {
		m.setProbes(transposeAll(m.modes(), m.frame))
	}
	return optics.CheckWindows(m.size, m.frame, m.stated) == nil
}

func transposeAll[T any](modes [][]T, size optics.Size) [][]T {
	for i, mode := range modes {
		modes[i] = optics.Transpose(mode, size)
	}
	return modes
}
