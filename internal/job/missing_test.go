package job

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/data/dataio"
)

func TestKeepCompleteInEveryStorage(t *testing.T) {
	nan := math.NaN()
	// Each is the complex matrix with the rows (1+2i, 0), (0, NaN i), (0, 3+4i), (5, 6).
	storages := map[string]func() *dataio.Array{
		"dense": func() *dataio.Array {
			return &dataio.Array{Data: []float64{1, 2, 0, 0, 0, 0, 0, nan, 0, 0, 3, 4, 5, 0, 6, 0}}
		},
		"single": func() *dataio.Array {
			return &dataio.Array{Data32: []float32{1, 2, 0, 0, 0, 0, 0, float32(nan), 0, 0, 3, 4, 5, 0, 6, 0}}
		},
		"sparse": func() *dataio.Array {
			return &dataio.Array{Data: []float64{1, 2, 0, nan, 3, 4, 5, 0, 6, 0}, RowStart: []int{0, 1, 2, 3, 5}, Index: []int{0, 1, 1, 0, 1}}
		},
	}
	for name, build := range storages {
		t.Run(name, func(t *testing.T) {
			design := build()
			design.Source, design.Shape, design.Complex = "A", []int{4, 2}, true
			obs := &dataio.Array{Shape: []int{4, 1}, Data: []float64{7, 8, 9, math.Inf(1)}}
			if _, err := keepComplete(false, design, obs); err == nil || !strings.Contains(err.Error(), "A: row 2, column 2") {
				t.Errorf("without dropping, the error is %v", err)
			}
			fileRow, err := keepComplete(true, design, obs)
			if err != nil {
				t.Fatal(err)
			}
			kept, err := design.Dense()
			if err != nil || !slices.Equal(kept, []float64{1, 2, 0, 0, 0, 0, 3, 4}) || !slices.Equal(obs.Data, []float64{7, 9}) || fileRow(1) != 2 {
				t.Errorf("kept %v and %v, with the second row from %d: %v", kept, obs.Data, fileRow(1), err)
			}
		})
	}
}

func TestKeepCompleteTakesValuesWhoseSquaresOverflow(t *testing.T) {
	a := &dataio.Array{Shape: []int{2, 1}, Data: []float64{1e200, 1}}
	if _, err := keepComplete(false, a); err != nil {
		t.Error(err)
	}
}
