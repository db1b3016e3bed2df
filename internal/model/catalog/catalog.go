// Package catalog names the links that the command line and saved models know.
package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/link"
)

// Spec describes a link in plain data. Saved models hold it as JSON.
type Spec struct {
	Name string `json:"name"`
	// Units is K for a model with several units. A network's weights imply it.
	Units int `json:"units,omitempty"`
	// Activation is a network's. Empty means relu.
	Activation string `json:"activation,omitempty"`
	// Weights are a network's output weights. None means all 1.
	Weights []float64 `json:"weights,omitempty"`
	// Sharpness is that of logsumexp. Zero means 1.
	Sharpness float64 `json:"sharpness,omitempty"`
}

// MaxUnits is the most units that a model may have.
const MaxUnits = 10000

var (
	// Scalar names the models of one unit.
	Scalar = []string{"linear", "square", "abs", "relu", "softplus", "exp", "logistic", "inverse", "sqrt"}
	// Joint names the models of several units.
	Joint = []string{"network", "max", "logsumexp"}
	// Activations names the activations of a network.
	Activations = []string{"relu", "softplus", "softplus2", "square", "abs"}
)

var scalars = map[string]func() link.Link{
	"linear":    link.Linear,
	"square":    link.Square,
	"abs":       link.Abs,
	"relu":      link.ReLU,
	"softplus":  link.Softplus,
	"softplus2": link.Softplus2,
	"exp":       link.Exp,
	"logistic":  func() link.Link { return link.Logistic() },
	"inverse":   func() link.Link { return link.Inverse() },
	"sqrt":      func() link.Link { return link.Sqrt() },
}

// Names lists every model.
func Names() []string { return slices.Concat(Scalar, Joint) }

// IsJoint reports whether the model is one that takes a number of units.
func (s Spec) IsJoint() bool { return slices.Contains(Joint, s.Name) }

// Link builds the link. Its errors speak of the command line's flags.
func (s Spec) Link() (link.Link, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	switch s.Name {
	case "network":
		weights := s.Weights
		if len(weights) == 0 {
			weights = slices.Repeat([]float64{1}, s.Units)
		}
		return link.Network(scalars[cmp.Or(s.Activation, "relu")](), weights)
	case "max":
		return link.Max(s.Units), nil
	case "logsumexp":
		return link.LogSumExp(s.Units, cmp.Or(s.Sharpness, 1))
	}
	return scalars[s.Name](), nil
}

func (s Spec) check() error {
	switch {
	case s.Name == "":
		return fault.Inputf("name the model with --model: one of %s", strings.Join(Names(), ", "))
	case !slices.Contains(Names(), s.Name):
		return fault.Inputf("there is no model %q; --model takes one of %s", s.Name, strings.Join(Names(), ", "))
	case s.Name != "network" && (s.Activation != "" || len(s.Weights) > 0):
		return fault.Inputf("--activation and --weights belong to --model network, not to %s", s.Name)
	case s.Name != "logsumexp" && s.Sharpness != 0:
		return fault.Inputf("a sharpness belongs to --model logsumexp, not to %s", s.Name)
	case s.Units < 0 || s.Units > MaxUnits:
		return fault.Inputf("--units is %d, but must be from 1 to %d", s.Units, MaxUnits)
	case !s.IsJoint() && s.Units > 1:
		return fault.Inputf("--model %s has one unit; --units belongs to %s", s.Name, strings.Join(Joint, ", "))
	case s.IsJoint() && s.Units == 0 && len(s.Weights) == 0:
		return fault.Inputf("--model %s needs the number of units: add --units K", s.Name)
	case s.Activation != "" && !slices.Contains(Activations, s.Activation):
		return fault.Inputf("there is no activation %q; --activation takes one of %s", s.Activation, strings.Join(Activations, ", "))
	case s.Units > 0 && len(s.Weights) > 0 && len(s.Weights) != s.Units:
		return fault.Inputf("--weights gives %d values, but --units is %d: give one for each unit", len(s.Weights), s.Units)
	}
	return nil
}

// Of describes a link that Link built, or that a fit put in its place.
func Of(g link.Link) Spec {
	s := Spec{Name: g.Traits().Name}
	if s.IsJoint() {
		s.Units = max(1, g.Traits().Units)
	}
	if network, ok := g.(link.Layer); ok {
		s.Activation, s.Weights = network.Activation().Traits().Name, network.Weights()
	}
	if smooth, ok := g.(link.Softened); ok {
		s.Sharpness = smooth.Sharpness()
	}
	return s
}
