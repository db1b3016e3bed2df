package cli

import (
	"testing"

	"github.com/anchored/anchored/internal/data/dataio"
)

func TestRanksAndDiskServeWeightsAndPenalties(t *testing.T) {
	simulateHere(t, "--model linear --dim 5 --equations 101 --noise gaussian:0.1")
	weights, offsets := &dataio.Array{Shape: []int{101}}, &dataio.Array{Shape: []int{101}}
	for m := range 101 {
		weights.Data, offsets.Data = append(weights.Data, float64(m%4)), append(offsets.Data, float64(m%3)/20)
	}
	for name, a := range map[string]*dataio.Array{"w.npy": weights, "o.npy": offsets} {
		if err := dataio.Write(name, a); err != nil {
			t.Fatal(err)
		}
	}
	for _, flags := range []string{
		"fit --row-weights w.npy --offset o.npy", "fit --quantile 0.3 --row-weights w.npy", "fit --ridge 0.1", "fit --cluster w.npy",
		"fit --errors robust --nonneg", "fit --start p/truth.npy", "solve --noise gaussian:0.2 --row-weights w.npy",
	} {
		expectOneAnswer(t, flags+" --model linear"+simulatedData)
	}
}
