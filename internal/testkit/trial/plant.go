package trial

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
)

// inverseTransforms take a convex equation's right side back to an observation.
var inverseTransforms = map[string]func(float64) float64{
	"logistic": func(t float64) float64 { return math.Exp(-t) },
	"inverse":  func(t float64) float64 { return t },
	"sqrt":     func(t float64) float64 { return -t },
}

// plantOptimum draws a point and multipliers, and then the observations and the
// anchor for which they meet the optimality conditions.
func (d *drawing) plantOptimum() {
	x, anchor := d.drawRegularPoint()
	level, g := d.observe(x), d.Link()
	back, transformed := inverseTransforms[d.Model.Name]
	noisy, allActive := d.rng.IntN(2) == 0, d.rng.IntN(2) == 0
	pull, slope := make([]float64, len(x)), make([]float64, d.units()*d.parts())
	for m, value := range d.Y {
		weight, noise := d.rng.Float64(), 0.1*d.rng.Float64()*level
		if transformed {
			noise *= math.Abs(value) / level
		}
		switch state := d.rng.IntN(3); {
		case state == 0 && noisy:
			weight, d.Y[m] = 1, value-noise
			d.Budget += noise / float64(d.Rows)
		case state == 1 && (noisy || !allActive) && m > 0:
			weight, d.Y[m] = 0, value+noise
		}
		g.Subgradient(slope, d.block(m, x))
		floats.Scale(weight, slope)
		d.addPulledBack(pull, m, slope)
		if transformed {
			d.Y[m] = back(d.Y[m])
		}
	}
	if length := floats.Norm(pull, 2); length > 0 {
		floats.Scale(1/length, pull)
		floats.Add(anchor, pull)
	}
	if floats.Norm(anchor, 2) < 1e-3 {
		d.Budget = 0
		d.leaveOpen()
		return
	}
	d.pull = pull
	d.setAnchor(anchor)
	d.Want, d.Optimum, d.Feasible = anchored.Optimal, d.Objective(x), x
}

// drawRegularPoint returns a point, with zeros where the prior favours them, and
// a subgradient of the prior there.
func (d *drawing) drawRegularPoint() (x, subgradient []float64) {
	v := d.drawPoint()
	x, subgradient = slices.Clone(v), make([]float64, len(v))
	if d.NonNeg && !d.positive {
		for i := d.parts(); i < len(v); i += 2 * d.parts() {
			x[i], v[i], subgradient[i] = 0, 0, -d.rng.Float64()/float64(len(v))
		}
	}
	for _, r := range d.regularizers() {
		t := floats.Norm(v, 2)
		if d.positive {
			t = floats.Min(v)
		}
		r.Prox(x, v, t)
		slope := make([]float64, len(v))
		for i := range v {
			slope[i] = (v[i] - x[i]) / t
		}
		if d.positive {
			// So short a step magnifies rounding, which could leave the program unbounded.
			outside := make([]float64, len(v))
			r.Prox(outside, slope, 1)
			floats.Sub(slope, outside)
		}
		floats.Add(subgradient, slope)
	}
	// A prox that mixes badly scaled entries can lengthen the blocks until the link
	// overflows. The priors are homogeneous, so shrinking x keeps the subgradient.
	longest := 0.0
	for m := range d.Rows {
		longest = max(longest, floats.Norm(d.block(m, x), math.Inf(1)))
	}
	if longest > 10 && d.Link().Traits().Degree == 0 {
		floats.Scale(10/longest, x)
	}
	return x, subgradient
}

// plantConflict makes the second row the negative of the first. By convexity
// their values sum to at least 2 g(0), and their observations are set below that.
func (d *drawing) plantConflict() {
	floats.ScaleTo(d.row(1), -1, d.row(0))
	x := d.drawPoint()
	shortfall := d.observe(x) * math.Pow(10, -2*d.rng.Float64())
	atZero := d.Link().Value(make([]float64, d.units()*d.parts()))
	d.Y[0], d.Y[1] = atZero-shortfall/2, atZero-shortfall/2
	d.Budget = pick(d.rng, []float64{0, 0.5}) * shortfall / float64(d.Rows)
	d.drawAnchor(x)
	d.Want = anchored.Infeasible
}

// plantRay turns the rows away from a direction that the anchor favours.
func (d *drawing) plantRay() {
	ray := d.drawPoint()
	for i := range ray {
		if i%d.units() > 0 {
			ray[i] = 0
		}
	}
	rising := !d.Link().Traits().Radial && d.Model.Activation != "square" && d.Model.Activation != "abs"
	scaled := make([]float64, len(ray)/d.units())
	for i := range scaled {
		scale := d.columnScales[i/d.parts()]
		scaled[i] = ray[i*d.units()] * scale * scale
	}
	for m := range d.Rows {
		// The second turn removes what cancellation left of the first.
		mayFall := rising && d.rng.IntN(2) == 0
		d.turnAway(m, ray, scaled, mayFall)
		d.turnAway(m, ray, scaled, mayFall)
	}
	d.Feasible = d.drawPoint()
	d.Budget = pick(d.rng, []float64{0, 0.05}) * d.observe(d.Feasible)
	floats.Scale(1/floats.Norm(ray, 2), ray)
	d.Anchor, d.ray = ray, ray
	cost := 1 - d.Objective(ray)
	anchor := d.normals(len(ray))
	floats.Scale(0.5/floats.Norm(anchor, 2), anchor)
	floats.AddScaled(anchor, 1+cost, ray)
	d.setAnchor(anchor)
	d.Want = anchored.Unbounded
}

// turnAway moves row m along the conjugate of toward until its product with the
// ray is zero or, if it may fall, negates it where that product is positive.
func (d *drawing) turnAway(m int, ray, toward []float64, mayFall bool) {
	row, z := d.row(m), d.block(m, ray)
	if mayFall {
		floats.Scale(-math.Copysign(1, z[0]), row)
		return
	}
	if d.Cols == 1 {
		clear(row)
		return
	}
	product := 0.0
	for i, c := range toward {
		product += c * ray[i*d.units()]
	}
	before := slices.Clone(row)
	for j := range d.Cols {
		if d.Complex {
			row[2*j] -= (z[0]*toward[2*j] + z[1]*toward[2*j+1]) / product
			row[2*j+1] -= (z[1]*toward[2*j] - z[0]*toward[2*j+1]) / product
		} else {
			row[j] -= z[0] * toward[j] / product
		}
	}
	// What is left of a row along the ray is rounding, with no direction of its own.
	if floats.Norm(row, 2) < 1e-6*floats.Norm(before, 2) {
		clear(row)
	}
}

// leaveOpen makes a program as a user would, knowing only that the truth is feasible.
func (d *drawing) leaveOpen() {
	d.Feasible = d.drawPoint()
	sigma := pick(d.rng, []float64{0, 1e-3, 0.1}) * d.observe(d.Feasible)
	back, transformed := inverseTransforms[d.Model.Name]
	for m, noise := range d.normals(d.Rows) {
		if transformed {
			d.Y[m] = back(d.Y[m])
			continue
		}
		d.Y[m] += sigma * noise
		d.Budget += 1.1 * max(-sigma*noise, 0) / float64(d.Rows)
	}
	d.drawAnchor(d.Feasible)
}

// drawAnchor sets one that correlates with x.
func (d *drawing) drawAnchor(x []float64) {
	anchor := d.normals(len(x))
	floats.Scale(0.6/floats.Norm(anchor, 2), anchor)
	floats.AddScaled(anchor, 1/floats.Norm(x, 2), x)
	d.setAnchor(anchor)
}
