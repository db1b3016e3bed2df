package fft

import "math"

// Multiply sets dst to a times b, entry by entry. dst may be either.
func Multiply[C Complex](dst, a, b []C) { active[C]().multiply(dst, a[:len(dst)], b[:len(dst)]) }

// AddConjProduct adds conj(a) times b to dst, entry by entry.
func AddConjProduct[C Complex](dst, a, b []C) {
	active[C]().addConjProduct(dst, a[:len(dst)], b[:len(dst)])
}

// nudge is added to the real part of z in Pull, so that 0 has the phase of 1.
// Its square is a normal float32.
const nudge = 0x1p-60

// Pull sets each z to relaxation (b z/|z| - z), the step toward its amplitude b, and
// returns the sum of (b - |z|)^2. An amplitude whose sign bit is set only bounds |z|
// from below: -b stands for a saturated pixel, and -0 for a missing one.
// Amplitudes should lie between 1e-10 and 1e10 or so, where their squares are safe.
func Pull(z []complex64, amplitudes []float32, relaxation float32) (misfit float64) {
	// Longer sums would lose digits in float32.
	const run = 4096
	for lo := 0; lo < len(z); lo += run {
		hi := min(lo+run, len(z))
		done, sum := pullVectors(z[lo:hi], amplitudes[lo:hi], relaxation)
		misfit += float64(sum + plainPull(z[lo+done:hi], amplitudes[lo+done:hi], relaxation))
	}
	return misfit
}

func plainPull(z []complex64, amplitudes []float32, relaxation float32) (misfit float32) {
	const sign = 1 << 31
	for i, b := range amplitudes[:len(z)] {
		re, im, bits := real(z[i])+nudge, imag(z[i]), math.Float32bits(b)
		length := float32(math.Sqrt(float64(max(re*re+im*im, nudge*nudge))))
		gap := math.Float32frombits(bits&^sign) - length
		if bits&sign != 0 && gap < 0 {
			gap = 0
		}
		pull := relaxation * gap / length
		z[i] = complex(pull*re, pull*im)
		misfit += gap * gap
	}
	return misfit
}
