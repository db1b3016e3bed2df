package link

import (
	"math"

	"github.com/anchored/anchored/internal/base/fault"
)

// LogSumExp returns g(z) = log(sum_k exp(sharpness z_k)) / sharpness, a smooth
// maximum that lies at most log(units)/sharpness above [Max]. It does not
// overflow, however sharp it is.
func LogSumExp(units int, sharpness float64) (Link, error) {
	if units < 1 {
		return nil, fault.Inputf("logsumexp needs at least 1 unit, not %d", units)
	}
	if !(sharpness > 0) || math.IsInf(sharpness, 1) {
		return nil, fault.Inputf("the sharpness of logsumexp is %g: give a positive, finite one, or use the max link", sharpness)
	}
	return logSumExp{units, sharpness}, nil
}

type logSumExp struct {
	units     int
	sharpness float64
}

// negligibleExponent is where exp falls below the rounding of a sum that is at least 1.
const negligibleExponent = -40

func (g logSumExp) Traits() Traits     { return Traits{Name: "logsumexp", Units: g.units} }
func (g logSumExp) Sharpness() float64 { return g.sharpness }

func (g logSumExp) Value(z []float64) float64 {
	best, rest := argMax(z), 0.0
	for k, c := range z {
		if e := g.sharpness * (c - z[best]); k != best && !(e < negligibleExponent) {
			rest += math.Exp(e)
		}
	}
	return z[best] + math.Log1p(rest)/g.sharpness
}

func (g logSumExp) Subgradient(dst, z []float64) {
	top, sum := z[argMax(z)], 0.0
	for k, c := range z {
		dst[k] = math.Exp(g.sharpness * (c - top))
		sum += dst[k]
	}
	setScaled(dst, dst, 1/sum)
}

// Prox uses that the moves q = sharpness (v - z) are proportional to
// exp(sharpness z). So q_k + log q_k = sharpness (v_k - max v) + c for one c,
// which is found from sum q = sharpness t.
func (g logSumExp) Prox(dst, v []float64, t float64) {
	total := g.sharpness * t
	// The sum is convex in c, and the largest move alone reaches the total here.
	c := total + math.Log(total)
	for range maxNewtonSteps + len(v) {
		sum, slope := g.moves(dst, v, c)
		step := (sum - total) / slope
		if !(math.Abs(step) > lastNewtonStep+rounding*math.Abs(c)) {
			g.finish(dst, v, step)
			return
		}
		c -= step
	}
	g.finish(dst, v, 0)
}

// Project finds the c of Prox from g(z) = y, that is
// c - log(sum q) = sharpness (max v - y). The left side grows with c.
func (g logSumExp) Project(dst, v []float64, y float64) (s float64) {
	target := g.sharpness * (v[argMax(v)] - y)
	// The largest move is at least the drop in g, and at most K times it.
	drop, units := g.sharpness*(g.Value(v)-y), float64(len(v))
	low, high := drop+math.Log(drop), min(units*drop, drop+math.Log(units))
	high += math.Log(high)
	c := high
	for range 2 * maxNewtonSteps {
		sum, slope := g.moves(dst, v, c)
		// Written in the largest move, the equation has no cancellation for small moves.
		largest := dst[argMax(v)]
		miss := largest - math.Log(sum/largest) - target
		step := miss / (1 - slope/sum)
		if math.Abs(miss) <= rounding*(1+math.Abs(target)) || high-low <= rounding*(1+math.Abs(c)) {
			step = 0
		}
		if math.Abs(step) <= lastNewtonStep {
			g.finish(dst, v, step)
			return (sum - step*slope) / g.sharpness
		}
		if miss > 0 {
			high = c
		} else {
			low = c
		}
		if c -= step; !(c > low && c < high) {
			c = (low + high) / 2
		}
	}
	sum, _ := g.moves(dst, v, c)
	g.finish(dst, v, 0)
	return sum / g.sharpness
}

// moves sets q for a trial c, and returns its sum and that sum's derivative in c.
func (g logSumExp) moves(q, v []float64, c float64) (sum, slope float64) {
	top := v[argMax(v)]
	for k := range v {
		q[k] = wrightOmega(g.sharpness*(v[k]-top) + c)
		sum += q[k]
		slope += q[k] / (1 + q[k])
	}
	return sum, slope
}

// finish turns the moves in dst into the point z, after a last small step in c.
func (g logSumExp) finish(dst, v []float64, step float64) {
	for k, q := range dst {
		dst[k] = v[k] - (q-step*q/(1+q))/g.sharpness
	}
}

func (g logSumExp) Conjugate(s []float64) float64 {
	if !onSimplex(s) {
		return math.Inf(1)
	}
	entropy := 0.0
	for _, p := range s {
		entropy += xLogX(p)
	}
	return entropy / g.sharpness
}

// ProxJacobian inverts I + diag(q) - q q^T / sum(q) by Sherman and Morrison's formula.
func (g logSumExp) ProxJacobian(dst, z, v []float64, _ float64) {
	share := func(k int) float64 {
		q := g.sharpness * (v[k] - z[k])
		return q / (1 + q)
	}
	total := math.SmallestNonzeroFloat64
	for k := range v {
		total += share(k)
	}
	for i := range v {
		for j := range v {
			dst[i*len(v)+j] = share(i) * (share(j) / total)
		}
		dst[i*len(v)+i] += 1 - share(i)
	}
}

// rounding is a few units in the last place.
const rounding = 1e-15

// wrightOmega solves q + log q = x, by the fourth-order iteration of Fritsch,
// Shafer and Crowley.
func wrightOmega(x float64) float64 {
	var q float64
	switch {
	case x < -18:
		q = math.Exp(x)
		return q * (1 - q)
	case x > 1e9:
		return x - math.Log(x)
	case x < 1:
		q = math.Exp(x)
		q /= 1 + q*(1-0.14*q)
	default:
		q = x - math.Log(x)*(1-1/(1+x))
	}
	for range maxNewtonSteps {
		miss := x - q - math.Log(q)
		bend := 2 * (1 + q) * (1 + q + 2*miss/3)
		step := miss / (1 + q) * (bend - miss) / (bend - 2*miss)
		q *= 1 + step
		if !(math.Abs(step) > 1e-4) {
			break
		}
	}
	return q
}
