//go:build !noasm

package fft

// withVectors lists the kernels that this processor runs, fastest first. Every arm64 processor has NEON.
func withVectors[C Complex](plain *kernels[C]) []*kernels[C] {
	routines := assembly{
		radix: [...]butterfly{
			2: radix2C128, 3: radix3C128, 4: radix4C128, 5: radix5C128, 7: radix7C128, 8: radix8C128, 11: radix11C128, 13: radix13C128,
		},
		modulate: modulateC128, multiply: multiplyC128, addConjProduct: addConjProductC128,
		loadColumns: loadColumnsC128, loadRows: loadRowsC128, storeColumns: storeColumnsC128, storeRows: storeRowsC128,
	}
	if Lanes[C]() == Lanes64 {
		routines = assembly{
			radix: [...]butterfly{
				2: radix2C64, 3: radix3C64, 4: radix4C64, 5: radix5C64, 7: radix7C64, 8: radix8C64, 11: radix11C64, 13: radix13C64,
			},
			modulate: modulateC64, multiply: multiplyC64, addConjProduct: addConjProductC64,
			loadColumns: loadColumnsC64, loadRows: loadRowsC64, storeColumns: storeColumnsC64, storeRows: storeRowsC64,
		}
	}
	return []*kernels[C]{overAssembly("neon", routines, plain), plain}
}

// pullVectors does the first entries of Pull that fill whole vectors.
func pullVectors(z []complex64, amplitudes []float32, relaxation float32) (done int, misfit float32) {
	var parts [4]float32
	if len(z) < len(parts) {
		return 0, 0
	}
	pull(first(z), &amplitudes[0], len(z)/len(parts), float64(relaxation), nudge, &parts)
	return len(z) / len(parts) * len(parts), (parts[0] + parts[1]) + (parts[2] + parts[3])
}
