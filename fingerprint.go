package anchored

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/anchored/anchored/internal/model/problem"
)

// fingerprint identifies a call to its checkpoint. Designs, links and
// regularisers are interfaces, so they are known by their values at fixed
// points, rounded so that the processor and the thread count do not matter.
// Saved checkpoints depend on every byte that goes into it.
func (b *batch) fingerprint(task []any) string {
	e, digest := b.shared, sha256.New()
	a, w := e.A, e.A.Width()
	fmt.Fprintln(digest, a.TotalRows(), a.Len(), w, b.columns, e.Link.Traits().Name, e.NonNeg, e.Fixed, b.options.Seed, task)
	x, block := make([]float64, a.Len()), make([]float64, w)
	for probe := range uint64(2) {
		for i := range x {
			x[i] = 1.5 + math.Sin(float64(i*i)+float64(probe))
		}
		for i := range block {
			block[i] = problem.Sign(probe, i) * x[i%len(x)]
		}
		form := []float64{0}
		a.Pass(nil, form, x, func(lo, _ int, z, sums []float64) {
			for i, c := range z {
				sums[0] += c * problem.Sign(probe, (a.FirstRow()+lo)*w+i)
			}
		})
		fmt.Fprintf(digest, "%.7e %.7e %.7e\n", form[0], e.Link.Value(block), e.Omega(x))
	}
	kinds := make([]float64, a.Rows())
	for m := range kinds {
		kinds[m] = float64(e.Kind(m))
	}
	// Writing to a hash cannot fail.
	_ = binary.Write(digest, binary.LittleEndian, a.Gather(kinds))
	for column := range b.columns {
		_ = binary.Write(digest, binary.LittleEndian, a.Gather(b.observations(column)))
	}
	for name, values := range [][]float64{e.Weights, e.Offset} {
		if values != nil {
			fmt.Fprint(digest, name)
			_ = binary.Write(digest, binary.LittleEndian, a.Gather(values))
		}
	}
	return hex.EncodeToString(digest.Sum(nil))
}
