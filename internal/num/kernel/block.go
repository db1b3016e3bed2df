package kernel

import (
	"sync"
	"unsafe"
)

// Block is some rows of a matrix, Stride entries apart.
//
// A pass calls Project and then Accumulate on one block after another. Each
// prefetches half of the next block, so that memory never stands idle.
type Block[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
}

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

func (a Block[T]) halfBytes() int { return a.Rows * a.Stride * sizeOf[T]() / 2 }

// ahead is the address of one half of the next block. It is never read, so it need not be valid.
func (a Block[T]) ahead(half int) uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(a.Data))) + uintptr((2+half)*a.halfBytes())
}

// Project sets z[r*vectors+v] to the inner product of row r and row v of x.
func (a Block[T]) Project(z, x []float64, vectors int) {
	z, x = z[:a.Rows*vectors], x[:a.Cols*vectors]
	if len(z) == 0 || len(x) == 0 {
		clear(z)
		return
	}
	_ = a.Data[(a.Rows-1)*a.Stride+a.Cols-1]
	for r := projectGroups(z, a, x, vectors); r < a.Rows; r++ {
		for v := range vectors {
			z[r*vectors+v] = dot(a.Data[r*a.Stride:][:a.Cols], x[v*a.Cols:])
		}
	}
}

// Accumulate adds u[r*vectors+v] times row r to row v of g, for all r and v.
func (a Block[T]) Accumulate(g, u []float64, vectors int) {
	done := accumulateGroups(g, a, u, vectors)
	if done == a.Rows {
		return
	}
	Update(&Product{
		Rows: vectors, Cols: a.Cols, Depth: a.Rows - done, Alpha: 1, C: g, CRow: a.Cols,
		S: u[done*vectors:], SRow: 1, SDepth: vectors, BDepth: a.Stride, BPanel: PanelWidth(),
		ahead: a.ahead(1), aheadBytes: a.halfBytes(),
	}, a.Data[done*a.Stride:])
}

// widened is room for a piece of a float32 block in float64.
type widened [2048]float64

var widenedPool = sync.Pool{New: func() any { return new(widened) }}

// Multiply sets z, Rows x vectors, to the block times x, Cols x vectors. It runs
// along the vectors, and so beats Project when there are more than two.
func (a Block[T]) Multiply(z, x []float64, vectors int) {
	clear(z[:a.Rows*vectors])
	p := Product{
		Rows: a.Rows, Cols: vectors, Depth: a.Cols, Alpha: 1, C: z, CRow: vectors,
		SRow: a.Stride, SDepth: 1, BDepth: vectors, BPanel: PanelWidth(),
	}
	if sizeOf[T]() == 8 {
		p.S = unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(a.Data))), len(a.Data))
		p.ahead, p.aheadBytes = a.ahead(0), a.halfBytes()
		Update(&p, x)
		return
	}
	piece := widenedPool.Get().(*widened)
	defer widenedPool.Put(piece)
	const rows, cols = 8, len(piece) / 8
	p.S, p.SRow = piece[:], cols
	for i := 0; i < a.Rows; i += rows {
		for j := 0; j < a.Cols; j += cols {
			p.C, p.Rows, p.Depth = z[i*vectors:], min(rows, a.Rows-i), min(cols, a.Cols-j)
			for r := range p.Rows {
				ScaleTo(piece[r*cols:], 1, a.Data[(i+r)*a.Stride+j:][:p.Depth])
			}
			Update(&p, x[j*vectors:])
		}
	}
}

// Project is Block.Project for rows without gaps.
func Project[T Float](z []float64, a []T, x []float64, cols, vectors int) {
	Block[T]{a, len(a) / cols, cols, cols}.Project(z, x, vectors)
}

// Accumulate is Block.Accumulate for rows without gaps.
func Accumulate[T Float](g []float64, a []T, u []float64, cols, vectors int) {
	Block[T]{a, len(a) / cols, cols, cols}.Accumulate(g, u, vectors)
}
