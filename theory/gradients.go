package theory

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// mostEntries keeps a matrix of gradients within 8 GiB.
const mostEntries = 1 << 30

// Gradients returns the matrix whose row m is the gradient of f_m = g((A x)_m)
// at x, or one subgradient where there is a kink. For any other model, fill such
// a matrix yourself.
func Gradients(a linop.Operator, g link.Link, x []float64) (*mat.Dense, error) {
	if a == nil || g == nil {
		return nil, fault.Inputf("the gradients need a design and a link")
	}
	traits := g.Traits()
	rows, cols := a.Dims()
	switch {
	case rows < 1 || cols < 1 || rows%max(traits.Group, 1) != 0:
		return nil, fault.Inputf("a design of %d x %d does not make whole equations for the link %s", rows, cols, traits.Name)
	case a.IsComplex() && !traits.Radial:
		return nil, fault.Inputf("the link %s takes no complex design; square and abs do", traits.Name)
	}
	d := design.New(a, design.Config{Threads: 1, Units: traits.Units, Group: traits.Group})
	defer d.Close()
	if err := checkVector("point", x, d.Len()); err != nil {
		return nil, err
	}
	if d.Rows() > mostEntries/d.Len() {
		return nil, fault.Inputf("%d gradients of %d values are more than the limit of %d values", d.Rows(), d.Len(), mostEntries)
	}
	width := d.Width()
	z, slope, row := make([]float64, d.Rows()*width), make([]float64, width), make([]float64, d.Len())
	d.Apply(z, x)
	gradients := mat.NewDense(d.Rows(), d.Len(), nil)
	for m := range d.Rows() {
		g.Subgradient(slope, z[m*width:][:width])
		for c, s := range slope {
			if s != 0 {
				d.Row(row, m, c)
				kernel.Axpy(gradients.RawRowView(m), s, row)
			}
		}
	}
	return gradients, checkGradients(gradients, d.Len())
}

func checkGradients(gradients *mat.Dense, n int) error {
	if gradients == nil || gradients.IsEmpty() {
		return fault.Inputf("there are no gradients")
	}
	rows, cols := gradients.Dims()
	for m := range rows {
		if row := gradients.RawRowView(m); cols != n || !(kernel.MaxAbs(row) < math.Inf(1)) {
			return checkVector(fmt.Sprintf("gradient of equation %d", m), row, n)
		}
	}
	return nil
}

// over checks the set together with the gradients that will be measured on it.
func (s AscentSet) over(gradients *mat.Dense) (*region, error) {
	r, err := s.region()
	if err != nil {
		return nil, err
	}
	return r, checkGradients(gradients, len(s.Truth))
}
