package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/fit/shape"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/objective"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/linalg"
	"github.com/anchored/anchored/link"
)

// jacobian is what the model's derivative at X says about how well the data
// determine X.
type jacobian struct {
	// tangent is the model with only the rows and reals that count.
	tangent *objective.Model
	// factor is that of the Gauss-Newton matrix, or nil if it was not formed.
	factor *linalg.Factor
	// scatter is the trace of its inverse, if a probe has found that, and otherwise 0.
	scatter float64
}

// The passes that a probe may take, if a factor can follow it and if none can.
const briefProbe, longProbe = 60, 2000

func (c *inquiry) inspectJacobian() {
	c.inspect(c.tangentModel())
	if !c.Holds() || !c.Undetermined && c.Uncertainty <= c.Tol || len(c.Dependent) > 0 {
		return
	}
	if line := c.impliedLine(); line != nil {
		c.inspect(line)
		c.StdErr = nil // the noise level is that of y, not of z
	}
}

// impliedLine returns the linear equations that a strictly monotone mean implies,
// if X meets those too. Where the observations span many decades, the largest
// hide the others in the model's own Jacobian, but not in this one.
func (c *inquiry) impliedLine() *objective.Model {
	m, reach := c.Model, shape.SpanOf(c.Model)
	if !reach.Monotone || reach.Flat || m.IsLinear() {
		return nil
	}
	line, inverse := c.tangent.With(loss.Loss{Kind: loss.Gaussian}), shape.Inverse(m)
	line.Link, line.Wall, line.Y, line.Weights = link.Linear(), 0, make([]float64, len(m.Y)), make([]float64, len(m.Y))
	for i, y := range m.Y {
		if c.isInlier(&m.Equations, i) && y > reach.Low && y < reach.High {
			line.Y[i], line.Weights[i] = inverse(y), 1
		}
	}
	if totals := line.Gradient(nil, nil, c.X); !(totals.Loss <= c.Tol*c.Tol*totals.Energy) {
		return nil
	}
	return line
}

func (c *inquiry) inspect(tangent *objective.Model) {
	const modest = 256
	c.jacobian, c.Undetermined, c.Escapes, c.Uncertainty = jacobian{tangent: tangent}, false, false, 0
	a := c.Model.A
	switch {
	case c.Regularised && !c.Holds():
	case objective.CheapToFactor(a) || c.Opaque || objective.CanFactor(a) && (a.Len() <= modest || c.fit.WantsErrors() || c.Symmetry > 0 || a.Units() > 1):
		c.factorJacobian()
	case !objective.CanFactor(a):
		c.Undetermined = !c.probeJacobian(longProbe)
	case !c.probeJacobian(briefProbe):
		c.factorJacobian()
	}
}

// tangentModel leaves out the outliers and the reals held at zero. For exact data
// it also leaves out the rows that only bound z, and for a monotone link it
// weighs the others alike, since each gives its z.
func (c *inquiry) tangentModel() *objective.Model {
	m := c.Model.With(c.Model.Loss)
	if held := c.Held(); slices.Contains(held, true) {
		m.Fixed = held
	}
	m.Loss.Cap = 0
	if m.Loss.Kind == loss.Laplace {
		m.Loss.Kind = loss.Gaussian
	}
	bounds := c.Holds() && !m.Link.Traits().Radial
	if !bounds && len(c.outliers) == 0 && m.Kinds == nil {
		return m
	}
	reach, margin := shape.Unbounded, 10*math.Sqrt(c.misfit/c.inliers)
	if bounds {
		reach = shape.SpanOf(m)
	}
	m.Weights = make([]float64, len(m.Y))
	for i, y := range m.Y {
		if c.isInlier(&m.Equations, i) && y > reach.Low+margin && y < reach.High-margin {
			m.Weights[i] = c.Model.Weight(i)
		}
	}
	return m
}

// factorJacobian finds the rank, the standard errors and the collinear columns
// from the Gauss-Newton matrix.
func (c *inquiry) factorJacobian() {
	m, x := c.tangent, c.X
	n := len(x)
	gradient, gram := make([]float64, n), make([]float64, n*n)
	local := m.Derivatives(gradient, x)
	totals, blocks := local.Totals, local.Curvature
	if m.Link.Traits().Radial && kernel.MaxAbs(x) == 0 {
		blocks = nil // an amplitude of 0 fixes its whole block
	}
	m.A.Gram(gram, blocks)
	if m.A.Width() == 1 && m.Loss == c.Model.Loss && m.Kinds == nil && !c.Holds() {
		local.Gram, c.Local = gram, local // the tangent is the model itself
	}
	if c.Turns() {
		pinPhase(gram, x)
	}
	c.factor = linalg.NewFactor(gram, n, m.Fixed, m.A.Threads())
	if c.Undetermined = c.factor.Nullity() > c.Symmetry; c.Undetermined {
		c.findCollinear()
		return
	}
	step, variances := make([]float64, n), c.factor.InverseDiagonal()
	c.factor.Solve(step, gradient, make([]float64, n))
	var drift, scatter, size float64
	for i, square := range m.A.ColumnSquares() {
		drift += square * step[i] * step[i]
		scatter += square * variances[i]
		size += square * x[i] * x[i]
	}
	dispersion := 2 * totals.Loss / max(c.inliers-float64(c.determined), 1)
	gain := kernel.Dot(step, gradient)
	if step, x, variances = c.inUsersTerms(step, variances); drift+scatter*dispersion > 0 {
		plain := (kernel.Dot(step, step) + floats.Sum(variances)*dispersion) / kernel.Dot(x, x)
		c.Uncertainty = math.Sqrt(max((drift+scatter*dispersion)/size, plain))
	}
	if reach := shape.SpanOf(m); reach.Monotone && !reach.Flat && !math.IsInf(reach.Low, -1) && c.Model.Loss.Kind != loss.Laplace {
		// A long step that gains nothing leads toward a mean at the end of its range.
		c.Escapes = drift > 1e-2 && drift > 1e-8*size && gain < 1e-4*c.dispersion()
		c.escape = step
	}
	if c.Symmetry == 0 && !c.Escapes {
		c.standardErrors(variances)
	}
}

// pinPhase adds to the Gauss-Newton matrix a curvature along i x, where it has none.
func pinPhase(gram, x []float64) {
	n, turned, size := len(x), make([]float64, len(x)), 0.0
	for i := 0; i < n; i += 2 {
		scale := gram[i*n+i] + gram[(i+1)*n+i+1]
		turned[i], turned[i+1] = -scale*x[i+1], scale*x[i]
		size += scale * (x[i]*x[i] + x[i+1]*x[i+1])
	}
	for i := 0; i < n && size > 0; i++ {
		kernel.Axpy(gram[i*n:], turned[i]/size, turned[:i+1])
	}
}

// dispersion multiplies the inverse of the Gauss-Newton matrix to give the covariance.
func (c *inquiry) dispersion() float64 {
	switch kind := c.Model.Loss.Kind; {
	case c.countsAsTheyAre:
		return 1
	case kind == loss.Poisson || kind == loss.Binomial:
		return c.Level
	}
	return c.Level * c.Level
}

func (c *inquiry) standardErrors(variances []float64) {
	dispersion := c.dispersion()
	if math.IsNaN(dispersion) || c.Model.HasCost() {
		return
	}
	c.StdErr = variances
	for i, variance := range variances {
		c.StdErr[i] = math.Sqrt(dispersion * variance)
	}
}

// findCollinear looks for dependent columns in the design itself.
func (c *inquiry) findCollinear() {
	m := c.Model.With(c.Model.Loss)
	if m.Weights = nil; m.HasCost() {
		return
	}
	if factor := m.Whitening(nil).Factor(); factor != nil && factor.Nullity() > 0 {
		c.NameDependent(c.Candidate, factor.NullSpace())
	}
}

// inUsersTerms returns a step, X and the variances in the user's coordinates.
func (c *inquiry) inUsersTerms(step, variances []float64) (_, x, _ []float64) {
	if c.fit.Basis == nil {
		return step, c.X, variances
	}
	b := c.fit.Basis.With(c.Model.A.Units())
	x, row, white := make([]float64, len(c.X)), make([]float64, len(c.X)), make([]float64, c.factor.Rank())
	b.Point(x, c.X)
	b.Point(step, step)
	for i := range variances {
		clear(row)
		row[i] = 1
		b.Gradient(row, row)
		c.factor.Whiten(white, row)
		variances[i] = kernel.Dot(white, white)
	}
	return step, x, variances
}

// probeJacobian tests the rank without a matrix. It descends on |J v|^2 from a
// random v, which ends at 0 only if J has no null space, and reports whether it
// did. A null direction keeps a standard normal share of v.
func (c *inquiry) probeJacobian(maxPasses int) bool {
	m, x, remnant, turns := c.tangent, c.X, 1e-4, c.Turns()
	if turns {
		remnant = 0.02 // a complex design's null directions come in pairs
	}
	metric, random := m.Diagonal(nil), c.fit.Random(-1)
	v, phase := make([]float64, len(x)), make([]float64, len(x))
	for i, square := range m.A.ColumnSquares() {
		if !m.IsFixed(i) {
			v[i] = random.NormFloat64()
		}
		if turns {
			phase[i] = math.Sqrt(square) * x[i^1] * float64(2*(i&1)-1)
		}
	}
	kernel.Normalize(phase)
	kernel.Axpy(v, -kernel.Dot(phase, v), phase)
	rough, tol := m.With(m.Loss), 1e-12
	if c.Rounded != nil && maxPasses <= briefProbe {
		// Rounding gives a null direction some curvature, which the steps must not resolve.
		if rough.A = c.Rounded; c.Halved {
			tol = 3e-8
		}
	}
	product, point := rough.Curvature(x), phase
	apply := func(dst, white []float64) {
		metric.Unwhiten(point, white)
		product(dst, point)
		metric.Whiten(dst, dst)
	}
	image, found := make([]float64, len(x)), make([]float64, len(x))
	apply(image, v)
	left := func() (squares float64) {
		for i, want := range v {
			squares += (want - found[i]) * (want - found[i])
		}
		return squares
	}
	// The directions are conjugate and come to span v, so they give the inverse times v at no cost.
	solved := make([]float64, len(x))
	step := func(dst, direction []float64) {
		apply(dst, direction)
		kernel.Axpy(solved, kernel.Dot(direction, v)/kernel.Dot(direction, dst), direction)
	}
	cg := linalg.CG{Apply: step, Tol: tol, MaxIter: maxPasses, Stop: func() bool { return left() < remnant*remnant || m.Monitor.Stop() }}
	passes, _ := cg.Solve(found, image)
	metric.Unwhiten(solved, solved)
	metric.Unwhiten(point, v)
	c.scatter = kernel.Dot(solved, point)
	// The passes that conjugate gradients need grow as the Jacobian's condition number.
	c.Uncertainty = c.Residual * float64(passes) / -math.Log(remnant) / 2 * max(magnification(m, x), 1)
	if c.fit.Basis != nil {
		c.Uncertainty *= c.fit.Basis.Condition
	}
	return left() < remnant*remnant
}

// magnification is the relative size, in the user's units, of an error that is
// spread evenly over the scaled columns and is as large as x there.
func magnification(m *objective.Model, x []float64) float64 {
	var size, inverses, free float64
	for i, square := range m.A.ColumnSquares() {
		if square > 0 && !m.IsFixed(i) {
			size, inverses, free = size+square*x[i]*x[i], inverses+1/square, free+1
		}
	}
	if size == 0 {
		return 0
	}
	return math.Sqrt(size / kernel.Dot(x, x) * inverses / free)
}
