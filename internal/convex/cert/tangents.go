package cert

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/hinge"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/exact"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/link"
)

// Tangents is an oracle's program as a linear one, which the same checker judges.
// Its first rows are the tangents at the point, which give the excess there. The
// rest are the proof's cuts, which lie below the functions and so give a bound.
type Tangents struct {
	*Checker
	Certificate *Certificate
	// excess is that of each equation at the point.
	excess []float64
}

// valueRoundings is how exactly an oracle is taken to give a value, beside the size of its terms.
const valueRoundings = 2

// NewTangents asks the oracle for the rows.
func NewTangents(p *oracle.Program, proof oracle.Proof, tol float64) (*Tangents, error) {
	at := p.NewSample()
	if err := p.Evaluate(at, proof.X); err != nil {
		return nil, err
	}
	count, rows := len(p.Y), len(p.Y)+len(proof.Cuts)
	slopes := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: rows, Cols: p.Dim}, Data: append(at.Slopes, make([]float64, len(proof.Cuts)*p.Dim)...)}
	c := &Certificate{X: proof.X, Weights: make([]float64, rows), Slopes: slices.Repeat([]float64{1}, rows), Terms: proof.Terms}
	t, y, owners := &Tangents{Certificate: c}, make([]float64, rows), make([]int, rows)
	for r := range rows {
		cut, value := oracle.Cut{M: r, At: proof.X}, at.Values[min(r, count-1)]
		if r < count {
			t.excess = append(t.excess, max(value-p.Y[r], 0))
		} else {
			var err error
			cut = proof.Cuts[r-count]
			if value, err = p.Tangent(slopes.View(r, nil), cut, at); err != nil {
				return nil, err
			}
		}
		along, _ := exact.Dot(slopes.View(r, nil), cut.At)
		// Far out the oracle's own rounding is large, and a cut must lie below the function all the same.
		doubt := valueRoundings * exact.Epsilon * (math.Abs(value) + summedSize(slopes.View(r, nil), cut.At))
		y[r], owners[r], c.Weights[r] = p.Y[cut.M]-value+along+doubt, cut.M, cut.Weight
	}
	e := &problem.Equations{A: design.New(slopes, design.Config{Threads: p.Threads}), Link: link.Linear(), Y: y, Terms: p.Terms}
	linear := problem.Reduce(&problem.Program{Equations: e, Anchor: p.Anchor, Budget: p.Budget * float64(count) / float64(rows)}).Rescalings()[0]
	linear.CountOnly(count)
	if b := linear.FindBasis(true); b != nil {
		linear = linear.Restate(b)
	}
	t.Checker = New(linear, tol)
	t.owners, t.count = owners, float64(count)
	// A flat tangent reaches much further than its function does, so the cuts in use say what is near.
	for r, weight := range c.Weights {
		if length := t.given.RowLength(r); weight > 0 && length > 0 {
			t.near = min(t.near, (math.Abs(y[r])+math.Abs(p.Y[owners[r]]))/length)
		}
	}
	return t, t.measureBends(p, at)
}

// measureBends gives a function that is flat at the point a scale of its own.
func (t *Tangents) measureBends(p *oracle.Program, at *oracle.Sample) error {
	move, moved := slices.Clone(at.X), p.NewSample()
	length := min(t.p.ScaledLength(t.p.FromGiven(move)), t.p.XScale) / math.Sqrt(float64(p.Dim))
	for i, unit := range t.p.Column {
		move[i] = problem.Sign(0, i) * unit * length
	}
	t.p.ToGiven(move)
	err := p.Evaluate(moved, floats.AddTo(moved.X, at.X, move))
	if errors.Is(err, oracle.ErrOverflow) {
		return nil
	}
	for m, value := range moved.Values {
		t.bends = append(t.bends, max(value-at.Values[m]-kernel.Dot(at.Slope(m), move), 0))
	}
	return err
}

// Program returns the linear program.
func (t *Tangents) Program() *problem.Reduced { return t.p }

// LeastExcess returns the checker of proofs that the program is infeasible.
func (t *Tangents) LeastExcess() *Checker {
	k := New(t.p.LeastExcess(t.p.Share), t.tol)
	k.owners, k.count = t.owners, t.count
	return k
}

// Lifted returns the program of k with each row lifted by its equation's excess, and
// no budget. The weights solve its dual nearly as they do k's, but are free of each other.
func (t *Tangents) Lifted(k *Checker) *problem.Reduced {
	y := slices.Clone(k.p.Y)
	for r, m := range t.owners {
		y[r] += t.excess[m]
	}
	return k.p.Derive(func(p *problem.Reduced) {
		p.Y, p.Rows, p.Share = y, hinge.NewRows(p.Rows.Hinge, y), slices.Repeat([]float64{1}, len(y))
		if p.Budget, p.Spare, p.Multiplier = 0, 0, 0; kernel.MaxAbs(p.Anchor) == 0 {
			p.DualScale = math.MaxFloat64
		}
	})
}

// Conflict returns the summed weight of each equation.
func (k *Checker) Conflict(c *Certificate) []float64 {
	sums := make([]float64, int(k.count))
	for r, m := range k.owners {
		sums[m] += c.Weights[r]
	}
	return sums
}

// heaviestOwner is the largest summed weight of an oracle's equation, or 0 for a design.
func (k *Checker) heaviestOwner(c *Certificate) float64 {
	if k.owners == nil {
		return 0
	}
	return slices.Max(k.Conflict(c))
}
