package design

import "github.com/anchored/anchored/linop"

// CountPass records a pass over the operator that was made without d, as by a
// sweep that changes x after every frame.
func (d *Design) CountPass() { *d.passes++ }

// Beside returns the design of an operator that has d's rows and another
// unknown. Its passes count as d's.
func (d *Design) Beside(op linop.Operator) *Design {
	return New(Distribute(op, d.ranks), d.cfg).newDesign(d.cfg, d.passes, d.stop)
}
