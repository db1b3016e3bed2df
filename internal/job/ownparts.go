package job

import (
	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// This file takes the parts that only a program can give: an operator, a link or an oracle.

const needsEntries = "needs the design's entries, and cannot go with an operator or an oracle"

func newOwnParts(t *task) extension {
	return extension{prepare: func() error {
		t.data.columns.Categorical = append(t.data.columns.Categorical, t.held[t.data.table].Categorical...)
		switch {
		case t.oracle() != nil && (t.Link != nil || t.Command == "diagnose"):
			return fault.Inputf("an oracle takes the place of the design and the model, and only fit and solve take one")
		case t.oracle() != nil:
			return t.refuse("cannot go with an oracle, which takes the place of the design and the model", "model", "units", "activation", "weights", "sharpness", "save")
		case t.Link != nil:
			return t.refuse("cannot go with a link of your own", "model", "units", "activation", "weights", "sharpness", "save", "loglog")
		}
		return nil
	}}
}

// loadOperator takes a design that the caller applies, and whose rows cannot be removed.
func (t *task) loadOperator(op linop.Operator) error {
	if err := t.refuse(needsEntries, "phases", "drop-missing"); err != nil {
		return err
	}
	rows, cols := op.Dims()
	obs, err := t.readObservations(&dataio.Array{Source: t.data.design, Shape: []int{rows, cols}})
	if err != nil {
		return err
	}
	t.problem.Design = op
	return t.observe(obs)
}

func (t *task) oracle() *anchored.Oracle { return t.held[t.data.design].Oracle }

// loadOracle gives the problem an empty design of the oracle's size, which is all that
// options and reports ask of one. withOracle takes it out for the library.
func (t *task) loadOracle() error {
	obs, err := t.readArray("--obs", t.data.obs)
	if err == nil {
		err = asMatrix(obs)
	}
	if err != nil {
		return err
	}
	empty, err := linop.CSR(obs.Shape[0], t.oracle().Dim, make([]int, obs.Shape[0]+1), nil, nil)
	if err != nil {
		return err
	}
	return t.loadOperator(empty)
}

func (t *task) withOracle(p anchored.Problem) anchored.Problem {
	if p.Oracle = t.oracle(); p.Oracle != nil {
		p.Design, p.Link = nil, nil
	}
	return p
}

// oracleLink stands for an oracle where a report names the model.
type oracleLink struct{ link.Link }

func (oracleLink) Traits() link.Traits { return link.Traits{Name: "oracle"} }

// ownLink returns nil unless the caller gave a link or an oracle.
func (t *task) ownLink() link.Link {
	if t.oracle() != nil {
		return oracleLink{link.Linear()}
	}
	return t.Link
}

func (t *task) restoreOwnLink(r *result) {
	for i := 0; t.ownLink() != nil && i < len(r.answers); i++ {
		r.answers[i].link = t.ownLink()
	}
}

// savedLink describes a link for a model. No file can hold the caller's own, so that
// model stops at A x, and the caller applies the link.
func (t *task) savedLink(g link.Link) catalog.Spec {
	if t.ownLink() != nil {
		return catalog.Spec{Name: "linear"}
	}
	return catalog.Of(g)
}
