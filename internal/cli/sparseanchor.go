package cli

import (
	"strings"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
)

var sparseAnchors = map[string]func(sparsity int) anchored.Anchor{
	"sparse":     anchored.SparseAnchor,
	"diagonal":   anchored.DiagonalAnchor,
	"relaxation": anchored.RelaxationAnchor,
	"exhaustive": anchored.ExhaustiveAnchor,
}

// loadSparseAnchor reads --anchor NAME:S, and reports whether the flag names such
// a recipe. Under fit, --sparsity may stand in for S.
func (t *task) loadSparseAnchor() (named bool, err error) {
	name, count, hasCount := strings.Cut(strings.ToLower(t.anchorFlag), ":")
	recipe, named := sparseAnchors[name]
	if !named {
		return false, nil
	}
	sparsity := t.fitOptions.Sparsity
	if hasCount {
		sparsity, err = parseCount(count)
	}
	if err != nil || sparsity == 0 {
		return true, fault.Inputf("--anchor %s needs the number of entries that are not zero, as in --anchor %s:10", t.anchorFlag, name)
	}
	t.anchor = recipe(sparsity)
	return true, nil
}
