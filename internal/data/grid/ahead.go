package grid

import (
	"slices"

	"github.com/anchored/anchored/internal/num/parallel"
)

const (
	// aheadBytes is the size of file from which a second core pays.
	aheadBytes = 1 << 20
	// batchCells makes the handing over rare, and keeps a batch within the cache.
	batchCells = 1 << 13
)

// batch holds records with cells of their own.
type batch struct {
	records []Record
	cells   []string
}

func (b *batch) add(r Record) {
	b.cells = append(b.cells, r.Cells...)
	r.Cells, r.IsText = b.cells[len(b.cells)-len(r.Cells):], slices.Clone(r.IsText)
	b.records = append(b.records, r)
}

// readAhead is Records, but another core cuts up the file while yield works.
func (g *Grid) readAhead(yield func(Record) bool) (err error) {
	if g.Source.MaxBytes() < aheadBytes || parallel.Threads(g.Source.Options.Threads) < 2 {
		return g.Records(yield)
	}
	const batches = 4
	full, empty, stop := make(chan *batch, batches), make(chan *batch, batches), make(chan struct{})
	for range batches {
		empty <- &batch{}
	}
	var panicked any
	go func() {
		defer close(full)
		defer func() { panicked = recover() }()
		b := <-empty
		err = g.Records(func(r Record) bool {
			if b.add(r); len(b.cells)+len(b.records) < batchCells {
				return true
			}
			full <- b
			select {
			case b = <-empty:
				b.records, b.cells = b.records[:0], b.cells[:0]
			case <-stop:
				b = nil
			}
			return b != nil
		})
		full <- b
	}()
	wanted := true
	for b := range full {
		if !wanted {
			continue
		}
		if wanted = !slices.ContainsFunc(b.records, func(r Record) bool { return !yield(r) }); wanted {
			empty <- b
		} else {
			close(stop)
		}
	}
	if panicked != nil {
		panic(panicked)
	}
	if !wanted {
		// What failed further on would not have been reached.
		return nil
	}
	return err
}
