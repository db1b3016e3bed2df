package jsonform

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
	got, err := json.Marshal(Of(struct {
		Z      float64          `json:"z"`
		List   []float64        `json:"list"`
		None   []string         `json:"none"`
		Nested []map[string]any `json:"nested"`
		Struct *point           `json:"struct"`
	}{math.Inf(1), []float64{1, math.NaN()}, nil, []map[string]any{{"v": math.Inf(-1)}}, &point{Gap: math.NaN()}}))
	const want = `{"z":null,"list":[1,null],"none":[],"nested":[{"v":null}],"struct":{"gap":null}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
