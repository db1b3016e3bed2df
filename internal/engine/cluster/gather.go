package cluster

import (
	"encoding/binary"
	"math"
)

// GatherFloats returns every rank's values, joined in the order of the ranks.
// In a job of one process the result is local itself.
func GatherFloats(r Reducer, local []float64) []float64 {
	if r.Size() == 1 {
		return local
	}
	encoded := make([]byte, 0, 8*len(local))
	for _, v := range local {
		encoded = binary.LittleEndian.AppendUint64(encoded, math.Float64bits(v))
	}
	all := make([]float64, 0, r.Size()*(len(local)+1))
	for _, part := range r.Gather(encoded) {
		for ; len(part) > 0; part = part[8:] {
			all = append(all, math.Float64frombits(binary.LittleEndian.Uint64(part)))
		}
	}
	return all
}
