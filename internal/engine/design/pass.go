package design

import (
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// RowFunc receives blocks lo to hi of A x in z, overwrites them with u, and adds
// into sums. It runs on disjoint ranges from several goroutines at once.
type RowFunc func(lo, hi int, z, sums []float64)

const (
	// tileBytes of rows stay in the second-level cache between the two products.
	tileBytes = 128 << 10
	// tileReals of A x stay in the first-level cache.
	tileReals = 1024
	// shardWork is the least work, in bytes read, that repays waking a thread.
	shardWork = 384 << 10
	// rowWork is the cost of a typical RowFunc for one real, in the same measure.
	rowWork = 96
)

// pass holds the buffers of Pass, and the arguments of the call in progress.
type pass struct {
	shards   []shard
	tile     int // equations that a RowFunc sees at once
	runShard func(i int)

	x       []float64
	f       RowFunc
	adjoint bool

	spread, whole, message []float64
	unitIn, unitOut, basis []float64
	copyOut, copyIn        RowFunc
	copied                 []float64
}

// shard is a fixed range of equations. Results repeat because shards are summed
// in order, whichever thread ran them.
type shard struct {
	lo, hi        int
	z, grad, sums []float64
	stored        matrix.Stored
	worker        matrix.FrameWorker
	gram          gramScratch
}

// Pass computes z = A x, lets f turn z into u, and sets grad to A^T u, reading
// each row once. grad and sums are overwritten with totals over all ranks. If x
// is nil, z starts as scratch; if grad is nil, u is dropped; if f is nil, u is z.
// With neither x nor grad it is a threaded sweep, and does not count as a pass.
func (d *Design) Pass(grad, sums, x []float64, f RowFunc) {
	p := d.prepare()
	p.x, p.f, p.adjoint = x, f, grad != nil
	if x != nil || grad != nil {
		*d.passes++
	}
	if x != nil && d.stored != nil && d.vectors() > 1 {
		p.x = d.shape.Spread(grow(&p.spread, 2*d.Len()), x, d.cfg.Units)
	}
	if x != nil && d.isOpaque() {
		d.applyOpaque(p.whole, x)
	}
	for i := range p.shards {
		clear(grow(&p.shards[i].sums, len(sums)))
	}
	d.pool.Run(len(p.shards), p.runShard)
	clear(sums)
	for i := range p.shards {
		kernel.Axpy(sums, 1, p.shards[i].sums)
	}
	if grad != nil {
		grad = grad[:d.Len()]
		d.collect(grad)
	}
	d.sumBoth(grad, sums)
}

// Apply sets z to this process's blocks of A x.
func (d *Design) Apply(z, x []float64) {
	p := d.prepare()
	p.copied = z
	d.Pass(nil, nil, x, p.copyOut)
}

// Adjoint sets x to A^T u, summed over all ranks.
func (d *Design) Adjoint(x, u []float64) {
	p := d.prepare()
	p.copied = u
	d.Pass(x, nil, nil, p.copyIn)
}

func (d *Design) collect(grad []float64) {
	p := &d.pass
	if d.isOpaque() {
		d.adjointOpaque(grad, p.whole)
		return
	}
	total := p.shards[0].grad
	for i := 1; i < len(p.shards); i++ {
		kernel.Axpy(total, 1, p.shards[i].grad)
	}
	if d.stored != nil && d.vectors() > 1 {
		d.shape.Collect(grad, total, d.cfg.Units)
	} else {
		copy(grad, total)
	}
}

// prepare cuts the equations into shards, the first time that it is called.
func (d *Design) prepare() *pass {
	p := &d.pass
	if p.shards != nil {
		return p
	}
	width := d.Width()
	p.tile = max(tileReals/width, 1)
	switch {
	case d.stored != nil:
		d.shardStored()
	case d.isOpaque():
		d.shardOpaque()
	default:
		d.shardFrames()
	}
	p.copyOut = func(lo, _ int, z, _ []float64) { copy(p.copied[lo*width:], z) }
	p.copyIn = func(lo, hi int, z, _ []float64) { copy(z, p.copied[lo*width:hi*width]) }
	return p
}

// cut makes as many shards as the work repays, up to one a thread.
func (d *Design) cut(bytes int) {
	work := bytes + d.Rows()*d.Width()*rowWork
	shards := make([]shard, max(min(d.cfg.Threads, work/shardWork, d.Rows()), 1))
	for i := range shards {
		shards[i].lo, shards[i].hi = parallel.Split(d.Rows(), len(shards), i)
	}
	d.pass.shards = shards
}

func (d *Design) shardStored() {
	p := &d.pass
	p.tile = min(p.tile, max(tileBytes/(d.stored.RowBytes()*d.cfg.Group)&^7, 8))
	d.cut(d.stored.RowBytes() * d.shape.Rows * (1 + d.vectors()/4))
	for i := range p.shards {
		p.shards[i].stored = matrix.Reader(d.stored)
		grow(&p.shards[i].z, p.tile*d.Width())
		grow(&p.shards[i].grad, d.vectors()*d.shape.RealCols())
	}
	p.runShard = d.runStored
}

func (d *Design) runStored(i int) {
	p := &d.pass
	s, group, vectors := &p.shards[i], d.cfg.Group, d.vectors()
	if p.adjoint {
		clear(s.grad)
	}
	bracketed, _ := s.stored.(matrix.Bracketed)
	if bracketed != nil && p.x != nil {
		bracketed.BeginPass(p.x)
	}
	for lo := s.lo; lo < s.hi; lo += p.tile {
		hi := min(lo+p.tile, s.hi)
		z := s.z[:(hi-lo)*group*vectors]
		if p.x != nil {
			s.stored.Project(z, p.x, lo*group, hi*group, vectors)
		}
		if p.f != nil {
			p.f(lo, hi, z, s.sums)
		}
		if p.adjoint {
			s.stored.Accumulate(s.grad, z, lo*group, hi*group, vectors)
		}
	}
	if bracketed != nil && p.adjoint {
		bracketed.EndPass(s.grad)
	}
}

// visit runs the RowFunc over the blocks in z, which start at equation first, a tile at a time.
func (d *Design) visit(first int, z, sums []float64) {
	p, width := &d.pass, d.Width()
	if p.f == nil {
		return
	}
	for lo, count := 0, len(z)/width; lo < count; lo += p.tile {
		hi := min(lo+p.tile, count)
		p.f(first+lo, first+hi, z[lo*width:hi*width], sums)
	}
}

// grow resizes a buffer, keeping its storage if it can. New storage has a spare
// cache line, so that no two threads write to the same one.
func grow(buffer *[]float64, n int) []float64 {
	if cap(*buffer) < n {
		*buffer = pages.Make[float64](n + 8)[:n:n]
	}
	*buffer = (*buffer)[:n]
	return *buffer
}
