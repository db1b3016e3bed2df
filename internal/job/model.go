package job

import (
	"errors"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/catalog"
)

// modelOptions choose the link.
type modelOptions struct {
	name, activation string
	units            orAuto[int]
	weights          []float64
	sharpness        orAuto[float64]
	// fits is set for the command that can choose the number of units.
	fits bool
}

func (f *modelOptions) declare(c *call, fits bool) {
	f.fits = fits
	options := c.under(groupModel)
	option(options, &f.name, "model", parseName,
		"`name` of the function of A x that is observed: "+strings.Join(catalog.Scalar, ", ")+"; with --units: "+strings.Join(catalog.Joint, ", "))
	units, sharpness := "`K` units", "1"
	if fits {
		units, sharpness = units+", or auto to choose K on held-out rows", "fitted to a table, 1 for arrays; auto fits it"
	}
	option(options, &f.units, "units", parseOrAuto(parseCount), units)
	option(options, &f.activation, "activation", parseName, "a network's `activation`: "+strings.Join(catalog.Activations, ", ")+" (default relu)")
	option(options, &f.weights, "weights", parseWeights, "a network's output `weights`, as in 1,0.5,2 (default all 1)")
	option(options, &f.sharpness, "sharpness", parseOrAuto(parsePositive), "`s` in log(sum exp(s z))/s, for logsumexp (default "+sharpness+")")
}

func parseWeights(text string) ([]float64, error) {
	var weights []float64
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", ;[]", r) }) {
		weight, err := strconv.ParseFloat(word, 64)
		switch {
		case err != nil || !isFinite(weight):
			return nil, errors.New("give one number for each unit, as in 1,0.5,2")
		case weight < 0:
			return nil, errors.New("a negative output weight would make the network not convex; give weights of 0 or more")
		}
		weights = append(weights, weight)
	}
	return weights, nil
}

// spec describes the link. Under --units auto it has one unit, to start from.
func (f *modelOptions) spec() catalog.Spec {
	s := catalog.Spec{Name: f.name, Units: f.units.value, Activation: f.activation, Weights: f.weights, Sharpness: f.sharpness.value}
	if f.units.auto {
		s.Units = 1
	}
	return s
}

// checkEarly finds a slip in the flags before any file is read. A model
// without a name waits, since the data may imply one.
func (f *modelOptions) checkEarly() error {
	if f.name == "" {
		return nil
	}
	_, err := f.spec().Link()
	switch {
	case err != nil || !f.units.auto:
		return err
	case !f.fits:
		return fault.Inputf("only fit can choose the number of units; give --units K")
	case !f.spec().IsJoint():
		return fault.Inputf("--model %s has one unit; --units belongs to %s", f.name, listed(catalog.Joint, "and"))
	case len(f.weights) > 0:
		return fault.Inputf("--weights fixes the number of units, so it cannot go with --units auto")
	}
	return nil
}

func (t *task) buildLink() (err error) {
	if t.problem.Link = t.ownLink(); t.problem.Link != nil {
		return nil
	}
	if t.model.name == "" && t.table != nil && !t.given("units") {
		t.model.name = "linear"
	}
	t.problem.Link, err = t.model.spec().Link()
	return err
}
