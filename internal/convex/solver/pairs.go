package solver

// pairs are slacks and their multipliers, which the interior-point method keeps
// positive while it drives their products to zero. An unused pair is all zeros.
type pairs struct {
	slack, mult []float64
	// slackNext and multNext are the values after a full Newton step, which aims
	// each product at its target.
	slackNext, multNext, target []float64
}

func newPairs(n int) pairs {
	vector := func() []float64 { return make([]float64, n) }
	return pairs{vector(), vector(), vector(), vector(), vector()}
}

// free is the slack that a step leaves to pair i if it takes the multiplier to zero.
func (p *pairs) free(i int) float64 { return p.slack[i] + p.target[i]/p.mult[i] }

// setNext takes pair i along its linearised product to the given multiplier.
func (p *pairs) setNext(i int, mult float64) {
	p.multNext[i] = mult
	p.slackNext[i] = p.slack[i] + (p.target[i]-p.slack[i]*mult)/p.mult[i]
}

// steepestFall is the largest share of itself that any value loses in a full step.
func steepestFall(now, next []float64) float64 {
	fall := 0.0
	for i, v := range now {
		if v-next[i] > fall*v {
			fall = (v - next[i]) / v
		}
	}
	return fall
}

// steps are the shares of the Newton step that the primal and the dual take.
type steps struct{ primal, dual float64 }

func (p *pairs) productAt(i int, at steps) float64 {
	return (p.slack[i] + at.primal*(p.slackNext[i]-p.slack[i])) * (p.mult[i] + at.dual*(p.multNext[i]-p.mult[i]))
}

func (p *pairs) gapAt(at steps) (sum float64) {
	for i := range p.slack {
		sum += p.productAt(i, at)
	}
	return sum
}

func (p *pairs) used() (count float64) {
	for _, mult := range p.mult {
		if mult > 0 {
			count++
		}
	}
	return count
}

// aim sets the targets to tau, less the second-order term of the step at hand.
func (p *pairs) aim(tau, trust float64) {
	for i := range p.target {
		p.target[i] = tau - trust*(p.slackNext[i]-p.slack[i])*(p.multNext[i]-p.mult[i])
	}
}

// recentre moves the targets of the products that would stray far from tau.
func (p *pairs) recentre(tau float64, at steps) {
	const spread = 10
	for i := range p.target {
		switch product := p.productAt(i, at); {
		case product < tau/spread:
			p.target[i] += tau/spread - product
		case product > tau*spread:
			p.target[i] += max(tau*spread-product, -tau*spread)
		}
	}
}

func (p *pairs) advance(at steps) {
	moveToward(p.slack, p.slackNext, at.primal)
	moveToward(p.mult, p.multNext, at.dual)
}

func moveToward(now, next []float64, share float64) {
	for i, v := range now {
		now[i] = v + share*(next[i]-v)
	}
}
