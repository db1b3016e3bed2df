// Package wave holds pointwise operations on single-precision wave fields and
// their intensities. The first slice of each function sets the length.
//
// Each gives the whole blocks of pixels to assembly, where there is any, and
// finishes in plain Go.
package wave

import (
	"math"
	"unsafe"
)

//go:generate go run -C ../kernel/gen ./wave -pkg wave -out ../../wave/blocks_amd64.s -stubs ../../wave/blocks_amd64.go

// block is the number of pixels that the assembly takes at a time.
const block = 8

// whole returns how many of n pixels the assembly takes.
func whole(n int) int {
	if !vectorised {
		return 0
	}
	return n - n%block
}

// Parts views a field as its real and imaginary parts.
func Parts(z []complex64) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(z))), 2*len(z))
}

// AddSquares adds |z|^2 to dst.
func AddSquares(dst []float32, z []complex64) {
	z = z[:len(dst)]
	done := whole(len(dst))
	if done > 0 {
		addSquaresBlocks(&dst[0], &z[0], done/block)
	}
	for i := done; i < len(dst); i++ {
		dst[i] += real(z[i])*real(z[i]) + imag(z[i])*imag(z[i])
	}
}

// Weigh multiplies z by the weights.
func Weigh(z []complex64, weights []float32) {
	weights = weights[:len(z)]
	done := whole(len(z))
	if done > 0 {
		weighBlocks(&z[0], &weights[0], done/block)
	}
	for i := done; i < len(z); i++ {
		z[i] = complex(weights[i]*real(z[i]), weights[i]*imag(z[i]))
	}
}

// Combine sets dst to s a + t b. dst may be either.
func Combine(dst []float32, s float32, a []float32, t float32, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	done := whole(len(dst))
	if done > 0 {
		combineBlocks(&dst[0], &a[0], &b[0], s, t, done/block)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = s*a[i] + t*b[i]
	}
}

// Add adds z to dst.
func Add(dst, z []complex64) { Combine(Parts(dst), 1, Parts(dst), 1, Parts(z)) }

// Scale multiplies z by s.
func Scale(z []complex64, s float32) { Combine(Parts(z), s, Parts(z), 0, Parts(z)) }

// Reciprocals sets v to top / (slope v + floor).
func Reciprocals(v []float32, top, slope, floor float32) {
	done := whole(len(v))
	if done > 0 {
		reciprocalsBlocks(&v[0], top, slope, floor, done/block)
	}
	for i := done; i < len(v); i++ {
		v[i] = top / (slope*v[i] + floor)
	}
}

// Gaps compares the modelled amplitudes m = sqrt(gain intensity + background),
// which must be positive, with the measured ones a. It sets pull to (a - m) / m
// and returns the sum of (a - m)^2. An amplitude with its sign bit set is only a
// lower bound, so that -0 says nothing.
func Gaps(pull []float32, gain float32, intensity, background, amplitudes []float32) float64 {
	intensity, background, amplitudes = intensity[:len(pull)], background[:len(pull)], amplitudes[:len(pull)]
	done, sum := whole(len(pull)), 0.0
	if done > 0 {
		sum = float64(gapsBlocks(&pull[0], &intensity[0], &background[0], &amplitudes[0], gain, done/block))
	}
	for i := done; i < len(pull); i++ {
		model, measured := float32(math.Sqrt(float64(gain*intensity[i]+background[i]))), amplitudes[i]
		if IsBound(measured) {
			measured = max(-measured, model)
		}
		gap := measured - model
		pull[i] = gap / model
		sum += float64(gap * gap)
	}
	return sum
}

// IsBound reports whether an amplitude has its sign bit set.
func IsBound(amplitude float32) bool { return math.Float32bits(amplitude)>>31 != 0 }

// Dot returns the inner product, to about single precision.
func Dot(a, b []float32) float64 {
	b = b[:len(a)]
	done, sum := whole(len(a)), 0.0
	// Short runs keep the rounding of a single-precision sum from growing.
	const run = 512 * block
	for lo := 0; lo < done; lo += run {
		sum += float64(dotBlocks(&a[lo], &b[lo], min(run, done-lo)/block))
	}
	for i := done; i < len(a); i++ {
		sum += float64(a[i] * b[i])
	}
	return sum
}

// Energy returns the sum of |z|^2.
func Energy(z []complex64) float64 { return Dot(Parts(z), Parts(z)) }

// Max returns the largest entry, or 0 if that is more.
func Max(v []float32) (most float32) {
	done := whole(len(v))
	if done > 0 {
		most = maxBlocks(&v[0], done/block)
	}
	for _, x := range v[done:] {
		if x > most {
			most = x
		}
	}
	return most
}
