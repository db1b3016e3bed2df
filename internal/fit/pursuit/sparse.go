package pursuit

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/engine/subspace"
	"github.com/anchored/anchored/internal/model/problem"
)

// Sparse holds the unknowns that are zero outside Count of their Groups. A group
// is Span consecutive columns of the design, and Size reals of the unknown.
type Sparse struct{ Count, Groups, Span, Size int }

// SparseEntries returns the set in which count columns of the design matter.
func SparseEntries(a *design.Design, count int) Sparse {
	_, cols := a.Operator().Dims()
	return Sparse{count, cols, 1, a.Len() / cols}
}

// Order implements Set.
func (p Sparse) Order() int { return p.Count }

// Resize implements Set.
func (p Sparse) Resize(order int) Set {
	const fewestReals = 6
	p.Count = min(p.Groups, cmp.Or(order, max(1, fewestReals/p.Size)))
	return p
}

// Dimension implements Set.
func (p Sparse) Dimension() int { return p.Count * p.Size }

// Choices implements Set.
func (p Sparse) Choices() float64 {
	return combin.LogGeneralizedBinomial(float64(p.Groups), float64(p.Count))
}

// Trim implements Set.
func (p Sparse) Trim(x, squares []float64, share float64) Set {
	sizes := energies(x, squares, p.Size)
	least := share * share * floats.Sum(sizes)
	for g, size := range sizes {
		if size <= least {
			clear(x[g*p.Size:][:p.Size])
		}
	}
	p.Count = len(p.Support(x))
	return p
}

// Project keeps the groups that contribute most to A x.
func (p Sparse) Project(x, squares []float64) {
	sizes := energies(x, squares, p.Size)
	for _, g := range largest(sizes, p.Count) {
		sizes[g] = -1
	}
	for g, size := range sizes {
		if size >= 0 {
			clear(x[g*p.Size:][:p.Size])
		}
	}
}

// Support lists the groups in which x is not zero.
func (p Sparse) Support(x []float64) []int {
	var groups []int
	for i, c := range x {
		if c != 0 && (len(groups) == 0 || groups[len(groups)-1] != i/p.Size) {
			groups = append(groups, i/p.Size)
		}
	}
	return groups
}

// Space implements Set.
func (p Sparse) Space(m *subspace.Maker, x []float64) *subspace.Space {
	groups := p.Support(x)
	if len(groups) == 0 {
		return nil
	}
	return m.Columns(p.Columns(groups), x)
}

// Columns lists the columns of the design in some groups.
func (p Sparse) Columns(groups []int) []int {
	columns := make([]int, 0, len(groups)*p.Span)
	for _, g := range groups {
		for j := range p.Span {
			columns = append(columns, g*p.Span+j)
		}
	}
	return columns
}

// advance is a step of subspace pursuit: it admits the groups that pull hardest,
// steps on them and the old ones, keeps the best, and steps again.
func (p Sparse) advance(s *search, x []float64) {
	s.evaluate(s.A, s.gradient, x)
	if groups := p.widen(&s.Equations, x, s.gradient, (p.Count+1)/2); groups != nil {
		wider := s.maker.Columns(p.Columns(groups), x)
		s.step(wider)
		wider.Expand(x, wider.Coordinates)
		p.Project(x, s.squares)
	}
	if space := p.Space(&s.maker, x); space != nil {
		s.step(space)
		space.Expand(x, space.Coordinates)
	}
}

// widen returns the support of x with the groups that pull hardest: enough to
// fill it, and at least guests. It returns nil if no group is left.
func (p Sparse) widen(e *problem.Equations, x, gradient []float64, guests int) []int {
	support, pulls, squares := p.Support(x), make([]float64, p.Groups), e.A.ColumnSquares()
	for i, g := range gradient {
		if squares[i] > 0 && (g < 0 || !e.NonNeg || i < e.Exempt()) && !e.IsFixed(i) {
			pulls[i/p.Size] += g * g / squares[i]
		}
	}
	for _, g := range support {
		pulls[g] = -1
	}
	if guests = min(p.Groups-len(support), max(p.Count-len(support), guests)); guests == 0 {
		return nil
	}
	if support = append(support, largest(pulls, guests)...); e.Intercept {
		slices.Sort(support) // a space knows the intercept by its place
	}
	return support
}

// largest returns the places of the k largest values, largest first.
func largest(values []float64, k int) []int {
	order := func(a, b int) int { return cmp.Or(cmp.Compare(values[b], values[a]), a-b) }
	// Sorting a short list whenever it doubles makes this linear in the values.
	var top []int
	bar := -1
	for i := range values {
		if bar >= 0 && !(values[i] > values[bar]) {
			continue
		}
		if top = append(top, i); len(top) >= 2*k {
			slices.SortFunc(top, order)
			top, bar = top[:k], top[k-1]
		}
	}
	slices.SortFunc(top, order)
	return top[:min(k, len(top))]
}

func sumRuns(values []float64, size int) []float64 {
	sums := make([]float64, len(values)/size)
	for i, v := range values {
		sums[i/size] += v
	}
	return sums
}
