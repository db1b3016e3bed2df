package trial

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/model/catalog"
)

// drawing is a program in the making.
type drawing struct {
	*Case
	rng *rand.Rand
	// columnScales holds the scale of each column of the design.
	columnScales []float64
	// size is the scale of the unknown, beyond that of the columns.
	size float64
	// positive is set for links that take only z > 0.
	positive bool
	// short is set if the entries are to have so few digits that mixing columns does not round them.
	short bool
	// pull is the part of a planted anchor that the equations explain, and ray a planted ray.
	pull, ray []float64
}

var (
	models = []catalog.Spec{
		{Name: "linear"}, {Name: "square"}, {Name: "square"}, {Name: "abs"}, {Name: "abs"}, {Name: "relu"},
		{Name: "softplus"}, {Name: "exp"}, {Name: "logistic"}, {Name: "inverse"}, {Name: "sqrt"},
		{Name: "max"}, {Name: "logsumexp"}, {Name: "network"}, {Name: "network"},
	}
	priors   = []string{"none", "none", "none", "l1", "l1", "group", "nuclear", "tv", "nonneg", "nonneg l1"}
	flavours = []string{"plain", "plain", "degenerate", "rank-deficient", "correlated", "badly scaled", "extreme units"}
)

func pick[T any](rng *rand.Rand, choices []T) T { return choices[rng.IntN(len(choices))] }

// Draw returns the program that a seed names.
func Draw(seed uint64) *Case { return draw(seed, flavours, false).Case }

func draw(seed uint64, flavours []string, short bool) *drawing {
	rng := rand.New(rand.NewPCG(seed, 7))
	d := &drawing{Case: &Case{Optimum: math.NaN()}, rng: rng, size: 1, short: short}
	d.drawModel()
	prior, flavour := pick(rng, priors), pick(rng, flavours)
	d.drawDesign(flavour)
	d.drawPrior(prior)
	d.WellScaled = flavour != "badly scaled" && flavour != "extreme units"
	kind := pick(rng, []string{"optimal", "optimal", "optimal", "optimal", "infeasible", "unbounded", "open", "open"})
	if _, transformed := inverseTransforms[d.Model.Name]; transformed {
		kind = "optimal"
	}
	d.Name = fmt.Sprintf("%d: %s %s%s, %s, %s, %d x %d", seed, kind, d.Model.Name, d.Model.Activation, prior, flavour, d.Rows, d.Cols)
	switch kind {
	case "optimal":
		d.plantOptimum()
	case "infeasible":
		d.plantConflict()
	case "unbounded":
		d.plantRay()
	default:
		d.leaveOpen()
	}
	return d
}

func (d *drawing) drawModel() {
	d.Model = pick(d.rng, models)
	d.Shape = [2]int{1 + d.rng.IntN(4), 2 + d.rng.IntN(3)}
	d.Cols = d.Shape[0] * d.Shape[1]
	switch d.Model.Name {
	case "square", "abs":
		d.Complex = d.rng.IntN(2) == 0
		d.Real = d.Complex && d.rng.IntN(6) == 0
	case "inverse", "sqrt":
		d.positive = true
	case "network":
		d.Model.Activation = pick(d.rng, catalog.Activations)
		for range d.Shape[1] {
			d.Model.Weights = append(d.Model.Weights, 0.5+d.rng.Float64())
		}
		fallthrough
	case "max", "logsumexp":
		d.Cols, d.Model.Units = d.Shape[0], d.Shape[1]
	}
	d.Rows = 2 + d.rng.IntN(8*d.Shape[0]*d.Shape[1])
}

func (d *drawing) drawDesign(flavour string) {
	d.Design = d.normals(d.Rows * d.Cols * d.parts())
	d.columnScales = make([]float64, d.Cols)
	floats.AddConst(1, d.columnScales)
	parts, last := d.parts(), (d.Cols-1)*d.parts()
	apart := 0.0
	if flavour == "twins" {
		apart = math.Pow(10, -3-6*d.rng.Float64())
	}
	for m := range d.Rows {
		row := d.row(m)
		for i := range row {
			switch {
			case flavour == "degenerate":
				row[i] = math.Round(row[i])
			case flavour == "rank-deficient" && i >= last:
				row[i] = row[i-last]
			case flavour == "correlated" && i >= parts:
				row[i] = row[i-parts] + 0.03*row[i]
			}
			if d.positive {
				row[i] = math.Abs(row[i]) + 0.1
			}
			if flavour == "intercept" && i < parts {
				row[i] = float64(1 - i)
			}
			if flavour == "twins" && i >= last && i >= parts {
				row[i] = row[i-last] + apart*row[i]
			}
			if flavour == "sparse" && !d.positive && d.rng.IntN(3) > 0 {
				row[i] = 0
			}
		}
		for i := 0; d.short && flavour != "twins" && i < len(row); i++ {
			row[i] = math.Round(row[i]*0x1p16) / 0x1p16
		}
		if flavour == "degenerate" && d.rng.IntN(4) == 0 {
			copy(row, d.row(d.rng.IntN(m+1)))
		}
	}
	homogeneous := d.Link().Traits().Degree > 0
	switch {
	case flavour == "badly scaled":
		d.scaleBadly(homogeneous)
	case flavour == "extreme units" && homogeneous:
		d.size = pick(d.rng, []float64{1e-12, 1e12})
	case flavour == "extreme units":
		d.size = pick(d.rng, []float64{1e-12, 1e12})
		floats.Scale(1/d.size, d.Design)
	}
}

// scaleBadly spreads the columns over 6 decades and, where the link allows it, the rows over 3.
func (d *drawing) scaleBadly(rowsToo bool) {
	for j := range d.columnScales {
		d.columnScales[j] = math.Pow(10, 6*d.rng.Float64()-3)
	}
	for m := range d.Rows {
		factor, row := 1.0, d.row(m)
		if rowsToo {
			factor = math.Pow(10, 3*d.rng.Float64()-1.5)
		}
		for i := range row {
			row[i] *= factor * d.columnScales[i/d.parts()]
		}
	}
}

func (d *drawing) drawPrior(prior string) {
	weight := 0.02 + 0.2*d.rng.Float64()
	switch prior {
	case "l1":
		d.L1 = weight
	case "group":
		d.GroupL1 = weight
	case "nuclear":
		d.Nuclear = weight
	case "tv":
		d.TV = weight / 2
	case "nonneg":
		d.NonNeg = true
	case "nonneg l1":
		d.NonNeg, d.L1 = true, weight
	}
}

func (d *drawing) normals(n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = d.rng.NormFloat64()
	}
	return v
}

// drawPoint returns an unknown that the constraints allow, and whose blocks are
// of a size that suits the link.
func (d *drawing) drawPoint() []float64 {
	x := d.normals(d.Cols * d.units() * d.parts())
	for i := range x {
		x[i] *= d.size / d.columnScales[i*d.Cols/len(x)] / math.Sqrt(float64(d.Cols))
		if d.NonNeg || d.positive {
			x[i] = math.Abs(x[i])
		}
		if d.Complex && (d.Real || d.NonNeg) && i%2 == 1 {
			x[i] = 0
		}
	}
	return x
}

// observe sets y to f(x), and returns the mean of |y|, or the like if that is 0.
func (d *drawing) observe(x []float64) (level float64) {
	g := d.Link()
	d.Y = make([]float64, d.Rows)
	for m := range d.Y {
		d.Y[m] = g.Value(d.block(m, x))
	}
	if level = floats.Norm(d.Y, 1) / float64(d.Rows); level > 0 {
		return level
	}
	return math.Pow(d.size, g.Traits().Degree)
}

// setAnchor scales the anchor to unit length, and the weights with it.
func (d *drawing) setAnchor(anchor []float64) {
	length := floats.Norm(anchor, 2)
	d.Anchor = anchor
	floats.Scale(1/length, anchor)
	floats.Scale(1/length, d.pull)
	for _, weight := range []*float64{&d.L1, &d.GroupL1, &d.Nuclear, &d.TV} {
		*weight /= length
	}
}
