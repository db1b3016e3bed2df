package catalog_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/model/catalog"
)

func TestALinkDescribesItselfAsItWasBuilt(t *testing.T) {
	specs := []catalog.Spec{{Name: "max", Units: 3}, {Name: "logsumexp", Units: 2, Sharpness: 7}}
	for _, name := range catalog.Scalar {
		specs = append(specs, catalog.Spec{Name: name})
	}
	for _, name := range catalog.Activations {
		specs = append(specs, catalog.Spec{Name: "network", Units: 2, Activation: name, Weights: []float64{1, 0.5}})
	}
	for _, spec := range specs {
		g, err := spec.Link()
		if err != nil {
			t.Fatalf("%+v: %v", spec, err)
		}
		if got := catalog.Of(g); !reflect.DeepEqual(got, spec) {
			t.Errorf("got %+v, want %+v", got, spec)
		}
	}
}

func TestBadSpecsNameTheCause(t *testing.T) {
	for cause, spec := range map[string]catalog.Spec{
		"name the model":  {},
		`no model "cube"`: {Name: "cube"},
		"has one unit":    {Name: "relu", Units: 2},
		"add --units":     {Name: "max"},
		"belong to":       {Name: "max", Units: 2, Activation: "relu"},
		"no activation":   {Name: "network", Units: 2, Activation: "tanh"},
		"gives 1 values":  {Name: "network", Units: 2, Weights: []float64{1}},
		"weight 2 is -1":  {Name: "network", Weights: []float64{1, -1}},
	} {
		if _, err := spec.Link(); !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gave %v, want bad input that says %q", spec, err, cause)
		}
	}
}
