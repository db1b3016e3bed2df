package table

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/halt"
	"github.com/anchored/anchored/internal/num/linalg"
)

const (
	// collinearShare is the share of a column's variance, unexplained by the
	// columns before it, that rounding in the Gram matrix could account for.
	collinearShare = 5e-14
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

// Collinear finds the columns that are linear combinations of earlier ones. It
// reports none for a design with fewer rows than columns, where that is no news.
func (d *Data) Collinear(stop halt.Signal, threads int) []Dependence {
	n := d.Cols
	if n > len(d.Rows) || n > maxCheckedColumns {
		return nil
	}
	names := d.Names()
	meter := &halt.Meter{Signal: stop}
	factor := d.correlations(meter, threads)
	weights := make([]float64, n)
	var found []Dependence
	// This is Cholesky's method by rows, with a row of the identity in place of
	// each dependent column.
	for j := range n {
		meter.Spend(halt.VectorCost * j * j)
		row := factor[j*n:][:j+1]
		done := blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: j, Stride: n, Data: factor}
		blas64.Trsv(blas.NoTrans, done, blas64.Vector{N: j, Inc: 1, Data: row})
		copy(weights, row[:j])
		blas64.Trsv(blas.Trans, done, blas64.Vector{N: j, Inc: 1, Data: weights})
		left := row[j] - floats.Dot(row[:j], row[:j])
		if left > collinearShare*(1+floats.Dot(weights[:j], weights[:j])) {
			row[j] = math.Sqrt(left)
			continue
		}
		found = append(found, Dependence{j, d.describe(names, j, weights[:j])})
		for i := j; i < n; i++ {
			factor[i*n+j] = 0
		}
		clear(row)
		row[j] = 1
	}
	return found
}

func (d *Data) describe(names []string, column int, weights []float64) string {
	var others []string
	for i, w := range weights {
		if math.Abs(w) > negligibleWeight {
			others = append(others, names[i])
		}
	}
	switch {
	case len(others) > 0:
		return fmt.Sprintf("%s is collinear with %s", names[column], strings.Join(others, ", "))
	case d.Intercept:
		return fmt.Sprintf("%s is constant, which is collinear with the %s", names[column], InterceptName)
	}
	return names[column] + " is always zero"
}

// correlations returns the lower triangle of the Gram matrix of the columns,
// centred if there is an intercept, and scaled to unit length.
func (d *Data) correlations(meter *halt.Meter, threads int) []float64 {
	n := d.Cols
	shift, scale := d.standardization()
	gram, tile := make([]float64, n*n), make([]float64, tileRows*n)
	for lo := 0; lo < len(d.X); lo += len(tile) {
		x := d.X[lo:min(lo+len(tile), len(d.X))]
		for i := 0; i < len(x); i += n {
			for j, v := range x[i : i+n] {
				tile[i+j] = (v - shift[j]) * scale[j]
			}
		}
		meter.Spend(len(x) * n / 2)
		linalg.Syrk(linalg.ByRows(gram, n, n), 1, linalg.ByRows(tile, len(x)/n, n).T(), threads)
	}
	for i := range n {
		if square := gram[i*n+i]; square > 0 {
			scale[i] = 1 / math.Sqrt(square)
		}
		for j := range i + 1 {
			gram[i*n+j] *= scale[i] * scale[j]
		}
	}
	return gram
}

// standardization gives each column a shift and a scale that keep the Gram
// matrix accurate. A column that adds nothing gets a scale of zero.
func (d *Data) standardization() (shift, scale []float64) {
	n := d.Cols
	first := make([]float64, n)
	if d.Intercept {
		// Measuring from the first row makes a constant column exactly zero.
		copy(first[1:], d.X[1:n])
	}
	shift, scale = make([]float64, n), make([]float64, n)
	for i := 0; i < len(d.X); i += n {
		for j, v := range d.X[i : i+n] {
			shift[j] += v - first[j]
			if size := math.Abs(v - first[j]); size > scale[j] {
				scale[j] = size
			}
		}
	}
	for j := range n {
		if scale[j] > 0 {
			scale[j] = 1 / scale[j]
		}
		shift[j] = first[j] + shift[j]/float64(len(d.Rows))
		if !d.Intercept || j == 0 {
			shift[j] = 0
		}
	}
	return shift, scale
}
