package bundle

import (
	"math"

	"github.com/anchored/anchored/internal/model/oracle"
	"github.com/anchored/anchored/internal/num/kernel"
)

// cut is a tangent of f_m - y_m.
type cut struct {
	slope, at []float64
	offset    float64
	// value is the tangent at the iterate, and rate its slope along the search direction.
	value, rate float64
	// center is the multiplier of the last serious step, and weight that of the trial point.
	center, weight float64
	idle           int
}

// equation holds the cuts of one f_m, whose maximum is its model.
type equation struct {
	cuts []cut
	// step is sigma_m, the step of its multipliers.
	step float64
	// capped is the number of weights that share mu, if their sum has reached it.
	capped int
}

// model is the part of the augmented Lagrangian that the equations make:
//
//	max  sum_j l_j cut_j(x) - mu B - sum_j (l_j - center_j)^2 / (2 sigma_m) - (mu - muCenter)^2 / (2 muStep)
//
// over l >= 0 with a sum of at most mu in each equation.
type model struct {
	equations []equation
	// allowance is B = M b. Where it is 0, mu is fixed: the multiplier, or +Inf.
	allowance            float64
	mu, muCenter, muStep float64
	// muStiffness is the derivative of the equation that settles mu.
	muStiffness float64
	spare       [][]float64 // slopes of dropped cuts
}

// idleRounds is how long a cut is kept after it last had weight.
const idleRounds = 8

// add takes the cuts of a sample that matter: those that raise the model where
// it is near or above the observation. margin says how near, in units of x.
func (c *model) add(s *oracle.Sample, y []float64, margin float64) {
	at := append([]float64(nil), s.X...)
	for m := range c.equations {
		eq, slope, excess := &c.equations[m], s.Slope(m), s.Values[m]-y[m]
		along := kernel.Dot(slope, at)
		rounding := 1e-15 * (math.Abs(along) + math.Abs(s.Values[m]) + math.Abs(y[m]))
		if excess < -margin*kernel.Norm(slope) || excess <= eq.valueAt(at)+rounding {
			continue
		}
		var room []float64
		if last := len(c.spare) - 1; last >= 0 {
			room, c.spare = c.spare[last][:0], c.spare[:last]
		}
		eq.cuts = append(eq.cuts, cut{slope: append(room, slope...), at: at, offset: excess - along, value: excess})
	}
}

func (eq *equation) valueAt(x []float64) float64 {
	highest := math.Inf(-1)
	for j := range eq.cuts {
		highest = max(highest, kernel.Dot(eq.cuts[j].slope, x)+eq.cuts[j].offset)
	}
	return highest
}

// steepestBearing is the largest squared slope among the cuts that have weight.
func (eq *equation) steepestBearing() (steepest float64) {
	for _, k := range eq.cuts {
		if k.weight > 0 {
			steepest = max(steepest, kernel.Dot(k.slope, k.slope))
		}
	}
	return steepest
}

// prune drops the cuts that have long had no weight.
func (c *model) prune() {
	for m := range c.equations {
		kept := c.equations[m].cuts[:0]
		for _, k := range c.equations[m].cuts {
			if k.idle++; k.weight > 0 || k.center > 0 {
				k.idle = 0
			}
			if k.idle > idleRounds {
				c.spare = append(c.spare, k.slope)
			} else {
				kept = append(kept, k)
			}
		}
		c.equations[m].cuts = kept
	}
}

// each visits every cut.
func (c *model) each(visit func(eq *equation, k *cut)) {
	for m := range c.equations {
		eq := &c.equations[m]
		for j := range eq.cuts {
			visit(eq, &eq.cuts[j])
		}
	}
}

// weigh sets the weights and mu to the maximisers, t along the search direction.
func (c *model) weigh(t float64) {
	c.each(func(eq *equation, k *cut) { k.weight = max(0, k.center+eq.step*(k.value+t*k.rate)) })
	if c.allowance > 0 {
		c.settleMu()
	}
	for m := range c.equations {
		eq := &c.equations[m]
		var drop float64
		drop, eq.capped = eq.drop(c.mu)
		for j := range eq.cuts {
			eq.cuts[j].weight = max(0, eq.cuts[j].weight-drop)
		}
	}
}

// settleMu solves (mu - muCenter)/muStep + B = sum_m drop_m(mu)/sigma_m. The
// difference is concave and piecewise linear, so Newton's method from 0 ends.
func (c *model) settleMu() {
	for c.mu = 0; ; {
		shortfall := (c.muCenter-c.mu)/c.muStep - c.allowance
		c.muStiffness = 1 / c.muStep
		for m := range c.equations {
			eq := &c.equations[m]
			if drop, sharing := eq.drop(c.mu); sharing > 0 {
				shortfall += drop / eq.step
				c.muStiffness += 1 / (eq.step * float64(sharing))
			}
		}
		rise := shortfall / c.muStiffness
		if !(rise > 1e-14*c.mu) {
			return
		}
		c.mu += rise
	}
}

// drop returns what must come off each weight for their sum to be at most mu,
// and, if that is anything, how many stay positive.
func (eq *equation) drop(mu float64) (drop float64, sharing int) {
	for {
		sum, count := 0.0, 0
		for j := range eq.cuts {
			if w := eq.cuts[j].weight; w > drop {
				sum, count = sum+w, count+1
			}
		}
		next := (sum - mu) / float64(count)
		if count == 0 || !(next > drop) {
			return drop, sharing
		}
		drop, sharing = next, count
	}
}

// lagrangian returns the model's value at the iterate, and the part of it that
// pays for moving the multipliers.
func (c *model) lagrangian() (value, movement float64) {
	c.each(func(eq *equation, k *cut) {
		value += k.weight * k.value
		movement += square(k.weight-k.center) / (2 * eq.step)
	})
	if c.allowance > 0 {
		value -= c.mu * c.allowance
		movement += square(c.mu-c.muCenter) / (2 * c.muStep)
	}
	return value - movement, movement
}

// curvatureRows appends rows whose squares sum to the model's Hessian.
func (c *model) curvatureRows(rows, mean, total []float64) []float64 {
	clear(total)
	for m := range c.equations {
		eq := &c.equations[m]
		clear(mean)
		for _, k := range eq.cuts {
			if k.weight > 0 && eq.capped > 0 {
				kernel.Axpy(mean, 1/float64(eq.capped), k.slope)
			}
		}
		kernel.Axpy(total, 1, mean)
		for _, k := range eq.cuts {
			if k.weight > 0 && eq.capped != 1 {
				rows = append(rows, k.slope...)
				row := rows[len(rows)-len(mean):]
				kernel.Axpy(row, -1, mean)
				kernel.Scale(row, math.Sqrt(eq.step))
			}
		}
	}
	if c.allowance > 0 && c.mu > 0 {
		kernel.Scale(total, 1/math.Sqrt(c.muStiffness))
		rows = append(rows, total...)
	}
	return rows
}

func square(v float64) float64 { return v * v }
