package theory_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/theory"
)

// How many intensities does real phase retrieval of 100 unknowns need, given an
// anchor of correlation 0.9?
func ExampleGaussian() {
	model := theory.Gaussian{Link: link.Square(), Dim: 100}
	threshold, err := model.Threshold(0.9)
	if err != nil {
		log.Fatal(err)
	}
	constants, err := model.Unstructured(0.9, false)
	if err != nil {
		log.Fatal(err)
	}
	promise, err := constants.Guarantee(0.95)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("works from %.0f, guaranteed from %.1e\n", threshold, promise.Equations)
	// Output: works from 218, guaranteed from 4.3e+11
}

// The paper's Figure 1: two equations in the plane, and two anchors.
func ExampleAscentSet_ConeTest() {
	gradients := mat.NewDense(2, 2, []float64{
		1, 0,
		1, 1,
	})
	for _, anchor := range [][]float64{{0.8, 0.6}, {0.6, 0.8}} {
		set := theory.AscentSet{Truth: []float64{2, 1}, Anchor: anchor}
		cone, err := set.ConeTest(context.Background(), gradients)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("inside %v, multipliers %.1f, direction %.2f\n", cone.Inside, cone.Multipliers, cone.Direction)
	}
	// Output:
	// inside true, multipliers [0.2 0.6], direction []
	// inside false, multipliers [], direction [-0.71 0.71]
}
