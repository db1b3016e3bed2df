package theory

import "math"

// Threshold returns the number of equations at which one noiseless program
// without a regulariser turns from failing to succeeding, as Dim grows, when
// the anchor has correlation delta and is independent of the rows. It is not in
// the paper, and is NaN where no formula is known. With r = M/N, success needs
//
//	complex phase retrieval    r > 4/delta^2
//	real phase retrieval       r > 2 and delta^2 > 1 - (pi/r)/tan(pi/r)
//	ReLU                       twice the r of real phase retrieval
//	a strictly monotone link   r > 2
//
// Only the signs of the slopes shape the cone of section 1.4. So the half of the
// ReLU equations that are active span the cone of phase retrieval, and a monotone
// link gives the cone of the rows, which is all of space from r = 2 on (Wendel).
func (g Gaussian) Threshold(delta float64) (float64, error) {
	if err := g.check(delta); err != nil {
		return 0, err
	}
	n := float64(g.Dim)
	g.Norm = 1
	const near, far = 1e-9, 30
	// Slopes grow with z, so each end's sign holds for the stretch between.
	farLeft, left, right, farRight := g.slope(-far), g.slope(-near), g.slope(near), g.slope(far)
	switch {
	case g.Complex && right > 0:
		return n * 4 / (delta * delta), nil
	case left < 0 && right > 0:
		return n * realPhaseRatio(delta), nil
	case farLeft == 0 && left == 0 && right > 0:
		return n * 2 * realPhaseRatio(delta), nil
	case farLeft > 0 || farRight < 0:
		return n * 2, nil
	}
	return math.NaN(), nil
}

// realPhaseRatio solves delta^2 = 1 - angle/tan(angle) for r = pi/angle.
func realPhaseRatio(delta float64) float64 {
	if delta < 1e-3 { // the difference cancels, and is angle^2/3 to seven digits
		return math.Pi / (math.Sqrt(3) * delta)
	}
	return math.Pi / bisect(0, math.Pi/2, 60, func(angle float64) bool { return 1-angle/math.Tan(angle) >= delta*delta })
}

// bisect returns nearly the least point of [lo, hi] from which holds is true, or hi.
func bisect(lo, hi float64, steps int, holds func(float64) bool) float64 {
	for range steps {
		if mid := (lo + hi) / 2; holds(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi
}
