package link

import (
	"math"
	"slices"
	"sync"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Sum returns g(z) = sum_t weights[t] terms[t](z), the joint nonlinearity of the
// paper's Example 1.3. Every term sees the whole block z = X^T a, so the terms
// must agree on the number of units; a radial one, such as [Abs], fits any.
//
// A sum has no closed-form prox, so it is slower to solve than its terms are, and
// slowest where smooth terms are mixed with kinked ones.
func Sum(terms []Link, weights []float64) (Link, error) {
	if len(terms) != len(weights) {
		return nil, fault.Inputf("a sum of %d terms has %d weights: give one for each", len(terms), len(weights))
	}
	if err := checkWeights("weight", weights); err != nil {
		return nil, err
	}
	g := &sum{work: sync.Pool{New: func() any { return new(splitting) }}}
	for t, term := range terms {
		if term == nil {
			return nil, fault.Inputf("term %d of the sum is nil", t+1)
		}
		if weights[t] > 0 {
			g.terms, g.weights = append(g.terms, term), append(g.weights, weights[t])
			g.smooth = append(g.smooth, smoothForm(term))
		}
	}
	var err error
	if g.traits, err = commonTraits(g.terms); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(g.smooth, func(form expandable) bool { return form == nil }) {
		return smoothSum{g}, nil
	}
	return g, nil
}

func commonTraits(terms []Link) (Traits, error) {
	common := Traits{Name: "sum", Radial: true, Degree: terms[0].Traits().Degree}
	shapedBy := ""
	for _, term := range terms {
		traits := term.Traits()
		if traits.Degree != common.Degree {
			common.Degree = 0
		}
		common.Radial = common.Radial && traits.Radial
		if traits.Radial && traits.Units <= 1 && traits.Group <= 1 {
			continue
		}
		units, group := max(traits.Units, 1), max(traits.Group, 1)
		if shapedBy != "" && (units != common.Units || group != common.Group) {
			return common, fault.Inputf("%s takes blocks of %d x %d values and %s blocks of %d x %d, so they cannot be summed",
				shapedBy, common.Group, common.Units, traits.Name, group, units)
		}
		shapedBy, common.Units, common.Group = traits.Name, units, group
	}
	return common, nil
}

type sum struct {
	terms   []Link
	weights []float64
	// smooth holds nil for each term that has a kink, or no known Hessian.
	smooth []expandable
	traits Traits
	work   sync.Pool
}

func (g *sum) Traits() Traits { return g.traits }

func (g *sum) Value(z []float64) float64 {
	total := 0.0
	for t, term := range g.terms {
		total += g.weights[t] * term.Value(z)
	}
	return total
}

func (g *sum) Subgradient(dst, z []float64) {
	s := g.borrow(len(z))
	defer g.work.Put(s)
	clear(dst)
	for t, term := range g.terms {
		term.Subgradient(s.shifted, z)
		kernel.Axpy(dst, g.weights[t], s.shifted)
	}
}

func (g *sum) Prox(dst, v []float64, t float64) {
	s := g.borrow(len(v))
	defer g.work.Put(s)
	s.start(v, t)
	s.solve(v, t)
	copy(dst, s.z)
}

// Project takes Newton steps in the t of the prox, each from the last one's answer.
func (g *sum) Project(dst, v []float64, y float64) (t float64) {
	const widest = 1e3 // bounds the factor by which t moves
	s := g.borrow(len(v))
	defer g.work.Put(s)
	g.Subgradient(dst, v)
	above := g.Value(v) - y
	if t = above / squaredLength(dst); !(t > 0) || math.IsInf(t, 1) {
		t = 1
	}
	s.start(v, t)
	low, high, last := 0.0, math.Inf(1), math.Inf(1)
	for range 2 * maxLineSteps {
		s.solve(v, t)
		miss := g.Value(s.z) - y
		if miss > 0 {
			low = t
		} else {
			high = t
		}
		if math.Abs(miss) <= 10*rounding*(above+math.Abs(y)) || low >= (1-10*rounding)*high || t > farthest {
			break
		}
		next := min(t+miss/s.descent(v, t), widest*t)
		if !(next > low && next < high) || math.Abs(miss) > last/2 {
			next = min(max(math.Sqrt(low*high), t/widest), widest*t)
		}
		t, last = next, math.Abs(miss)
	}
	copy(dst, s.z)
	return t
}

// Conjugate climbs <slope, z> - g(z) by ever longer proximal steps. Once the terms'
// slopes add up to the given one, their conjugates add up to the answer.
func (g *sum) Conjugate(slope []float64) float64 {
	s := g.borrow(len(slope))
	defer g.work.Put(s)
	s.start(slope, 1)
	slack := slopeSlack * max(1, kernel.MaxAbs(slope))
	for t := 1.0; t < 1e13; t *= 30 {
		copy(s.centre, s.z)
		kernel.Axpy(s.centre, t, slope)
		s.solve(s.centre, t)
		if s.miss(slope) <= slack/100 {
			break
		}
	}
	if !(s.miss(slope) <= 2*slack) {
		return math.Inf(1)
	}
	total := 0.0
	for t, term := range g.terms {
		setScaled(s.shifted, s.slope(t), 1/g.weights[t])
		total += g.weights[t] * term.Conjugate(s.shifted)
	}
	return total
}

func (g *sum) borrow(width int) *splitting {
	s := g.work.Get().(*splitting)
	if len(s.z) != width {
		s.init(g, width)
	}
	return s
}
