package job

import (
	"encoding/json"
	"math"
	"testing"
)

func TestJSONHasNullForNonFiniteNumbers(t *testing.T) {
	type point struct {
		Gap    float64 `json:"gap"`
		Hidden int     `json:"-"`
		Note   string  `json:"note,omitempty"`
	}
	got, err := json.Marshal(object{
		{"z", math.Inf(1)}, {"list", []float64{1, math.NaN()}}, {"none", []string(nil)},
		{"nested", []object{{{"v", math.Inf(-1)}}}}, {"struct", &point{Gap: math.NaN()}},
	})
	const want = `{"z":null,"list":[1,null],"none":[],"nested":[{"v":null}],"struct":{"gap":null}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
