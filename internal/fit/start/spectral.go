package start

import (
	"math"
	"slices"
	"sync"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/convex/reanchor"
	"github.com/anchored/anchored/internal/fit/descent"
	"github.com/anchored/anchored/internal/fit/noise"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/search"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/model/problem"
)

// retrieval is the search of phase retrieval. It works on the amplitudes, with rows
// scaled to equal length.
type retrieval struct {
	*state.Fit
	amplitudes *objective.Model
	// first is the anchor, at the scale of the observations.
	first *state.Candidate
	// splitting factors the design, which the direct descent spares.
	splitting func() *reanchor.Splitting
	// ceilings holds, for each candidate, an amplitude that only outliers exceed.
	ceilings map[*state.Candidate]float64
	// hints are those of the design, which every candidate shares.
	hints state.Descent
}

// Spectral is the plan for a radial link. The cheapest starter goes first.
func Spectral(f *state.Fit) (search.Plan, error) {
	m, err := search.Convex(f, f.Model)
	if err != nil {
		return search.Plan{}, err
	}
	if scaling := problem.Equilibrate(m.A); scaling.Balanced && (m.Weights == nil || !f.ConvexOnly) {
		m.Weights = make([]float64, len(scaling.RowStep))
		typical := m.Sum(func(i int, _ float64) float64 { return scaling.RowStep[i] }) / m.Count()
		for i, square := range scaling.RowStep {
			m.Weights[i] = typical / square
		}
	}
	r := &retrieval{Fit: f, amplitudes: m, ceilings: map[*state.Candidate]float64{}, hints: state.Descent{Minimize: descent.Minimize}}
	r.splitting = sync.OnceValue(func() *reanchor.Splitting { return reanchor.New(m) })
	starters := []search.Starter{r.direct, search.Once(r.anchored), r.passed(), r.reflected}
	if f.ConvexOnly {
		starters = []search.Starter{r.roundsAlone}
	}
	return search.Plan{Starters: starters, Conclude: r.conclude}, r.anchor()
}

// anchor sets the first point.
func (r *retrieval) anchor() (err error) {
	m := r.amplitudes
	if r.HasGuess() {
		r.first, err = Guess(r.Fit, m)
		return err
	}
	r.first = state.NewCandidate(m, nil)
	coarse := r.coarse()
	r.Stage(state.AnchorStage, false, r.first.X, func() objective.Outcome { return r.spectral(coarse, r.first.X) })
	faceConstraints(r.first)
	return nil
}

// coarse returns the amplitudes with the design in as few bits as the start and the descent can bear.
func (r *retrieval) coarse() *objective.Model {
	m := r.amplitudes.With(r.amplitudes.Loss)
	if rough := m.Equations; r.hints.Rounded == nil && m.Weights == nil && !r.ConvexOnly && !objective.CheapToFactor(m.A) {
		// Correlated columns would magnify the rounding.
		if rough.A = m.A.Rough(); rough.A != m.A && !anchor.NeedsWhitening(&rough) {
			r.hints.Rounded, r.hints.Halved = rough.A, true
		}
	}
	if r.hints.Rounded == nil {
		r.hints.Rounded = m.A.Coarse()
	}
	m.A = r.hints.Rounded
	return m
}

// spectral sets x to the top eigenvector of the reweighted Hessian. That is blind
// to an x along which all rows agree, as they do in a design that is far from
// centred, so the design's leading direction is tried too.
func (r *retrieval) spectral(m *objective.Model, x []float64) objective.Outcome {
	const powerSteps = 3
	tol := 0.01
	if !r.ConvexOnly && !objective.CheapToFactor(m.A) && m.Count() >= 3*float64(m.Free()) {
		tol = 0.1 // with so many equations a pass gains more in the descent
	}
	copy(x, anchor.SpectralWithin(m.Monitor, &m.Equations, tol))
	if anchor.NewWhitener(&m.Equations).Full() {
		leading, columns := r.Direction(m, 0), m.Diagonal(nil)
		for range powerSteps {
			m.A.Pass(leading, nil, slices.Clone(leading), nil)
			columns.Precondition(leading, leading)
		}
		if absolute := m.With(loss.Loss{Kind: loss.Laplace}); rescale(absolute, leading) < absolute.Value(x) {
			copy(x, leading)
		}
	}
	return anchorOutcome(m, x)
}

// direct runs L-BFGS from the anchor, where factoring the design would cost more
// than that. Unless the fit is too good for a failed search, a random start follows.
func (r *retrieval) direct(try int, best *state.Candidate) (*state.Candidate, error) {
	const patience, coarsest, roughly = 150, 1e-7, 0.03
	if try > 1 || objective.CheapToFactor(r.Model.A) || len(r.Model.Terms) > 0 {
		return nil, nil
	}
	m, c := r.coarse(), r.first.Clone()
	if best != nil {
		c.X = r.Direction(m, 1)
		rescale(m, c.X)
	}
	options := descent.Options{Stage: state.DescentStage, MaxIter: patience, Tol: roughly, Enough: max(c.Enough(), coarsest)}
	if white := anchor.NewWhitener(&m.Equations); white.Full() {
		r.hints.Correlated = true
		options.Metric = objective.Preconditioner(func(v []float64) {
			white.WhitenGradient(v)
			white.Unwhiten(v)
		})
	}
	out := r.Stage(state.DescentStage, false, c.X, func() objective.Outcome {
		if r.hints.Halved {
			return descent.RoughLBFGS(m, r.Model.A, c.X, options)
		}
		return descent.LBFGS(m, c.X, options)
	})
	if c.Metric = options.Metric; out.Fits {
		c.Exact, c.Met = true, options.Enough < r.Tol()
		return c, nil
	}
	sample := noise.Sample(state.NewCandidate(m, c.X))
	c.Vote = vote(sample, noise.IsRounding(m, sample))
	r.assess(c, sample)
	if c.Anchored = noise.Explains(r.Fit, c, sample); c.Witnesses > 0 && !r.Stopped() && (!out.Converged || !c.Anchored) {
		return nil, nil // the rounds do better from the anchor than from here
	}
	return c, nil
}

// anchored runs the rounds from the anchor. Where it is cheap, even a good fit then gets one try at a better one.
func (r *retrieval) anchored() (*state.Candidate, error) {
	c := r.follow(r.first.Clone())
	if !c.Exact && c.Witnesses == 0 && objective.CheapToFactor(c.Model.A) && !r.Stopped() {
		steps, _ := r.budget(c)
		if next := r.reflect(c.Clone(), steps/10, relaxations[0], r.ceilings[c]); next.Exact || next.Misfit < c.Misfit {
			return next, nil
		}
	}
	return c, nil
}

// follow takes a point through the rounds to the minimum nearby.
func (r *retrieval) follow(c *state.Candidate) *state.Candidate {
	s := r.splitting()
	search.Rounds(r.Fit, s, c)
	if r.assess(c, settle(r.Fit, s, c)); len(s.Terms) == 0 && s.Weights == nil {
		c.Metric = s.Metric
	}
	return c
}

// roundsAlone runs the rounds from the anchor, and then from random points.
func (r *retrieval) roundsAlone(try int, best *state.Candidate) (*state.Candidate, error) {
	const tries = 3
	if try == tries || try > 0 && best.Witnesses == poll.Never {
		return nil, nil
	}
	c := r.first
	if try > 0 {
		c = randomPoint(r.Fit, r.splitting(), 2*try-1)
	}
	search.Rounds(r.Fit, r.splitting(), c)
	sample := noise.Sample(c)
	c.Vote = vote(sample, noise.IsRounding(c.Model, sample))
	r.assess(c, sample)
	return c, nil
}

// assess says how many witnesses a candidate needs.
func (r *retrieval) assess(c *state.Candidate, s *loss.Sample) {
	// With fewer spare equations than this, all starts may lead to one wrong answer.
	const spareShare, spareRows = 0.3, 3
	r.ceilings[c] = math.Inf(1)
	if s.Rows <= (1+spareShare)*s.Freedom+spareRows {
		c.Witnesses = poll.Never
	}
	if len(s.Y) == 0 {
		return
	}
	amplitudes := make([]float64, len(s.Y))
	for i, b := range s.Y {
		amplitudes[i] = math.Sqrt(s.Weight[i]) * b
	}
	slices.Sort(amplitudes)
	lower, upper := amplitudes[len(amplitudes)/4], amplitudes[len(amplitudes)*3/4]
	if upper > 0 && c.Model.A.HasRows() {
		r.ceilings[c] = 4 * upper
	}
	if c.Exact || s.Spread(noise.Squares) < trustedSpread(s.Rows, s.Freedom)*(upper-lower) {
		c.Witnesses = 0
	}
}

// trustedSpread is the residuals' spread, over the amplitudes' interquartile
// range, below which a fit is too good for a failed search. Such a search has
// about two choices for each equation, and spends them on the spare ones.
func trustedSpread(rows, freedom float64) float64 {
	const marginBits = 8
	if !(rows > freedom) {
		return 0
	}
	return 0.5 * math.Exp2(-(rows+marginBits)/(rows-freedom))
}

func (r *retrieval) conclude(best *state.Candidate, confirmed bool) error {
	r.hints.Metric = best.Metric
	best.Model, best.Descent, best.Guide = r.Model.With(noise.Squares), r.hints, r.first.Guide
	if best.Exact && !r.ConvexOnly {
		best.Model.Weights = r.amplitudes.Weights
	}
	switch {
	case confirmed:
	case r.ConvexOnly:
		best.Notef(verdict.DoubtUnlessMet, "rounds_stalled", "the rounds stalled with residuals as large as a failed search leaves: allow the steps that are not convex, or add equations")
	case best.Witnesses == poll.Never:
		best.Notef(verdict.DoubtUnlessMet, "too_few_spare", "the equations do not hold, and too few of them are spare to tell noise from a failed search: add equations or a prior")
	default:
		best.Notef(verdict.DoubtUnlessMet, "starts_disagree", "different starts end at different answers, with residuals as large as a failed search leaves: add equations or a prior, and check the model and the order of the rows")
	}
	return nil
}
