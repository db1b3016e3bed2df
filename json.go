package anchored

import (
	"encoding/json"
	"iter"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/base/jsonform"
	"github.com/anchored/anchored/internal/model/catalog"
)

// field is one field of a result's JSON. One that is not shown is left out.
type field struct {
	name  string
	value any
	shown bool
}

const always = true

func shownFields(fields []field) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, f := range fields {
			if f.shown && !yield(f.name, f.value) {
				return
			}
		}
	}
}

func (e Estimate) fields() []field {
	return []field{
		{"verdict", e.Verdict, always},
		{"reason", e.Reason, always},
		{"findings", e.Findings, always},
		{"error_estimate", e.ErrorEstimate, always},
		{"rms", e.RMS, always},
		{"noise", e.Noise, always},
		{"noise_level", e.NoiseLevel, always},
		{"outliers", e.Outliers, always},
		{"stages", e.Stages, always},
		{"warnings", e.Warnings, always},
		{"passes", e.Passes, always},
		{"seconds", e.Elapsed.Seconds(), always},
		{"iterations", e.Iterations, always},
		{"stopped", e.Stopped, e.Stopped != ""},
		{"errors", e.Errors, e.Errors != ErrorsNone},
		{"r_squared", e.RSquared, !math.IsNaN(e.RSquared)},
		{"l1", e.L1, e.L1 > 0},
		{"tv", e.TV, e.TV > 0},
		{"held_out", e.HeldOut, e.Instrument != nil},
		{"held_out_baseline", e.HeldOutBaseline, e.Instrument != nil},
		{"resolution", e.Resolution, e.Instrument != nil},
	}
}

func (s Solution) fields() []field {
	return []field{
		{"status", s.Status, always},
		{"objective", s.Objective, always},
		{"bound", s.Bound, always},
		{"dual_residual", s.DualResidual, always},
		{"excess", s.Excess, always},
		{"budget", s.Budget, always},
		{"passes", s.Passes, always},
		{"seconds", s.Elapsed.Seconds(), always},
		{"iterations", s.Iterations, always},
		{"method", s.Method, always},
		{"anchor", s.AnchorRecipe, always},
		{"anchor_convex", s.AnchorConvex, always},
		{"dependent", s.Dependent, s.Dependent != nil},
		{"advice", s.Advice, s.Advice != ""},
	}
}

// Fields yields the figures that 'anchored fit --json' prints, under the same names.
func (e Estimate) Fields() iter.Seq2[string, any] { return shownFields(e.fields()) }

// Fields yields the figures that 'anchored solve --json' prints, under the same names.
func (s Solution) Fields() iter.Seq2[string, any] { return shownFields(s.fields()) }

// MarshalJSON writes the Fields, the link, x and its standard errors. A number that
// is not finite becomes null.
func (e Estimate) MarshalJSON() ([]byte, error) {
	fields := e.fields()
	if e.Link != nil {
		fields = append(fields, field{"link", catalog.Of(e.Link), always})
	}
	return marshalFields(fields, field{"x", e.X, always}, field{"standard_error", e.StdErr, always},
		field{"lower", e.Lower, always}, field{"upper", e.Upper, always}, field{"p_value", e.PValue, always},
		field{"undefined", e.Undefined, e.Undefined != nil}, field{"collinear", e.Collinear, always})
}

// MarshalJSON writes the Fields, x, the unit anchor, and any ray or conflict. A
// number that is not finite becomes null.
func (s Solution) MarshalJSON() ([]byte, error) {
	return marshalFields(s.fields(), field{"x", s.X, always}, field{"anchor_direction", s.Anchor, always},
		field{"ray", s.Ray, !s.Ray.IsEmpty()}, field{"conflict", s.Conflict, s.Conflict != nil})
}

// MarshalJSON names the fields as the command line does.
func (s Stage) MarshalJSON() ([]byte, error) {
	return marshalFields([]field{
		{"name", s.Name, always}, {"convex", s.Convex, always}, {"gain", s.Gain, always},
		{"iterations", s.Iterations, always}, {"passes", s.Passes, always},
	})
}

func marshalFields(fields []field, more ...field) ([]byte, error) {
	return jsonform.Object(shownFields(slices.Concat(fields, more))).MarshalJSON()
}

type pointJSON struct {
	Units   int       `json:"units"`
	Complex bool      `json:"complex"`
	Flat    []float64 `json:"flat"`
}

// MarshalJSON writes null for an empty point, and otherwise an object with units,
// complex and the entries as [Point.Flat] has them.
func (p Point) MarshalJSON() ([]byte, error) {
	if p.IsEmpty() {
		return []byte("null"), nil
	}
	return jsonform.Of(pointJSON{p.units, p.complex, p.flat}).MarshalJSON()
}

// UnmarshalJSON reads what MarshalJSON wrote, with NaN for an entry that is null.
func (p *Point) UnmarshalJSON(text []byte) error {
	var stored struct {
		pointJSON
		Flat []*float64 `json:"flat"`
	}
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	read := Point{make([]float64, len(stored.Flat)), max(stored.Units, 1), stored.Complex}
	for i, v := range stored.Flat {
		if read.flat[i] = math.NaN(); v != nil {
			read.flat[i] = *v
		}
	}
	if !read.isWhole() {
		return fault.Inputf("a point of %d units cannot hold %d reals", read.units, len(read.flat))
	}
	*p = read
	return nil
}
