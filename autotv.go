package anchored

import (
	"context"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/operator/optics"
	"github.com/anchored/anchored/reg"
)

// UsualTV is the weight of total variation that [FitOptions.AutoTV] takes for so many
// equations. It makes the penalty 0.65 of the noise in one entry of the loss's gradient,
// whatever the noise is.
func UsualTV(equations int) float64 { return 0.65 / math.Sqrt(float64(equations)) }

// fitWithTV is FitColumns under AutoTV.
func (o FitOptions) fitWithTV(ctx context.Context, p Problem) ([]*Estimate, error) {
	if p.Oracle != nil {
		return nil, fault.Inputf("an automatic weight of total variation needs a design: with an oracle give the regulariser")
	}
	if err := p.checkShapes(); err != nil {
		return nil, err
	}
	traits := p.Link.Traits()
	if traits.Units > 1 {
		return nil, fault.Inputf("total variation is for a signal or an image, and the %s model has %d units: use another regulariser", traits.Name, traits.Units)
	}
	a, size := design.New(p.Design, design.Config{Group: traits.Group}), o.Shape
	if stack, imaging := a.Operator().(*optics.Stack); imaging && size == [2]int{} {
		size = [2]int{stack.Object.Rows, stack.Object.Cols}
	}
	if size == [2]int{} {
		_, size[0] = p.Design.Dims()
		if size[1] = 1; o.Intercept {
			size[0]--
		}
	}
	weight := UsualTV(a.TotalRows())
	p.Regularizers, o.AutoTV = append(slices.Clip(p.Regularizers), reg.TV(weight, size[0], size[1])), false
	estimates, err := FitColumns(ctx, p, o)
	for _, e := range estimates {
		e.TV = weight
	}
	return estimates, err
}
