package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/engine/basis"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/linop"
)

const (
	// negligibleWeight is the standardised weight below which a column is not
	// named as part of a dependence.
	negligibleWeight = 1e-6
	// maxCheckedColumns keeps the check's cubic cost below that of a fit.
	maxCheckedColumns = 2500
)

// Dependence is a column of the design that earlier ones determine.
type Dependence struct {
	Column int
	// Text says on which columns it depends, by name.
	Text string
}

// Collinear finds the columns that are linear combinations of earlier ones, to rounding.
// It reports none for a design with fewer rows than columns, where that is no news.
func (d *Data) Collinear(stop halt.Signal, threads int) (found []Dependence) {
	op, err := linop.FromRows(len(d.Rows), d.Cols, d.X)
	if err != nil || d.Cols > min(len(d.Rows), maxCheckedColumns) {
		return nil
	}
	a := design.New(op, design.Config{Threads: threads})
	a.StopWhen(stop)
	b := basis.Of(a, basis.Options{})
	if b == nil || len(b.Dependent) == 0 {
		return nil
	}
	names, spreads := d.Names(), d.spreads()
	for k, weights := range b.NullSpace(a).Vectors {
		column := b.Dependent[k]
		var others []string
		for j, w := range weights {
			if j != column && spreads[column] > 0 && math.Abs(w)*spreads[j] > negligibleWeight*spreads[column] {
				others = append(others, names[j])
			}
		}
		found = append(found, Dependence{column, d.describe(names[column], others)})
	}
	return found
}

func (d *Data) describe(name string, others []string) string {
	switch {
	case len(others) > 0:
		return fmt.Sprintf("%s is collinear with %s", name, strings.Join(others, ", "))
	case d.Intercept:
		return fmt.Sprintf("%s is constant, which is collinear with the %s", name, InterceptName)
	}
	return name + " is always zero"
}

// spreads returns how far each column strays from its first value or, without an intercept, from 0.
func (d *Data) spreads() []float64 {
	first, spreads := make([]float64, d.Cols), make([]float64, d.Cols)
	if d.Intercept {
		copy(first, d.X)
	}
	for row := range slices.Chunk(d.X, d.Cols) {
		for j, v := range row {
			spreads[j] = max(spreads[j], math.Abs(v-first[j]))
		}
	}
	return spreads
}
