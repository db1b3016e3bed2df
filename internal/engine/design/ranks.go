package design

import (
	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/linop"
)

// part is one rank's rows of an operator.
type part struct {
	linop.Operator
	ranks               cluster.Reducer
	firstRow, totalRows int
}

// Distribute marks local as this rank's rows of an operator that is stacked in
// the order of the ranks. A Design of the result sums over them all. Every rank must call it.
func Distribute(local linop.Operator, ranks cluster.Reducer) linop.Operator {
	if ranks.Size() == 1 {
		return local
	}
	rows, _ := local.Dims()
	p := &part{Operator: local, ranks: ranks}
	for rank, count := range cluster.GatherFloats(ranks, []float64{float64(rows)}) {
		if rank < ranks.Rank() {
			p.firstRow += int(count)
		}
		p.totalRows += int(count)
	}
	return p
}

// replica is an operator that every rank holds whole.
type replica struct {
	linop.Operator
	peers cluster.Reducer
}

// Replicate marks op as held whole by all the peers, which may then share out
// problems on it. A Design of the result exchanges nothing.
func Replicate(op linop.Operator, peers cluster.Reducer) linop.Operator { return &replica{op, peers} }

// Peers returns the processes that hold the same rows as this one.
func (d *Design) Peers() cluster.Reducer { return d.peers }

// Ranks returns the processes that share the design's rows.
func (d *Design) Ranks() cluster.Reducer { return d.ranks }

// Sum replaces v with its sum over the ranks.
func (d *Design) Sum(v []float64) { d.ranks.Sum(v) }

// Max replaces v with its largest value over the ranks, entry by entry.
func (d *Design) Max(v []float64) { d.ranks.Max(v) }

// Any reports whether flag is true on any rank.
func (d *Design) Any(flag bool) bool {
	if d.ranks.Size() == 1 {
		return flag
	}
	vote := grow(&d.pass.message, 1)
	vote[0] = 0
	if flag {
		vote[0] = 1
	}
	d.ranks.Max(vote)
	return vote[0] > 0
}

// Gather returns a new slice that joins every rank's values, in the order of the rows.
func (d *Design) Gather(local []float64) []float64 {
	if d.ranks.Size() == 1 {
		return append([]float64(nil), local...)
	}
	return cluster.GatherFloats(d.ranks, local)
}

// sumBoth sums two vectors over the ranks in one exchange.
func (d *Design) sumBoth(first, second []float64) {
	if d.ranks.Size() == 1 || len(first)+len(second) == 0 {
		return
	}
	message := grow(&d.pass.message, len(first)+len(second))
	copy(message[copy(message, first):], second)
	d.ranks.Sum(message)
	copy(second, message[copy(first, message):])
}

// sumLower sums a lower triangle over the ranks, packed in place for the exchange.
func (d *Design) sumLower(a []float64) {
	if d.ranks.Size() == 1 {
		return
	}
	n := d.Len()
	for i := range n {
		copy(a[i*(i+1)/2:], a[i*n:][:i+1])
	}
	d.ranks.Sum(a[:n*(n+1)/2])
	for i := n - 1; i > 0; i-- {
		copy(a[i*n:], a[i*(i+1)/2:][:i+1])
	}
}
