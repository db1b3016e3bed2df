package reg

import (
	"math"

	"github.com/anchored/anchored/internal/base/fault"
)

func checkWeight(name string, weight float64) error {
	if !(weight >= 0) || math.IsInf(weight, 1) {
		return fault.Inputf("the %s weight is %g: give a finite number, 0 or more", name, weight)
	}
	return nil
}
