package npy

import (
	"cmp"
	"io"

	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
	"github.com/anchored/anchored/internal/num/parallel"
)

// A tall matrix that a file holds by columns is read a band of rows at a time,
// so that memory is filled in order and each band can have its own core.
const (
	// bandRows makes each read long enough to be worth a system call.
	bandRows = 4088
	// tileColumns keeps the columns that are being turned within the cache.
	tileColumns = 32
)

// readBands fills a matrix from columns of whole entries.
func readBands[T number.Float](dst []T, rows, cols int, file io.ReaderAt, p format.Payload, threads int) error {
	bands, width := (rows+bandRows-1)/bandRows, p.Parts
	threads = min(parallel.Threads(threads), bands)
	errs := make([]error, threads)
	parallel.For(threads, threads, func(thread int) {
		tile := make([]T, bandRows*width*min(cols, tileColumns))
		first, end := parallel.Split(rows, threads, thread)
		for top := first; top < end; top += bandRows {
			run := min(bandRows, end-top) * width
			for left := 0; left < cols; left += tileColumns {
				n := min(tileColumns, cols-left)
				for k := range n {
					at := (int64(left+k)*int64(rows) + int64(top)) * int64(width*p.Size)
					if errs[thread] = format.ReadNumbers(tile[k*run:][:run], io.NewSectionReader(file, at, int64(run*p.Size)), p.Type); errs[thread] != nil {
						return
					}
				}
				turnTile(dst[(top*cols+left)*width:], cols*width, tile[:n*run], run, width)
			}
		}
	})
	return cmp.Or(errs...)
}

// turnTile copies columns of run reals each into rows that lie stride apart. It
// takes eight reals of a row at once, which is a line of cache.
func turnTile[T number.Float](dst []T, stride int, tile []T, run, width int) {
	reals := len(tile) / run * width
	source := func(j int) []T { return tile[j/width*run+j%width:][:run-width+1] }
	j := 0
	for ; j+8 <= reals; j += 8 {
		c0, c1, c2, c3, c4, c5, c6, c7 := source(j), source(j+1), source(j+2), source(j+3), source(j+4), source(j+5), source(j+6), source(j+7)
		for i, at := 0, j; i < len(c0); i, at = i+width, at+stride {
			out := (*[8]T)(dst[at:])
			out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = c0[i], c1[i], c2[i], c3[i], c4[i], c5[i], c6[i], c7[i]
		}
	}
	for ; j < reals; j++ {
		column := source(j)
		for i, at := 0, j; i < len(column); i, at = i+width, at+stride {
			dst[at] = column[i]
		}
	}
}
