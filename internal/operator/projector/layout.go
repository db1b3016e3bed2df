package projector

import (
	"math"

	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/optics"
)

// lay stores the masks and the data in strips. The padding has no light and no amplitude.
func (p *Projector) lay(s *optics.Stack, data Data) {
	frames, height, width := s.Frames(), strips(p.size.Rows)*lanes, strips(p.size.Cols)*lanes
	inRows, inColumns := height*p.size.Cols, width*p.size.Rows
	room, amplitudes := pages.Make[complex64]((frames+1)*inRows+height*p.stride), pages.Make[float32](frames*inColumns)
	for k := range frames {
		p.masks, p.amplitudes = append(p.masks, room[k*inRows:][:inRows]), append(p.amplitudes, amplitudes[k*inColumns:][:inColumns])
	}
	p.object, p.field = room[frames*inRows:][:inRows], room[(frames+1)*inRows:]

	if p.unit = kernel.Norm(data.Amplitudes) / math.Sqrt(float64(len(data.Amplitudes))); p.unit == 0 {
		p.unit = 1
	}
	p.roots = pages.Make[float64](len(data.Steps))
	kernel.Root(p.roots, data.Steps)
	for k, strips := range p.masks {
		p.eachRow(func(first int, row []complex64) {
			roots := p.roots[first:][:p.size.Cols]
			for c, v := range s.Mask(k)[first:][:len(roots)] {
				row[c*lanes] = complex(float32(roots[c]*real(v)), float32(roots[c]*imag(v)))
			}
		}, strips)
	}
	p.pool.Run(frames, func(k int) { p.layAmplitudes(k, data) })
	if data.Fixed != nil || data.NonNeg {
		p.layBounds(data)
	}
}

// eachRow visits each row of the object, on all cores: first is its first pixel, and
// its pixel c belongs at row[c*lanes], a part of the array in strips of rows.
func (p *Projector) eachRow(visit func(first int, row []complex64), inStrips []complex64) {
	p.pool.Run(strips(p.size.Rows), func(strip int) {
		for r := strip * lanes; r < min((strip+1)*lanes, p.size.Rows); r++ {
			visit(r*p.size.Cols, inStrips[strip*lanes*p.size.Cols+r%lanes:])
		}
	})
}

func (p *Projector) layAmplitudes(frame int, data Data) {
	scale := 1 / p.unit
	for r := range p.size.Rows {
		for c := 0; c < p.size.Cols; c += lanes {
			first, count := (frame*p.size.Rows+r)*p.size.Cols+c, min(lanes, p.size.Cols-c)
			cell := p.amplitudes[frame][c*p.size.Rows+r*lanes:][:lanes]
			for l, b := range data.Amplitudes[first:][:count] {
				cell[l] = float32(scale * math.Abs(b))
			}
			for l := count; l < lanes; l++ {
				cell[l] = missing
			}
			for l := 0; l < count && data.AtLeast != nil; l++ {
				if bound, only := data.AtLeast(first + l); only {
					cell[l] = -float32(scale * math.Abs(bound))
				}
			}
		}
	}
}

func (p *Projector) layBounds(data Data) {
	bounds := func(loosest float32) []complex64 {
		all := make([]complex64, len(p.object))
		p.eachRow(func(first int, row []complex64) {
			for c := range p.size.Cols {
				parts := [2]float32{loosest, loosest}
				for i := range parts {
					if data.Fixed != nil && data.Fixed[2*(first+c)+i] {
						parts[i] = 0
					}
				}
				row[c*lanes] = complex(parts[0], parts[1])
			}
		}, all)
		return all
	}
	lowest := float32(-math.MaxFloat32)
	if data.NonNeg {
		lowest = 0
	}
	p.lowest, p.highest = bounds(lowest), bounds(math.MaxFloat32)
}

// Set replaces the object with x, in interleaved parts.
func (p *Projector) Set(x []float64) {
	p.eachRow(func(first int, row []complex64) {
		for c, v := range kernel.Complexes(x)[first:][:p.size.Cols] {
			scale := 1 / (p.unit * p.roots[first+c])
			row[c*lanes] = complex(float32(scale*real(v)), float32(scale*imag(v)))
		}
	}, p.object)
}

// Get copies the object to x.
func (p *Projector) Get(x []float64) {
	p.eachRow(func(first int, row []complex64) {
		pixels := kernel.Complexes(x)[first:][:p.size.Cols]
		for c := range pixels {
			scale, v := p.unit*p.roots[first+c], row[c*lanes]
			pixels[c] = complex(scale*float64(real(v)), scale*float64(imag(v)))
		}
	}, p.object)
}
