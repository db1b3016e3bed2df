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
}

// Ptychography returns the operator whose frame k is DFT(probe * window k of x).
func Ptychography(probe []complex128, scan Scan) (Operator, error) {
	return stackOperator(scan.stack(optics.Ptychography, probe))
}

// FourierPtychography returns the operator whose frame k is
// inverseDFT(ifftshift(pupil * window k of x)). The unknown x is the object's
// centred spectrum, and the pupil is centred too.
func FourierPtychography(pupil []complex128, scan Scan) (Operator, error) {
	return stackOperator(scan.stack(optics.FourierPtychography, pupil))
}

// FourierPtychographyOfPicture is FourierPtychography with the object itself as
// the unknown, so that regularisers and constraints act on the picture.
func FourierPtychographyOfPicture(pupil []complex128, scan Scan) (Operator, error) {
	stack, err := scan.stack(optics.FourierPtychography, pupil)
	if err != nil {
		return nil, err
	}
	return stack.Pictured(), nil
}

func (s Scan) stack(kind optics.Kind, probe []complex128) (*optics.Stack, error) {
	object, frame := optics.Size{Rows: s.Rows, Cols: s.Cols}, optics.Size{Rows: s.FrameRows, Cols: s.FrameCols}
	return optics.Scanned(kind, object, frame, probe, s.Corners)
}

// stackOperator keeps a nil stack from becoming an Operator that is not nil.
func stackOperator(stack *optics.Stack, err error) (Operator, error) {
	if err != nil {
		return nil, err
	}
	return stack, nil
}
