package evidence

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
)

// countedRows is the most rows that are searched for repeats.
const countedRows = 1 << 18

// ambiguity names a reason why a distant point may fit the equations as well as
// X does. The Jacobian's rank speaks only for the points nearby.
func (c *inquiry) ambiguity() verdict.Finding {
	m := c.Model
	if c.Undetermined || kernel.MaxAbs(c.X) == 0 && len(c.outliers) == 0 {
		return verdict.Finding{}
	}
	if c.Holds() {
		if found := c.chanceFit(); found.Text != "" {
			return found
		}
	}
	if found := c.uncheckedRows(); found.Text != "" {
		return found
	}
	switch {
	case c.Opaque && c.tangent != nil && !m.NonNeg && !c.Regularised && c.partCanBeMirrored():
		return independentGroups
	case c.Identified || !m.Link.Traits().Radial || c.determined <= 1 || m.HasCost() && !c.Holds():
	case c.conjugateFits():
		return conjugateFits
	case c.factor != nil && c.surplusIsImplied():
		return doubt("implied_equations", "the equations beyond the number of unknowns follow from the others, as with repeated rows or one oversampled Fourier transform, so other answers fit too: add independent equations")
	case !m.NonNeg && c.fallsApart():
		return independentGroups
	}
	return verdict.Finding{}
}

// chanceFit weighs the spare equations that hold against the number of ways in
// which the fit could have picked signs, pieces, outliers and supports. A spare
// equation holds by chance about as often as its relative residual is large.
func (c *inquiry) chanceFit() verdict.Finding {
	m := c.Model
	choices := c.choices + logChoose(c.rows, float64(len(c.outliers)))
	choices += logChoose(float64(m.Free()-c.Symmetries()), float64(c.determined))
	monotone := shape.SpanOf(m).Monotone
	if monotone && choices == 0 || c.determined <= 1 && choices == 0 && m.Link.Traits().Radial {
		return verdict.Finding{}
	}
	outweigh := func(rows, values float64) bool {
		pieces := 0.0
		if !monotone {
			pieces = min(rows, 4*float64(c.determined)) * math.Log(float64(1+m.A.Units()))
		}
		evidence := -math.Log(10 * max(c.Residual, 1e-14))
		if values < 0.9*rows {
			evidence = min(evidence, math.Log(max(values, 1))) // on a lattice coincidences are common
		}
		return (rows-float64(c.determined))*evidence > choices+pieces+verdict.ChanceMargin
	}
	// The rows' own lengths tell most of them apart, and take no pass. A few spare rows mostly suffice.
	const few = 64
	squares, enough := m.A.RowSquares(), c.determined*5/4+few
	if squares != nil && c.whole == c.Candidate && !slices.Contains(c.Held(), true) && outweigh(c.distinctRows(squares, enough)) {
		return verdict.Finding{}
	}
	rows, values := c.distinctRows(c.squaresAtRandom(), m.A.TotalRows())
	if outweigh(rows, values) {
		return verdict.Finding{}
	}
	return verdict.Findingf(verdict.Doubt, "chance_fit", "the equations hold, but %.0f distinct ones for %d real unknowns are so few that a wrong answer could meet them too: add equations, or a prior", rows, c.determined)
}

func logChoose(n, k float64) float64 {
	if k <= 0 || k >= n {
		return 0
	}
	all, _ := math.Lgamma(n + 1)
	chosen, _ := math.Lgamma(k + 1)
	others, _ := math.Lgamma(n - k + 1)
	return all - chosen - others
}

// distinctRows counts, perhaps too low, the informative inliers among the first rows that are no
// multiples of each other, and their distinct observations. Multiples have the
// same ratio of their length at X to any other measure of their length, of which
// the squares are given.
func (c *inquiry) distinctRows(squares []float64, first int) (rows, values float64) {
	m := c.tangent
	if m == nil {
		m = c.tangentModel()
	}
	if m.A.TotalRows() > countedRows {
		return c.inliers, c.inliers
	}
	var keys, observed []float64
	degree := m.Link.Traits().Degree
	for i, y := range m.Y[:min(max(first-m.A.FirstRow(), 0), len(m.Y))] {
		if ratio := math.Sqrt(squares[i]); m.Weight(i) > 0 && ratio > 0 {
			if degree > 0 && c.means[i] != 0 {
				ratio /= math.Pow(math.Abs(c.means[i]), 1/degree)
			}
			keys, observed = append(keys, ratio), append(observed, y-m.Centre)
		}
	}
	return countDistinct(m.A.Gather(keys)), countDistinct(m.A.Gather(observed))
}

// squaresAtRandom returns the squared length of each local block at a random point,
// or nil if there are too many to count.
func (c *inquiry) squaresAtRandom() []float64 {
	if c.Model.A.TotalRows() > countedRows {
		return nil
	}
	// Rows that agree only on the chosen columns are distinct: that they agree is the coincidence.
	m, w := c.whole.Model.With(c.Model.Loss), c.whole.Model.A.Width()
	m.Fixed = c.whole.Held()
	squares := make([]float64, len(m.Y))
	m.A.Pass(nil, nil, c.fit.Direction(m, -2), func(lo, hi int, z, _ []float64) {
		for i := range hi - lo {
			squares[lo+i] = kernel.Dot(z[i*w:][:w], z[i*w:])
		}
	})
	return squares
}

func countDistinct(values []float64) float64 {
	slices.Sort(values)
	return float64(len(slices.CompactFunc(values, func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(a) })))
}

// conjugateFits reports whether the conjugate of X is another answer.
func (c *inquiry) conjugateFits() bool {
	if !c.Turns() {
		return false
	}
	conjugate := conjugated(c.X)
	if cmplx.Abs(state.Inner(conjugate, c.X, true)) > (1-1e-9)*kernel.Dot(conjugate, conjugate) {
		return false
	}
	if rough := c.tangent.With(c.tangent.Loss); c.Rounded != nil && c.Holds() {
		// Rounding explains a residual of 1e-3 at the most.
		const beyondRounding = 0.01
		if rough.A = c.Rounded; rough.Gradient(nil, nil, conjugate).Relative() > max(beyondRounding, 20*c.Tol) {
			return false
		}
	}
	totals := c.tangent.Gradient(nil, nil, conjugate)
	return totals.Loss <= 100*c.Tol*c.Tol*totals.Energy || !c.Holds() && totals.Loss <= (1+1e-6)*c.tangent.Value(c.X)
}

// surplusIsImplied reports whether the intensities of a random point lie in the
// tangent space of the intensities at X. Then all intensities lie in a space no
// larger than the unknown's, and the spare equations test nothing.
func (c *inquiry) surplusIsImplied() bool {
	m, x, w := c.tangent, c.X, c.Model.A.Width()
	z, other := make([]float64, len(m.Y)*w), make([]float64, len(m.Y)*w)
	m.A.Apply(z, x)
	m.A.Apply(other, c.fit.Direction(m, -3))
	// Each row of J is z_m, and has the weight that the factor gave it.
	blocks, targets := make([]float64, len(m.Y)*w*w), make([]float64, len(m.Y))
	m.Gradient(nil, blocks, x)
	weight := func(i int) (sum float64) {
		squares := kernel.Dot(z[i*w:][:w], z[i*w:])
		for k := 0; k < w && squares > 0; k++ {
			sum += blocks[(i*w+k)*w+k] / squares
		}
		return sum
	}
	for i := range targets {
		targets[i] = kernel.Dot(other[i*w:][:w], other[i*w:])
	}
	step, force, left := make([]float64, len(x)), make([]float64, len(x)), make([]float64, 2)
	for range 3 {
		m.A.Pass(force, left, step, func(lo, hi int, fitted, sums []float64) {
			for i := lo; i < hi; i++ {
				block := fitted[(i-lo)*w:][:w]
				r := targets[i] - kernel.Dot(block, z[i*w:])
				if weight(i) > 0 {
					sums[0] += r * r
					sums[1] += targets[i] * targets[i]
				}
				copy(block, z[i*w:])
				kernel.Scale(block, weight(i)*r)
			}
		})
		c.factor.Solve(force, force, make([]float64, len(x)))
		kernel.Axpy(step, 1, force)
	}
	return left[0] < 1e-10*left[1]
}

// fallsApart reports whether the rows split into groups whose spans are
// independent. The projection on the design's range then never carries a vector
// from one group to another. For a complex unknown the Jacobian has shown that already.
func (c *inquiry) fallsApart() bool {
	if c.Turns() {
		return false
	}
	m, w := c.tangent, c.Model.A.Width()
	metric := m.Diagonal(nil)
	if c.factor != nil {
		metric = m.Whitening(nil)
	}
	reached, x := c.seedRow(m), make([]float64, m.A.Len())
	sums := make([]float64, 3)
	for round, before := uint64(0), -1.0; sums[0] > before && m.Monitor.Alive(); round++ {
		before = sums[0]
		m.A.Pass(x, nil, nil, func(lo, _ int, u, _ []float64) {
			for i := range u {
				u[i] = 0
				if row := lo + i/w; reached[row] {
					u[i] = math.Sqrt(m.Weight(row)) * math.Sin(float64((m.A.FirstRow()+lo)*w+i)*1.618+float64(round)+1)
				}
			}
		})
		metric.Precondition(x, x)
		m.A.Pass(nil, sums, x, func(lo, hi int, z, sums []float64) {
			for i := lo; i < hi; i++ {
				if m.Weight(i) == 0 || c.means[i] <= c.floorOfMeans() {
					continue
				}
				reached[i] = reached[i] || math.Sqrt(m.Weight(i))*kernel.Norm(z[(i-lo)*w:][:w]) > 1e-8
				if reached[i] {
					sums[0]++
				} else {
					sums[1]++
				}
			}
		})
		if sums[1] == 0 {
			return false
		}
	}
	return sums[1] > 0
}

// floorOfMeans is a mean so small that its row has no sign to choose.
func (c *inquiry) floorOfMeans() float64 { return 1e-14 * math.Sqrt(c.signal/c.inliers) }

// seedRow marks the informative row with the largest mean.
func (c *inquiry) seedRow(m *objective.Model) []bool {
	largest, row := []float64{math.Inf(-1)}, -1
	for i, mean := range c.means {
		if m.Weight(i) > 0 && mean > largest[0] {
			largest[0], row = mean, i
		}
	}
	local := largest[0]
	m.A.Max(largest)
	first := []float64{math.Inf(-1)}
	if row >= 0 && local == largest[0] {
		first[0] = -float64(m.A.FirstRow() + row)
	}
	m.A.Max(first)
	reached := make([]bool, len(m.Y))
	if i := int(-first[0]) - m.A.FirstRow(); i >= 0 && i < len(reached) {
		reached[i] = true
	}
	return reached
}

var independentGroups = doubt("independent_groups", "the equations fall into independent groups, each of which leaves its own sign or phase open: add equations that join them")

var conjugateFits = doubt("conjugate_fits", "the complex conjugate of the answer fits as well, because the design is real up to the phases of its rows: constrain the unknown to be real, or add complex rows")

func doubt(code, text string) verdict.Finding {
	return verdict.Finding{Effect: verdict.Doubt, Code: code, Text: text}
}

func conjugated(x []float64) []float64 {
	conjugate := slices.Clone(x)
	for i := 1; i < len(conjugate); i += 2 {
		conjugate[i] = -conjugate[i]
	}
	return conjugate
}
