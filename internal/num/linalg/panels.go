package linalg

import (
	"sync"
	"unsafe"

	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
)

const (
	// A block of blockDepth x blockCols stays in the second-level cache while the
	// rows stream past it. blockCols and blockRows are multiples of every panel width.
	blockDepth = 256
	blockCols  = 192
	blockRows  = 96
	// threadWork is the least number of multiplications that repays waking threads.
	threadWork = 1 << 20
)

// panels hold a matrix in strips of kernel.PanelWidth columns, each stored by rows,
// which is the order in which kernel.Update reads it.
type panels struct {
	data       []float64
	cols, step int
}

func (p *panels) reset(depth, cols int) {
	width := kernel.PanelWidth()
	// The spare row keeps the strips from mapping to the same cache sets.
	p.cols, p.step = cols, (depth+1)*width
	if size := (cols + width - 1) / width * p.step; len(p.data) < size {
		room := make([]float64, size+7)
		p.data = room[-uintptr(unsafe.Pointer(&room[0]))%64/8:]
	}
}

// column returns the storage from the top of column j on.
func (p *panels) column(j int) []float64 {
	return p.data[j/kernel.PanelWidth()*p.step+j%kernel.PanelWidth():]
}

func (p *panels) fill(a Matrix) {
	p.reset(a.Rows, a.Cols)
	width := kernel.PanelWidth()
	if a.ColStride == 1 {
		for k := range a.Rows {
			kernel.Pack(p.data[k*width:], p.step, a.Data[k*a.RowStride:][:a.Cols], kernel.Times(1))
		}
		return
	}
	for j := range a.Cols {
		copyStrided(p.column(j), width, a.Data[j*a.ColStride:], a.RowStride, a.Rows)
	}
}

func copyStrided(dst []float64, dstStep int, src []float64, srcStep, count int) {
	for to, from := 0, 0; count > 0; to, from, count = to+dstStep, from+srcStep, count-1 {
		dst[to] = src[from]
	}
}

// workspace holds the buffers and threads of a product, and the arguments of the one in progress.
type workspace struct {
	left, right panels
	threads     int
	pool        *parallel.Pool

	c       Matrix
	alpha   float64
	factors *panels
	depth   int
	pivots  Matrix
	// paired is set if the panels hold two rows in one, and single is room for a row.
	paired bool
	single []float64

	multiplyTask, solveTask func(i int) // bound once
}

var workspaces = sync.Pool{New: func() any {
	w := new(workspace)
	w.multiplyTask, w.solveTask = w.multiplyBlock, w.solveStrip
	return w
}}

func borrow(threads int) *workspace {
	w := workspaces.Get().(*workspace)
	if threads = parallel.Threads(threads); w.threads != threads {
		w.threads, w.pool = threads, parallel.NewPool(threads)
	}
	return w
}

func (w *workspace) release() {
	w.c, w.pivots, w.paired = Matrix{}, Matrix{}, false
	workspaces.Put(w)
}

// run shares out tasks whose results do not depend on who runs them.
func (w *workspace) run(work, count int, task func(i int)) {
	if work < threadWork {
		parallel.For(1, count, task)
		return
	}
	w.pool.Run(count, task)
}

// multiply adds alpha factors^T right to c: to its lower triangle alone if the two are the same.
func (w *workspace) multiply(c Matrix, alpha float64, factors *panels, depth int) {
	w.c, w.alpha, w.factors, w.depth = c, alpha, factors, depth
	w.run(c.Rows*c.Cols*depth, blocks(c.Rows, blockRows)*blocks(c.Cols, blockCols), w.multiplyTask)
}

func blocks(count, size int) int { return (count + size - 1) / size }

func (w *workspace) multiplyBlock(task int) {
	c, width, down := w.c, kernel.PanelWidth(), blocks(w.c.Rows, blockRows)
	top, j, strip := task%down*blockRows, task/down*blockCols, width/3
	p := kernel.Product{Depth: w.depth, Alpha: w.alpha, CRow: c.RowStride, SRow: 1, SDepth: width, BDepth: width, BPanel: w.right.step, Paired: w.paired}
	right := w.right.column(j)
	for i := top; i < min(top+blockRows, c.Rows); i += strip {
		p.Rows, p.Cols = min(strip, c.Rows-i), min(blockCols, c.Cols-j)
		if w.factors == &w.right {
			// Whole panels are faster, even where they spill into the upper triangle.
			p.Cols = max(min(p.Cols, blocks(i+1, width)*width-j), 0)
		}
		p.C, p.S = c.Data[i*c.RowStride+j:], w.factors.column(i)
		kernel.Update(&p, right)
	}
}
