// Package pursuit searches for a sparse or low-rank x that fits the equations,
// and holds the anchors of section 3.1. Nothing here is convex.
package pursuit

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/fit/poll"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Found is the best point of a search.
type Found struct {
	X []float64
	// Misfit is the mean residual over the size of the observations, each capped at 1.
	Misfit float64
	// Fits is set if most equations hold to rounding error.
	Fits bool
	// Trusted is set if the fit is too good for chance, and other starts confirm it.
	Trusted bool
	// Starts counts the attempts.
	Starts int
}

type search struct {
	*stepper
	Found
	votes     poll.Poll
	set       Set
	leads     Leads
	maker     subspace.Maker
	rng       *rand.Rand
	squares   []float64
	gradient  []float64
	hessian   *hessian
	diagonal  []float64 // the Hessian's, by groups
	lastWidth float64
}

const (
	// A search makes at most mostStarts attempts, and begins none once it has
	// read mostWork entries of the design, unless it has made fewer than fewestStarts.
	fewestStarts, mostStarts = 8, 300
	mostWork                 = 3e9
	// It also ends once the fit has made mostPasses. An easy problem needs no more than easyStarts.
	mostPasses, easyStarts = 7500, 6
	// An attempt ends after idleSteps steps without a gain, or after mostSteps.
	idleSteps, mostSteps = 3, 100
	// Below a misfit of convincing, two attempts that agree end the search. No
	// wrong answer to noiseless data comes near it.
	convincing = 0.15
)

// Leads gives further starts that are dearer and likelier than the
// set's own, and then nil. One follows every two of those, once the first few have failed.
type Leads func() []float64

// StageName is the name of the search in reports.
const StageName = "structured search"

// Search looks for the member of set that best fits the equations, whose link
// must be convex. It begins at first, if that is not nil. limit, if positive,
// caps the attempts.
func Search(m *monitor.Monitor, e *problem.Equations, set Set, first []float64, limit int, leads Leads) Found {
	s := newSearch(m, e)
	s.leads = leads
	return s.run(set, first, limit)
}

func newSearch(m *monitor.Monitor, e *problem.Equations) *search {
	return &search{
		stepper: newStepper(m, e), maker: subspace.Maker{A: e.A, Fixed: e.Fixed},
		rng: rand.New(rand.NewPCG(m.Seed, 31)), squares: e.A.ColumnSquares(), gradient: make([]float64, e.A.Len()),
	}
}

func (s *search) run(set Set, first []float64, limit int) Found {
	s.set, s.hessian, s.diagonal, s.votes = set, nil, nil, poll.Poll{}
	s.Found = Found{X: make([]float64, s.A.Len()), Misfit: math.Inf(1)}
	if limit <= 0 {
		limit = mostStarts
	}
	if first != nil {
		s.attempt(slices.Clone(first))
	}
	work := 0.0
	for k := 0; s.Starts < limit && !s.votes.Confirmed() && s.Monitor.Alive() && (work < mostWork && s.A.Passes() < mostPasses || k < fewestStarts); k++ {
		start := set.start(s, k)
		if s.Monitor.Stopped() != "" {
			break // a start that was cut short is not worth an attempt
		}
		work += float64(s.attempt(start)) * s.stepCost()
		if s.leads == nil || k < easyStarts || k%2 == 1 || s.votes.Confirmed() {
			continue
		}
		if x := s.leads(); x != nil {
			s.attempt(x)
		}
	}
	s.Trusted = s.Fits || (s.votes.Repeated() && s.beatsChance(s.Misfit))
	return s.Found
}

// evidence is how much better, in nats, a point with that misfit fits than the set could
// fit observations that have nothing to do with the design.
func (s *search) evidence(misfit float64) float64 {
	return (s.count-float64(s.set.Dimension()))*math.Log(s.baseline/misfit) - cost(s.set)
}

// beatsChance weighs the evidence. A link with several branches can also choose
// one for each row, which lifts wrong answers to an evidence of about 0, give or
// take half the root of the number of rows.
func (s *search) beatsChance(misfit float64) bool {
	if anchor.IsMonotone(&s.Equations) {
		return s.evidence(misfit) > 0
	}
	return s.evidence(misfit) > 2*math.Sqrt(s.count)
}

// stepCost is about the entries that a step reads.
func (s *search) stepCost() float64 {
	rows := float64(s.A.TotalRows() * s.A.Width())
	if !subspace.IsDense(s.A) {
		return 4000 * (rows + float64(s.A.Len()))
	}
	dimension := float64(s.set.Dimension())
	return rows * (float64(s.A.Len()) + dimension*dimension/2)
}

func (s *search) witnesses(misfit float64) int {
	switch {
	case misfit < convincing || anchor.IsMonotone(&s.Equations):
		return 1
	case s.beatsChance(misfit):
		return poll.Many
	}
	return poll.Never
}

// attempt descends from x, and keeps what it finds if that is the best so far.
// It returns the number of steps.
func (s *search) attempt(x []float64) (steps int) {
	s.Starts++
	s.reset()
	s.ZeroFixed(x)
	s.set.Project(x, s.squares)
	best, least, fits := slices.Clone(x), math.Inf(1), false
	for idle := 0; idle < idleSteps && steps < mostSteps && !fits && s.Monitor.Tick(StageName, min(least, s.Misfit)); steps++ {
		s.set.advance(s, x)
		s.tighten()
		// Gross errors leave a floor under the misfit, but not under the width.
		closing := s.width < 1e-2*s.typical && s.misfit < least
		if idle++; s.misfit < 0.99*least || (closing && s.width < 0.9*s.lastWidth) {
			idle = 0
		}
		if s.lastWidth, fits = s.width, s.fits(); s.misfit < least || fits {
			least = s.misfit
			copy(best, x)
		}
	}
	same := math.Abs(least-s.Misfit) <= 0.1*least && s.alike(best, s.X)
	vote := poll.Vote{Misfit: least, Exact: fits, Witnesses: s.witnesses(least)}
	if fits && least > rounding && s.count-float64(s.set.Dimension()) < verdict.AmpleSpare {
		// Most of so few rows may hold by a coincidence, while another member meets them all.
		vote.Exact, vote.Witnesses = false, poll.Never
	}
	if s.votes.Add(vote, same) {
		s.X, s.Misfit, s.Fits = best, least, fits
	}
	return steps
}

// alike reports whether two points have about the same magnitudes, which no
// symmetry of a link changes.
func (s *search) alike(a, b []float64) bool {
	_, cols := s.A.Operator().Dims()
	first, second := energies(a, s.squares, len(a)/cols), energies(b, s.squares, len(a)/cols)
	var apart, total float64
	for j := range first {
		apart += first[j] + second[j] - 2*math.Sqrt(first[j]*second[j])
		total += first[j]
	}
	return apart <= 0.1*total
}

// energies returns the share of |A x|^2 that each run of size reals would
// have alone or, without the columns' squares, its squared length.
func energies(x, squares []float64, size int) []float64 {
	sums := make([]float64, len(x)/size)
	for i, c := range x {
		switch {
		case c == 0:
		case squares == nil:
			sums[i/size] += c * c
		default:
			sums[i/size] += c * c * squares[i]
		}
	}
	return sums
}

// random returns a point without structure.
func (s *search) random() []float64 {
	x := make([]float64, s.A.Len())
	for i, square := range s.squares {
		if square > 0 {
			x[i] = s.rng.NormFloat64() / math.Sqrt(square)
		}
	}
	return x
}

// weightedHessian is built when the first start needs it.
func (s *search) weightedHessian() *hessian {
	if s.hessian == nil {
		s.hessian = newHessian(&s.Equations, s.set.Dimension())
	}
	return s.hessian
}

// scaled gives a direction the length and sign that fit the observations best.
func (s *search) scaled(x []float64) []float64 {
	s.ZeroFixed(x)
	if s.NonNeg {
		if floats.Sum(x) < 0 {
			floats.Scale(-1, x)
		}
		for i, c := range x {
			x[i] = max(c, 0)
		}
	}
	if kernel.MaxAbs(x) > 0 && s.Monitor.Stopped() == "" {
		anchor.BestMultiple(&s.Equations, x)
	}
	return x
}
