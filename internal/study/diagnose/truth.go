package diagnose

import (
	"context"
	"math"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/theory"
)

// Truth sets a result beside the truth and the paper's theory.
type Truth struct {
	Geometry
	// Error is the estimate's, relative to the truth.
	Error float64
	// Noise is the mean of |y - f| at the truth, and Epsilon the budget less the truth's excess.
	Noise, Epsilon float64
	// Guarantee is Corollary 2.1 at 95% confidence on the estimated constants, and
	// Bound what it allows the program's relative error. They are +Inf where it does not apply.
	Guarantee theory.Guarantee
	Bound     float64
}

func (e *Equations) compare(ctx context.Context, f *Findings, truth []float64, options anchored.Options) (*Truth, error) {
	geometry, err := e.Geometry(ctx, f.Solution.Anchor.Flat(), truth, options)
	if err != nil {
		return nil, err
	}
	noise, excess, err := e.Noise(truth)
	if err != nil {
		return nil, err
	}
	none := math.Inf(1)
	t := &Truth{geometry, e.Error(f.X, truth), noise, f.Solution.Budget - excess, theory.Guarantee{Equations: none, ErrorFactor: none}, none}
	if !(t.Tau.Value > 0) {
		return t, nil
	}
	constants := theory.Constants{Tau: t.Tau.Value, Varsigma: t.Varsigma.Value, Complexity: max(t.Complexity.Value, 0)}
	if t.Guarantee, err = constants.Guarantee(0.95); t.Epsilon >= 0 {
		t.Bound = t.Guarantee.ErrorFactor * (noise + t.Epsilon) / kernel.Norm(truth)
	}
	return t, err
}

// Error returns the relative distance of x from the truth, once that is turned toward it.
func (e *Equations) Error(x, truth []float64) float64 {
	if len(x) == 0 {
		return math.NaN()
	}
	return synth.RelativeError(x, e.Turn(truth, x))
}

// rounding is a relative misfit that counts as no noise. It allows for data in single precision.
const rounding = 2e-7

// Noise returns the mean of |y - f| at the truth, and the truth's own excess, the
// mean of (f - y)+, both as the convex program sees them.
func (e *Equations) Noise(truth []float64) (size, excess float64, err error) {
	g, y, err := e.convex()
	if err != nil {
		return 0, 0, err
	}
	noise := residuals(y, e.evaluate(truth, g.Value))
	if meanAbs(noise) <= rounding*meanAbs(measured(y)) {
		return 0, 0, nil
	}
	for _, v := range noise {
		excess += max(-v, 0) / float64(len(noise))
	}
	return meanAbs(noise), excess, nil
}
