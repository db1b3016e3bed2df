package fit

import (
	"github.com/anchored/anchored/internal/fit/start/frames"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/operator/optics"
)

// holdUnseen holds at 0 the pixels that no frame of a user's imaging operator sees,
// as the built-in ones have theirs held. A regulariser would fill them in instead.
func holdUnseen(m *objective.Model) {
	if !m.A.IsComplex() || m.HasCost() || frames.Suits(m) || !m.A.Diagonal() {
		return
	}
	unseen := optics.Unlit(m.A.ColumnSquares())
	if unseen == nil {
		return
	}
	for i := range unseen {
		unseen[i] = unseen[i] || m.IsFixed(i)
	}
	m.Fixed = unseen
}
