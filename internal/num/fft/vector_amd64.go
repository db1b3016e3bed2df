//go:build !noasm

package fft

import "github.com/anchored/anchored/internal/num/kernel"

// withVectors lists the kernels that this processor runs, fastest first. Moves and
// pointwise products are bound by memory, so AVX2 serves them on every processor.
func withVectors[C Complex](plain *kernels[C]) []*kernels[C] {
	narrow, wide := assemblyC64()
	if Lanes[C]() == Lanes[complex128]() {
		narrow, wide = assemblyC128()
	}
	var sets []*kernels[C]
	if kernel.HasAVX512() {
		sets = append(sets, overAssembly("avx512", wide, plain))
	}
	if kernel.Vectorised() {
		sets = append(sets, overAssembly("avx2", narrow, plain))
	}
	return append(sets, plain)
}

func assemblyC64() (narrow, wide assembly) {
	narrow = assembly{
		radix: [...]butterfly{
			2: radix2C64AVX2, 3: radix3C64AVX2, 4: radix4C64AVX2, 5: radix5C64AVX2,
			7: radix7C64AVX2, 8: radix8C64AVX2, 11: radix11C64AVX2, 13: radix13C64AVX2,
		},
		modulate: modulateC64AVX2, multiply: multiplyC64, addConjProduct: addConjProductC64,
		loadColumns: loadColumnsC64, loadRows: loadRowsC64, storeColumns: storeColumns, storeRows: storeRowsC64,
	}
	wide = narrow
	wide.modulate, wide.radix = modulateC64AVX512, [...]butterfly{
		2: radix2C64AVX512, 3: radix3C64AVX512, 4: radix4C64AVX512, 5: radix5C64AVX512,
		7: radix7C64AVX512, 8: radix8C64AVX512, 11: radix11C64AVX512, 13: radix13C64AVX512,
	}
	return narrow, wide
}

func assemblyC128() (narrow, wide assembly) {
	narrow = assembly{
		radix: [...]butterfly{
			2: radix2C128AVX2, 3: radix3C128AVX2, 4: radix4C128AVX2, 5: radix5C128AVX2,
			7: radix7C128AVX2, 8: radix8C128AVX2, 11: radix11C128AVX2, 13: radix13C128AVX2,
		},
		modulate: modulateC128AVX2, multiply: multiplyC128, addConjProduct: addConjProductC128,
		loadColumns: loadColumnsC128, loadRows: loadRowsC128, storeColumns: storeColumns, storeRows: storeRowsC128,
	}
	wide = narrow
	wide.modulate, wide.radix = modulateC128AVX512, [...]butterfly{
		2: radix2C128AVX512, 3: radix3C128AVX512, 4: radix4C128AVX512, 5: radix5C128AVX512,
		7: radix7C128AVX512, 8: radix8C128AVX512, 11: radix11C128AVX512, 13: radix13C128AVX512,
	}
	return narrow, wide
}

// pullVectors does the first entries of Pull that fill whole vectors.
func pullVectors(z []complex64, amplitudes []float32, relaxation float32) (done int, misfit float32) {
	const width = 8
	if !kernel.Vectorised() || len(z) < width {
		return 0, 0
	}
	return len(z) / width * width, pull(first(z), &amplitudes[0], len(z)/width, relaxation, nudge)
}
