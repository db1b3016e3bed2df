package calibrate

import (
	"math/bits"

	"github.com/anchored/anchored/internal/operator/optics"
)

// Corrections is a set of the parts of an instrument that a fit may change.
type Corrections uint

// The corrections.
const (
	// Probe is the probe, or the pupil.
	Probe Corrections = 1 << iota
	Positions
	Gains
	Background
	// Modes adds incoherent modes to the probe.
	Modes

	// jitter moves each LED by itself, where Positions moves the whole array.
	jitter
	// glow gives each pixel a background of its own.
	glow

	// All is every correction.
	All = Probe | Positions | Gains | Background | Modes
)

// Has reports whether c holds any of some.
func (c Corrections) Has(some Corrections) bool { return c&some != 0 }

// Each lists the members of c.
func (c Corrections) Each() (members []Corrections) {
	for ; c != 0; c &= c - 1 {
		members = append(members, 1<<bits.TrailingZeros(uint(c)))
	}
	return members
}

// public replaces the finer corrections by those that they belong to.
func (c Corrections) public() Corrections {
	if c.Has(jitter) {
		c |= Positions
	}
	if c.Has(glow) {
		c |= Background
	}
	return c & All
}

// Names lists the members of c as the user knows them. Modes are part of the probe.
func (c Corrections) Names(kind optics.Kind) (names []string) {
	known := map[Corrections]string{Probe: "probe", Positions: "positions", Gains: "gains", Background: "background"}
	if kind == optics.FourierPtychography {
		known[Probe] = "pupil"
	}
	for _, member := range (c &^ Modes).Each() {
		names = append(names, known[member])
	}
	return names
}
