package job

import (
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/reg"
)

// structureOptions say what is known of the unknown.
type structureOptions struct {
	l1, tv           orAuto[float64]
	groupL1, nuclear float64
	// shape holds the rows and columns of a matrix or an image, or is nil.
	shape        []int
	real, nonneg bool
}

func (f *structureOptions) declare(c *call, fits bool) {
	options := c.under(groupStructure)
	l1 := "`weight` of the l1 norm, which favours few non-zero entries"
	if fits {
		l1 += "; or auto"
	}
	option(options, &f.l1, "l1", parseOrAuto(parseLevel), l1)
	option(options, &f.groupL1, "group-l1", parseLevel, "`weight` of the rows' lengths, which favours few non-zero rows")
	option(options, &f.nuclear, "nuclear", parseLevel, "`weight` of the nuclear norm, which favours low rank")
	option(options, &f.tv, "tv", parseOrAuto(parseLevel), "`weight` of total variation, which favours flat regions; fit also takes auto")
	option(options, &f.shape, "shape", parseShape, "the unknown is an `RxC` matrix, flattened by rows")
	options.toggle(&f.real, "real", "the unknown is real")
	options.toggle(&f.nonneg, "nonneg", "the unknown is real and not negative")
}

func (t *task) buildRegularizers() error {
	f, p := &t.structure, &t.problem
	p.Real, p.NonNeg = p.Real || f.real, p.NonNeg || f.nonneg
	n, spared := t.unknowns(), ""
	if t.fitOptions.Intercept && t.fits() && t.fitOptions.Rank == 0 {
		n, spared = n-1, " besides the intercept"
	}
	switch {
	case f.l1.auto && !t.fits():
		return fault.Inputf("only fit can choose the l1 weight; give a number, as in --l1 0.05")
	case f.tv.auto && !t.fits():
		return fault.Inputf("only fit can choose the weight of total variation; give a number, as in --tv 0.001")
	case f.shape != nil && t.units() > 1:
		return fault.Inputf("--shape cannot go with %d units, whose unknown is already a %d x %d matrix; leave it out", t.units(), n, t.units())
	case f.shape != nil && f.shape[0]*f.shape[1] != n:
		return fault.Inputf("--shape %dx%d has %d entries, but the design has %s%s; the two must agree", f.shape[0], f.shape[1], f.shape[0]*f.shape[1], counted(n, "column"), spared)
	}
	if f.l1.value > 0 {
		p.Regularizers = append(p.Regularizers, reg.L1(f.l1.value))
	}
	if (f.tv.auto || f.tv.value > 0) && t.units() > 1 {
		return fault.Inputf("--tv is for a signal or an image, and --model %s has %d units; use --l1, --group-l1 or --nuclear", t.model.name, t.units())
	}
	if f.tv.value > 0 {
		shape := append(t.unknownShape(), 1)
		if spared != "" {
			shape = append(slices.Clone(f.shape), n, 1)
		}
		p.Regularizers = append(p.Regularizers, reg.TV(f.tv.value, shape[0], shape[1]))
	}
	return inOrder(
		func() error { return t.addMatrixNorm("--group-l1", f.groupL1, reg.GroupL1) },
		func() error { return t.addMatrixNorm("--nuclear", f.nuclear, reg.Nuclear) },
	)
}

func (t *task) addMatrixNorm(flag string, weight float64, norm func(weight float64, rows, cols int) reg.Regularizer) error {
	if weight == 0 {
		return nil
	}
	rows, cols, err := t.matrixShape(flag)
	if err == nil {
		t.problem.Regularizers = append(t.problem.Regularizers, norm(weight, rows, cols))
	}
	return err
}

// matrixShape returns the shape that a flag needs, with 0 x 0 for the N x K
// unknown of a model with units.
func (t *task) matrixShape(flag string) (rows, cols int, err error) {
	switch shape := t.structure.shape; {
	case shape != nil:
		return shape[0], shape[1], nil
	case t.model.spec().IsJoint():
		return 0, 0, nil
	}
	return 0, 0, fault.Inputf("%s needs an unknown that is a matrix: add --shape RxC, or use a model with --units", flag)
}

func newSupport(t *task) extension {
	var spec string
	t.under(groupStructure).input(&spec, "support", "`file` of the unknown's shape that is zero wherever the unknown is")
	return extension{adjust: func() error { return t.loadSupport(spec) }}
}

func (t *task) loadSupport(spec string) error {
	if spec == "" {
		return nil
	}
	a, err := t.readArray("--support", spec)
	if err != nil {
		return err
	}
	if err := asReal(a, "--support takes 0 where the unknown is zero, and 1 elsewhere"); err != nil {
		return err
	}
	fits := hasShape(a, t.unknownShape()) || hasShape(a, []int{t.unknowns()})
	if at, _ := findNonFinite(a.Data); at >= 0 || !fits {
		return fault.Inputf("--support %s is %s, and must hold finite values in the unknown's shape, %s", a.Source, dataio.ShapeText(a.Shape), dataio.ShapeText(t.unknownShape()))
	}
	for _, v := range a.Data {
		t.problem.Support = append(t.problem.Support, v != 0)
	}
	return nil
}
