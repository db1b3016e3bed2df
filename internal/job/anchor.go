package job

import (
	"slices"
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

func (t *task) declareAnchor(c *call) {
	c.under(groupModel).input(&t.anchorFlag, "anchor", "`direction` that correlates with the answer: auto, gradient, hessian, a file or, for S non-zero entries, sparse:S, diagonal:S, relaxation:S or exhaustive:S (default auto)")
}

func (t *task) loadAnchor() error {
	if named, err := t.loadSparseAnchor(); named {
		return err
	}
	switch strings.ToLower(t.anchorFlag) {
	case "", "auto":
	case "gradient":
		t.anchor = anchored.GradientAnchor(nil, nil)
	case "hessian":
		t.anchor = anchored.HessianAnchor(nil, nil)
	default:
		vectors, err := t.readUnknowns("--anchor", t.anchorFlag)
		if err != nil && !strings.ContainsAny(t.anchorFlag, `./\`) {
			return fault.Inputf("--anchor takes auto, gradient, hessian, a sparse recipe such as diagonal:10, or a file: %w", err)
		}
		t.anchor = anchored.GivenAnchor(vectors...)
		return err
	}
	return nil
}

func newStart(t *task) extension {
	var spec string
	t.under(groupModel).input(&spec, "start", "`file` of a first estimate, such as that of a similar problem")
	return extension{adjust: func() error {
		if spec == "" {
			return nil
		}
		starts, err := t.readUnknowns("--start", spec)
		if len(starts) > 1 {
			return fault.Inputf("--start %s has an estimate for each problem; give one for them all", spec)
		}
		t.fitOptions.Start = slices.Concat(starts...)
		return err
	}}
}
