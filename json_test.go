package anchored_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/link"
)

func TestResultsMarshalToJSON(t *testing.T) {
	x := anchored.NewPoint([]float64{1, 2, 3, 4}, 1, true)
	for want, result := range map[string]any{
		`"noise_level":null,`: anchored.Estimate{X: x, Link: link.Square(), NoiseLevel: math.NaN()},
		`"objective":null,`:   &anchored.Solution{X: x, Objective: math.Inf(1)},
	} {
		text, err := json.Marshal(result)
		if err != nil || !strings.Contains(string(text), want) {
			t.Fatalf("%s lacks %s; error: %v", text, want, err)
		}
		var back struct{ X anchored.Point }
		if err := json.Unmarshal(text, &back); err != nil || !slices.Equal(back.X.Complex(), []complex128{1 + 2i, 3 + 4i}) {
			t.Errorf("x comes back as %v; error: %v", back.X, err)
		}
	}
	if err := json.Unmarshal([]byte(`{"units":2,"flat":[1,2,3]}`), new(anchored.Point)); err == nil {
		t.Error("three reals were taken for two units")
	}
}
