//go:build !noasm

package kernel

// kernelTable is indexed by instruction set, then by storage: float32, float64.
var kernelTable = [2][2]kernels{
	{
		{
			squares:    squaresF32AVX2,
			pack:       packF32AVX2,
			project:    [2]groupKernel{project1F32AVX2, project2F32AVX2},
			accumulate: [2]groupKernel{accumulate1F32AVX2, accumulate2F32AVX2},
			update: [4][3]updateKernel{
				{update1x1F32AVX2, update1x2F32AVX2, update1x3F32AVX2},
				{update2x1F32AVX2, update2x2F32AVX2, update2x3F32AVX2},
				{update4x1F32AVX2, update4x2F32AVX2, update4x3F32AVX2},
			},
		},
		{
			squares:    squaresF64AVX2,
			pack:       packF64AVX2,
			project:    [2]groupKernel{project1F64AVX2, project2F64AVX2},
			accumulate: [2]groupKernel{accumulate1F64AVX2, accumulate2F64AVX2},
			update: [4][3]updateKernel{
				{update1x1F64AVX2, update1x2F64AVX2, update1x3F64AVX2},
				{update2x1F64AVX2, update2x2F64AVX2, update2x3F64AVX2},
				{update4x1F64AVX2, update4x2F64AVX2, update4x3F64AVX2},
			},
		},
	},
	{
		{
			squares:    squaresF32AVX512,
			pack:       packF32AVX512,
			project:    [2]groupKernel{project1F32AVX512, project2F32AVX512},
			accumulate: [2]groupKernel{accumulate1F32AVX512, accumulate2F32AVX512},
			update: [4][3]updateKernel{
				{update1x1F32AVX512, update1x2F32AVX512, update1x3F32AVX512},
				{update2x1F32AVX512, update2x2F32AVX512, update2x3F32AVX512},
				{update4x1F32AVX512, update4x2F32AVX512, update4x3F32AVX512},
				{update8x1F32AVX512, update8x2F32AVX512, update8x3F32AVX512},
			},
		},
		{
			squares:    squaresF64AVX512,
			pack:       packF64AVX512,
			project:    [2]groupKernel{project1F64AVX512, project2F64AVX512},
			accumulate: [2]groupKernel{accumulate1F64AVX512, accumulate2F64AVX512},
			update: [4][3]updateKernel{
				{update1x1F64AVX512, update1x2F64AVX512, update1x3F64AVX512},
				{update2x1F64AVX512, update2x2F64AVX512, update2x3F64AVX512},
				{update4x1F64AVX512, update4x2F64AVX512, update4x3F64AVX512},
				{update8x1F64AVX512, update8x2F64AVX512, update8x3F64AVX512},
			},
		},
	},
}

// The kernels for Pairs are indexed by instruction set, then by the number of vectors.
var (
	projectPairs     = [2][2]groupKernel{{project1PairsAVX2, project2PairsAVX2}, {project1PairsAVX512, project2PairsAVX512}}
	accumulatePairs  = [2][2]groupKernel{{accumulate1PairsAVX2, accumulate2PairsAVX2}, {accumulate1PairsAVX512, accumulate2PairsAVX512}}
	projectHalves    = [2][2]groupKernel{{project1HalvesAVX2, project2HalvesAVX2}, {project1HalvesAVX512, project2HalvesAVX512}}
	accumulateHalves = [2][2]groupKernel{{accumulate1HalvesAVX2, accumulate2HalvesAVX2}, {accumulate1HalvesAVX512, accumulate2HalvesAVX512}}
)

// updatePairs is kernels.update for paired products, by instruction set.
var updatePairs = [2][4][3]updateKernel{
	{
		{update1x1PairsAVX2, update1x2PairsAVX2, update1x3PairsAVX2},
		{update2x1PairsAVX2, update2x2PairsAVX2, update2x3PairsAVX2},
		{update4x1PairsAVX2, update4x2PairsAVX2, update4x3PairsAVX2},
	},
	{
		{update1x1PairsAVX512, update1x2PairsAVX512, update1x3PairsAVX512},
		{update2x1PairsAVX512, update2x2PairsAVX512, update2x3PairsAVX512},
		{update4x1PairsAVX512, update4x2PairsAVX512, update4x3PairsAVX512},
		{update8x1PairsAVX512, update8x2PairsAVX512, update8x3PairsAVX512},
	},
}
