// Package tabulated evaluates, one point at a time, a function of one real that is
// cheap only on whole arrays, as one written in NumPy is.
//
// It asks for the function on Chebyshev nodes, a band of magnitudes at a time and only
// once a point falls in that band. It halves each interval until a polynomial matches
// the value and the slope to rounding, so a corner ends between two pieces.
package tabulated

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

const (
	nodes = 13
	// tolerance bounds a piece's last coefficients, relative to its largest one.
	tolerance = 2e-14
	// mostOpen is how many intervals of an octave may be rough at once. Corners make a
	// few. More than that is the function's own rounding, which halving would not end.
	mostOpen = 32
	// deepest halvings of an octave leave an interval of a few floats.
	deepest = 48
	// A band has the floats that share a sign and all but the last bits of an exponent.
	octaveBits = 52
	bandBits   = octaveBits + 2
)

// Batch sets values and slopes to those of the function at each z.
type Batch func(values, slopes, z []float64)

// Function is safe for concurrent use, and calls its Batch from one goroutine at a time.
type Function struct {
	batch    Batch
	building sync.Mutex
	bands    [1 << (64 - bandBits)]atomic.Pointer[[]piece]
}

// piece holds Chebyshev coefficients over the magnitudes from low to high.
type piece struct {
	low, high    float64
	value, slope [nodes]float64
}

// New returns the function, without calling it yet.
func New(batch Batch) *Function { return &Function{batch: batch} }

// At returns the value and the slope at z.
func (f *Function) At(z float64) (value, slope float64) {
	if math.IsNaN(z) {
		return z, z
	}
	band := math.Float64bits(z) >> bandBits
	stored := f.bands[band].Load()
	if stored == nil {
		stored = f.build(band)
	}
	pieces, size := *stored, min(math.Abs(z), math.MaxFloat64)
	p := &pieces[sort.Search(len(pieces)-1, func(i int) bool { return size < pieces[i].high })]
	t := 2*((size-p.low)/(p.high-p.low)) - 1
	var v1, v2, s1, s2 float64 // Clenshaw's recurrence
	for k := nodes - 1; k > 0; k-- {
		v1, v2 = p.value[k]+2*t*v1-v2, v1
		s1, s2 = p.slope[k]+2*t*s1-s2, s1
	}
	return p.value[0] + t*v1 - v2, p.slope[0] + t*s1 - s2
}

func (f *Function) build(band uint64) *[]piece {
	f.building.Lock()
	defer f.building.Unlock()
	if built := f.bands[band].Load(); built != nil {
		return built
	}
	const signBit = 1 << 63
	sign := math.Copysign(1, math.Float64frombits(band<<bandBits))
	var open, done []piece
	for octave := range uint64(1 << (bandBits - octaveBits)) {
		bits := band<<bandBits&^signBit + octave<<octaveBits
		if low := math.Float64frombits(bits); low < math.Inf(1) {
			open = append(open, piece{low: low, high: min(math.Float64frombits(bits+1<<octaveBits), math.MaxFloat64)})
		}
	}
	for depth := 0; len(open) > 0; depth++ {
		rough := map[int][]piece{}
		for i, smooth := range f.interpolate(open, sign) {
			switch p := open[i]; {
			case smooth:
				done = append(done, p)
			case depth == deepest:
				// A polynomial would overshoot the jump in the slope.
				clear(p.value[1:])
				clear(p.slope[1:])
				done = append(done, p)
			default:
				rough[math.Ilogb(p.low)] = append(rough[math.Ilogb(p.low)], p)
			}
		}
		open = nil
		for _, pieces := range rough {
			if len(pieces) > mostOpen {
				done = append(done, pieces...)
				continue
			}
			for _, p := range pieces {
				middle := p.low + (p.high-p.low)/2
				open = append(open, piece{low: p.low, high: middle}, piece{low: middle, high: p.high})
			}
		}
		slices.SortFunc(open, byLow)
	}
	slices.SortFunc(done, byLow)
	f.bands[band].Store(&done)
	return &done
}

func byLow(a, b piece) int { return cmp.Compare(a.low, b.low) }

// cosines holds the Chebyshev polynomial k at node j. The nodes include both ends, so
// that no corner hides outside them.
var cosines = sync.OnceValue(func() (c *[nodes][nodes]float64) {
	c = new([nodes][nodes]float64)
	for k := range nodes {
		for j := range nodes {
			c[k][j] = math.Cos(math.Pi * float64(k*j%(2*nodes-2)) / (nodes - 1))
		}
	}
	return c
})

// interpolate fills in the pieces with one call, and reports which of them match the function.
func (f *Function) interpolate(pieces []piece, sign float64) (smooth []bool) {
	var z []float64
	for _, p := range pieces {
		for _, t := range cosines()[1] {
			z = append(z, sign*(p.low+(p.high-p.low)*((t+1)/2)))
		}
	}
	values, slopes := make([]float64, len(z)), make([]float64, len(z))
	f.batch(values, slopes, z)
	for i := range pieces {
		valueFits := expand(&pieces[i].value, values[i*nodes:][:nodes])
		smooth = append(smooth, expand(&pieces[i].slope, slopes[i*nodes:][:nodes]) && valueFits)
	}
	return smooth
}

// expand sets the coefficients of the polynomial through the samples, and reports
// whether the last of them are negligible.
func expand(coefficients *[nodes]float64, samples []float64) bool {
	// Taking out a constant keeps one exact, and lets the sums reach the largest floats.
	middle := samples[nodes/2]
	for k := range nodes {
		for j, v := range samples {
			coefficients[k] += (v - middle) * (halfAtEnds(j) * halfAtEnds(k) * cosines()[k][j] * 2 / (nodes - 1))
		}
	}
	coefficients[0] += middle
	largest := max(slices.Max(coefficients[:]), -slices.Min(coefficients[:]))
	if !(largest < math.MaxFloat64/(4*nodes*nodes)) {
		// The function overflows or is undefined. Only the edge of that needs finding.
		*coefficients = [nodes]float64{middle}
		return !slices.ContainsFunc(samples, func(v float64) bool { return math.Abs(v) < 1e300 })
	}
	const underflow = 1e-300
	return math.Abs(coefficients[nodes-1])+math.Abs(coefficients[nodes-2]) <= tolerance*largest+underflow
}

func halfAtEnds(i int) float64 {
	if i == 0 || i == nodes-1 {
		return 0.5
	}
	return 1
}
