package anchored

import (
	"math"

	"github.com/anchored/anchored/internal/base/fault"
)

// Noise describes the noise in the observations, so that Solve can set a budget
// that admits the truth. The zero Noise describes none.
type Noise struct {
	kind  string
	level float64
}

// GaussianNoise has the standard deviation sigma.
func GaussianNoise(sigma float64) Noise { return Noise{"gaussian", sigma} }

// LaplaceNoise has the density exp(-|e|/b) / (2 b).
func LaplaceNoise(b float64) Noise { return Noise{"laplace", b} }

// UniformNoise is uniform between -a and a.
func UniformNoise(a float64) Noise { return Noise{"uniform", a} }

// PoissonNoise is that of counts.
func PoissonNoise() Noise { return Noise{kind: "poisson"} }

// budgetMargin is the number of standard errors by which a derived budget
// exceeds the truth's expected excess. The truth is then feasible about 98
// times in 100.
const budgetMargin = 2

func (n Noise) validate() error {
	if !(n.level >= 0) || math.IsInf(n.level, 1) {
		return fault.Inputf("the level of the %s noise is %g: give a finite one, 0 or more", n.kind, n.level)
	}
	return nil
}

// moments returns the mean and the mean square of (-noise)+ for an observation y.
func (n Noise) moments(y float64) (mean, square float64) {
	switch n.kind {
	case "gaussian":
		return n.level / math.Sqrt(2*math.Pi), n.level * n.level / 2
	case "laplace":
		return n.level / 2, n.level * n.level
	case "uniform":
		return n.level / 4, n.level * n.level / 6
	}
	// The count stands in for its rate. The 3/8 offsets the concavity of the
	// root, which would leave the budget short at low counts.
	rate := max(y, 0) + 3.0/8
	return math.Sqrt(rate / (2 * math.Pi)), rate / 2
}

// budget returns the bound on the mean excess for the equations as they were
// observed. stretch gives the factor by which a transform scales the noise of each.
func (n Noise) budget(e summable, stretch func(m int) float64) float64 {
	expected := e.Sum(func(m int, y float64) float64 {
		mean, _ := n.moments(y)
		return stretch(m) * mean
	})
	variance := e.Sum(func(m int, y float64) float64 {
		mean, square := n.moments(y)
		return stretch(m) * stretch(m) * (square - mean*mean)
	})
	return (expected + budgetMargin*math.Sqrt(variance)) / e.Count()
}

// weighted adds row weights to a stretch. A row of weight w is the mean of w trials,
// so its noise is less by the root of w, and it counts w times.
func weighted(e summable, weight, stretch func(m int) float64) func(m int) float64 {
	mean := e.Sum(func(m int, _ float64) float64 { return weight(m) }) / e.Count()
	return func(m int) float64 { return stretch(m) * math.Sqrt(weight(m)) / mean }
}

// summable are measured equations, of a design or an oracle.
type summable interface {
	Sum(func(m int, y float64) float64) float64
	Count() float64
}
