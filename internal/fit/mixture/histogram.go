package mixture

import (
	"math"
	"slices"
	"sort"
)

// Histogram is the law of the gross errors: observations that have nothing to do
// with their rows. It is learnt with everything else, so that it can follow zeros,
// spikes and swapped rows alike.
type Histogram struct {
	// bin is each local row's, and width each bin's.
	bin   []uint8
	width []float64
	// mass is the share of all rows that are gross errors in each bin, and share its sum.
	mass  []float64
	share float64
}

const (
	// There are about mostBins bins, of at least binRows rows. Finer ones would let
	// a few sound rows explain themselves away.
	mostBins, binRows = 10, 16
	// mostGross is the share of gross errors beyond which the sound rows are too few to follow.
	mostGross = 0.7
	// strayRows is the mass, in rows, that every bin keeps, so that no error is ruled out.
	strayRows = 1e-3
	// tieWidth, the root of 2 pi, is the least width of a bin in deviations of the
	// noise. A gross tie is then no likelier than a sound observation at its mean.
	tieWidth = 2.5066
)

// NewHistogram cuts a sorted sample of all ranks' observations into bins of equal
// counts, for the local observations y. A value that is common gets a bin of its own.
func NewHistogram(sample, y []float64) *Histogram {
	h := &Histogram{bin: make([]uint8, len(y))}
	size := max(len(sample)/mostBins, binRows)
	common := max(len(sample)/(4*mostBins), 1)
	isTie := func(i int) bool { return i+common < len(sample) && sample[i+common] == sample[i] }
	var tops []float64
	for lo := 0; lo < len(sample); {
		hi := lo + 1
		for !isTie(lo) && hi < len(sample) && !isTie(hi) && (hi-lo < size || len(sample)-hi < size/2) {
			hi++
		}
		top := sample[hi-1]
		width := top - sample[lo]
		if width == 0 && !isTie(lo) {
			width = sample[min(hi, len(sample)-1)] - sample[max(lo-1, 0)]
		}
		tops, h.width = append(tops, top), append(h.width, width)
		lo = sort.Search(len(sample), func(i int) bool { return sample[i] > top })
	}
	for i, value := range y {
		at, _ := slices.BinarySearch(tops, value)
		h.bin[i] = uint8(max(min(at, len(tops)-1), 0))
	}
	h.mass = make([]float64, len(tops))
	return h
}

// Bins is their number, and Bin that of local row i.
func (h *Histogram) Bins() int { return len(h.mass) }

// Bin is that of local row i.
func (h *Histogram) Bin(i int) int { return int(h.bin[i]) }

// Split returns the two parts of the density of row i, given its density if it is
// sound, and the noise's deviation at its observation.
func (h *Histogram) Split(i int, density, deviation float64) (sound, gross float64) {
	bin := h.bin[i]
	return (1 - h.share) * density, h.mass[bin] / max(h.width[bin], tieWidth*deviation)
}

// Learn sets the law from the expected gross errors in each bin, out of so many rows.
func (h *Histogram) Learn(counts []float64, rows float64) {
	h.share = 0
	for bin := range h.mass {
		h.mass[bin] = (counts[bin] + strayRows) / rows
		h.share += h.mass[bin]
	}
	for bin := range h.mass {
		h.mass[bin] *= min(1, mostGross/h.share)
	}
	h.share = min(h.share, mostGross)
}

// cost is the price, in nats, of having fitted the masses to so many rows.
func (h *Histogram) cost(rows float64) (nats float64) {
	for _, mass := range h.mass {
		nats += math.Log1p(4*mass*rows) / 2
	}
	return nats
}
