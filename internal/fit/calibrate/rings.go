package calibrate

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/anchored/anchored/internal/num/fft"
	"github.com/anchored/anchored/internal/num/wave"
	"github.com/anchored/anchored/internal/operator/optics"
)

// halves fits two objects from blanks, each to half of the frames, under the instrument of m.
func (f *fitter) halves(m *model) [2]*model {
	var two [2]*model
	for h := range two {
		two[h] = m.clone()
		two[h].free, two[h].train, two[h].step = 0, nil, 1
	}
	// Each frame joins the half that has so far shed less light on its window, so that both cover the object.
	lead, light, cols := make([]float32, m.size.Pixels()), m.probeLight(0), m.frame.Cols
	for _, k := range m.train {
		ahead, side := 0.0, 0
		m.eachRow(k, func(i, at int) { ahead += wave.Dot(light[i:][:cols], lead[at:]) })
		if ahead > 0 || (ahead == 0 && len(two[0].train) > len(two[1].train)) {
			side = 1
		}
		m.eachRow(k, func(i, at int) { wave.Combine(lead[at:][:cols], 1, lead[at:], float32(1-2*side), light[i:]) })
		two[side].train = append(two[side].train, k)
	}
	for _, half := range two {
		half.blank()
	}
	f.advance(max(2*m.bout(), m.cheapSweeps()/2), two[:]...)
	two[0].step, two[1].step = 0.4, 0.4
	f.advance(m.bout(), two[:]...)
	return two
}

// compareHalves returns the finest half period, in pixels, at which the Fourier
// ring correlation of two objects is above the half-bit threshold, or +Inf. It
// also returns the relative error of their mean that their difference implies.
func compareHalves(two [2]*model) (resolution, spread float64) {
	m := two[0]
	a, b := widen(m.object, 1), widen(two[1].object, 1)
	weights := sharedLight(two)
	var inner complex128
	for i, w := range weights {
		inner += complex(w, 0) * a[i] * cmplx.Conj(b[i])
	}
	turn := cmplx.Rect(1, cmplx.Phase(inner))
	var gap, length, area float64
	var mean complex128
	for i, w := range weights {
		b[i] *= turn
		gap, length = gap+w*square(a[i]-b[i]), length+w*square(a[i]+b[i])
		mean, area = mean+complex(w/2, 0)*(a[i]+b[i]), area+w
	}
	if area == 0 {
		return math.Inf(1), math.NaN()
	}
	share := 1.0
	if m.kind != optics.FourierPtychography {
		// The outline of the lit area is common to both, and is no detail of the object.
		mean, share = mean/complex(area, 0), area/float64(len(weights))
		team := fft.New(m.size.Rows, m.size.Cols).NewTeam(0)
		for _, z := range [][]complex128{a, b} {
			for i, w := range weights {
				z[i] = complex(w, 0) * (z[i] - mean)
			}
			team.Transform(z, fft.Forward)
			optics.Centre(z, slices.Clone(z), m.size)
		}
	}
	return ringLimit(a, b, m.size, share), math.Sqrt(gap / length)
}

func square(v complex128) float64 { return real(v)*real(v) + imag(v)*imag(v) }

// sharedLight is 1 where both halves light the object well, and falls smoothly to 0 where either does not.
func sharedLight(two [2]*model) []float64 {
	const dim, well = 0.05, 0.25
	first, second := two[0].lightOn(two[0].train), two[1].lightOn(two[1].train)
	for i, light := range second {
		first[i] = min(first[i], light)
	}
	usual := wave.Dot(first, first) / orOne(wave.Dot(first, slices.Repeat([]float32{1}, len(first))))
	weights := make([]float64, len(first))
	for i, light := range first {
		t := min(max((float64(light)/orOne(usual)-dim)/(well-dim), 0), 1)
		weights[i] = t * t * (3 - 2*t)
	}
	return weights
}

// ringLimit compares two centred spectra of pictures that fill a share of their area.
func ringLimit(a, b []complex128, size optics.Size, share float64) (halfPeriod float64) {
	type ring struct{ inner, first, second, count float64 }
	rings := make([]ring, min(max(min(size.Rows, size.Cols)/6, 4), 48))
	for i := range a {
		down, across := float64(i/size.Cols-size.Rows/2)/float64(size.Rows), float64(i%size.Cols-size.Cols/2)/float64(size.Cols)
		if n := int(2 * math.Hypot(down, across) * float64(len(rings))); n < len(rings) {
			r := &rings[n]
			r.inner, r.first, r.second, r.count = r.inner+real(a[i]*cmplx.Conj(b[i])), r.first+square(a[i]), r.second+square(b[i]), r.count+share
		}
	}
	// A single ring may fail by chance, and the first ones because magnitudes say little of
	// slow changes of phase. The limit is where the rings so far lead the threshold by most.
	last, lead, most := -1, 0.0, 0.0
	for n, r := range rings {
		// The half-bit curve of van Heel and Schatz (2005).
		root := math.Sqrt(max(r.count, 1))
		if lead += r.inner/orOne(math.Sqrt(r.first*r.second)) - (0.2071+1.9102/root)/(1.2071+0.9102/root); lead > most {
			last, most = n, lead
		}
	}
	return float64(len(rings)) / float64(last+1)
}

// overlap returns the mean share of the light on a frame's window that comes from other frames.
func (m *model) overlap() float64 {
	total, light := m.lightOn(m.train), m.probeLight(0)
	wave.Reciprocals(total, 1, 1, darkest)
	shed := wave.Dot(light, m.ones) * float64(len(m.train))
	for i, v := range light {
		light[i] = v * v
	}
	own := 0.0
	for _, k := range m.train {
		m.eachRow(k, func(i, at int) { own += wave.Dot(light[i:][:m.frame.Cols], total[at:]) })
	}
	return 1 - own/orOne(shed)
}
