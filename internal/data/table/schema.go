// Package table turns a table's columns into a design and its observations.
//
// A Schema records how: Learn makes one from the table that is fitted, and
// Encode applies it to any table with the same columns.
package table

// Schema says which columns of a table make the design, and in what form.
// Saved models hold it as JSON.
type Schema struct {
	Target string `json:"target"`
	// Outcomes are the two values of a target that stand for 0 and 1, if it is coded.
	Outcomes  []string  `json:"outcomes,omitempty"`
	Intercept bool      `json:"intercept"`
	LogLog    bool      `json:"loglog"`
	Features  []Feature `json:"features"`
	// Offset and Exposure name the columns that are added to the linear predictor, as they are and in logs.
	Offset   string `json:"offset,omitempty"`
	Exposure string `json:"exposure,omitempty"`
	// Notations says, by name, how the columns of prices, percentages and dates were written.
	Notations map[string]Notation `json:"notations,omitempty"`
	// SpacesCount is set if a space within a level sets it apart, as in models of format version 1.
	SpacesCount bool `json:"spaces_count,omitempty"`
}

// Feature is one column of the table.
type Feature struct {
	Name string `json:"name"`
	// Min and Max bound the fitted values of a numeric feature, in its own units.
	Min float64 `json:"min,omitempty"`
	Max float64 `json:"max,omitempty"`
	// Levels lists the values of a category, in order.
	Levels []string `json:"levels,omitempty"`
	// Baseline is set if the first level has no column of the design, so that
	// the other levels' coefficients are differences from it.
	Baseline bool `json:"baseline,omitempty"`
	// KeepCase is set if letter case sets the levels apart.
	KeepCase bool `json:"keep_case,omitempty"`
}

// InterceptName is the name of the design's column of ones.
const InterceptName = "intercept"

// IsCategory reports whether the feature has levels in place of numbers.
func (f *Feature) IsCategory() bool { return len(f.Levels) > 0 }

// names lists the feature's columns of the design.
func (f *Feature) names() []string {
	if !f.IsCategory() {
		return []string{f.Name}
	}
	var names []string
	for i, level := range f.Levels {
		if i > 0 || !f.Baseline {
			names = append(names, f.Name+"="+level)
		}
	}
	return names
}

// Names lists the columns of the design.
func (s *Schema) Names() []string {
	var names []string
	if s.Intercept {
		names = append(names, InterceptName)
	}
	for i := range s.Features {
		names = append(names, s.Features[i].names()...)
	}
	return names
}
