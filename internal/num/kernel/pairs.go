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
	Data []Pair
	// Halves, if not nil, holds the entries in place of Data.
	Halves     []Half
	Rows, Cols int
}

// Slice returns rows lo to hi.
func (a Pairs) Slice(lo, hi int) Pairs {
	if a.Rows = hi - lo; a.Halves == nil {
		a.Data = a.Data[lo*a.Cols : hi*a.Cols]
	} else {
		a.Halves = a.Halves[2*lo*a.Cols : 2*hi*a.Cols]
	}
	return a
}

func (p *Pair) addProduct(a, b Pair) { p[0], p[1] = p[0]+a[0]*b[0], p[1]+a[1]*b[1] }

func (a Pairs) at(r, j int) Pair {
	i := r*a.Cols + j
	if a.Halves == nil {
		return a.Data[i]
	}
	return Pair{a.Halves[2*i].Float(), a.Halves[2*i+1].Float()}
}

// Project is Block.Project, with the even and the odd columns summed apart.
func (a Pairs) Project(z, x []Pair, vectors int) {
	for i := pairGroups(false, z, a, x, vectors) * vectors; i < a.Rows*vectors; i++ {
		var sum Pair
		vector := x[i%vectors*a.Cols:][:a.Cols]
		for j := range a.Cols {
			sum.addProduct(a.at(i/vectors, j), vector[j])
		}
		z[i] = sum
	}
}

// Accumulate is Block.Accumulate, with a weight for the even columns and one for the odd.
func (a Pairs) Accumulate(g, u []Pair, vectors int) {
	for i := pairGroups(true, u, a, g, vectors) * vectors; i < a.Rows*vectors; i++ {
		weight, sums := u[i], g[i%vectors*a.Cols:][:a.Cols]
		for j := range a.Cols {
			sums[j].addProduct(weight, a.at(i/vectors, j))
		}
	}
}
