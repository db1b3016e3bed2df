package job

import (
	"math"
	"os"
	"slices"
	"unsafe"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// A window of rows that are read as they stand stays in the second-level cache.
// Rows that must be converted cost more for each read, and come in larger ones.
const plainWindow, convertedWindow = 256 << 10, 2 << 20

// designOnDisk returns the layout of --design if it is a .npy matrix that this
// process is not to read whole. Any fault in the file is left to the usual reader.
func (t *task) designOnDisk() *dataio.NPY {
	if t.memory == 0 && t.Ranks.Size() == 1 {
		return nil
	}
	if info, err := os.Stat(t.data.design); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := dataio.StatNPY(t.data.design)
	if err != nil || len(file.Shape) != 2 || slices.Contains(file.Shape, 0) {
		return nil
	}
	bytes := 8 * float64(file.Shape[0]) * float64(file.Shape[1])
	switch {
	case t.data.phases:
		bytes *= 3 // the angles, and then their points
	case file.Complex && !file.Single:
		bytes *= 2
	case file.Single && !file.Complex:
		bytes /= 2
	}
	if t.Ranks.Size() == 1 && t.affords(bytes) {
		return nil
	}
	return file
}

// loadOnDisk is loadArrays for a design that stays in its file.
func loadOnDisk[T kernel.Float](t *task, file *dataio.NPY) error {
	if err := t.claimInput("--design", t.data.design); err != nil {
		return err
	}
	a, err := streamRows[T](t, file)
	if err != nil {
		return err
	}
	obs, err := t.readObservations(&dataio.Array{Source: t.data.design, Shape: []int{a.Rows, a.Cols}})
	if err != nil {
		return err
	}
	incomplete, err := incompleteRows(t, a)
	if err = cluster.FirstError(t.Ranks, err); err != nil {
		return err
	}
	// A gap in the observations is what drops a row.
	for _, row := range cluster.GatherFloats(t.Ranks, incomplete) {
		obs.Data[int(row)*obs.Shape[1]] = math.NaN()
	}
	if err := t.observe(obs); err != nil {
		return err
	}
	if t.problem.Design = a; t.dropped > 0 {
		a.Rows, a.Read = obs.Shape[0], skipping(a.Read, t.kept, a.RealCols())
	}
	return nil
}

// streamRows returns --design as a matrix that reads its rows when they are needed.
func streamRows[T kernel.Float](t *task, file *dataio.NPY) (*matrix.Streamed[T], error) {
	a := &matrix.Streamed[T]{Shape: matrix.Shape{Rows: file.Shape[0], Cols: file.Shape[1], Complex: file.Complex || t.data.phases}}
	if !file.Mappable || t.data.phases {
		a.WindowRows = max(convertedWindow/a.RowBytes(), 1)
		a.Read = func(dst []T, first int) error {
			rows, err := file.ReadRows(first, first+len(dst)/a.RealCols())
			if err == nil && t.data.phases {
				err = exponentiate(rows)
			}
			if err != nil {
				return err
			}
			if single, ok := any(dst).([]float32); ok {
				copy(single, rows.Data32)
			} else {
				copy(any(dst).([]float64), rows.Data)
			}
			return nil
		}
		return a, nil
	}
	opened, err := os.Open(t.data.design)
	if err != nil {
		return nil, fault.Inputf("%w", err)
	}
	t.atEnd(func() { opened.Close() })
	a.WindowRows = max(plainWindow/a.RowBytes(), 1)
	a.Read = func(dst []T, first int) error {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), len(dst)/a.RealCols()*a.RowBytes())
		if _, err := opened.ReadAt(bytes, file.Offset+int64(first)*int64(a.RowBytes())); err != nil {
			return fault.Inputf("cannot read %s from row %d on: %w; the file must stay as it is until the run ends", t.data.design, first+1, err)
		}
		return nil
	}
	return a, nil
}

// incompleteRows lists the rows of this rank's share that are not finite or,
// without --drop-missing, refuses the first.
func incompleteRows[T kernel.Float](t *task, a *matrix.Streamed[T]) (rows []float64, err error) {
	lo, hi := cluster.Share(t.Ranks, a.Rows)
	n := a.RealCols()
	window, squares := make([]T, a.WindowRows*n), make([]float64, n)
	for first := lo; first < hi && t.ctx.Err() == nil; first += a.WindowRows {
		count := min(a.WindowRows, hi-first)
		if err := a.Read(window[:count*n], first); err != nil {
			return nil, err
		}
		for i := range count {
			row := window[i*n:][:n]
			if isFinite(kernel.AddSquares(squares, row)) {
				continue
			}
			switch at, value := findNonFinite(row); {
			case at < 0:
			case t.data.dropMissing:
				rows = append(rows, float64(first+i))
			default:
				return nil, refuseNonFinite(&dataio.Array{Source: t.data.design, Shape: []int{a.Rows, a.Cols}}, first+i, at/a.Parts(), value)
			}
		}
	}
	return rows, t.ctx.Err()
}

// skipping returns a reader whose row i is row kept(i) of read.
func skipping[T kernel.Float](read func([]T, int) error, kept func(int) int, rowLength int) func([]T, int) error {
	return func(dst []T, first int) error {
		for len(dst) > 0 {
			run := 1
			for run*rowLength < len(dst) && kept(first+run) == kept(first)+run {
				run++
			}
			if err := read(dst[:run*rowLength], kept(first)); err != nil {
				return err
			}
			dst, first = dst[run*rowLength:], first+run
		}
		return nil
	}
}
