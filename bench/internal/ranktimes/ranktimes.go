// Package ranktimes times what the ranks of an MPI job do together.
package ranktimes

import (
	"slices"
	"time"

	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// Times are medians, each of the slowest rank.
type Times struct {
	// Bandwidth is the bytes that a rank reads in a second while all of them read.
	Bandwidth          float64
	AllReduces, Passes []Time
}

// Time is that of a pass over Rows x Cols, or of an all-reduce of Cols values.
type Time struct {
	Rows, Cols int
	Seconds    float64
}

// Measure must run on every rank.
func Measure(ranks cluster.Reducer) Times {
	median := func(repeats int, work func()) float64 {
		seconds := []float64{0}
		ranks.Max(seconds) // so that all start together
		seconds[0] = float64(harness.Time(repeats, work)) / float64(time.Second)
		ranks.Max(seconds)
		return seconds[0]
	}
	const mostEntries = 100_000_000
	entries := pages.Make[float64](mostEntries/ranks.Size() + 1<<16)
	for i := range entries {
		entries[i] = float64(i % 7)
	}
	times := Times{Bandwidth: 8 * float64(len(entries)) / median(15, func() { kernel.Dot(entries, entries) })}
	if ranks.Size() > 1 {
		for _, count := range []int{1, 1000, 10000, 100000, 1000000} {
			message := make([]float64, count)
			times.AllReduces = append(times.AllReduces, Time{Cols: count, Seconds: median(101, func() { ranks.Sum(message) })})
		}
	}
	for _, pass := range []Time{{Rows: 20000, Cols: 1000}, {Rows: 100000, Cols: 1000}, {Rows: 1000000, Cols: 100}, {Rows: 10000, Cols: 10000}} {
		lo, hi := cluster.Share(ranks, pass.Rows)
		own := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: hi - lo, Cols: pass.Cols}, Data: entries[:(hi-lo)*pass.Cols]}
		d := design.New(design.Distribute(own, ranks), design.Config{Threads: 1})
		x, grad, y := slices.Clone(entries[:pass.Cols]), make([]float64, pass.Cols), slices.Clone(entries[:hi-lo])
		residual := func(lo, hi int, z, _ []float64) { kernel.Axpy(z, -1, y[lo:hi]) }
		pass.Seconds = median(15, func() { d.Pass(grad, nil, x, residual) })
		times.Passes = append(times.Passes, pass)
	}
	return times
}
