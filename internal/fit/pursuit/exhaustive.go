package pursuit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/monitor"
	"github.com/anchored/anchored/internal/num/linalg"
)

const (
	// mostSupports is the most that the exhaustive search tries.
	mostSupports = 1e7
	// mostReals is the longest unknown whose whole Hessian is formed.
	mostReals = 2000
)

// Exhaustive solves (3.5) by trying every support.
func Exhaustive(m *monitor.Monitor, h *hessian, set Sparse) ([]int, error) {
	n, k := len(h.units), set.Dimension()
	groups := n / set.Size
	supports := math.Exp(combin.LogGeneralizedBinomial(float64(groups), float64(set.Count)))
	if cost := supports * max(1, math.Pow(float64(k)/10, 3)); cost > mostSupports || n > mostReals {
		return nil, fault.Inputf("the exhaustive anchor is for tiny problems, and %d entries among %d have %.3g supports (the limit is %g of up to 10 reals, among %d): use the auto anchor",
			set.Count, groups, supports, mostSupports, mostReals)
	}
	whole, block := h.matrix(), make([]float64, k*k)
	// fill sets block to shift times the identity, less the Hessian on a support.
	fill := func(support []int, shift float64) {
		for a := range k {
			row := whole[(support[a/set.Size]*set.Size+a%set.Size)*n:]
			for b := range k {
				block[a*k+b] = -row[support[b/set.Size]*set.Size+b%set.Size]
			}
			block[a*k+a] += shift
		}
	}
	var best []int
	var highest float64
	var eigen mat.EigenSym
	support, all := make([]int, set.Count), combin.NewCombinationGenerator(groups, set.Count)
	for tried := 0; all.Next() && (tried%4096 != 1 || m.Alive()); tried++ {
		// A Cholesky factor shows, cheaply, that no eigenvalue beats the highest.
		if fill(all.Combination(support), highest); best != nil && linalg.Cholesky(block, k, 1) {
			continue
		}
		if fill(support, 0); eigen.Factorize(mat.NewSymDense(k, block), false) {
			best, highest = slices.Clone(support), -eigen.RawValues()[0]
		}
	}
	return best, nil
}
