// Package cluster joins the processes of one job. Without the mpi build tag a
// job has one process.
package cluster

// Reducer combines values over ranks. Every rank must make the same calls in
// the same order, from one goroutine at a time, and gets the same bits back.
type Reducer interface {
	Rank() int
	Size() int
	// Sum replaces v with its sum over the ranks.
	Sum(v []float64)
	// Max replaces v with its largest value over the ranks, entry by entry.
	Max(v []float64)
	// Gather returns every rank's bytes, by rank. Lengths may differ.
	Gather(local []byte) [][]byte
}

// Alone is the Reducer of a job with one process.
type Alone struct{}

// Rank is 0.
func (Alone) Rank() int { return 0 }

// Size is 1.
func (Alone) Size() int { return 1 }

// Sum leaves its argument as it is.
func (Alone) Sum([]float64) {}

// Max leaves its argument as it is.
func (Alone) Max([]float64) {}

// Gather returns local alone.
func (Alone) Gather(local []byte) [][]byte { return [][]byte{local} }

// Share returns the part of count items that falls to r's rank.
func Share(r Reducer, count int) (lo, hi int) {
	return count * r.Rank() / r.Size(), count * (r.Rank() + 1) / r.Size()
}
