//go:build !(amd64 || arm64) || noasm

package kernel

func detect() instructionSet { return plain }

const narrowName = ""

func projectGroups[T Float](z []float64, a Block[T], x []float64, vectors int) int {
	return plainProjectGroups(z, 1, a, x, vectors)
}

func accumulateGroups[T Float](g []float64, a Block[T], u []float64, vectors int) int {
	return plainAccumulateGroups(g, a, u, 1, vectors)
}

func pairGroups(_ bool, _ []Pair, _ Pairs, _ []Pair, _ int) int { return 0 }

func halveVectors(_ []Half, _ float64, _ []float64) int { return 0 }

func update[T Float](p *Product, b []T) { plainUpdate(p, b) }
