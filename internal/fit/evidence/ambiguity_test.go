package evidence

import (
	"math"
	"testing"
)

func TestLogChoose(t *testing.T) {
	if got := math.Exp(logChoose(52, 5)); math.Abs(got-2598960) > 1e-3 {
		t.Errorf("52 choose 5 is %g", got)
	}
}
