//go:build !noasm

package kernel

import "unsafe"

// Every arm64 processor has NEON. Its kernels take four columns at a time, and leave the rest to plain Go.
func detect() instructionSet { return narrow }

const narrowName = "NEON"

type (
	groupKernel  func(z, a *byte, stride int, x *byte, apart, quads int)
	updateKernel func(c *float64, cRow int, s *float64, sRow, sDepth int, b *byte, bDepth, depth int, alpha float64)
)

// These are indexed by the size of a stored lane over 8, then by the number of vectors.
var (
	projectBlocks    = [2][2]groupKernel{{project1F32, project2F32}, {project1F64, project2F64}}
	accumulateBlocks = [2][2]groupKernel{{accumulate1F32, accumulate2F32}, {accumulate1F64, accumulate2F64}}
	projectPairs     = [2][2]groupKernel{{project1Halves, project2Halves}, {project1Pairs, project2Pairs}}
	accumulatePairs  = [2][2]groupKernel{{accumulate1Halves, accumulate2Halves}, {accumulate1Pairs, accumulate2Pairs}}
)

// updates[size/8][i][j] has 1<<i rows and j+1 quads.
var updates = [2][3][3]updateKernel{
	{{update1x1F32, update1x2F32, update1x3F32}, {update2x1F32, update2x2F32, update2x3F32}, {update4x1F32, update4x2F32, update4x3F32}},
	{{update1x1F64, update1x2F64, update1x3F64}, {update2x1F64, update2x2F64, update2x3F64}, {update4x1F64, update4x2F64, update4x3F64}},
}

const quad = 4

func address[T any](p *T) *byte { return (*byte)(unsafe.Pointer(p)) }

// projectGroups does as many of a's first rows as fill whole groups, and returns their number.
func projectGroups[T Float](z []float64, a Block[T], x []float64, vectors int) int {
	if level == plain || vectors > 2 || a.Cols < quad {
		return plainProjectGroups(z, 1, a, x, vectors)
	}
	rows, run := a.Rows/groupRows*groupRows, projectBlocks[sizeOf[T]()/8][vectors-1]
	for r := 0; r < rows; r += groupRows {
		run(address(&z[r*vectors]), address(&a.Data[r*a.Stride]), a.Stride*sizeOf[T](), address(&x[0]), 8*a.Cols, a.Cols/quad)
	}
	for j := a.Cols / quad * quad; j < a.Cols; j++ {
		for i := range rows * vectors {
			z[i] += float64(a.Data[i/vectors*a.Stride+j]) * x[i%vectors*a.Cols+j]
		}
	}
	return rows
}

// accumulateGroups is projectGroups for Accumulate.
func accumulateGroups[T Float](g []float64, a Block[T], u []float64, vectors int) int {
	if level == plain || vectors > 2 || a.Cols < quad || a.Rows < groupRows {
		return plainAccumulateGroups(g, a, u, 1, vectors)
	}
	_, _, _ = g[vectors*a.Cols-1], u[vectors*a.Rows-1], a.Data[(a.Rows-1)*a.Stride+a.Cols-1]
	rows, run := a.Rows/groupRows*groupRows, accumulateBlocks[sizeOf[T]()/8][vectors-1]
	for r := 0; r < rows; r += groupRows {
		run(address(&u[r*vectors]), address(&a.Data[r*a.Stride]), a.Stride*sizeOf[T](), address(&g[0]), 8*a.Cols, a.Cols/quad)
	}
	for j := a.Cols / quad * quad; j < a.Cols; j++ {
		for i, weight := range u[:rows*vectors] {
			g[i%vectors*a.Cols+j] += weight * float64(a.Data[i/vectors*a.Stride+j])
		}
	}
	return rows
}

// pairGroups is projectGroups or, with z as the weights, accumulateGroups for Pairs.
func pairGroups(adjoint bool, z []Pair, a Pairs, x []Pair, vectors int) int {
	if level == plain || a.Cols < quad || a.Rows < groupRows {
		return 0
	}
	_, _ = x[vectors*a.Cols-1], z[vectors*a.Rows-1]
	table, rows := &projectPairs, a.Rows/groupRows*groupRows
	if adjoint {
		table = &accumulatePairs
	}
	data, size := a.storage()
	for r := 0; r < rows; r += groupRows {
		table[size/8][vectors-1](address(&z[r*vectors]), (*byte)(unsafe.Add(data, r*a.Cols*size)), a.Cols*size, address(&x[0]), 8*a.Cols, a.Cols/quad)
	}
	for j := a.Cols / quad * quad; j < a.Cols; j++ {
		for i := range rows * vectors {
			sum, factor := &z[i], &x[i%vectors*a.Cols+j]
			if adjoint {
				sum, factor = factor, sum
			}
			sum.addProduct(a.at(i/vectors, j), *factor)
		}
	}
	return rows
}

// halveVectors does the entries of Halve that fill whole quads, and returns their number.
func halveVectors(dst []Half, scale float64, x []float64) int {
	if level == plain || len(x) < quad {
		return 0
	}
	halveQuads(&dst[0], &x[0], len(x)/quad, scale)
	return len(x) / quad * quad
}

func update[T Float](p *Product, b []T) {
	size, cols := sizeOf[T](), p.Cols/quad*quad
	if level == plain || p.Paired {
		cols = 0
	}
	for i := 0; i < p.Rows && cols > 0; {
		order := min((p.Rows-i)/2, 2)
		for j := 0; j < cols; j += PanelWidth() {
			updates[size/8][order][min(cols-j, PanelWidth())/quad-1](&p.C[i*p.CRow+j], 8*p.CRow, &p.S[i*p.SRow], 8*p.SRow, 8*p.SDepth,
				address(&b[inPanels(j, p.BPanel)]), size*p.BDepth, p.Depth, p.Alpha)
		}
		i += 1 << order
	}
	if rest := *p; cols < p.Cols {
		rest.C, rest.Cols = p.C[cols:], p.Cols-cols
		plainUpdate(&rest, b[inPanels(cols, p.BPanel):])
	}
}
