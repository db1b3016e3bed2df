package kernel

import "unsafe"

// Pair is two neighbouring float32 values. It fills a float64's lane, so the kernels
// for float64 serve it with a change of arithmetic alone, at twice their speed.
type Pair [2]float32

// AsPairs views an even number of values as pairs, without copying.
func AsPairs(v []float32) []Pair {
	return unsafe.Slice((*Pair)(unsafe.Pointer(unsafe.SliceData(v))), len(v)/2)
}

// Pairs is a Block without gaps, for one or two vectors, whose sums are in float32.
type Pairs struct {
	Data       []Pair
	Rows, Cols int
}

// Project is Block.Project, with the even and the odd columns summed apart.
func (a Pairs) Project(z, x []Pair, vectors int) {
	for i := pairGroups(false, z, a, x, vectors) * vectors; i < a.Rows*vectors; i++ {
		var sum Pair
		vector := x[i%vectors*a.Cols:][:a.Cols]
		for j, entry := range a.Data[i/vectors*a.Cols:][:a.Cols] {
			sum[0] += entry[0] * vector[j][0]
			sum[1] += entry[1] * vector[j][1]
		}
		z[i] = sum
	}
}

// Accumulate is Block.Accumulate, with a weight for the even columns and one for the odd.
func (a Pairs) Accumulate(g, u []Pair, vectors int) {
	for i := pairGroups(true, u, a, g, vectors) * vectors; i < a.Rows*vectors; i++ {
		weight, sums := u[i], g[i%vectors*a.Cols:][:a.Cols]
		for j, entry := range a.Data[i/vectors*a.Cols:][:a.Cols] {
			sums[j][0] += weight[0] * entry[0]
			sums[j][1] += weight[1] * entry[1]
		}
	}
}
