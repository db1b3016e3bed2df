package objective

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/model/loss"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/link"
)

// Oracle lets functions that are known only by their values and slopes serve as a
// Model: a linear one, whose design is written anew at each point that it visits.
type Oracle struct {
	*oracle.Equations
	// Typical is the size of y - f(0).
	Typical float64
	watch   *monitor.Monitor
	at      *oracle.Sample
}

// OfOracle returns the model of an oracle's equations. An error of the oracle goes to the monitor.
func OfOracle(e *oracle.Equations, watch *monitor.Monitor) *Model {
	o := &Oracle{Equations: e, watch: watch, at: e.NewSample()}
	o.at.CopyFrom(e.Origin)
	o.Typical = cmp.Or(o.Spread(e.Origin.X), e.YScale())
	m := &Model{Loss: loss.Loss{Kind: loss.Gaussian}, Oracle: o, Monitor: watch}
	m.Equations = problem.Equations{Link: link.Linear(), Y: e.Y, Terms: e.Terms, NonNeg: e.NonNeg}
	return m.Near(e.Origin.X)
}

// Near returns the model with the scales that it has at x. Only those of an oracle vary.
func (m *Model) Near(x []float64) *Model {
	near := *m
	if o := m.Oracle; o != nil {
		o.moveTo(x)
		slopes := &matrix.Dense[float64]{Shape: matrix.Shape{Rows: len(o.Y), Cols: o.Dim}, Data: o.at.Slopes}
		near.A = design.New(slopes, design.Config{Threads: o.Threads})
		near.A.StopWhen(o.watch.Asked)
	}
	return &near
}

// At returns the values and slopes at x, which last until another point is visited.
// The values are +Inf where the functions overflow or fail.
func (o *Oracle) At(x []float64) *oracle.Sample {
	o.moveTo(x)
	return o.at
}

func (o *Oracle) moveTo(x []float64) (values []float64) {
	if slices.Equal(x, o.at.X) {
		return o.at.Values
	}
	err := o.watch.Err()
	if copy(o.at.X, x); err == nil && kernel.MaxAbs(x) < math.Inf(1) {
		if err = o.Evaluate(o.at, x); err == nil {
			return o.at.Values
		}
	}
	if !errors.Is(err, oracle.ErrOverflow) {
		o.watch.Fail(err)
	}
	clear(o.at.Slopes)
	for m := range o.at.Values {
		o.at.Values[m] = math.Inf(1)
	}
	return o.at.Values
}

// Spread is the size of most residuals at x. Those of exactly 0, on a flat part of f, say nothing of it.
func (o *Oracle) Spread(x []float64) float64 {
	const quantile = 0.7
	var sizes []float64
	for m, value := range o.moveTo(x) {
		if size := math.Abs(value - o.Y[m]); size > 0 || kernel.MaxAbs(o.at.Slope(m)) > 0 {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return sizes[int(quantile*float64(len(sizes)))]
}
