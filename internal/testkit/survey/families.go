package survey

import (
	"math"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/study/synth"
	"github.com/anchored/anchored/link"
)

// rows draws a number of equations, evenly in logs, between two multiples of the unknowns.
func (d *drawing) rows(unknowns int, least, most float64) int {
	return int(math.Round(float64(unknowns) * least * math.Pow(most/least, d.Float64())))
}

// dense states a problem with a stored design.
func (d *drawing) dense(spec synth.Spec) *synth.Problem {
	spec.Seed = d.seed
	p := synth.New(spec)
	d.note("%s", spec.Link.Traits().Name)
	d.reshapeDesign(p)
	d.Problem.Design, d.Problem.Link, d.Error = p.Operator(), p.Link, p.Error
	d.observe(p.Evaluate(p.Truth), spec.Link == link.Square())
	return p
}

func (d *drawing) phaseRetrieval(isComplex bool) {
	cols, least, most := pick(d, 10, 20, 40), 1.0, 8.0
	if isComplex {
		cols, least, most = pick(d, 8, 16, 24), 1.8, 12
	}
	d.dense(synth.Spec{Rows: d.rows(cols, least, most), Cols: cols, Complex: isComplex, Link: pick(d, link.Square(), link.Square(), link.Abs())})
}

func (d *drawing) monotone() {
	cols := pick(d, 10, 20, 40)
	d.dense(synth.Spec{Rows: d.rows(cols, 0.9, 12), Cols: cols, Link: pick(d, link.Linear(), link.ReLU(), link.ReLU(), link.Exp(), link.Softplus())})
}

func (d *drawing) sparse() {
	spec := synth.Spec{Cols: pick(d, 60, 120), Sparsity: pick(d, 3, 5, 8), Link: pick(d, link.Linear(), link.ReLU(), link.Abs(), link.Square())}
	spec.Rows, spec.Complex = d.rows(spec.Sparsity, 3, 30), spec.Link.Traits().Radial && d.IntN(3) == 0
	d.Options.Sparsity = spec.Sparsity
	d.note("sparsity %d%s", spec.Sparsity, map[bool]string{true: ", complex"}[spec.Complex])
	d.dense(spec)
}

func (d *drawing) lowRank() {
	side, rank := pick(d, 6, 8), pick(d, 1, 2)
	d.Options.Rank, d.Options.Shape = rank, [2]int{side, side}
	d.note("rank %d", rank)
	d.dense(synth.Spec{Rows: d.rows(rank*(2*side-rank), 1, 10), Cols: side * side, Rank: rank, ShapeRows: side, Link: pick(d, link.Linear(), link.ReLU(), link.Square())})
}

func (d *drawing) units() link.Link {
	units := pick(d, 2, 2, 3)
	d.note("%d units", units)
	activation := pick(d, link.ReLU(), link.Abs(), link.Softplus(), link.Square(), nil)
	if activation == nil {
		return link.Max(units)
	}
	d.note("%s", activation.Traits().Name)
	network, err := link.Network(activation, []float64{1, 1, 1}[:units])
	if err != nil {
		panic(err) // the weights are positive
	}
	return network
}

func (d *drawing) severalUnits() {
	g, cols := d.units(), pick(d, 5, 8)
	d.dense(synth.Spec{Rows: d.rows(cols*g.Traits().Units, 1.5, 25), Cols: cols, Link: g})
}

// oracle hides the design and the link of a small problem.
func (d *drawing) oracle() {
	cols := pick(d, 5, 10)
	p := d.dense(synth.Spec{Rows: d.rows(cols, 1.2, 15), Cols: cols, Link: pick(d, link.Square(), link.Abs(), link.ReLU(), link.Softplus(), link.Exp())})
	d.Problem.Design, d.Problem.Link, d.Problem.Oracle = nil, nil, &anchored.Oracle{Dim: cols, At: p.At}
}
