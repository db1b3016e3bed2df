package job

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
)

// The library counts equations. Users know the lines and rows of their files,
// which a header or --drop-missing shifts.

// placeOf names an equation as the user's file has it.
func (t *task) placeOf(row int) string {
	if t.place == nil {
		return fmt.Sprint("row ", row+1)
	}
	return t.place(row)
}

// places names the first few equations.
func (t *task) places(rows []int) string {
	shown := 6
	if t.table != nil {
		shown = 100 // a table's slips are few, and each is to be looked up
	}
	var names []string
	for _, row := range rows[:min(len(rows), shown)] {
		names = append(names, t.placeOf(row))
	}
	if len(rows) > shown {
		names = append(names, "more (--json lists all)")
	}
	return listed(names, "and")
}

func (t *task) observationsFile() string { return cmp.Or(t.data.table, t.data.obs) }

// placeError starts an error about an observation or a gap in the design with its file and place.
func (t *task) placeError(err error) error {
	if design := t.data.unchecked; design != nil && errors.Is(err, fault.ErrInput) {
		if _, gap := keepComplete(false, design); gap != nil {
			return gap
		}
	}
	stray, ok := errors.AsType[fault.ObservationError](err)
	if !ok {
		return err
	}
	rows, columns := t.problem.Observed.Dims()
	for i := range rows * columns {
		if t.problem.Observed.At(i/columns, i%columns) == stray.Value {
			return fmt.Errorf("%s: %s: %w", t.observationsFile(), t.placeOf(i/columns), err)
		}
	}
	return err
}

// placeAdvice adds the file and place to advice that starts with a row.
func (t *task) placeAdvice(advice string) string {
	const counting = "(counted from 1)"
	var row int
	if _, err := fmt.Sscanf(advice, "row %d "+counting, &row); err != nil || t.place == nil || t.inMemory(t.observationsFile()) {
		return advice
	}
	return strings.Replace(advice, counting, fmt.Sprintf("(%s of %s)", t.place(row-1), t.observationsFile()), 1)
}
