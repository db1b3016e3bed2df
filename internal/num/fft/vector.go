//go:build (amd64 || arm64) && !noasm

package fft

import "unsafe"

type (
	butterfly func(cells, twiddles, roots *byte, span, blocks int, ahead uintptr)
	loader    func(cells, src *byte, place *int32, n, stride int, scale float64)
	storer    func(dst, cells *byte, n, stride int)
	pointwise func(dst, a, b *byte, n int)
)

// assembly holds the routines for one instruction set and one precision. Strides are in bytes.
type assembly struct {
	radix    [14]butterfly
	modulate func(dst, src, factors *byte, from *int32, n int)
	// Rows are moved half a cell's length at a time, and must be at least that long.
	loadColumns, loadRows   loader
	storeColumns, storeRows storer
	// These take n pieces of pieceBytes.
	multiply, addConjProduct pointwise
}

const pieceBytes = 32

// overAssembly wraps the routines, and leaves to plain what does not fill their vectors.
func overAssembly[C Complex](name string, a assembly, plain *kernels[C]) *kernels[C] {
	lanes := Lanes[C]()
	size := cellBytes / lanes
	return &kernels[C]{
		name: name,
		butterflies: func(cells []C, s *stage[C], ahead uintptr) {
			a.radix[s.radix](first(cells), first(s.twiddles), first(s.roots), s.span, len(cells)/(s.radix*s.span*lanes), ahead)
		},
		load: func(cells []C, src View[C], place []int32, count int, scale float64) {
			switch n := len(place); {
			case count < lanes || n < lanes/2:
				plain.load(cells, src, place, count, scale)
			case src.Lane == 1:
				a.loadColumns(first(cells), first(src.Data), &place[0], n, src.Term*size, scale)
			default:
				a.loadRows(first(cells), first(src.Data), &place[0], n, src.Lane*size, scale)
			}
		},
		store: func(dst View[C], cells []C, count int) {
			switch n := len(cells) / lanes; {
			case count < lanes || n < lanes/2:
				plain.store(dst, cells, count)
			case dst.Lane == 1:
				a.storeColumns(first(dst.Data), first(cells), n, dst.Term*size)
			default:
				a.storeRows(first(dst.Data), first(cells), n, dst.Lane*size)
			}
		},
		modulate: func(dst, src []C, p product[C]) {
			a.modulate(first(dst), first(src), first(p.factors), &p.from[0], len(p.from))
		},
		multiply:       inPieces(a.multiply, plain.multiply),
		addConjProduct: inPieces(a.addConjProduct, plain.addConjProduct),
	}
}

func inPieces[C Complex](pieces pointwise, rest func(dst, a, b []C)) func(dst, a, b []C) {
	return func(dst, a, b []C) {
		piece := Lanes[C]() * pieceBytes / cellBytes
		done := len(dst) / piece * piece
		if done > 0 {
			pieces(first(dst), first(a), first(b), done/piece)
		}
		if done < len(dst) {
			rest(dst[done:], a[done:], b[done:])
		}
	}
}

func first[C Complex](v []C) *byte { return (*byte)(unsafe.Pointer(&v[0])) }
