package units

import (
	"fmt"
	"slices"

	"github.com/anchored/anchored/internal/fit/state"
	"github.com/anchored/anchored/internal/fit/verdict"
)

// ampleRows for each coefficient make a small residual mean good predictions,
// even at a minimum that is only local.
const ampleRows = 8

// note adds the diagnosis of a search to its candidate's findings.
func (d diagnosis) note(c *state.Candidate, regression bool) {
	m := describe(c.Model.Link)
	rows, free, excess := c.Model.Count(), c.Model.Free()-c.Symmetry, ""
	switch {
	case c.Model.HasCost() || d.Collinear:
	case rows <= float64(free) && m.units > 1:
		excess = fmt.Sprintf("they have %d coefficients, and there are %.0f equations", c.Model.Free(), rows)
	default:
		excess = d.excess(m.units)
	}
	// A surrogate's values can be sound although its coefficients are not. Exact data, and
	// any that are no table, call for the coefficients.
	loose := verdict.NotExact
	if d.Holds || !regression {
		loose = verdict.Doubt
	}
	if d.Poor {
		c.Notef(verdict.Doubt, "explains_nothing", "the fit explains the observations less well than their mean does: check the model, since a network is never negative, and max and logsumexp need an intercept to follow an offset")
	}
	if c.Identified = excess != ""; c.Identified {
		c.Notef(loose, "spare_units", "%d units are more than the data determine (%s): fit fewer, or add equations", m.units, excess)
	} else if d.Linear {
		c.Notef(loose, "linear_unit", "one unit is active on every row, so the others can be mirrored without changing the fit: the values are determined, the units are not")
	}
	if d.Lone && !d.Poor && !c.Model.HasCost() {
		effect := verdict.Warning
		if rows < ampleRows*float64(free) {
			effect = verdict.DoubtUnlessMet
		}
		c.Notef(effect, "starts_disagree", "different starts end at different losses, so the search may have missed the best fit: try another seed or fewer units, or add equations")
	}
	warnOfSymmetry(c, m)
	c.Review = func(c *state.Candidate, holds, outliers bool) []verdict.Finding {
		if !d.Holds && !holds || !outliers || c.Set != nil || !lacksUnit(c.Model.Monitor, c.Measured(), c.X) {
			return nil
		}
		return []verdict.Finding{verdict.Findingf(verdict.Doubt, "missing_unit", "the rows that were taken for outliers follow one more unit: fit at least %d", m.units+1)}
	}
}

// excess says what shows that there are too many units, if anything does.
func (d diagnosis) excess(units int) string {
	switch {
	case d.Spare > 0:
		return fmt.Sprintf("%d would fit as well", units-d.Spare)
	case d.Thin:
		return "one responds to no more rows than it has coefficients"
	case d.Loose && units > 1:
		return "some coefficients can change without changing the fit"
	}
	return ""
}

func warnOfSymmetry(c *state.Candidate, m model) {
	switch {
	case m.symmetry() > 0:
		c.Notef(verdict.Warning, "rotation", "a network of squares sees only X W X^T, so its units are determined only up to a rotation")
	case m.activation != nil && m.link.Traits().Degree > 0 && slices.Min(m.weights) != slices.Max(m.weights):
		c.Notef(verdict.Warning, "homogeneous_units", "%s is homogeneous, so units may change places and rescale to suit their new weights: compare each unit times its weight", m.activation.Traits().Name)
	}
}
