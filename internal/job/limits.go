package job

import (
	"errors"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

const (
	// programBytes is the program's own code and tables, which the collector does not count.
	programBytes = 20 << 20
	// Below leastHeap the garbage collector would never rest.
	leastHeap = 32 << 20
	// manyValues is the length from which a solver's vectors outweigh leastHeap.
	manyValues = 100_000
	// designShare of --memory may go to the design. The rest is for vectors and factors.
	designShare = 0.5
)

func newLimits(t *task) extension {
	options, o := t.under(groupSolver), &t.options
	option(options, &o.Tol, "tol", parseFraction, "relative `tolerance` (default 1e-6)")
	option(options, &o.MaxIter, "max-iter", parseLimit, "stop each problem after `N` iterations")
	option(options, &o.TimeLimit, "time-limit", parseDuration, "stop after this `time`: seconds, or as in 500ms, 90s, 2h")
	option(options, &o.Threads, "threads", parseLimit, "use at most `N` cores (default all)")
	option(options, &o.Seed, "seed", parseSeed, "`seed` of the random starts")
	option(options, &t.memory, "memory", parseBytes, "keep each process within this `size`, as in 500MB or 8GiB, by leaving a .npy design on disk")
	return extension{prepare: t.capMemory, adjust: t.keepWithinSystem, describe: t.checkMemory}
}

// withinLimits runs a check that comes before the library's work, on the same clock. A stop
// abandons it, and then ends that work at once.
func (t *task) withinLimits(check func(stop halt.Signal)) {
	began, limit := time.Now(), &t.options.TimeLimit
	halt.Try(func() {
		check(func() bool { return t.ctx.Err() != nil || *limit > 0 && time.Since(began) > *limit })
	})
	if *limit > 0 {
		*limit = max(*limit-time.Since(began), time.Nanosecond)
	}
}

// byteSize is an amount of memory.
type byteSize float64

var sizeWithUnit = regexp.MustCompile(`^(.+?) *(?:([kmgt])(i?))?b?$`)

// parseBytes takes bytes, or a size with a decimal or binary unit.
func parseBytes(text string) (byteSize, error) {
	if parts := sizeWithUnit.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		size, err := strconv.ParseFloat(parts[1], 64)
		base := map[string]float64{"": 1000, "i": 1024}[parts[3]]
		for range strings.Index(" kmgt", parts[2]) {
			size *= base
		}
		if err == nil && size >= 1000 && size <= 1e18 {
			return byteSize(size), nil
		}
	}
	return 0, errors.New("give a size with its unit, as in 500MB or 8GiB")
}

// capMemory has the garbage collector keep to --memory, and the readers refuse what exceeds it.
func (t *task) capMemory() error {
	if t.memory > 0 {
		t.limitHeap(max(float64(t.memory)-programBytes, leastHeap))
	}
	return nil
}

// keepWithinSystem tells the collector how much the system has left. It would otherwise
// let garbage grow as large as the data, and be killed with half of the heap unused.
func (t *task) keepWithinSystem() error {
	if rows, cols := t.problem.Design.Dims(); rows+cols > manyValues || storedBytes(t.problem.Design) > leastHeap {
		t.limitHeap(limits.LargestHeap())
	}
	return nil
}

// limitHeap lowers the collector's limit until the command ends.
func (t *task) limitHeap(bytes float64) {
	if earlier := debug.SetMemoryLimit(-1); !t.Embedded && bytes < float64(earlier) {
		debug.SetMemoryLimit(int64(bytes))
		t.atEnd(func() { debug.SetMemoryLimit(earlier) })
	}
}

// checkMemory owns up to a cap that was overrun. In a process that it shares, only Go's memory counts.
func (t *task) checkMemory(*result) error {
	if t.memory == 0 {
		return nil
	}
	peak := []float64{limits.Peak()}
	if t.Embedded {
		peak[0] = limits.Heap()
	}
	if t.Ranks.Max(peak); peak[0] > float64(t.memory) {
		t.warnf("the run took up to %s, above --memory %s: only a .npy design can stay on disk, and the program and the solver's vectors cannot",
			limits.Bytes(peak[0]), limits.Bytes(float64(t.memory)))
	}
	return nil
}

// affords reports whether --memory leaves room for a design of that many bytes.
func (t *task) affords(bytes float64) bool {
	return t.memory == 0 || bytes <= designShare*float64(t.memory)
}

// hold reads a design that is on disk into memory, if --memory allows.
func (t *task) hold(op linop.Operator) (linop.Operator, error) {
	onDisk, ok := op.(matrix.Loadable)
	if !ok || !t.affords(storedBytes(op)) {
		return op, nil
	}
	rows, _ := op.Dims()
	if err := limits.Memory(storedBytes(op), "%s of %s", counted(rows, "row"), t.data.design); err != nil {
		return op, errors.Join(err, errors.New("start more ranks, or add --memory SIZE to leave the design on disk"))
	}
	return onDisk.Load()
}
