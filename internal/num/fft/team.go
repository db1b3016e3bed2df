package fft

import "github.com/anchored/anchored/internal/num/parallel"

// sharePixels is the least share of a frame that repays waking a thread.
const sharePixels = 8 << 10

// TeamOf transforms frames on several threads, with the same bits as on one.
// One goroutine may use it at a time.
type TeamOf[C Complex] struct {
	plan          *PlanOf[C]
	pool          *parallel.Pool
	scratch       []*workspace[C] // one a share
	rows, columns func(share int)

	// The arguments of the call in progress.
	data          []C
	dir           Direction
	before, after func(lo, hi int)
}

// NewTeam returns a team of at most that many threads; zero means all cores.
func (p *PlanOf[C]) NewTeam(threads int) *TeamOf[C] {
	shares := max(1, min(parallel.Threads(threads), p.rows*p.cols/sharePixels))
	t := &TeamOf[C]{plan: p, pool: parallel.NewPool(shares)}
	for range shares {
		t.scratch = append(t.scratch, p.newWorkspace())
	}
	t.rows, t.columns = t.shareOfRows, t.shareOfColumns
	return t
}

// Transform transforms each of the frames in data along both axes.
func (t *TeamOf[C]) Transform(data []C, dir Direction) {
	for size := t.plan.rows * t.plan.cols; len(data) > 0; data = data[size:] {
		t.Rows(data[:size], dir, nil, nil)
		t.Columns(data[:size], dir)
	}
}

// Rows transforms each of the rows in data, however many there are. It calls
// before and after, unless they are nil, around the transform of each few rows
// data[lo:hi], from several goroutines at once.
func (t *TeamOf[C]) Rows(data []C, dir Direction, before, after func(lo, hi int)) {
	t.data, t.dir, t.before, t.after = data, dir, before, after
	t.pool.Run(len(t.scratch), t.rows)
}

// Columns transforms each column of one frame.
func (t *TeamOf[C]) Columns(frame []C, dir Direction) {
	if t.plan.rows > 1 {
		t.data, t.dir = frame, dir
		t.pool.Run(len(t.scratch), t.columns)
	}
}

// strips returns the bounds of a share of count sequences, in whole strips.
func (t *TeamOf[C]) strips(count, share int) (lo, hi int) {
	lanes := Lanes[C]()
	lo, hi = parallel.Split((count+lanes-1)/lanes, len(t.scratch), share)
	return lo * lanes, min(hi*lanes, count)
}

func (t *TeamOf[C]) shareOfRows(share int) {
	cols, lanes := t.plan.cols, Lanes[C]()
	first, last := t.strips(len(t.data)/cols, share)
	for r := first; r < last; r += lanes {
		lo, hi := r*cols, min(r+lanes, last)*cols
		if t.before != nil {
			t.before(lo, hi)
		}
		t.plan.stripOfRows(t.scratch[share], t.data[lo:hi], t.dir)
		if t.after != nil {
			t.after(lo, hi)
		}
	}
}

func (t *TeamOf[C]) shareOfColumns(share int) {
	p, lanes := t.plan, Lanes[C]()
	first, last := t.strips(p.cols, share)
	for c := first; c < last; c += lanes {
		v := View[C]{t.data[c : p.rows*p.cols], p.cols, 1}
		p.down.strip(t.scratch[share].cells, v, v, min(lanes, last-c), t.dir)
	}
}
