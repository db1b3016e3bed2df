package trial

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/problem"
	"github.com/anchored/anchored/internal/num/kernel"
)

// oracleRows bounds the programs that are given as oracles, which take far longer.
const oracleRows = 20

var (
	plainFlavours = []string{"plain", "intercept", "intercept", "degenerate", "rank-deficient", "sparse", "twins"}
	columnChanges = []string{"", "scaled columns", "a tiny column", "shifted columns", "shifted columns", "nearly equal columns", "nearly equal columns"}
	rowChanges    = []string{"", "", "scaled rows", "scaled rows", "a tiny row", "a huge row"}
	forms         = []string{"dense", "dense", "dense", "sparse", "sparse", "operator", "operator", "oracle"}
)

// Restated returns the program that a seed names: one of known answer, restated in
// awkward coordinates with its anchor carried along. The factors are powers of two,
// so that only the anchor is rounded.
func Restated(seed uint64) *Case {
	d := draw(seed, plainFlavours, true)
	plain := d.Program
	plain.Design, plain.Y = slices.Clone(d.Design), slices.Clone(d.Y)
	d.Plain, d.WellScaled = &plain, false
	columns, rows := pick(d.rng, columnChanges), pick(d.rng, rowChanges)
	_, transformed := inverseTransforms[d.Model.Name]
	// Columns that are already dependent, or nearly, would be past float64 if they were mixed further.
	mixes := columns == "shifted columns" || columns == "nearly equal columns"
	if strings.Contains(d.Name, "twins") || mixes && strings.Contains(d.Name, "rank-deficient") {
		columns = ""
	}
	if transformed {
		rows = ""
	}
	rows = d.changeRows(rows)
	d.changeColumns(columns)
	// No number of an oracle's values proves a ray.
	if d.Form = pick(d.rng, forms); d.Form == "oracle" && d.Rows > oracleRows || d.Complex && d.Form != "operator" || d.Form == "oracle" && (transformed || d.Want == "" || d.Want == anchored.Unbounded) {
		d.Form = "dense"
	}
	for _, change := range []string{columns, rows, d.Form} {
		if change != "" {
			d.Name += ", " + change
		}
	}
	return d.Case
}

// power draws a power of two whose exponent lies in a range.
func (d *drawing) power(low, high int) float64 { return math.Ldexp(1, low+d.rng.IntN(high-low+1)) }

// changeRows makes the change or, if the link or the budget would not keep the answer, a lesser one.
func (d *drawing) changeRows(change string) (made string) {
	degree := d.Link().Traits().Degree
	switch {
	case change == "":
	case degree == 0 || change == "a tiny row":
		d.addSlackRow(d.power(-60, -30))
		return "a tiny row"
	case change == "a huge row" || d.Budget > 0:
		d.addSlackRow(d.power(20, 40))
		return "a huge row"
	default:
		for m := range d.Rows {
			factor := d.power(-30, 30)
			floats.Scale(factor, d.row(m))
			d.Y[m] *= math.Pow(factor, degree)
		}
	}
	return change
}

// addSlackRow adds a multiple of a row, with an observation that the known point keeps well below.
func (d *drawing) addSlackRow(factor float64) {
	d.Design = append(d.Design, d.row(d.rng.IntN(d.Rows))...)
	floats.Scale(factor, d.row(d.Rows))
	x := d.Feasible
	if x == nil {
		x = make([]float64, len(d.Anchor))
	}
	margin := (1 + floats.Norm(d.Y, 1)/float64(d.Rows)) * math.Pow(max(factor, 1), d.Link().Traits().Degree)
	d.Y = append(d.Y, d.Link().Value(d.block(d.Rows, x))+margin)
	d.Budget *= float64(d.Rows) / float64(d.Rows+1)
	d.Rows++
}

// columnChange makes column j its scale times itself, less its shift times the first.
// Its inverse has no negative entry, so it keeps a point non-negative.
type columnChange struct {
	scales, shifts []float64
}

// ofRow restates a row or a gradient, whose columns are size reals each, in place.
func (c columnChange) ofRow(row []float64) []float64 {
	size := len(row) / len(c.scales)
	for i := len(row) - 1; i >= 0; i-- {
		row[i] = c.scales[i/size]*row[i] - c.shifts[i/size]*row[i%size]
	}
	return row
}

func (c columnChange) ofPoint(plain []float64) []float64 {
	x, size := slices.Clone(plain), len(plain)/len(c.scales)
	for i := range x {
		x[i] /= c.scales[i/size]
		x[i%size] += c.shifts[i/size] * x[i]
	}
	return x
}

func (c columnChange) toPlain(x []float64) []float64 {
	plain, size := make([]float64, len(x)), len(x)/len(c.scales)
	for i, entry := range x {
		plain[i] += c.scales[i/size] * entry
		plain[i%size] -= c.shifts[i/size] * entry
	}
	return plain
}

func (d *drawing) drawColumnChange(change string) columnChange {
	c := columnChange{slices.Repeat([]float64{1}, d.Cols), make([]float64, d.Cols)}
	one := d.Cols - 1 - d.rng.IntN(max(d.Cols-1, 1))
	for j := range d.Cols {
		switch {
		case change == "scaled columns":
			c.scales[j] = d.power(-20, 20)
		case change == "a tiny column" && j == one:
			c.scales[j] = d.power(-50, -20)
		case change == "shifted columns" && j > 0 && (j == one || d.rng.IntN(4) == 0):
			c.shifts[j] = d.power(10, 25)
		case change == "nearly equal columns" && j > 0 && j == one:
			c.scales[j], c.shifts[j] = d.power(-25, -10), 1
		}
	}
	return c
}

// changeColumns carries along the anchor's part that the equations explain. A
// regulariser depends on the coordinates, so it keeps its form and about its value,
// and its part is taken afresh at the planted point or ray.
func (d *drawing) changeColumns(change string) {
	c := d.drawColumnChange(change)
	d.toPlain, d.reach = c.toPlain, max(floats.Norm(d.Feasible, 2), 1)
	if change == "" {
		return
	}
	for m := range d.Rows {
		c.ofRow(d.row(m))
	}
	anchor, planted := slices.Clone(d.Anchor), d.ray
	if d.Want == anchored.Optimal {
		planted = d.Feasible
		if d.NonNeg || len(d.regularizers()) > 0 {
			anchor = slices.Clone(d.pull)
		}
	}
	c.ofRow(anchor)
	if d.Feasible != nil {
		d.Feasible = c.ofPoint(d.Feasible)
	}
	typical := c.ofPoint(slices.Repeat([]float64{1}, len(anchor)))
	if planted != nil && floats.Norm(planted, 2) > 0 {
		typical = c.ofPoint(planted)
		floats.Scale(math.Sqrt(float64(len(anchor)))/floats.Norm(planted, 2), typical)
	}
	for _, weight := range []*float64{&d.L1, &d.GroupL1, &d.Nuclear, &d.TV} {
		*weight *= math.Sqrt(float64(len(anchor))) / floats.Norm(typical, 2)
	}
	if planted != nil {
		d.addSubgradient(anchor, c.ofPoint(planted), c.ofRow(slices.Repeat([]float64{0.1}, len(anchor))))
	}
	if floats.Norm(anchor, 2) == 0 {
		anchor[0], d.Want, d.Optimum = 1, "", math.NaN()
	}
	d.reach /= floats.Norm(anchor, 2)
	if d.setAnchor(anchor); d.Want == anchored.Optimal {
		d.Optimum = d.Objective(d.Feasible)
	}
}

// addSubgradient adds one of the priors at x.
// Non-negativity pushes back, where x is 0, by the given sizes.
func (d *drawing) addSubgradient(anchor, x, sizes []float64) {
	for _, term := range problem.Terms(d.regularizers(), false) {
		image, near, pulled := make([]float64, term.Len(len(x))), make([]float64, term.Len(len(x))), make([]float64, len(x))
		term.Apply(image, x)
		if kernel.Normalize(image) == 0 {
			continue
		}
		// A short step finds the subgradient to 1e-8, and a long one from there to rounding.
		w := make([]float64, len(image))
		for _, step := range []float64{3e-8, 1, 1} {
			t := step / (d.L1 + d.GroupL1 + d.Nuclear + d.TV)
			term.Reg.Prox(near, floats.AddScaledTo(w, image, t, w), t)
			floats.Scale(1/t, floats.SubTo(w, w, near))
		}
		term.Adjoint(pulled, w)
		floats.Add(anchor, pulled)
	}
	for i, entry := range x {
		if d.NonNeg && entry == 0 {
			anchor[i] -= math.Abs(sizes[i])
		}
	}
}
