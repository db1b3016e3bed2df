// Package command runs the commands of the command line from Go, with all that they
// add to package anchored: files and tables, instruments, designs that stay on disk,
// and reports.
package command

import (
	"context"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/job"
	"github.com/anchored/anchored/linop"
)

// Options holds a command's flags by name, without the dashes, and its arguments as
// "table", "model" or "file". A value is written as on the command line, or is a
// number, a bool or a time.Duration. In place of a file, give an [Array] or a
// mat.Matrix or, for "design", a linop.Operator.
type Options map[string]any

// Array is a dense array with its last index fastest. Complex values are interleaved reals.
type Array struct {
	Shape   []int
	Complex bool
	Data    []float64
}

// Report is the outcome of a command. It marshals to what --json prints.
type Report struct {
	// Trusted is set where the command line would exit with 0.
	Trusted bool
	// Arrays holds the estimate "x", the predictions "y", or the arrays of a simulation.
	Arrays map[string]Array
	report *job.Report
}

// Run runs a command such as "fit". It prints nothing, changes no array, and writes
// only the files that the options name. Bad input matches anchored.ErrInput.
func Run(ctx context.Context, name string, options Options) (*Report, error) {
	request := job.Request{Command: name, Options: map[string]string{}, Embedded: true}
	arrays := map[string]job.Array{}
	for key, value := range options {
		key = strings.ReplaceAll(key, "_", "-")
		switch v := value.(type) {
		case linop.Operator:
			arrays[key] = job.Array{Operator: v}
		case mat.Matrix:
			rows, cols := v.Dims()
			arrays[key] = job.Array{Values: &dataio.Array{Shape: []int{rows, cols}, Data: mat.DenseCopyOf(v).RawMatrix().Data}}
		case Array:
			arrays[key] = job.Array{Values: &dataio.Array{Shape: v.Shape, Complex: v.Complex, Data: v.Data}}
		default:
			request.Options[key] = fmt.Sprint(v)
		}
	}
	report, err := job.Run(ctx, request, arrays)
	if err != nil {
		return nil, err
	}
	r := &Report{Trusted: !report.Unproven, Arrays: map[string]Array{}, report: report}
	for _, a := range report.Arrays {
		data, err := a.Dense()
		if err != nil {
			return nil, err
		}
		r.Arrays[a.Name] = Array{a.Shape, a.Complex, data}
	}
	return r, nil
}

// String returns the summary.
func (r *Report) String() string { return r.report.Text(0) }

// MarshalJSON implements json.Marshaler.
func (r *Report) MarshalJSON() ([]byte, error) { return r.report.MarshalJSON() }
