package job

import (
	"fmt"
	"os"
	"slices"

	"github.com/anchored/anchored/internal/data/camera"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/engine/cluster"
)

// stackFile returns the layout of a .npy file with three axes, or nil for anything else.
func stackFile(path string) *dataio.NPY {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if file, err := dataio.StatNPY(path); err == nil && len(file.Shape) == 3 {
		return file
	}
	return nil
}

// sharedShape returns the shape of the frames if each rank can read its own alone.
// That takes .npy files whose frame index is plainly first. It reads a scan's
// operator, which is small, on the way.
func (im *imaging) sharedShape() (shape []int, err error) {
	in := im.instrument
	if im.Ranks.Size() == 1 || !in.IsFiles() || im.sensor.Flat != "" || in.Axis == camera.Last || im.given("report") {
		return nil, nil
	}
	file := stackFile(im.data.obs)
	if file == nil || file.Shape[0] < im.Ranks.Size() {
		return nil, nil
	}
	shape, plain := file.Shape, in.Axis == camera.First
	if in.Masks != "" {
		masks := stackFile(in.Masks)
		plain = masks != nil && slices.Equal(masks.Shape, shape) && (plain || shape[0] < min(shape[1], shape[2]))
	} else if im.stack, err = in.Stack(nil); err == nil {
		cube := shape[0] == shape[1] && shape[1] == shape[2]
		plain = slices.Equal(shape, []int{im.stack.Frames(), im.stack.Frame.Rows, im.stack.Frame.Cols}) && (plain || !cube)
	}
	if !plain {
		return nil, err
	}
	return shape, err
}

// mostUnsharedPixels is the size of a scan, 1 GB as float64, beyond which ranks are
// wanted for their memory.
const mostUnsharedPixels = 1 << 27

// needsOneRank reports whether the instrument may be fitted, which visits the frames one
// after another and so cannot be shared out. It says so, or that it is taken as stated.
// The shape is that of sharedShape.
func (im *imaging) needsOneRank(shape []int) bool {
	if im.Ranks.Size() == 1 || !im.fits() {
		return false
	}
	asStated := slices.Equal(im.refine, []string{"none"})
	asked := im.given("refine") && !asStated || im.given("modes") || im.instrument.Probe == "auto"
	switch large := shape != nil && shape[0]*shape[1]*shape[2] > mostUnsharedPixels; {
	case asked:
	case asStated:
		return false
	case im.instrument.Masks != "" || large:
		im.warnf("frames that ranks share are fitted with the instrument as stated; add --refine auto to check it, on one rank")
		return false
	}
	im.warnf("an instrument is fitted on one rank, while the others wait; to share out the frames, give the whole instrument and --refine none")
	return true
}

// readOwnFrames is readFrames for this rank's share of a stack of that shape.
func (im *imaging) readOwnFrames(shape []int) (*camera.Frames, error) {
	lo, hi := cluster.Share(im.Ranks, shape[0])
	if im.stack != nil {
		im.stack = im.stack.Part(lo, hi)
	}
	in, readWhole := &im.instrument, im.instrument.Read
	in.Axis = camera.First
	in.Read = func(spec string) (*dataio.Array, error) {
		if file := stackFile(spec); file != nil && slices.Equal(file.Shape, shape) {
			if err := im.claimInput("a stack of frames", spec); err != nil {
				return nil, err
			}
			return file.ReadRows(lo, hi)
		}
		a, err := readWhole(spec)
		if err == nil && slices.Equal(a.Shape, shape) {
			frame := shape[1] * shape[2] * a.Width()
			if err = asDense(a); err == nil {
				a.Shape[0], a.Data = hi-lo, slices.Clone(a.Data[lo*frame:hi*frame])
			}
		}
		return a, err
	}
	frames, err := im.readFrames()
	if err != nil {
		err = fmt.Errorf("%w (frames are counted from frame %d, the first of rank %d)", err, lo+1, im.Ranks.Rank())
	}
	im.allEquations = shape[0] * shape[1] * shape[2]
	return frames, cluster.FirstError(im.Ranks, err)
}

// total returns the sum of a count over the ranks' shares of the frames.
func (im *imaging) total(count int) int {
	return int(im.sumShares([]float64{float64(count)})[0])
}

func (im *imaging) sumShares(values []float64) []float64 {
	if im.allEquations > 0 && values != nil {
		im.Ranks.Sum(values)
	}
	return values
}
