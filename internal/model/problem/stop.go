package problem

import (
	"slices"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/reg"
)

// StopWhen has the long kernels of the design and of the regularisers abandoned once the
// signal is raised. Whoever calls it must catch that, with the monitor's Try.
func (e *Equations) StopWhen(signal halt.Signal) {
	e.A.StopWhen(signal)
	e.Terms = slices.Clone(e.Terms)
	for i, t := range e.Terms {
		if slow, ok := t.Reg.(interface {
			Until(stop halt.Signal) reg.Regularizer
		}); ok {
			e.Terms[i].Reg = slow.Until(e.A.Stopping)
		}
	}
}
