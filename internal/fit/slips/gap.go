package slips

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A gap is the ratio between neighbours among sorted distances. In 34 real regressions
// the widest among the residuals was 7.2, and a typed 9999 gives hundreds.
const (
	// leastGap is needed however light the tail.
	leastGap = 15
	// ampleGap is enough however heavy the tail.
	ampleGap = 250
	// gapSpacings is the gap needed between those two, in logs, over the tail's own mean
	// spacing. Pareto's law opens a wider one once in e^7, or 1,100, samples.
	gapSpacings = 7
	// mostShare is the largest share of the rows that can be slips.
	mostShare = 0.2
)

// gap splits distances into the wild ones and the rest.
type gap struct {
	// count is the number of wild ones, and below is the largest of the rest.
	count int
	below float64
	ratio float64
	// needed is the ratio that the tail of the rest would hardly give.
	needed float64
}

func (g gap) isWide() bool { return g.count > 0 && g.ratio >= g.needed }

// widestGap returns the lowest gap that is wide, with at most limit of the distances
// above it, or else the widest, if one spans an octave. Distances of 0 are ties with the
// centre, and say nothing of the scale: those above a gap may not outnumber the others below.
func widestGap(distances []float64, limit int) (widest gap) {
	if !hasHole(tally(distances), limit) {
		return widest
	}
	sorted := slices.DeleteFunc(slices.Clone(distances), func(d float64) bool { return d == 0 })
	slices.Sort(sorted)
	slices.Reverse(sorted)
	for k := min(limit, len(sorted)/2); k > 0; k-- {
		g := gap{count: k, below: sorted[k], ratio: sorted[k-1] / sorted[k], needed: leastGap}
		if g.ratio >= leastGap {
			g.needed = neededGap(sorted[k:])
		}
		if g.isWide() {
			return g
		}
		if g.ratio > widest.ratio {
			widest = g
		}
	}
	return widest
}

// neededGap judges the tail of falling distances by Hill's estimate.
func neededGap(falling []float64) float64 {
	const fewest, most = 3, 50
	if len(falling) <= fewest {
		return ampleGap
	}
	top, spacing := min(max(len(falling)/10, fewest), most), 0.0
	for _, d := range falling[:top] {
		spacing += math.Log(d/falling[top]) / float64(top)
	}
	return min(max(math.Exp(gapSpacings*spacing), leastGap), ampleGap)
}

// octaves counts distances by their binary exponent, which shows without sorting
// whether they can have a gap.
type octaves [256]float64

// add lumps the distances beyond 1e-38 and 1e38 with those.
func (o *octaves) add(distance float64) {
	const bias = 1023 - 128
	if distance != 0 {
		o[min(max(int(math.Float64bits(distance)>>52&0x7ff)-bias, 0), len(o)-1)]++
	}
}

func tally(distances []float64) *octaves {
	o := new(octaves)
	for _, d := range distances {
		o.add(d)
	}
	return o
}

// hasHole reports an empty octave with up to limit distances above it, and as many below.
func hasHole(o *octaves, limit int) bool {
	above, total := 0.0, floats.Sum(o[:])
	for _, count := range slices.Backward(o[:]) {
		if above += count; above > float64(limit) || 2*above > total {
			break
		}
		if count == 0 && above > 0 {
			return true
		}
	}
	return false
}

// probeSize is how many evenly spaced rows stand for all, where a rough answer serves.
const probeSize = 255

// strideFor is odd, which falls in step with fewer of the patterns that tables have.
func strideFor(rows, wanted int) int { return rows/wanted | 1 }

// roughQuantile returns a quantile of evenly spaced values, which is exact for a few.
func roughQuantile(values []float64, share float64) float64 {
	var few []float64
	for i := 0; i < len(values); i += strideFor(len(values), probeSize) {
		few = append(few, values[i])
	}
	if len(few) == 0 {
		return 0
	}
	slices.Sort(few)
	return few[int(share*float64(len(few)-1))]
}
