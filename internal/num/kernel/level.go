package kernel

//go:generate go run -C gen . -isa AVX2 -pkg kernel -out ../avx2_amd64.s -stubs ../avx2_amd64.go
//go:generate go run -C gen . -isa AVX512 -pkg kernel -out ../avx512_amd64.s -stubs ../avx512_amd64.go
//go:generate go run -C gen ./neon -pkg kernel -dir ..

type instructionSet int

const (
	plain instructionSet = iota
	// narrow has vectors of four float64: AVX2, or two registers of NEON.
	narrow
	avx512
)

// level is the widest instruction set that this processor and build allow.
var level = detect()

// Instructions names the instruction set in use.
func Instructions() string { return [...]string{"plain Go", narrowName, "AVX-512"}[level] }

// lanes is the number of float64 values in a vector register.
func lanes() int {
	if level == avx512 {
		return 8
	}
	return 4
}

// PanelWidth is the number of columns that Update keeps in registers: three vectors.
func PanelWidth() int { return 3 * lanes() }

// wholePanels is cols / PanelWidth(). Dividing by a constant is several times faster.
func wholePanels(cols int) int {
	if level == avx512 {
		return cols / 24
	}
	return cols / 12
}

// Vectorised reports whether the kernels are anything but plain Go.
func Vectorised() bool { return level != plain }
