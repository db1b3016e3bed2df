// Package fit is the pipeline that takes equations to their best estimate and a
// verdict on it.
//
// A Route suits one family of problems. It composes its work from the steps of
// a Job, which all routes share: Stage, Reanchor, Finish and, last, Judge.
package fit

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/refine"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
)

// Options are the user's choices.
type Options struct {
	Noise loss.Kind
	// Anchor, if not nil, builds the first anchor in place of the route's own.
	Anchor func() ([]float64, error)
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
}

// Route is a way through the pipeline.
type Route struct {
	// Priority settles which of several routes that apply is taken: the highest.
	// This package's own have 0 or less.
	Priority int
	Applies  func(*Job) bool
	Run      func(*Job) (*Result, error)
}

var routes []Route

// Register adds a route. Call it from an init function.
func Register(r Route) {
	routes = append(routes, r)
	slices.SortStableFunc(routes, func(a, b Route) int { return b.Priority - a.Priority })
}

// Job is one fit in progress.
type Job struct {
	Options
	// Model has the user's link and observations, not transformed. Finish sets
	// its loss. A route may change any of it.
	Model *refine.Model
	// X is the estimate so far. It starts at 0.
	X []float64
	// Minimize is the descent that Finish runs under each loss that it tries.
	// It starts as refine.Minimize.
	Minimize func(*refine.Model, []float64, refine.Options) refine.Outcome
	// Metric preconditions L-BFGS. It may be nil.
	Metric *refine.Metric
	// KeepPenalty stops Finish from setting Model.Penalty by the residuals.
	KeepPenalty bool
	// Converged says that X is a minimum. Reanchor and Finish set it.
	Converged bool

	// Freedom is the number of reals that the data must determine, not counting
	// symmetries. Zero means those of X that are not fixed, less Symmetry.
	Freedom int
	// Symmetry is the dimension of the model's continuous symmetry. The global
	// phase of a complex unknown is counted already.
	Symmetry int
	// Choices is the logarithm of the number of structures, such as supports,
	// among which the route chose. An exact verdict must outweigh it.
	Choices float64
	// Identified spares Judge its tests of the Jacobian's rank and of discrete
	// ambiguities, where the route has made its own.
	Identified bool
	// NotExact, if not empty, says why the verdict is at best plausible.
	NotExact string
	// Doubt, if not empty, makes a fit that is not exact doubtful. It says why,
	// and what to try.
	Doubt string

	// guide is the user's anchor, whose phase the answer takes.
	guide []float64
	// rounded is the design in fewer bits, if Start has made that copy, and halved
	// is set if they are 16.
	rounded *design.Design
	halved  bool
	// met is set if Start has met every equation, which leaves no loss to choose.
	met bool
	// correlated is set if the design is known to be far from isotropic.
	correlated bool
	// rough loosens the descents, while a search only compares starts.
	rough bool
	*record
}

// record is what the jobs of one fit have to report.
type record struct {
	stages   []Stage
	warnings []string
	journal  journal
}

// NewJob starts a fit of the equations.
func NewJob(e *problem.Equations, m *monitor.Monitor, o Options) *Job {
	j := &Job{Options: o, Model: &refine.Model{Monitor: m}, record: new(record)}
	m.Load(journalKey, &j.journal.Entries)
	return j.On(e, nil)
}

// On returns a job on other equations, from x or from 0 if that is nil. It adds
// to j's stages and warnings.
func (j *Job) On(e *problem.Equations, x []float64) *Job {
	if x == nil {
		x = make([]float64, e.A.Len())
	}
	m := &refine.Model{Equations: *e, Loss: loss.Loss{Kind: loss.Gaussian}, Monitor: j.Model.Monitor}
	return &Job{Options: j.Options, Model: m, X: x, Minimize: refine.Minimize, record: j.record}
}

// Run takes the route that suits the job.
func (j *Job) Run() (*Result, error) {
	if err := j.checkNoise(); err != nil {
		return nil, err
	}
	route := routes[slices.IndexFunc(routes, func(r Route) bool { return r.Applies(j) })]
	result, err := route.Run(j)
	if err != nil {
		return nil, err
	}
	return result, j.Model.Monitor.Err()
}

// Warnf adds a warning to the result, unless it is there already.
func (j *Job) Warnf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(j.warnings, text) {
		j.warnings = append(j.warnings, text)
	}
}

// Random returns a source that depends only on the user's seed and the stream.
func (j *Job) Random(stream int) *rand.Rand {
	const scatter = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG((j.Model.Monitor.Seed+1)*scatter, uint64(stream+1)*scatter>>1))
}

func (j *Job) tol() float64 { return j.Model.Monitor.Tol }

func (j *Job) stopped() bool { return j.Model.Monitor.Stopped() != "" }
