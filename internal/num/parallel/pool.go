// Package parallel runs numbered tasks on several cores, with little delay and no allocation.
package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a goroutine spins before it gives up its core. It spans
// the serial work between two passes, and wastes little when cores are busy.
const patience = 60 * time.Microsecond

// Pool runs one batch of tasks at a time. The caller works too, and takes any
// task that no helper has claimed, so a helper that is short of a core delays
// nothing that it has not begun. Helpers end by themselves when idle.
type Pool struct {
	threads   int
	task      func(i int)
	help      func() // p.helpUntilIdle, bound once
	count     int
	unclaimed atomic.Int64
	pending   atomic.Int64
	helpers   atomic.Int64
	failure   atomic.Pointer[any]
	finished  chan struct{}
}

// Threads returns requested, or the number of usable cores if that is not positive.
func Threads(requested int) int {
	if requested > 0 {
		return requested
	}
	return runtime.GOMAXPROCS(0)
}

// NewPool returns a pool that runs at most Threads(threads) tasks at once.
func NewPool(threads int) *Pool {
	p := &Pool{threads: min(Threads(threads), runtime.GOMAXPROCS(0)), finished: make(chan struct{}, 1)}
	p.help = p.helpUntilIdle
	return p
}

// For runs one batch on a pool of its own.
func For(threads, count int, task func(i int)) {
	if threads == 1 || count <= 1 {
		inOrder(count, task)
		return
	}
	NewPool(threads).Run(count, task)
}

// Ranges shares out count items that each take a nanosecond or so, if there are enough to repay it.
func Ranges(threads, count int, task func(lo, hi int)) {
	const leastShare = 1 << 16
	shares := max(1, min(Threads(threads), count/leastShare))
	For(shares, shares, func(i int) { task(Split(count, shares, i)) })
}

func inOrder(count int, task func(i int)) {
	for i := range count {
		task(i)
	}
}

// Run calls task(0) to task(count-1), starting them in that order, and waits for
// them all. If a task panics, Run panics with the same value.
func (p *Pool) Run(count int, task func(i int)) {
	if p.threads == 1 || count <= 1 {
		inOrder(count, task)
		return
	}
	p.task, p.count = task, count
	p.pending.Store(int64(count))
	p.unclaimed.Store(int64(count))
	for p.helpers.Load() < int64(min(p.threads, count)-1) {
		p.helpers.Add(1)
		go p.help()
	}
	p.drain()
	spinUntil(func() bool { return p.pending.Load() == 0 })
	<-p.finished
	if failure := p.failure.Swap(nil); failure != nil {
		panic(*failure)
	}
}

func (p *Pool) helpUntilIdle() {
	defer p.helpers.Add(-1)
	for spinUntil(func() bool { return p.unclaimed.Load() > 0 }) {
		p.drain()
	}
}

func (p *Pool) drain() {
	for left := p.unclaimed.Load(); left > 0; left = p.unclaimed.Load() {
		if p.unclaimed.CompareAndSwap(left, left-1) {
			p.runTask(p.count - int(left))
		}
	}
}

func (p *Pool) runTask(i int) {
	defer func() {
		if r := recover(); r != nil {
			failure := r
			p.failure.CompareAndSwap(nil, &failure)
		}
		if p.pending.Add(-1) == 0 {
			p.finished <- struct{}{}
		}
	}()
	p.task(i)
}

// spinUntil reports whether ready came true within the patience.
func spinUntil(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

// Split returns the bounds of part i, when count items are cut into near-equal parts.
func Split(count, parts, i int) (lo, hi int) {
	return count * i / parts, count * (i + 1) / parts
}
