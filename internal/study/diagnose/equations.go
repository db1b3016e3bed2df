// Package diagnose explains an estimate: against the truth by the paper's theory,
// and from the data alone by spectra, residuals and held-out rows.
package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/link"
)

// Equations are a problem with one column of observations, and all its rows in this process.
type Equations struct {
	anchored.Problem
	// Y holds the observations, with NaN for each that is missing or saturated.
	Y []float64
	a *design.Design
}

// New returns the equations of one column of p. Close frees them.
func New(p anchored.Problem, column, threads int) *Equations {
	y := mat.Col(nil, column, p.Observed)
	p.Observed = mat.NewVecDense(len(y), mat.Col(nil, column, p.Observed))
	for m := range y {
		if p.Missing != nil && p.Missing[m] || p.Saturated != nil && p.Saturated[m] {
			y[m] = math.NaN()
		}
	}
	traits := p.Link.Traits()
	return &Equations{p, y, design.New(p.Design, design.Config{Threads: threads, Units: traits.Units, Group: traits.Group})}
}

// Close frees the design's buffers.
func (e *Equations) Close() { e.a.Close() }

// Predict returns the expected observations at x.
func (e *Equations) Predict(x []float64) []float64 {
	return e.evaluate(x, func(z []float64) float64 { return link.Predict(e.Link, z) })
}

func (e *Equations) evaluate(x []float64, f func(z []float64) float64) []float64 {
	values, width := make([]float64, len(e.Y)), e.a.Width()
	e.a.Pass(nil, nil, x, func(lo, hi int, z, _ []float64) {
		for m := lo; m < hi; m++ {
			values[m] = f(z[(m-lo)*width:][:width])
		}
	})
	return values
}

// convex returns the link and the observations as the convex program has them.
func (e *Equations) convex() (link.Link, []float64, error) {
	if t, ok := e.Link.(link.Transformer); ok {
		return t.Transform(e.Y)
	}
	return e.Link, e.Y, nil
}

// residuals returns y - f over the measured rows.
func residuals(y, f []float64) []float64 {
	var r []float64
	for m := range y {
		if !math.IsNaN(y[m]) {
			r = append(r, y[m]-f[m])
		}
	}
	return r
}

// measured returns the observations that are not NaN.
func measured(y []float64) []float64 { return slices.DeleteFunc(slices.Clone(y), math.IsNaN) }

// turnsFreely reports whether the unknown is complex with no constraint on its phase.
func (e *Equations) turnsFreely() bool { return e.a.IsComplex() && !e.Real && !e.NonNeg }

// free lists the reals of the unknown that no constraint holds at 0.
func (e *Equations) free() []int {
	_, cols := e.Design.Dims()
	var free []int
	for i := range e.a.Len() {
		imaginary := e.a.IsComplex() && i%2 == 1
		if (!imaginary || e.turnsFreely()) && (e.Support == nil || e.Support[i/(e.a.Len()/cols)]) {
			free = append(free, i)
		}
	}
	return free
}

// timesI returns i x for interleaved complex values.
func timesI(x []float64) []float64 {
	turned := make([]float64, len(x))
	for i := 0; i < len(x); i += 2 {
		turned[i], turned[i+1] = -x[i+1], x[i]
	}
	return turned
}
