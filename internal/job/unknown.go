package job

import (
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/num/kernel"
)

// unknowns returns the number of rows of the unknown.
func (t *task) unknowns() int {
	_, n := t.problem.Design.Dims()
	return n
}

func (t *task) isComplex() bool { return t.problem.Design.IsComplex() }

// units returns the number of columns of the unknown.
func (t *task) units() int { return max(1, t.problem.Link.Traits().Units) }

// equations returns their number over all ranks.
func (t *task) equations() int {
	rows, _ := t.problem.Observed.Dims()
	return max(rows, t.allEquations)
}

// problems returns the number of columns of observations.
func (t *task) problems() int {
	_, columns := t.problem.Observed.Dims()
	return columns
}

// unknownShape returns the shape of one problem's unknown.
func (t *task) unknownShape() []int {
	n := t.unknowns()
	switch {
	case t.structure.shape != nil:
		return slices.Clone(t.structure.shape)
	case t.model.spec().IsJoint():
		return []int{n, t.units()}
	}
	return []int{n}
}

func (t *task) loadTruth() (err error) {
	if t.files.truth == "" {
		return nil
	}
	if t.truths, err = t.readUnknowns("--truth", t.files.truth); len(t.truths) == 1 {
		t.truths = slices.Repeat(t.truths, t.problems())
	}
	return err
}

// readUnknowns reads a file laid out as --out writes one. It returns one flat
// value of the unknown, or one for each problem. None of them is zero.
func (t *task) readUnknowns(flag, spec string) ([][]float64, error) {
	if t.model.units.auto {
		return nil, fault.Inputf("%s %s fixes the number of units, so it cannot go with --units auto", flag, spec)
	}
	a, err := t.readArray(flag, spec)
	if err != nil {
		return nil, err
	}
	if t.isComplex() {
		err = asDense(a)
	} else {
		err = asReal(a, "the design is real, and so is the unknown; give "+flag+" real values")
	}
	if err != nil {
		return nil, err
	}
	count, err := t.countUnknowns(flag, a)
	if err != nil {
		return nil, err
	}
	if at, value := findNonFinite(a.Data); at >= 0 {
		entry, cols := at/a.Width(), len(a.Data)/a.Width()/slices.Concat(a.Shape, []int{1})[0]
		return nil, fault.Inputf("%s: %s, column %d: the value is %s; %s needs finite values", spec, a.Where(entry/cols), entry%cols+1, nonFiniteText(value), flag)
	}
	vectors := unstack(a.Data, count, a.Width())
	for i, vector := range vectors {
		if kernel.MaxAbs(vector) == 0 {
			return nil, fault.Inputf("%s: the %s is zero, so it has no direction; give one with an entry that is not", spec, strings.TrimPrefix(flag, "--"))
		}
		if t.isComplex() && !a.Complex {
			vectors[i] = complexOf(vector)
		}
		vectors[i] = t.fromUsers(vectors[i])
	}
	return vectors, nil
}

// countUnknowns returns how many values of the unknown an array's shape holds.
func (t *task) countUnknowns(flag string, a *dataio.Array) (int, error) {
	one := t.unknownShape()
	flat := []int{one[0] * slices.Concat(one, []int{1})[1]}
	for _, count := range []int{1, t.problems()} {
		for _, shape := range [][]int{one, flat} {
			if hasShape(a, slices.Concat(shape, []int{count})) {
				return count, nil
			}
		}
	}
	want := dataio.ShapeText(one)
	if t.problems() > 1 {
		want += ", or " + dataio.ShapeText(append(one, t.problems())) + " for all the problems"
	}
	if t.table != nil {
		want += " (" + firstFew(t.table.Names()) + ")"
	}
	return 0, fault.Inputf("%s %s has the shape %s, but must have that of the unknown: %s%s",
		flag, a.Source, dataio.ShapeText(a.Shape), want, surplusRow(a, one[0]))
}

// stack lays vectors side by side, as the columns of a matrix whose entries
// each have width reals.
func stack(vectors [][]float64, width int) []float64 {
	if len(vectors) == 1 {
		return vectors[0]
	}
	data := make([]float64, 0, len(vectors)*len(vectors[0]))
	for i := 0; i < len(vectors[0]); i += width {
		for _, vector := range vectors {
			data = append(data, vector[i:i+width]...)
		}
	}
	return data
}

// unstack undoes stack.
func unstack(data []float64, count, width int) [][]float64 {
	vectors := make([][]float64, count)
	for entry := range len(data) / width {
		vectors[entry%count] = append(vectors[entry%count], data[entry*width:][:width]...)
	}
	return vectors
}

// fromUsers turns a value of the unknown, as files hold it, into the library's.
func (t *task) fromUsers(x []float64) []float64 {
	if t.spectra == nil {
		return x
	}
	spectrum := make([]float64, len(x))
	t.spectra.ToSpectrum(spectrum, x)
	return spectrum
}

// toUsers undoes fromUsers. x may be nil.
func (t *task) toUsers(x []float64) []float64 {
	if t.spectra == nil || x == nil {
		return x
	}
	picture := make([]float64, len(x))
	t.spectra.ToPicture(picture, x)
	return picture
}
