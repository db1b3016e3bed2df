package design

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/num/linalg"
)

// blocksOfEveryRank returns weights whose ranks run from zero to full.
func blocksOfEveryRank(rows, width int) []float64 {
	weights, entries := make([]float64, rows*width*width), normals(4, rows*width*width)
	for m := range rows {
		if rank := m % (width + 1); rank > 0 {
			factor := mat.NewDense(width, rank, entries[m*width*width:][:width*rank])
			mat.NewDense(width, width, weights[m*width*width:][:width*width]).Mul(factor, factor.T())
		}
	}
	return weights
}

func multiplesOfIdentity(rows, width int) []float64 {
	weights := make([]float64, rows*width*width)
	for i := range rows * width {
		weights[i*width+i%width] = float64(i / width % 3)
	}
	return weights
}

func (f fixture) gram(weights []float64, width int) []float64 {
	weighted := mat.DenseCopyOf(f.real)
	rows, n := weighted.Dims()
	for r := 0; weights != nil && r < rows; r += width {
		block := mat.NewDense(width, width, weights[r*width:][:width*width])
		weighted.Slice(r, r+width, 0, n).(*mat.Dense).Mul(block, f.real.Slice(r, r+width, 0, n))
	}
	var gram mat.Dense
	gram.Mul(f.real.T(), weighted)
	return gram.RawMatrix().Data
}

func fullGram(d *Design, weights []float64) []float64 {
	gram := normals(5, d.Len()*d.Len())
	d.Gram(gram, weights)
	linalg.Symmetrize(gram, d.Len())
	return gram
}

func TestGram(t *testing.T) {
	onEachDesign(t, func(t *testing.T, f fixture, d *Design) {
		for name, weights := range map[string][]float64{
			"plain": nil, "weighted": blocksOfEveryRank(d.Rows(), d.Width()), "isotropic": multiplesOfIdentity(d.Rows(), d.Width()),
		} {
			got := fullGram(d, weights)
			expect(t, "the "+name+" Gram matrix", got, f.gram(weights, d.Width()))
			if !slices.Equal(fullGram(d, weights), got) {
				t.Errorf("the %s Gram matrix has other bits the second time", name)
			}
		}
	})
}
