package command_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/command"
)

// Fit a line, leaving out the row that has a gap.
func ExampleRun() {
	report, err := command.Run(context.Background(), "fit", command.Options{
		"design":       mat.NewDense(5, 2, []float64{1, 0, 1, 1, 1, math.NaN(), 1, 3, 1, 4}),
		"obs":          mat.NewVecDense(5, []float64{2, 5, 8, 11, 14}),
		"model":        "linear",
		"drop-missing": true,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", report.Arrays["x"].Data)
	// Output: [2.000 3.000]
}

func TestBadOptionsAreBadInput(t *testing.T) {
	for _, options := range []command.Options{
		{"no-such-option": 1},
		{"tol": 7},
		{"tol": mat.NewVecDense(1, nil)},
		{"design": command.Array{Shape: []int{3, 2}, Data: []float64{1}}, "obs": mat.NewVecDense(3, nil), "model": "linear"},
	} {
		if _, err := command.Run(t.Context(), "fit", options); !errors.Is(err, anchored.ErrInput) {
			t.Errorf("%v gives %v", options, err)
		}
	}
}
