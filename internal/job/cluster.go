package job

import (
	"bytes"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/linop"
)

// largestReplica is the size in bytes up to which every rank may hold a whole design.
const largestReplica = 256 << 20

// errIdle ends the command on a rank that has no part in it.
var errIdle = errors.New("this rank has no work")

// goOnAlone leaves the rest of the command to rank 0, and reports whether this is it.
func (c *call) goOnAlone() bool {
	if c.idle = c.Ranks.Size() - 1; c.idle > 0 {
		cluster.ReclaimCores()
	}
	c.Ranks = cluster.Alone{}
	return !c.follower
}

// ownShare returns the problem as this rank's call of the library takes it. At all
// other times a task holds the whole problem, whose design may be on disk, unless it
// has read only its own frames.
func (t *task) ownShare() (p anchored.Problem, err error) {
	p = t.problem
	if t.Ranks.Size() == 1 {
		return p, nil
	}
	if err := t.checkSameProblem(); err != nil {
		return p, err
	}
	if t.allEquations > 0 {
		p.Design = design.Distribute(p.Design, t.Ranks)
		return p, nil
	}
	pieces, part := divide(p.Design)
	if pieces < t.Ranks.Size() || t.sharesColumns() {
		if p.Design, err = t.hold(p.Design); err == nil && t.options.Checkpoint != "" && t.problems() > 1 {
			err = fault.Inputf("--checkpoint needs a row or a frame for each of the %d ranks, and there are %d; start fewer", t.Ranks.Size(), pieces)
		}
		p.Design = design.Replicate(p.Design, t.Ranks)
		return p, err
	}
	first, last := cluster.Share(t.Ranks, pieces)
	local, err := t.hold(part(first, last))
	if err != nil {
		return p, err
	}
	rows, columns := p.Observed.Dims()
	lo, hi := first*(rows/pieces), last*(rows/pieces)
	observed := mat.NewDense(hi-lo, columns, nil)
	observed.Apply(func(m, c int, _ float64) float64 { return p.Observed.At(lo+m, c) }, observed)
	p.Design, p.Observed = design.Distribute(local, t.Ranks), observed
	for _, marks := range []*[]bool{&p.Missing, &p.Saturated} {
		if *marks != nil {
			*marks = (*marks)[lo:hi]
		}
	}
	for _, values := range []*[]float64{&p.Weights, &p.Offsets} {
		if *values != nil {
			*values = (*values)[lo:hi]
		}
	}
	if o := &t.fitOptions; o.Clusters != nil {
		o.Clusters = o.Clusters[lo:hi]
	}
	return p, nil
}

// divide returns the number of rows or frames of a design, and a way to take some of them.
func divide(op linop.Operator) (pieces int, part func(lo, hi int) linop.Operator) {
	switch a := op.(type) {
	case *optics.Stack:
		return a.Frames(), func(lo, hi int) linop.Operator { return a.Part(lo, hi) }
	case matrix.Divisible:
		pieces, _ = op.Dims()
		return pieces, func(lo, hi int) linop.Operator { return a.Part(lo, hi) }
	}
	return 1, nil
}

// sharesColumns reports whether each rank is to solve whole columns of observations,
// which takes no messages. A checkpoint has one writer, so it rules that out.
func (t *task) sharesColumns() bool {
	return t.problems() >= t.Ranks.Size() && t.options.Checkpoint == "" && storedBytes(t.problem.Design) <= largestReplica
}

func storedBytes(op linop.Operator) float64 {
	rows, _ := op.Dims()
	if stored, ok := op.(matrix.Stored); ok {
		return float64(rows) * float64(stored.RowBytes())
	}
	return 0
}

// checkSameProblem finds hosts that have different files under one name, whose
// messages would not match.
func (t *task) checkSameProblem() error {
	rows, cols := t.problem.Design.Dims()
	rows = max(rows, t.allEquations)
	own := fmt.Appendf(nil, "a %d x %d design (complex: %t) and %s", rows, cols, t.isComplex(), counted(t.problems(), "problem"))
	all := t.Ranks.Gather(own)
	for rank, theirs := range all {
		if !bytes.Equal(theirs, all[0]) {
			return fault.Inputf("rank 0 has %s, but rank %d has %s; give every rank the same files and flags", all[0], rank, theirs)
		}
	}
	return nil
}
