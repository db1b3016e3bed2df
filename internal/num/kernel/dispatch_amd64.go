//go:build !noasm

package kernel

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"
)

const avx2, narrowName = narrow, "AVX2"

// extensions lists what each level needs beyond the one below it, here and in package
// fft, under the names by which the generated assembly says what it requires.
var extensions = [...]map[string]bool{
	avx2:   {"AVX": cpu.X86.HasAVX, "AVX2": cpu.X86.HasAVX2, "FMA3": cpu.X86.HasFMA, "F16C": cpu.X86.HasF16C},
	avx512: {"AVX512F": cpu.X86.HasAVX512F, "AVX512DQ": cpu.X86.HasAVX512DQ, "AVX512VL": cpu.X86.HasAVX512VL},
}

func detect() instructionSet {
	for set := avx2; set <= avx512; set++ {
		for _, present := range extensions[set] {
			if !present {
				return set - 1
			}
		}
	}
	return avx512
}

// HasAVX512 reports whether the kernels for AVX-512 are in use.
func HasAVX512() bool { return level == avx512 }

func bytesOf[T Float](x []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(x))) }

// Vector kernels are called directly, so that their arguments can stay on the stack.

func dot[T Float](x []T, y []float64) float64 {
	switch double := sizeOf[T]() == 8; {
	case level == avx512 && double:
		return dotF64AVX512(bytesOf(x), unsafe.SliceData(y), len(x))
	case level == avx512:
		return dotF32AVX512(bytesOf(x), unsafe.SliceData(y), len(x))
	case level == avx2 && double:
		return dotF64AVX2(bytesOf(x), unsafe.SliceData(y), len(x))
	case level == avx2:
		return dotF32AVX2(bytesOf(x), unsafe.SliceData(y), len(x))
	default:
		return plainDot(x, y)
	}
}

func axpy(dst []float64, alpha float64, x []float64) {
	switch {
	case level == plain || len(x) < 8:
		plainAxpy(dst, alpha, x)
	case level == avx512:
		axpyAVX512(&dst[0], &x[0], len(x), alpha)
	default:
		axpyAVX2(&dst[0], &x[0], len(x), alpha)
	}
}

func scale(x []float64, alpha float64) {
	if level == plain || len(x) < 32 {
		plainScale(x, alpha)
		return
	}
	ScaleTo(x, alpha, x)
}

// scaleFirstRows does the rows of ScaleRows that have a vector's room after them, and returns their number.
func scaleFirstRows(dst, a []float64, n int, weights []float64, step int) int {
	if level == plain || len(a) < n+lanes() {
		return 0
	}
	rows, run := (len(a)-lanes())/n, scaleRowsAVX2
	if level == avx512 {
		run = scaleRowsAVX512
	}
	_, _ = dst[len(a)-1], weights[(rows-1)*step]
	run(&dst[0], &a[0], n, rows, &weights[0], 8*step)
	return rows
}

type groupKernel func(z *float64, a *byte, stride int, x *float64, n, groups int, ahead uintptr, aheadBytes int)

type updateKernel func(c *float64, cRow int, s *float64, sRow, sDepth int, b *byte, bDepth, bTile, depth, count int,
	alpha float64, ahead uintptr, pace, apart int)

// kernels are the routines for one instruction set and one type of storage.
// Their strides are in bytes.
type kernels struct {
	squares             func(x *byte, y *float64, n int) float64
	pack                func(dst *float64, step int, x *byte, n int, even, odd, swapped float64)
	project, accumulate [2]groupKernel
	// update[i][j] has 1<<i rows and j+1 vectors. With three vectors, count is the
	// number of tiles; with fewer there is one tile, and count lanes in its last vector.
	update [4][3]updateKernel
}

func kernelsFor[T Float]() *kernels { return &kernelTable[level-avx2][sizeOf[T]()/8] }

func squares[T Float](columns []float64, x []T) float64 {
	if level == plain {
		return plainSquares(columns, x)
	}
	return kernelsFor[T]().squares(bytesOf(x), unsafe.SliceData(columns), len(x))
}

func pack[T Float](dst []float64, step int, x []T, mix Mix) {
	if level == plain {
		plainPack(dst, step, x, mix)
		return
	}
	kernelsFor[T]().pack(&dst[0], 8*step, bytesOf(x), len(x), mix.Even, mix.Odd, mix.Swapped)
}

// PairsPay reports whether a paired Product is faster than a plain one of twice its depth.
func PairsPay() bool { return level != plain }

func packPairs(dst []float64, step int, x, y []float64, scale float64) {
	switch level {
	case avx512:
		packPairsAVX512(&dst[0], 8*step, &x[0], &y[0], len(x), scale)
	case avx2:
		packPairsAVX2(&dst[0], 8*step, &x[0], &y[0], len(x), scale)
	default:
		plainPackPairs(dst, step, x, y, scale)
	}
}

// projectGroups does as many of a's first rows as fill whole groups, and returns their number.
func projectGroups[T Float](z []float64, a Block[T], x []float64, vectors int) int {
	if level == plain {
		return plainProjectGroups(z, 1, a, x, vectors)
	}
	if vectors > 2 || a.Rows < lanes() {
		return 0
	}
	groups := a.Rows >> bits.TrailingZeros(uint(lanes()))
	kernelsFor[T]().project[vectors-1](&z[0], bytesOf(a.Data), a.Stride*sizeOf[T](), &x[0], a.Cols, groups, a.ahead(0), a.halfBytes())
	return groups * lanes()
}

// accumulateGroups is projectGroups for Accumulate. It leaves short rows to update,
// which keeps their sums in registers.
func accumulateGroups[T Float](g []float64, a Block[T], u []float64, vectors int) int {
	if level == plain {
		return plainAccumulateGroups(g, a, u, 1, vectors)
	}
	if vectors > 2 || a.Rows < lanes() || a.Cols <= 2*PanelWidth() {
		return 0
	}
	_, _, _ = g[vectors*a.Cols-1], u[vectors*a.Rows-1], a.Data[(a.Rows-1)*a.Stride+a.Cols-1]
	groups := a.Rows >> bits.TrailingZeros(uint(lanes()))
	kernelsFor[T]().accumulate[vectors-1](&u[0], bytesOf(a.Data), a.Stride*sizeOf[T](), &g[0], a.Cols, groups, a.ahead(1), a.halfBytes())
	return groups * lanes()
}

// pairGroups is projectGroups or, with z as the weights, accumulateGroups for Pairs.
func pairGroups(adjoint bool, z []Pair, a Pairs, x []Pair, vectors int) int {
	if level == plain || a.Rows < lanes() {
		return 0
	}
	_, _ = x[vectors*a.Cols-1], z[vectors*a.Rows-1]
	data, size := a.storage()
	project, accumulate, stride := &projectPairs, &accumulatePairs, size*a.Cols
	if a.Halves != nil {
		project, accumulate = &projectHalves, &accumulateHalves
	}
	run, half := project[level-avx2][vectors-1], 0
	if adjoint {
		run, half = accumulate[level-avx2][vectors-1], 1
	}
	groups, halfBytes := a.Rows/lanes(), a.Rows*stride/2
	run((*float64)(unsafe.Pointer(&z[0])), (*byte)(data), stride, (*float64)(unsafe.Pointer(&x[0])), a.Cols, groups,
		uintptr(data)+uintptr((2+half)*halfBytes), halfBytes)
	return groups * lanes()
}

// halveVectors does the entries of Halve that fill whole vectors, and returns their number.
func halveVectors(dst []Half, scale float64, x []float64) int {
	if level == plain || len(x) == 0 {
		return 0
	}
	run := halveAVX2
	if level == avx512 {
		run = halveAVX512
	}
	run((*uint16)(&dst[0]), &x[0], len(x), scale)
	return len(x) &^ (lanes() - 1)
}

func update[T Float](p *Product, b []T) {
	if level == plain {
		plainUpdate(p, b)
		return
	}
	table, size, vector := &kernelsFor[T]().update, sizeOf[T](), lanes()
	if p.Paired {
		table = &updatePairs[level-avx2]
	}
	panels := wholePanels(p.Cols)
	// Two streams of prefetches, each moved on by pace at every step of depth, cover p.aheadBytes.
	ahead, pace, apart := p.ahead, 0, p.aheadBytes/2
	if ahead == 0 {
		ahead = uintptr(unsafe.Pointer(&p.S[0]))
	} else {
		strips, across := p.Rows/vector+bits.OnesCount(uint(p.Rows%vector)), (p.Cols+PanelWidth()-1)/PanelWidth()
		pace = 1 + apart/(strips*across*p.Depth)
	}
	for i := 0; i < p.Rows; {
		order := bits.Len(uint(min(p.Rows-i, vector))) - 1
		for j := 0; j < p.Cols; {
			vectors, count, cols, at, steps := 3, panels, panels*PanelWidth(), 0, panels
			if j >= cols {
				at, cols, steps = panels*p.BPanel+j-cols, min(p.Cols-j, 2*vector), 1
				vectors, count = 1, cols
				if cols > vector {
					vectors, count = 2, cols-vector
				}
			}
			table[order][vectors-1](&p.C[i*p.CRow+j], 8*p.CRow, &p.S[i*p.SRow], 8*p.SRow, 8*p.SDepth,
				bytesOf(b[at:]), size*p.BDepth, size*p.BPanel, p.Depth, count, p.Alpha, ahead, pace, apart)
			ahead += uintptr(pace * p.Depth * steps)
			j += cols
		}
		i += 1 << order
	}
}
