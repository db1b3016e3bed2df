package experiment

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
)

// The limits of a sweep.
const (
	mostCells  = 10_000
	mostTrials = 1_000_000
)

// Axis lists the values of one quantity, in increasing order.
type Axis struct {
	// Name is ratio, delta, sparsity, noise or outliers.
	Name   string
	Values []float64
}

// ParseAxis reads a value, a list "a,b,c", or a range "from:to:count".
func ParseAxis(name, text string) (Axis, error) {
	bad := func(cause string) error {
		return fault.Inputf("it %s: give a number, a list such as 2,3,5, or FROM:TO:COUNT such as 2:8:13", cause)
	}
	isRange := strings.Contains(text, ":")
	separator := ","
	if isRange {
		separator = ":"
	}
	var values []float64
	for field := range strings.SplitSeq(text, separator) {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return Axis{}, bad("has a part that is empty or no finite number")
		}
		values = append(values, v)
	}
	if isRange {
		switch {
		case len(values) != 3 || values[2] != math.Floor(values[2]):
			return Axis{}, bad("does not end in a whole count of values")
		case values[2] > mostCells:
			return Axis{}, bad("has more than the limit of " + strconv.Itoa(mostCells) + " values")
		case values[2] < 1 || values[0] > values[1]:
			return Axis{}, bad("is an empty range")
		}
		values = spaced(values[0], values[1], int(values[2]))
	}
	if name == "sparsity" {
		for i, v := range values {
			if values[i] = math.Round(v); !isRange && v != values[i] || math.Abs(v) > math.MaxInt32 {
				return Axis{}, bad("is no whole number of entries")
			}
		}
	}
	slices.Sort(values)
	return Axis{name, slices.Compact(values)}, nil
}

// Range returns the axis of count evenly spaced values.
func Range(name string, from, to float64, count int) Axis { return Axis{name, spaced(from, to, count)} }

func spaced(from, to float64, count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		t := float64(i) / float64(max(count-1, 1))
		// Rounding gives 0.3 where the sum gives 0.30000000000000004.
		values[i], _ = strconv.ParseFloat(strconv.FormatFloat((1-t)*from+t*to, 'g', 12, 64), 64)
	}
	return values
}

// Apply returns s with the axis's quantity set to v.
func (a Axis) Apply(s Setting, v float64) Setting {
	switch a.Name {
	case "ratio":
		s.Ratio = v
	case "delta":
		s.Delta = v
	case "sparsity":
		s.Sparsity = int(v)
	case "noise":
		s.Noise.Level = v
	case "outliers":
		s.Outliers = v
	}
	return s
}

// Grid is a sweep: some trials at every pair of values of X and Y.
type Grid struct {
	// Base holds all that does not vary.
	Base   Setting
	X, Y   Axis
	Trials int
	// Within is the relative error below which a trial counts as recovered.
	Within float64
	Seed   uint64
}

// Cells returns the number of cells.
func (g Grid) Cells() int { return len(g.X.Values) * len(g.Y.Values) }

// Setting returns that of a cell. X varies fastest.
func (g Grid) Setting(cell int) Setting {
	cols := len(g.X.Values)
	return g.Y.Apply(g.X.Apply(g.Base, g.X.Values[cell%cols]), g.Y.Values[cell/cols])
}

// Check refuses a grid that is empty, too large, or has a cell that cannot be simulated.
func (g Grid) Check(threads int) error {
	switch {
	case g.Trials < 1 || g.Cells() < 1:
		return fault.Inputf("%d cells of %d trials make an empty sweep: give --trials of 1 or more", g.Cells(), g.Trials)
	case g.Cells() > mostCells || g.Trials > mostTrials/g.Cells():
		return fault.Inputf("a grid of %d x %d cells with %d trials each is too large: the limits are %d cells and %d trials in all",
			len(g.X.Values), len(g.Y.Values), g.Trials, mostCells, mostTrials)
	}
	// Every limit is on one end of an axis.
	for _, cell := range []int{0, g.Cells() - 1} {
		if err := g.Setting(cell).Check(threads); err != nil {
			return err
		}
	}
	return nil
}
