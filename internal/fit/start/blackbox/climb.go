package blackbox

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/convex/anchor"
	"github.com/anchored/anchored/internal/num/kernel"
)

// climb raises sum_m w_m f_m(x) over the points as long as x, with weights that
// grow with y_m and sum to 0. For quadratics its summit is the reweighted Hessian
// anchor, and for linear functions the gradient anchor.
func (d *prober) climb(x []float64) {
	const steps = 25
	weights := d.climbWeights()
	next, uphill := slices.Clone(x), make([]float64, d.Dim)
	height, turn := math.Inf(-1), 0.5
	for k := 0; k < steps && d.fit.Model.Monitor.Alive(); k++ {
		at, finite := d.sample(next)
		if reached := kernel.Dot(weights, at.Values); finite && reached > height {
			height, turn = reached, min(1.5*turn, 1)
			copy(x, next)
			clear(uphill)
			kernel.Accumulate(uphill, at.Slopes, weights, d.Dim, 1)
			kernel.Axpy(uphill, -kernel.Dot(uphill, x)/d.Length/d.Length, x)
			kernel.Normalize(uphill)
		} else {
			turn /= 3
		}
		floats.AddScaledTo(next, x, turn*d.Length, uphill)
		if d.structured() {
			d.thin(next)
		}
		kernel.Scale(next, d.Length/kernel.Norm(next))
	}
}

func (d *prober) climbWeights() []float64 {
	count := float64(len(d.Y))
	weights := floats.SubTo(make([]float64, len(d.Y)), d.Y, d.Origin.Values)
	floats.AddConst(-min(0, slices.Min(weights)), weights)
	anchor.Reweight(weights, floats.Sum(weights)/count, 2*count/float64(d.Dim))
	floats.AddConst(-floats.Sum(weights)/count, weights)
	return weights
}

// thin applies the regularisers' prox with about the longest step that leaves
// half of x. That keeps a climb near the structured set, as (3.5) asks.
func (d *prober) thin(x []float64) {
	const share = 0.5
	near, length := make([]float64, len(x)), kernel.Norm(x)
	for _, term := range d.Terms {
		if term.Map != nil {
			continue
		}
		cost := term.Reg.Value(x)
		if !(cost > 0) {
			continue
		}
		for step, tries := length*length/cost, 0; tries < 30; step, tries = 0.8*step, tries+1 {
			if term.Reg.Prox(near, x, step); kernel.Norm(near) >= share*length {
				copy(x, near)
				break
			}
		}
	}
}

// axisStarts climbs from the highest axes, as diagonal thresholding would. It
// returns nothing unless only a regulariser can single out the answer.
func (d *prober) axisStarts() (starts [][]float64) {
	const seeds = 20
	if !d.structured() {
		return nil
	}
	type axis struct {
		index        int
		sign, height float64
	}
	var axes []axis
	weights, x := d.climbWeights(), make([]float64, d.Dim)
	for j := 0; j < d.Dim && d.fit.Model.Monitor.Alive(); j++ {
		best := axis{j, 1, math.Inf(-1)}
		for _, sign := range []float64{1, -1} {
			clear(x)
			x[j] = sign * d.Length
			at, finite := d.sample(x)
			if height := kernel.Dot(weights, at.Values); finite && height > best.height {
				best = axis{j, sign, height}
			}
		}
		axes = append(axes, best)
	}
	slices.SortStableFunc(axes, func(a, b axis) int { return cmp.Compare(b.height, a.height) })
	for _, a := range axes[:min(seeds, len(axes))] {
		x := make([]float64, d.Dim)
		x[a.index] = a.sign * d.Length
		d.climb(x)
		starts = append(starts, x)
	}
	return starts
}
