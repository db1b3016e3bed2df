package design

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/pages"
	"github.com/anchored/anchored/internal/num/kernel"
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
	"github.com/anchored/anchored/linop"
)

// probes is the number of random products that estimate an operator's column squares.
const probes = 32

// squares are the squared norms of an operator's local rows and of its whole columns.
type squares struct {
	rows, columns []float64
	diagonal      bool
}

type (
	squaresKey       struct{}
	rowSquaresKey    struct{}
	columnSquaresKey struct{}
)

// ColumnSquares returns diag(A^T A), of length Len, estimated if the operator
// cannot say. The result is shared.
func (d *Design) ColumnSquares() []float64 {
	return d.Shared(columnSquaresKey{}, func() any {
		columns, all := d.squares().columns, pages.Make[float64](d.Len())
		for j, step := 0, d.vectors(); j < len(columns); j++ {
			for k := range step {
				all[j*step+k] = columns[j]
			}
		}
		return all
	}).([]float64)
}

// Diagonal reports whether A^T A is exactly diag(ColumnSquares).
func (d *Design) Diagonal() bool {
	return d.stored == nil && d.squares().diagonal
}

// RowSquares returns the squared Frobenius norm of the rows of the operator in
// each local equation (so |a_m|^2, whatever the units), or nil if it is unknown. The result is shared.
func (d *Design) RowSquares() []float64 {
	if d.stored == nil {
		return nil
	}
	if d.cfg.Group == 1 {
		return d.squares().rows
	}
	return d.Shared(rowSquaresKey{}, func() any {
		sums := make([]float64, d.Rows())
		for r, square := range d.squares().rows {
			sums[r/d.cfg.Group] += square
		}
		return sums
	}).([]float64)
}

// CheckFinite names the first stored entry of this process that is NaN or
// infinite. It shares its one sweep with RowSquares and ColumnSquares.
func (d *Design) CheckFinite() error {
	if d.stored == nil {
		return nil
	}
	for r, square := range d.squares().rows {
		if square <= math.MaxFloat64 {
			continue
		}
		for j, v := range d.stored.View(r, make([]float64, d.shape.RealCols())) {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fault.Inputf("the design holds %v at row %d, column %d (counted from 1): mend it or leave the row out",
					v, d.firstRow+r+1, j/d.shape.Parts()+1)
			}
		}
		return fault.Inputf("row %d of the design (counted from 1) is too large to square: scale the design down", d.firstRow+r+1)
	}
	return nil
}

func (d *Design) squares() squares {
	plain := d.newDesign(Config{Threads: d.cfg.Threads}, new(int), d.stop)
	return plain.Shared(squaresKey{}, func() any {
		if d.stored != nil {
			return plain.storedSquares()
		}
		if op, ok := d.op.(linop.Diagonal); ok {
			if diagonal := op.GramDiagonal(); diagonal != nil {
				columns := pages.Clone(diagonal)
				d.Sum(columns)
				return squares{columns: columns, diagonal: true}
			}
		} else if columns := plain.measureDiagonal(); columns != nil {
			return squares{columns: columns, diagonal: true}
		}
		return squares{columns: plain.probeColumns()}
	}).(squares)
}

func (d *Design) storedSquares() squares {
	shards, n := d.prepare().shards, d.shape.RealCols()
	rows := pages.Make[float64](d.Rows())
	parallel.For(d.cfg.Threads, len(shards), func(i int) {
		s := shards[i]
		matrix.AddSquares(s.stored, rows[s.lo:s.hi], s.grad[:n], s.lo)
	})
	columns := make([]float64, d.shape.Cols)
	for _, s := range shards {
		for j, square := range s.grad[:n] {
			columns[j/d.shape.Parts()] += square
		}
	}
	d.Sum(columns)
	return squares{rows: rows, columns: columns}
}

// measureDiagonal returns the diagonal of A^H A if that is all of it, or nil. The
// product with ones gives the diagonal, which must then predict a product without
// pattern. Columns that are lost in the rounding of the others are measured again, alone.
func (d *Design) measureDiagonal() []float64 {
	const rounding, faint, mostLevels = 1e-12, 1e-8, 5
	parts, v, product := d.shape.Parts(), make([]float64, d.Len()), make([]float64, d.Len())
	columns := make([]float64, d.shape.Cols)
	for level := 0; level < mostLevels && slices.Contains(columns, 0); level++ {
		multiply := func(entry func(i int) float64) {
			for i := range v {
				if v[i] = 0; columns[i/parts] == 0 {
					v[i] = entry(i)
				}
			}
			d.Pass(product, nil, v, nil)
		}
		multiply(func(i int) float64 { return float64(1 - i%parts) })
		found, largest := slices.Clone(columns), 0.0
		for j, known := range columns {
			if known == 0 {
				found[j], largest = product[j*parts], max(largest, math.Abs(product[j*parts]))
			}
		}
		multiply(func(i int) float64 { return math.Sin(float64(1 + i*i)) })
		for i, got := range product {
			if diagonal := found[i/parts]; !(math.Abs(got-diagonal*v[i]) <= 2*rounding*math.Sqrt(largest)*math.Sqrt(max(largest, diagonal))) {
				return nil
			}
		}
		if largest == 0 {
			break
		}
		for j, diagonal := range found {
			if diagonal > faint*largest {
				columns[j] = diagonal
			}
		}
	}
	return columns
}

// probeColumns measures few columns one by one. Of many, it averages |A^H u|^2
// over random signs u, which depend on the row alone, however rows are shared out.
func (d *Design) probeColumns() []float64 {
	columns, v, parts := make([]float64, d.shape.Cols), make([]float64, d.Len()), d.shape.Parts()
	if len(columns) <= 2*probes {
		for j := range columns {
			clear(v)
			v[j*parts] = 1
			d.Pass(nil, columns[j:j+1], v, func(_, _ int, z, sums []float64) { sums[0] += kernel.Dot(z, z) })
		}
		return columns
	}
	for probe := range probes {
		d.Pass(v, nil, nil, func(lo, _ int, z, _ []float64) {
			var signs rand.PCG
			for i := range z {
				signs.Seed(uint64(probe), uint64((d.firstRow+lo)*parts+i))
				z[i] = float64(signs.Uint64()>>63)*2 - 1
			}
		})
		for j, value := range v {
			columns[j/parts] += value * value / float64(probes*parts)
		}
	}
	return columns
}
