package surrogate

import (
	"fmt"
	"math"
	"strings"
)

// safeExponent bounds the log of every number that a constraint makes on the
// fitted rows, well inside the 709 at which a float64 overflows.
const safeExponent = 300

// largestPower is the largest exponent in a constraint. CVXPY approximates the reciprocal
// of an exponent by a fraction with a denominator of up to 1,024, and divides by that.
const largestPower = 1000

// Posynomial returns constraints, one to a line, that hold exactly when the
// target is at least the model's value. It is empty unless the model is max or
// logsumexp in logs.
//
// Where the usual single constraint of logsumexp would overflow, each piece gets
// a variable of its own, its ratio to the target, and only those meet the sharpness.
func (f Fit) Posynomial() string {
	if !f.Schema.LogLog || f.Model.Name == "network" {
		return ""
	}
	w := f.writer()
	var lines, terms []string
	switch {
	case f.Model.Name == "max" || len(w.pieces) == 1:
		for _, p := range w.pieces {
			lines = append(lines, w.atLeast(w.target, p))
		}
	case w.sharpness*w.largestReach() <= safeExponent:
		for _, p := range w.pieces {
			terms = append(terms, w.monomial(p.times(w.sharpness)))
		}
		lines = append(lines, fmt.Sprintf("%s >= (\n    %s\n)", w.power(w.target, w.sharpness), strings.Join(terms, "\n  + ")))
	default:
		for k, p := range w.pieces {
			ratio := w.identifier(fmt.Sprint("r", k+1))
			lines = append(lines, w.atLeast("("+ratio+" * "+w.target+")", p))
			terms = append(terms, w.power(ratio, w.sharpness))
		}
		lines = append(lines, "1 >= "+strings.Join(terms, " + "))
	}
	return strings.Join(lines, "\n")
}

// reach bounds the log of a piece's monomial, and of every partial product of it.
func (w *writer) reach(p piece) float64 {
	reach := math.Abs(p.offset)
	for j, v := range w.variables {
		reach += math.Abs(p.slopes[j]) * v.reach
	}
	return reach
}

func (w *writer) largestReach() float64 {
	largest := 0.0
	for _, p := range w.pieces {
		largest = max(largest, w.reach(p))
	}
	return largest
}

// atLeast bounds left by a piece. It takes a root of both sides if the piece is steep.
func (w *writer) atLeast(left string, p piece) string {
	power := 1.0
	for power*w.reach(p) > safeExponent {
		power /= 10
	}
	if power < 1 {
		left += "**" + w.number(power)
	}
	return left + " >= " + w.monomial(p.times(power))
}

// power writes a large exponent as a power of a power.
func (w *writer) power(base string, exponent float64) string {
	for ; math.Abs(exponent) > largestPower && !math.IsInf(exponent, 0); exponent /= largestPower {
		base = fmt.Sprintf("(%s**%d)", base, largestPower)
	}
	return base + "**" + w.number(exponent)
}

func (w *writer) monomial(p piece) string {
	text := w.number(math.Exp(p.offset))
	for j, v := range w.variables {
		if v.indicator {
			text += " * " + w.number(math.Exp(p.slopes[j])) + "**" + v.name
		} else {
			text += " * " + w.power(v.name, p.slopes[j])
		}
	}
	return text
}
