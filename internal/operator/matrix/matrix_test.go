package matrix

import (
	"errors"
	"io"
	"slices"
	"testing"
)

// storages returns the 20 x 3 matrix with the entries 0, 1, 2, ... in each kind of
// storage, and the count of the rows that the streamed one has read.
func storages() (map[string]Divisible, *int) {
	shape, rowsRead := Shape{Rows: 20, Cols: 3}, new(int)
	entries, columns, starts := make([]float64, 60), make([]int, 60), make([]int, 21)
	for i := range entries {
		entries[i], columns[i], starts[i/3+1] = float64(i), i%3, i+1
	}
	read := func(dst []float64, first int) error {
		*rowsRead += copy(dst, entries[3*first:][:len(dst)]) / 3
		return nil
	}
	return map[string]Divisible{
		"dense":    &Dense[float64]{shape, entries},
		"sparse":   NewSparse(shape, starts, columns, entries),
		"streamed": &Streamed[float64]{shape, read, 4},
	}, rowsRead
}

func TestPartsHoldTheirOwnRows(t *testing.T) {
	all, _ := storages()
	for name, a := range all {
		part, z, g := a.Part(7, 13), make([]float64, 6), make([]float64, 3)
		part.Apply(z, []float64{0, 1, 0})
		part.Adjoint(g, []float64{1, 0, 0, 0, 0, 1})
		if !slices.Equal(z, []float64{22, 25, 28, 31, 34, 37}) || !slices.Equal(g, []float64{57, 59, 61}) {
			t.Errorf("%s: the middle column is %v, and the first and last rows sum to %v", name, z, g)
		}
	}
}

func TestStreamsReadEachRowOnce(t *testing.T) {
	all, rowsRead := storages()
	reader, z, g := Reader(all["streamed"]), make([]float64, 2), make([]float64, 3)
	for lo := 0; lo < 20; lo += 2 {
		reader.Project(z, []float64{1, 0, 0}, lo, lo+2, 1)
		reader.Accumulate(g, z, lo, lo+2, 1)
	}
	if g[0] != 9*19*20*39/6 || *rowsRead != 20 {
		t.Errorf("a fused pass read %d rows, and gave %v", *rowsRead, g)
	}

	*rowsRead = 0
	loaded, err := all["streamed"].Part(7, 13).(Loadable).Load()
	if err != nil || *rowsRead != 6 || !slices.Equal(loaded.(*Dense[float64]).Data, all["dense"].(*Dense[float64]).Data[21:39]) {
		t.Errorf("loading 6 rows read %d, and gave %v: %v", *rowsRead, loaded, err)
	}
}

func TestLoadReportsAFailedRead(t *testing.T) {
	a := &Streamed[float32]{Shape{Rows: 2, Cols: 2}, func([]float32, int) error { return io.ErrUnexpectedEOF }, 1}
	if _, err := a.Load(); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the error is %v", err)
	}
}
