package anchored

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/fit"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/reg"
)

// FitOptions say what is known beyond the Problem. The zero value serves.
type FitOptions struct {
	Options
	// Anchor is the first anchor. Later ones come from the estimate so far.
	Anchor Anchor
	// Start, if set, is a first estimate, laid out as [Point.Flat] is, such as the
	// answer to a similar problem. It takes the place of the first anchor.
	Start []float64
	// Noise sets the loss. By default the residuals choose it, and rows that are
	// far from the rest are left out. A loss that is set here takes every row.
	Noise NoiseModel
	// ConvexOnly stops after the anchored rounds, which minimise absolute deviations.
	ConvexOnly bool
	// Sparsity, if positive, is the number of non-zero entries of x or, with
	// several units, of its non-zero rows.
	Sparsity int
	// AutoL1 adds an l1 regulariser whose weight is chosen on held-out rows.
	AutoL1 bool
	// AutoTV adds total variation, with a weight that suits any level of noise. It
	// takes x as a picture of the given Shape or of an imaging operator's size, or else as a signal.
	AutoTV bool
	// Rank, if positive, is that of x as a matrix of the given Shape.
	Rank int
	// Shape holds the rows and columns of x as a matrix, flattened by rows.
	Shape [2]int
	// AutoUnits chooses the number of units of a network, max or logsumexp on
	// held-out rows, from 1 up to the link's own. See [Estimate.Link].
	AutoUnits bool
	// FitSharpness makes the sharpness of logsumexp an unknown. See [Estimate.Link].
	FitSharpness bool
	// Refine lists the parts of an imaging operator to correct. By default each is
	// corrected if that predicts held-out frames better. See [Estimate.Instrument].
	Refine []Refinement
	// Modes, if positive, is the number of incoherent modes of the probe. By default it is chosen.
	Modes int

	// Regression gives the defaults of a table. Unless Noise is set, the fit estimates the
	// mean (by least squares, or the Poisson or binomial likelihood for exp or logistic)
	// from every row but slips such as a typed 9999. It also reports errors and RSquared.
	Regression bool
	// Intercept says that the design's first column is constant. The regularisers, Ridge
	// and NonNeg then apply to the other columns only. Sparsity still counts it.
	Intercept bool
	// Quantile, if not 0, is fitted in place of the mean. NoiseLaplace is 0.5.
	Quantile float64
	// Ridge times half the squared length of x is added to the mean loss, which is half the deviance.
	Ridge float64
	// Errors is the kind of standard errors. By default they are robust, and outside a
	// Regression they are given only where they cost little.
	Errors ErrorKind
	// Clusters, if set, labels each equation with its group. Robust errors then allow
	// for dependence within a group.
	Clusters []int
	// Names, if set, names the design's columns in findings.
	Names []string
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
	if err := o.validateRegression(p); err != nil {
		return nil, err
	}
	if p.intercept = o.Intercept; o.AutoTV {
		return o.fitWithTV(ctx, p)
	}
	if p.Oracle != nil {
		return runOracle(ctx, p, o.Options, o.Anchor, func(j *oracleJob) (*Estimate, error) { return o.fitOracle(p, j) })
	}
	b, err := newBatch(p, o.Options, o.task()...)
	if err != nil {
		return nil, err
	}
	if err := o.Anchor.validate(b.shared.A.Len(), b.columns); err != nil {
		return nil, err
	}
	return runBatch(ctx, b, func(j *job) (*Estimate, error) { return o.fitDesign(p, j) })
}

// task lists, for a checkpoint, every setting that changes the answer. One that
// format version 1 lacked is listed only if it is set, so that such files still match.
func (o FitOptions) task() []any {
	task := []any{"fit", o.Anchor.name, o.Anchor.given, o.noiseKind().String(), o.ConvexOnly, o.Sparsity, o.AutoL1, o.Rank, o.Shape, o.AutoUnits, o.FitSharpness}
	if o.Start != nil {
		task = append(task, "start", o.Start)
	}
	if o.Refine != nil || o.Modes != 0 {
		task = append(task, "refine", fmt.Sprint(o.Refine), o.Modes)
	}
	return append(task, o.regressionTask()...)
}

// noiseKind is negative for an unknown name.
func (o FitOptions) noiseKind() loss.Kind {
	if o.Quantile != 0 && cmp.Or(o.Noise, NoiseAuto) == NoiseAuto {
		return loss.Laplace
	}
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

func (o FitOptions) fitDesign(p Problem, j *job) (*Estimate, error) {
	m := &objective.Model{Equations: *j.equations, Monitor: j.monitor}
	return o.run(p, j, m, func() ([]float64, error) {
		convex, err := m.Convex()
		if err != nil {
			return nil, err
		}
		return o.Anchor.build(j.monitor, convex, j.column)
	})
}

func (o FitOptions) fitOracle(p Problem, j *oracleJob) (*Estimate, error) {
	m := objective.OfOracle(j.Equations, j.monitor)
	m.Weights, o.Clusters = kernel.Pick(p.Weights, j.Index), kernel.Pick(o.Clusters, j.Index)
	estimate, err := o.run(p, &j.job, m, func() ([]float64, error) {
		unit, _, err := j.anchor(o.Anchor)
		return unit, err
	})
	if err == nil {
		estimate.Link = nil
		for i, row := range estimate.Outliers {
			estimate.Outliers[i] = j.Index[row]
		}
	}
	return estimate, err
}

// run takes a model through the pipeline.
func (o FitOptions) run(p Problem, j *job, m *objective.Model, buildAnchor func() ([]float64, error)) (*Estimate, error) {
	if o.Start != nil {
		if err := checkVector("start", o.Start, m.A.Len()); err != nil {
			return nil, err
		}
	}
	instrument, err := o.calibration(m.A.Operator())
	if err != nil {
		return nil, err
	}
	_, columns := m.A.Operator().Dims()
	options := state.Options{
		Noise: o.noiseKind(), Start: o.Start, ConvexOnly: o.ConvexOnly,
		Sparsity: o.Sparsity, AutoL1: o.AutoL1, Rank: o.Rank, Shape: o.Shape,
		AutoUnits: o.AutoUnits, FitSharpness: o.FitSharpness, Instrument: instrument,
		Terms: func(units int) ([]problem.Term, error) {
			return p.terms(reg.Layout{N: columns, Units: units, Matrix: true})
		},
	}
	if !o.Anchor.isAuto() {
		options.Anchor = buildAnchor
	}
	if err := o.setRegression(&options, m.A); err != nil {
		return nil, err
	}
	r, err := fit.Run(m, options)
	if err != nil {
		return nil, err
	}
	estimate := newEstimate(m.A.With(r.Link.Traits().Units, m.A.Group()), r)
	if estimate.addPicture(r); r.Calibration != nil {
		estimate.X, estimate.Link = newPoint(r.Design, r.X), m.Link
	}
	estimate.Iterations, estimate.Elapsed = j.monitor.Iterations(), time.Since(j.started)
	return estimate, nil
}
