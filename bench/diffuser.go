package main

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/bench/internal/harness"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

const heldOutEvery = 5

// diffuser is the measured calibration. Its problem has the rows that are not held out.
type diffuser struct {
	problem                   anchored.Problem
	design                    []float64
	intensity                 *mat.Dense
	seenDesign, seenIntensity []float64
}

// loadDiffuser returns nil where the data are absent.
func loadDiffuser(env *harness.Env) (*diffuser, error) {
	var arrays []*dataio.Array
	for _, name := range []string{"diffuser/design.npy", "diffuser/intensity.npy"} {
		path, found := env.DataFile(name)
		if !found {
			return nil, nil
		}
		array, err := dataio.Read(path, dataio.Options{})
		if err != nil {
			return nil, err
		}
		arrays = append(arrays, array)
	}
	rows, cols, columns := arrays[0].Shape[0], arrays[0].Shape[1], arrays[1].Shape[1]
	d := &diffuser{design: arrays[0].Data, intensity: mat.NewDense(rows, columns, arrays[1].Data)}
	for m := range rows {
		if m%heldOutEvery != 0 {
			d.seenDesign = append(d.seenDesign, d.design[2*m*cols:][:2*cols]...)
			d.seenIntensity = append(d.seenIntensity, d.intensity.RawRowView(m)...)
		}
	}
	seen := len(d.seenIntensity) / columns
	design, err := linop.FromComplexRows(seen, cols, d.seenDesign)
	if err != nil {
		return nil, err
	}
	d.problem = anchored.Problem{Design: design, Link: link.Square(), Observed: mat.NewDense(seen, columns, d.seenIntensity)}
	return d, nil
}

// score is the relative misfit of the held-out amplitudes, as the median over the columns.
func (d *diffuser) score(answers []anchored.Point) float64 {
	var scores []float64
	for c, x := range answers {
		scores = append(scores, heldOutScore(d.design, mat.Col(nil, c, d.intensity), x.Flat()))
	}
	slices.Sort(scores)
	return (scores[(len(scores)-1)/2] + scores[len(scores)/2]) / 2
}

func heldOutScore(a, y, x []float64) float64 {
	var misfit, signal float64
	for m := 0; m < len(y); m += heldOutEvery {
		var z complex128
		for i, row := 0, a[m*len(x):]; i < len(x); i += 2 {
			z += complex(row[i], row[i+1]) * complex(x[i], x[i+1])
		}
		r := cmplx.Abs(z) - math.Sqrt(y[m])
		misfit, signal = misfit+r*r, signal+y[m]
	}
	return math.Sqrt(misfit / signal)
}
