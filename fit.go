package anchored

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/model/loss"
)

// FitOptions say what is known beyond the Problem. The zero value serves.
type FitOptions struct {
	Options
	// Anchor is the first anchor. Later ones come from the estimate so far.
	Anchor Anchor
	// Noise sets the loss. By default the residuals choose it, and rows that are
	// far from the rest are left out. A loss that is set here takes every row.
	Noise NoiseModel
	// ConvexOnly stops after the anchored rounds.
	ConvexOnly bool
	// Sparsity, if positive, is the number of non-zero entries of x or, with
	// several units, of its non-zero rows.
	Sparsity int
	// AutoL1 adds an l1 regulariser whose weight is chosen on held-out rows.
	AutoL1 bool
	// Rank, if positive, is that of x as a matrix of the given Shape.
	Rank int
	// Shape holds the rows and columns of x as a matrix, flattened by rows.
	Shape [2]int
	// AutoUnits chooses the number of units of a network, max or logsumexp on
	// held-out rows, from 1 up to the link's own. See [Estimate.Link].
	AutoUnits bool
	// FitSharpness makes the sharpness of logsumexp an unknown. See [Estimate.Link].
	FitSharpness bool
}

// NoiseModel names a family of noise, and so a loss. The empty one is NoiseAuto.
type NoiseModel string

// The noise models.
const (
	NoiseAuto     NoiseModel = "auto"
	NoiseGaussian NoiseModel = "gaussian"
	NoiseLaplace  NoiseModel = "laplace"
	// NoisePoisson has a variance proportional to the mean.
	NoisePoisson  NoiseModel = "poisson"
	NoiseBinomial NoiseModel = "binomial"
	// NoiseAmplitude is Gaussian noise on the square roots of intensities.
	NoiseAmplitude NoiseModel = "amplitude"
)

// Fit gives the best estimate that one column of observations allows, and says
// whether to trust it. It builds an anchor, re-anchors, searches harder where
// that stalls, and finishes on the likelihood.
func Fit(ctx context.Context, p Problem, o FitOptions) (*Estimate, error) {
	if err := checkOneColumn(p, "FitColumns"); err != nil {
		return nil, err
	}
	estimates, err := FitColumns(ctx, p, o)
	if err != nil {
		return nil, err
	}
	return estimates[0], nil
}

// FitColumns is Fit for each column of observations. The columns share the work
// that depends on the design alone.
func FitColumns(ctx context.Context, p Problem, o FitOptions) (_ []*Estimate, err error) {
	defer recoverInput(&err)
	if err := o.validate(); err != nil {
		return nil, err
	}
	if p.Oracle != nil {
		return runOracle(ctx, p, o.Options, o.Anchor, o.fitOracle)
	}
	b, err := newBatch(p, o.Options, "fit", o.Anchor.name, o.Anchor.given, o.noiseKind().String(), o.ConvexOnly, o.Sparsity, o.AutoL1, o.Rank, o.Shape, o.AutoUnits, o.FitSharpness)
	if err != nil {
		return nil, err
	}
	if err := o.Anchor.validate(b.shared.A.Len(), b.columns); err != nil {
		return nil, err
	}
	return runBatch(ctx, b, o.fit)
}

// noiseKind is negative for an unknown name.
func (o FitOptions) noiseKind() loss.Kind {
	return loss.Kind(slices.Index(loss.Names[:], string(cmp.Or(o.Noise, NoiseAuto))))
}

func (o FitOptions) validate() error {
	switch {
	case o.noiseKind() < 0:
		return fault.Inputf("there is no noise model %q: choose one of %s", o.Noise, strings.Join(loss.Names[:], ", "))
	case o.Sparsity < 0:
		return fault.Inputf("the sparsity is %d: give the number of non-zero entries, or 0 if it is not known", o.Sparsity)
	case o.Rank < 0:
		return fault.Inputf("the rank is %d: give a positive one, or 0 if it is not known", o.Rank)
	}
	return nil
}

func (o FitOptions) fit(j *job) (*Estimate, error) {
	e := j.equations
	options := fit.Options{
		Noise: o.noiseKind(), ConvexOnly: o.ConvexOnly,
		Sparsity: o.Sparsity, AutoL1: o.AutoL1, Rank: o.Rank, Shape: o.Shape,
		AutoUnits: o.AutoUnits, FitSharpness: o.FitSharpness,
	}
	if !o.Anchor.isAuto() {
		options.Anchor = func() ([]float64, error) {
			convex, err := e.Convex()
			if err != nil {
				return nil, err
			}
			return o.Anchor.build(j.monitor, convex, j.column)
		}
	}
	r, err := fit.NewJob(e, j.monitor, options).Run()
	if err != nil {
		return nil, err
	}
	estimate := newEstimate(e.A.With(r.Link.Traits().Units, e.A.Group()), r)
	estimate.Iterations, estimate.Passes, estimate.Elapsed = j.monitor.Iterations(), e.A.Passes(), time.Since(j.started)
	return estimate, nil
}
