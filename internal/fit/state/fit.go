// Package state holds what the steps of a fit share: the user's problem, the
// candidates that pass between them, and the log of their work.
package state

import (
	"math/rand/v2"

	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/fit/calibrate"
	"github.com/anchored/anchored/internal/fit/pursuit"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

// Options are the user's choices.
type Options struct {
	Noise loss.Kind
	// Anchor, if not nil, builds the first anchor, and Start is a first estimate.
	Anchor func() ([]float64, error)
	Start  []float64
	// ConvexOnly stops after the anchored rounds.
	ConvexOnly bool
	// Sparsity is the number of non-zero entries, or 0.
	Sparsity int
	// Rank is that of the unknown as a matrix of the given Shape, or 0.
	Rank  int
	Shape [2]int
	// AutoL1 asks for an l1 weight chosen on held-out rows.
	AutoL1 bool
	// AutoUnits and FitSharpness let the fit change the link.
	AutoUnits, FitSharpness bool
	// Instrument says which parts of an imaging operator may be corrected.
	Instrument calibrate.Options
	// Terms returns the regularisers for another number of units.
	Terms func(units int) ([]problem.Term, error)

	// Regression asks for the mean of a table, and for its errors.
	Regression bool
	// Quantile, unless 0, tilts Laplace's loss. Ridge is relative to the mean loss.
	Quantile, Ridge float64
	// Errors is empty unless the user has chosen.
	Errors ErrorKind
	// Clusters, if not nil, numbers each local row's group, from 0 over all ranks.
	Clusters []int
	// Names may name the design's columns.
	Names []string
}

// ErrorKind is a way to work out standard errors.
type ErrorKind string

// The kinds of standard errors.
const (
	RobustErrors ErrorKind = "robust"
	ModelErrors  ErrorKind = "model"
	NoErrors     ErrorKind = "none"
)

// WantsErrors reports whether standard errors are to be given even where they cost time.
func (o Options) WantsErrors() bool {
	return o.Errors != NoErrors && (o.Regression || o.Errors != "" || o.Clusters != nil)
}

// RidgeOn returns the weight of the ridge beside a model's summed loss.
func (o Options) RidgeOn(m *objective.Model) float64 {
	if o.Ridge == 0 {
		return 0
	}
	return o.Ridge * m.Sum(func(i int, _ float64) float64 { return m.Weight(i) })
}

// StatesSet reports whether the options name a set in which the unknown lies.
func (o Options) StatesSet() bool { return o.Sparsity > 0 || o.Rank > 0 || o.AutoL1 }

// AdaptsLink reports whether the link is among the unknowns.
func (o Options) AdaptsLink() bool { return o.AutoUnits || o.FitSharpness }

// HasGuess reports whether the user has said where to begin.
func (o Options) HasGuess() bool { return o.Anchor != nil || o.Start != nil }

// IsRobust reports whether rows that are far from the rest are to lose their pull.
func (o Options) IsRobust() bool { return o.Noise == loss.Auto || o.Noise == loss.Laplace }

// Fit is a problem as it was planned. No step changes it.
type Fit struct {
	Options
	// Model has the observations as given, not transformed.
	Model *objective.Model
	// Set is the kind of structure that the options or the regularisers name, or nil.
	Set pursuit.Set
	// Basis, if not nil, takes the model's unknown to the user's.
	Basis *basis.Basis
	// Twinned is set if a built-in link stands in for the user's.
	Twinned bool
	// Hasty is set if the fit is only a start for another, and needs no witnesses.
	Hasty bool
	*Log
}

// New begins a fit.
func New(m *objective.Model, o Options) *Fit { return &Fit{Options: o, Model: m, Log: newLog(m)} }

// On returns the fit of other equations, with no guess and no set. It shares the log.
func (f *Fit) On(m *objective.Model) *Fit {
	inner := &Fit{Options: f.Options, Model: m, Log: f.Log}
	inner.Anchor, inner.Start = nil, nil
	return inner
}

// Random returns a source that depends only on the user's seed and the stream.
func (f *Fit) Random(stream int) *rand.Rand {
	const scatter = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG((f.Model.Monitor.Seed+1)*scatter, uint64(stream+1)*scatter>>1))
}

// Normals draws n standard normal values from a stream.
func (f *Fit) Normals(n, stream int) []float64 {
	v, random := make([]float64, n), f.Random(stream)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

// Direction draws a point to which each free column of m adds about as much.
func (f *Fit) Direction(m *objective.Model, stream int) []float64 {
	x := f.Normals(m.A.Len(), stream)
	m.Diagonal(nil).Unwhiten(x, x)
	return x
}

// Tol is the user's tolerance.
func (f *Fit) Tol() float64 { return f.Model.Monitor.Tol }

// Stopped reports whether a limit has ended the work.
func (f *Fit) Stopped() bool { return f.Model.Monitor.Stopped() != "" }
