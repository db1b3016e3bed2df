package linop

import "github.com/anchored/anchored/internal/operator/optics"

// The operators in this file are complex and matrix-free. Pictures are stored by
// rows, the frames follow one another, and every transform is a unitary
// two-dimensional DFT whose zero frequency is at the corner, unless called centred.
// Masks, probes and pupils are shared, and must not change while in use.

// CodedDiffraction returns the operator whose frame l is DFT(masks[l] * x), for
// a rows x cols picture x.
func CodedDiffraction(rows, cols int, masks [][]complex128) (Operator, error) {
	return stackOperator(optics.Coded(optics.Size{Rows: rows, Cols: cols}, masks))
}

// Scan places the windows of a ptychographic instrument.
type Scan struct {
	// Rows and Cols are the size of the object.
	Rows, Cols int
	// FrameRows and FrameCols are the size of a window, of the probe or pupil, and of a frame.
	FrameRows, FrameCols int
	// Corners holds the 0-based row and column of each window's top left pixel.
	Corners [][2]int
	// Positions takes the place of Corners where they are fractional. With Rows and Cols
	// of 0 the object of a probe is what its windows cover, so they may be negative.
	Positions [][2]float64
}

// Ptychography returns the operator whose frame k is DFT(probe * window k of x).
// A nil probe is unknown: only anchored.Fit takes such an operator, and finds the probe.
func Ptychography(probe []complex128, scan Scan) (Operator, error) {
	return stackOperator(scan.instrument(optics.Ptychography, probe).Stack())
}

// NearFieldPtychography is Ptychography with the frame k
// inverseDFT(transfer * DFT(probe * window k of x)). One window under a flat probe is an in-line hologram.
func NearFieldPtychography(probe, transfer []complex128, scan Scan) (Operator, error) {
	in := scan.instrument(optics.NearField, probe)
	in.Transfer = transfer
	return stackOperator(in.Stack())
}

// Transfer returns the transfer function of free space over a distance, for frames
// of that size. The wavelength, the side of a pixel and the distance are in one unit.
func Transfer(rows, cols int, wavelength, pixel, distance float64) []complex128 {
	return optics.Beam{Frame: optics.Size{Rows: rows, Cols: cols}, Wavelength: wavelength, Pixel: [2]float64{pixel, pixel}}.Transfer(distance)
}

// FourierPtychography returns the operator whose frame k is
// inverseDFT(ifftshift(pupil * window k of x)). The unknown x is the object's
// centred spectrum, and the pupil is centred too.
func FourierPtychography(pupil []complex128, scan Scan) (Operator, error) {
	return stackOperator(scan.instrument(optics.FourierPtychography, pupil).Stack())
}

// FourierPtychographyOfPicture is FourierPtychography with the object itself as
// the unknown, so that regularisers and constraints act on the picture.
func FourierPtychographyOfPicture(pupil []complex128, scan Scan) (Operator, error) {
	stack, err := scan.instrument(optics.FourierPtychography, pupil).Stack()
	if err != nil {
		return nil, err
	}
	return stack.Pictured(), nil
}

func (s Scan) instrument(kind optics.Kind, probe []complex128) optics.Instrument {
	in := optics.Instrument{
		Kind: kind, Object: optics.Size{Rows: s.Rows, Cols: s.Cols}, Frame: optics.Size{Rows: s.FrameRows, Cols: s.FrameCols},
		Positions: append(optics.Positions(s.Corners), s.Positions...),
	}
	if probe != nil {
		in.Probes = [][]complex128{probe}
	}
	if in.Elastic = kind.Scans() && in.Object == (optics.Size{}); in.Elastic {
		in.Positions, in.Object, _ = optics.Cover(in.Positions, in.Frame)
	}
	return in
}

// stackOperator keeps a nil stack from becoming an Operator that is not nil.
func stackOperator(stack *optics.Stack, err error) (Operator, error) {
	if err != nil {
		return nil, err
	}
	return stack, nil
}
