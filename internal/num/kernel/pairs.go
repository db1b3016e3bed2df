package kernel

import "unsafe"

// Pair is two neighbouring float32 values. It fills a float64's lane, so the kernels
// for float64 serve it with a change of arithmetic alone, at twice their speed.
type Pair [2]float32

// AsPairs views an even number of values as pairs, without copying.
func AsPairs(v []float32) []Pair {
	return unsafe.Slice((*Pair)(unsafe.Pointer(unsafe.SliceData(v))), len(v)/2)
}

// pairRun pairs are converted at a time.
const pairRun = 128

// JoinPairs sets dst to scale times the sum of each pair.
func JoinPairs(dst []float64, scale float64, pairs []Pair) {
	for i, p := range pairs {
		dst[i] = scale * float64(p[0]+p[1])
	}
}

// Twice sets both values of each pair to scale times an entry of x.
func Twice(dst []Pair, scale float64, x []float64) {
	var room [pairRun]float64
	for lo := 0; lo < len(dst); lo += pairRun {
		scaled := Multiply.With(room[:], x[lo:min(lo+pairRun, len(dst))], scale)
		PackPairs(unsafe.Slice((*float64)(unsafe.Pointer(&dst[lo])), len(scaled)), PanelWidth(), scaled, scaled, 1)
	}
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

func singlesOf(pairs []Pair) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(pairs))), 2*len(pairs))
}

func (a Pairs) block() Block[float32] {
	return Block[float32]{singlesOf(a.Data), a.Rows, 2 * a.Cols, 2 * a.Cols}
}

// Project is Block.Project, with each result in two parts, for JoinPairs.
func (a Pairs) Project(z, x []Pair, vectors int) {
	if level == plain && a.Halves == nil {
		clear(z[:a.Rows*vectors])
		plainProjectGroups(singlesOf(z), 2, a.block(), singlesOf(x), vectors)
		return
	}
	for i := pairGroups(false, z, a, x, vectors) * vectors; i < a.Rows*vectors; i++ {
		var sum Pair
		vector := x[i%vectors*a.Cols:][:a.Cols]
		for j := range a.Cols {
			sum.addProduct(a.at(i/vectors, j), vector[j])
		}
		z[i] = sum
	}
}

// Accumulate is Block.Accumulate, with weights from Twice.
func (a Pairs) Accumulate(g, u []Pair, vectors int) {
	if level == plain && a.Halves == nil {
		plainAccumulateGroups(singlesOf(g), a.block(), singlesOf(u), 2, vectors)
		return
	}
	for i := pairGroups(true, u, a, g, vectors) * vectors; i < a.Rows*vectors; i++ {
		weight, sums := u[i], g[i%vectors*a.Cols:][:a.Cols]
		for j := range a.Cols {
			sums[j].addProduct(weight, a.at(i/vectors, j))
		}
	}
}
