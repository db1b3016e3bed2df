package reg_test

import (
	"testing"

	"github.com/anchored/anchored/internal/testkit/conformance"
	"github.com/anchored/anchored/reg"
)

func TestRegularizersConform(t *testing.T) {
	for name, r := range map[string]reg.Regularizer{
		"l1":       reg.L1(0.7),
		"group l1": reg.GroupL1(1.5, 4, 3),
		"nuclear":  reg.Nuclear(1.5, 4, 3),
		"tv":       reg.TV(0.7, 4, 3),
	} {
		t.Run(name, func(t *testing.T) { conformance.Regularizer(t, r, reg.Layout{N: 12, Units: 1}) })
		t.Run("complex "+name, func(t *testing.T) { conformance.Regularizer(t, r, reg.Layout{N: 12, Units: 1, Complex: true}) })
	}
}
