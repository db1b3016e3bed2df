//go:build !noasm

package fft

import (
	"golang.org/x/sys/cpu"

	"github.com/anchored/anchored/internal/num/kernel"
)

// available lists the kernels that this processor runs, fastest first.
func available() []*kernels {
	var sets []*kernels
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		if cpu.X86.HasAVX512F {
			sets = append(sets, vectorKernels("avx512", modulateAVX512, [...]butterfly{
				2: radix2AVX512, 3: radix3AVX512, 4: radix4AVX512, 5: radix5AVX512,
				7: radix7AVX512, 8: radix8AVX512, 11: radix11AVX512, 13: radix13AVX512,
			}))
		}
		sets = append(sets, vectorKernels("avx2", modulateAVX2, [...]butterfly{
			2: radix2AVX2, 3: radix3AVX2, 4: radix4AVX2, 5: radix5AVX2,
			7: radix7AVX2, 8: radix8AVX2, 11: radix11AVX2, 13: radix13AVX2,
		}))
	}
	return append(sets, plain)
}

type (
	butterfly func(cells, twiddles, roots *float64, span, blocks int)
	modulator func(dst, src, factors *float64, from *int32, n int)
)

// vectorKernels wraps the assembly. Moves and pointwise products are bound by
// memory, so AVX2 serves them on every processor.
func vectorKernels(name string, modulate modulator, radix [14]butterfly) *kernels {
	return &kernels{
		name: name,
		butterflies: func(cells []cell, s *stage) {
			radix[s.radix](first(cells[0][:]), first(s.twiddles), &s.roots[0].cos[0], s.span, len(cells)/(s.radix*s.span))
		},
		load: func(cells []cell, src view, place []int32) {
			if src.lane == 1 {
				loadColumns(first(cells[0][:]), first(src.data), &place[0], len(place), src.term)
			} else {
				loadRows(first(cells[0][:]), first(src.data), &place[0], len(place), src.lane)
			}
		},
		store: func(dst view, cells []cell, scale float64) {
			if dst.lane == 1 {
				storeColumns(first(dst.data), first(cells[0][:]), len(cells), dst.term, scale)
			} else {
				storeRows(first(dst.data), first(cells[0][:]), len(cells), dst.lane, scale)
			}
		},
		modulate: func(dst, src []cell, p product) {
			modulate(first(dst[0][:]), first(src[0][:]), first(p.factors), &p.from[0], len(p.from))
		},
		multiply:       inPairs(multiplyPairs, plainMultiply),
		addConjProduct: inPairs(addConjProductPairs, plainAddConjProduct),
	}
}

func inPairs(pairs func(dst, a, b *float64, n int), rest func(dst, a, b []complex128)) func(dst, a, b []complex128) {
	return func(dst, a, b []complex128) {
		even := len(dst) &^ 1
		if even > 0 {
			pairs(first(dst), first(a), first(b), even/2)
		}
		rest(dst[even:], a[even:], b[even:])
	}
}

func first(v []complex128) *float64 { return &kernel.Reals(v)[0] }
