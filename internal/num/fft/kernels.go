package fft

//go:generate go run -C ../kernel/gen ./fft -pkg fft -out ../../fft/kernels_amd64.s -stubs ../../fft/kernels_amd64.go
//go:generate go run -C ../kernel/gen ./neon -pkg fft -dir ../../fft

// kernels are the inner loops, for one precision and one kind of processor.
type kernels[C Complex] struct {
	name string
	// butterflies runs one stage on every block of cells. Unless ahead is 0, it may prefetch
	// from there on, three eighths as many bytes as the cells have.
	butterflies func(cells []C, s *stage[C], ahead uintptr)
	// load copies term j of count sequences, scaled, into cell place[j], and clears the other lanes.
	load func(cells []C, src View[C], place []int32, count int, scale float64)
	// store copies the first count lanes of cells into sequences.
	store    func(dst View[C], cells []C, count int)
	modulate func(dst, src []C, p product[C])
	// multiply and addConjProduct take slices of one length.
	multiply, addConjProduct func(dst, a, b []C)
}

// The sets that this processor runs, fastest first.
var (
	singles = withVectors(plainOf[complex64, float32]{}.kernels())
	doubles = withVectors(plainOf[complex128, float64]{}.kernels())
)

func available[C Complex]() []*kernels[C] {
	if sets, ok := any(&singles).(*[]*kernels[C]); ok {
		return *sets
	}
	return *any(&doubles).(*[]*kernels[C])
}

func active[C Complex]() *kernels[C] { return available[C]()[0] }
