// Package design is the only way that algorithms touch a design, so that
// threads, mapped files and the ranks of a cluster need no second solver.
//
// An equation owns Group consecutive rows of the operator, and the unknown is
// N x Units by rows. Component g*Units+k of a block is row g times column k of
// the unknown; a complex component takes two places.
package design

import (
	"sync"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

// Config shapes a Design. Zero means all cores, one unit, and one row an equation.
type Config struct{ Threads, Units, Group int }

// Design is an operator with the buffers to multiply by it. One goroutine may
// use it at a time: Fork gives another goroutine its own.
type Design struct {
	*source
	cfg    Config
	passes *int
	pool   *parallel.Pool
	pass   pass
	gram   gram
	stop   halt.Signal
}

// source is what the forks of a design share.
type source struct {
	op      linop.Operator
	shape   matrix.Shape
	stored  matrix.Stored // nil if the entries cannot be read
	framed  matrix.Framed // nil if the operator has no frames
	opInUse sync.Mutex    // held while an operator that is neither runs
	cache   sync.Map      // cacheKey to func() any

	ranks, peers        cluster.Reducer
	firstRow, totalRows int // in rows of the operator
}

// New returns the design of op, whose rows must be a multiple of cfg.Group.
func New(op linop.Operator, cfg Config) *Design {
	rows, cols := op.Dims()
	s := &source{op: op, ranks: cluster.Alone{}, peers: cluster.Alone{}, totalRows: rows}
	switch p := op.(type) {
	case *replica:
		s.op, s.peers = p.Operator, p.peers
	case *part:
		s.op, s.ranks, s.firstRow, s.totalRows = p.Operator, p.ranks, p.firstRow, p.totalRows
	}
	for wrapper, ok := s.op.(linop.Wrapper); ok; wrapper, ok = s.op.(linop.Wrapper) {
		s.op = wrapper.Unwrap()
	}
	s.shape = matrix.Shape{Rows: rows, Cols: cols, Complex: op.IsComplex()}
	s.stored, _ = s.op.(matrix.Stored)
	s.framed, _ = s.op.(matrix.Framed)
	return s.newDesign(cfg, new(int), nil)
}

func (s *source) newDesign(cfg Config, passes *int, stop halt.Signal) *Design {
	cfg = Config{Threads: parallel.Threads(cfg.Threads), Units: max(cfg.Units, 1), Group: max(cfg.Group, 1)}
	return &Design{source: s, cfg: cfg, passes: passes, pool: parallel.NewPool(cfg.Threads), stop: stop}
}

// Close frees the design's buffers. Its threads end by themselves when idle.
func (d *Design) Close() { d.pass, d.gram = pass{}, gram{} }

// Fork returns a design with its own buffers and pass count, and the same caches.
// Forks may run at the same time only if Ranks().Size() is 1.
func (d *Design) Fork(threads int) *Design {
	return d.newDesign(Config{threads, d.cfg.Units, d.cfg.Group}, new(int), d.stop)
}

// With returns the same operator in another block shape. Its passes count as d's.
func (d *Design) With(units, group int) *Design {
	return d.newDesign(Config{d.cfg.Threads, units, group}, d.passes, d.stop)
}

// Rows is the number of equations that this process holds.
func (d *Design) Rows() int { return d.shape.Rows / d.cfg.Group }

// TotalRows is the number of equations over all ranks.
func (d *Design) TotalRows() int { return d.totalRows / d.cfg.Group }

// FirstRow is the number of equations that lower ranks hold.
func (d *Design) FirstRow() int { return d.firstRow / d.cfg.Group }

// Width is the number of reals in an equation's block of A x.
func (d *Design) Width() int { return d.cfg.Group * d.vectors() }

// vectors is the number of reals that one row of the operator gives.
func (d *Design) vectors() int { return d.cfg.Units * d.shape.Parts() }

// Len is the number of reals in the unknown.
func (d *Design) Len() int { return d.shape.RealCols() * d.cfg.Units }

// IsComplex reports whether the operator is complex.
func (d *Design) IsComplex() bool { return d.shape.Complex }

// Units is the number of columns of the unknown.
func (d *Design) Units() int { return d.cfg.Units }

// Group is the number of rows of the operator in an equation.
func (d *Design) Group() int { return d.cfg.Group }

// Threads is the most threads that the design uses.
func (d *Design) Threads() int { return d.cfg.Threads }

// Passes counts the calls of Pass, Apply and Adjoint that read the operator.
func (d *Design) Passes() int { return *d.passes }

// AddPasses counts work that was done on a copy of the rows.
func (d *Design) AddPasses(n int) { *d.passes += n }

// Operator returns the rows that this process holds.
func (d *Design) Operator() linop.Operator { return d.op }

// HasRows reports whether the entries are stored, so that Row and Gram are fast.
func (d *Design) HasRows() bool { return d.stored != nil }

type cacheKey struct {
	key          any
	units, group int
}

// Shared returns what build gave the first time that any fork of this block
// shape asked for key. The result must not be changed.
func (d *Design) Shared(key any, build func() any) any {
	once, _ := d.cache.LoadOrStore(cacheKey{key, d.cfg.Units, d.cfg.Group}, sync.OnceValue(build))
	return once.(func() any)()
}
