package job

import (
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/present/surrogate"
)

// mostAutoUnits is the most that --units auto tries.
const mostAutoUnits = 12

func newSurrogate(t *task) extension {
	return extension{prepare: t.checkSurrogate, adjust: t.freeLink, describe: t.describeSurrogate}
}

func (t *task) checkSurrogate() error {
	switch f := &t.model; {
	case f.sharpness.auto && !t.fits():
		return fault.Inputf("only fit can choose the sharpness; give a number, as in --sharpness 10")
	case f.sharpness.auto && f.name != "logsumexp":
		return fault.Inputf("--sharpness belongs to --model logsumexp")
	case f.units.auto:
		return t.refuse("needs a fixed number of units; give --units K in place of auto",
			"anchor", "truth", "l1", "group-l1", "nuclear", "nonneg", "sparsity", "rank")
	}
	return nil
}

// freeLink says what fit is to choose of the link.
func (t *task) freeLink() (err error) {
	if !t.fits() {
		return nil
	}
	f, o := &t.model, &t.fitOptions
	// A table's units are arbitrary, so no one sharpness suits tables. The search
	// for a sparse or low-rank unknown keeps the link as it is.
	structured := len(t.problem.Regularizers) > 0 || o.Sparsity > 0 || o.Rank > 0 || t.structure.l1.auto
	o.FitSharpness = f.sharpness.auto || (f.name == "logsumexp" && t.table != nil && !t.given("sharpness") && !structured)
	if o.AutoUnits = f.units.auto; o.AutoUnits {
		largest := f.spec()
		largest.Units = mostAutoUnits
		t.problem.Link, err = largest.Link()
	}
	return err
}

func (t *task) describeSurrogate(r *result) error {
	a := &r.answers[0]
	spec := catalog.Of(a.link)
	if spec.Sharpness > 0 && len(r.answers) == 1 {
		r.set("sharpness", spec.Sharpness)
		if t.fitOptions.FitSharpness && spec.Units > 1 {
			r.linef("Sharpness", "%.6g, fitted", spec.Sharpness)
		}
	}
	if t.table == nil || a.x == nil || !spec.IsJoint() {
		return nil
	}
	fit := surrogate.Fit{Schema: t.table.Schema, Model: spec, Coefficients: a.x}
	a.formula, a.posynomial = fit.Formula(), fit.Posynomial()
	r.set("formula", a.formula)
	r.block("As a formula:\n" + a.formula)
	if a.posynomial != "" {
		r.set("posynomial", a.posynomial)
		r.block("As constraints of a geometric program:\n" + a.posynomial)
	}
	return nil
}
