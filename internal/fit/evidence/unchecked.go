package evidence

import (
	"math"
	"slices"

	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
	"github.com/anchored/anchored/internal/num/disjoint"
	"github.com/anchored/anchored/internal/num/kernel"
)

// unseenEntry looks for a column that no responding row involves, where fewer entries
// are in use than the user has said. One of the others might be there.
func unseenEntry(f *state.Fit, c *state.Candidate, inUse int) verdict.Finding {
	m := c.Model
	if inUse >= f.Sparsity || !m.A.HasRows() {
		return verdict.Finding{}
	}
	response := make([]float64, len(c.X))
	m.Curvature(c.X)(response, f.Direction(m, -5))
	for i, value := range response {
		if value == 0 && !m.IsFixed(i) {
			return doubt("unseen_entry", "fewer entries are in use than the sparsity allows, and some columns are in no equation that responds, so one could be missed: add equations")
		}
	}
	return verdict.Finding{}
}

// partCanBeMirrored reports whether an oracle's unknowns fall into groups that share
// no equation, and one of them fits as well with the other sign.
func (c *inquiry) partCanBeMirrored() bool {
	m, n := c.tangent, len(c.X)
	at, groups := m.Oracle.At(c.X), disjoint.New(n)
	for i := range m.Y {
		first := slices.IndexFunc(at.Slope(i), func(slope float64) bool { return slope != 0 })
		for j, slope := range at.Slope(i) {
			if slope != 0 && m.Weight(i) > 0 {
				groups.Join(j, first)
			}
		}
	}
	defer m.Oracle.At(c.X)
	own := m.Gradient(nil, nil, c.X)
	for part := range n {
		mirrored, members := slices.Clone(c.X), 0
		for j := range mirrored {
			if groups.Root(j) == part {
				mirrored[j] = -mirrored[j]
				members++
			}
		}
		if 0 < members && members < n && c.fit.Distance(c.Candidate, mirrored) > c.Tol && m.Value(mirrored) <= (1+c.Tol)*own.Loss+c.Tol*c.Tol*own.Energy {
			return true
		}
	}
	return false
}

// uncheckedRows looks for equations that alone fix some direction of x. No other can
// then tell whether such a row has taken the right sign, piece of the link or entry.
func (c *inquiry) uncheckedRows() verdict.Finding {
	// With fewer rows than this for each unknown, those of a design on a lattice can leave one of them unchecked.
	const fewRows = 4
	m, few := c.Model, c.Holds() && c.inliers < fewRows*float64(c.determined)
	if c.factor == nil || c.Regression || c.Regularised || c.inliers <= float64(c.determined) || !few && !c.mayHaveThinParts() {
		return verdict.Finding{}
	}
	if shape.SpanOf(m).Monotone && c.choices == 0 || m.Oracle != nil && len(c.outliers) == 0 && !few {
		return verdict.Finding{}
	}
	count := c.countUnchecked()
	if count == 0 {
		return verdict.Finding{}
	}
	return verdict.Findingf(verdict.Doubt, "unchecked_rows", "%.0f of the equations alone fix a part of the answer, which another value may then fit as well: add equations that involve the same unknowns", count)
}

// mayHaveThinParts reports whether some rows may not depend on some unknowns. It goes by the
// first rows, unless those that were kept are few enough to be special.
func (c *inquiry) mayHaveThinParts() bool {
	const firstRows = 16
	a := c.Model.A
	if a.Units() > 1 || !a.HasRows() || c.DropsMuch() {
		return a.HasRows()
	}
	row, zeros := make([]float64, a.Len()), false
	for i := range min(a.Rows(), max(firstRows-a.FirstRow(), 0)) {
		a.Row(row, i, 0)
		zeros = zeros || slices.Contains(row, 0)
	}
	return a.Any(zeros)
}

// countUnchecked fits the tangent to arbitrary targets. A row of leverage 1 meets its target whatever that is.
// Copies of a row take the same sign or piece, and so are no check on each other: they get one target.
func (c *inquiry) countUnchecked() float64 {
	const met, scramble = 1e-7, 1e3
	m, w := c.tangent, c.Model.A.Width()
	mean, roots, misses := m.Mean(), make([]float64, len(m.Y)*w), make([]float64, len(m.Y))
	force, step := make([]float64, len(c.X)), make([]float64, len(c.X))
	var probe []float64
	if !shape.SpanOf(m).Monotone {
		probe = make([]float64, len(m.Y)*w)
		m.A.Apply(probe, c.fit.Direction(m, -6))
	}
	m.Visit(force, make([]float64, w), c.X, func(lo, hi int, z, slope []float64) {
		for i := lo; i < hi; i++ {
			_, _, weight := m.Loss.At(mean(slope, z[(i-lo)*w:][:w]), m.Y[i])
			kernel.ScaleTo(roots[i*w:][:w], math.Sqrt(weight*m.Weight(i)), slope)
			misses[i] = c.sign(0, i) * (2 + math.Sin(float64(m.A.FirstRow()+i)))
			if root := roots[i*w:][:w]; probe != nil && kernel.Norm(root) > 0 {
				misses[i] = math.Sqrt(weight*m.Weight(i)) * (2 + math.Sin(scramble*kernel.Dot(root, probe[i*w:])/kernel.Norm(root)))
			}
			kernel.ScaleTo(z[(i-lo)*w:][:w], misses[i], roots[i*w:][:w])
		}
	})
	c.factor.Solve(step, force, make([]float64, len(force)))
	count := []float64{0}
	m.A.Pass(nil, count, step, func(lo, hi int, z, count []float64) {
		for i := lo; i < hi; i++ {
			// A mean of 0 has no sign to choose.
			if math.Abs(misses[i]-kernel.Dot(roots[i*w:][:w], z[(i-lo)*w:])) < met*math.Abs(misses[i]) && math.Abs(c.means[i]) > c.floorOfMeans() {
				count[0]++
			}
		}
	})
	return count[0]
}
