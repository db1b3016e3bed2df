package calibrate

import (
	"math"

	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

// plane is an affine function of a position.
type plane struct {
	mean          float64
	middle, slope [2]float64
}

func (p plane) at(position [2]float64) float64 {
	return p.mean + p.slope[0]*(position[0]-p.middle[0]) + p.slope[1]*(position[1]-p.middle[1])
}

// plane fits a value of the training frames by their stated positions.
func (m *model) plane(value func(k int) float64) plane {
	p := plane{middle: centroid(pick(m.stated, m.train))}
	// The small ridge settles a scan along one line.
	const ridge = 1e-3
	yy, xx, xy, yv, xv := ridge, ridge, 0.0, 0.0, 0.0
	for _, k := range m.train {
		y, x, v := m.stated[k][0]-p.middle[0], m.stated[k][1]-p.middle[1], value(k)
		p.mean, yy, xx, xy, yv, xv = p.mean+v/float64(len(m.train)), yy+y*y, xx+x*x, xy+x*y, yv+y*v, xv+x*v
	}
	determinant := orOne(yy*xx - xy*xy)
	p.slope = [2]float64{(xx*yv - xy*xv) / determinant, (yy*xv - xy*yv) / determinant}
	return p
}

// follow puts some frames at their stated positions, under the affine map that
// best fits the corrections of the training frames.
func (m *model) follow(frames []int) {
	down := m.plane(func(k int) float64 { return m.positions[k][0] - m.stated[k][0] })
	across := m.plane(func(k int) float64 { return m.positions[k][1] - m.stated[k][1] })
	for _, k := range frames {
		p := m.stated[k]
		m.positions[k] = m.within([2]float64{p[0] + down.at(p), p[1] + across.at(p)})
	}
}

func centroid(positions [][2]float64) (mean [2]float64) {
	for _, p := range positions {
		mean[0] += p[0] / float64(len(positions))
		mean[1] += p[1] / float64(len(positions))
	}
	return mean
}

func distance(a, b [2]float64) float64 { return math.Hypot(a[0]-b[0], a[1]-b[1]) }

// search moves a window of a spectrum to the neighbouring place whose frame
// looks most like the measured one. A spectrum is speckle, and has no slope to follow.
func (c *camera) search(m *model, frame int) {
	const pixelsPerStride = 64
	stride := 1.0
	if m.age%2 == 0 {
		stride = max(1, math.Round(float64(min(m.frame.Rows, m.frame.Cols))/pixelsPerStride))
	}
	corner, _ := optics.Nearest(m.positions[frame])
	best, most := m.positions[frame], math.Inf(-1)
	for _, step := range [...][2]float64{{0, 0}, {0, 1}, {1, 0}, {0, -1}, {-1, 0}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
		m.positions[frame] = m.within([2]float64{float64(corner[0]) + stride*step[0], float64(corner[1]) + stride*step[1]})
		c.expose(m, frame)
		if likeness := c.likeness(m, frame); likeness > most {
			best, most = m.positions[frame], likeness
		}
	}
	m.positions[frame] = best
}

// likeness is the correlation of the exposed amplitudes with a frame's, times a factor that only the frame sets.
func (c *camera) likeness(m *model, frame int) float64 {
	measured, modelled := m.measured(frame), c.weights
	for i, v := range c.intensity {
		modelled[i] = float32(math.Sqrt(float64(v)))
	}
	mean := float32(wave.Dot(modelled, m.ones) / float64(m.pixels))
	wave.Combine(modelled, 1, modelled, -mean, m.ones)
	return wave.Dot(modelled, measured) / orOne(math.Sqrt(wave.Dot(modelled, modelled)))
}
