//go:build cgo

package main

import (
	"strings"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/modelfile"
	"github.com/anchored/anchored/internal/job"
)

// request is what python/anchored/_inputs.py writes.
type request struct {
	// Command is one of job's, or load, save or html.
	Command           string
	Options           map[string]string
	Arrays            map[string]array
	Link              *ownLink
	Figures, Progress bool
	Page              uintptr
}

// array describes data in Python's memory.
type array struct {
	// Kind is dense, sparse, table, model, operator or oracle.
	Kind                  string
	Shape                 []int
	Complex, Single       bool
	Data, RowStart, Index span
	Columns               []column
	Categorical           []string
	Model                 string
	// Function numbers an oracle, or an operator, whose adjoint is the next one.
	Function int
}

type column struct {
	Name                string
	Values, Imag, Codes span
	Levels              []string
}

func (c *call) borrow(a array) (job.Array, error) {
	values := &dataio.Array{Shape: a.Shape, Complex: a.Complex}
	switch a.Kind {
	case "table":
		return job.Array{Table: a.table(), Categorical: a.Categorical}, nil
	case "operator":
		return job.Array{Operator: operator{c, a}}, nil
	case "oracle":
		return job.Array{Oracle: c.newOracle(a)}, nil
	case "model":
		model, err := modelfile.Decode(strings.NewReader(a.Model))
		if err != nil {
			err = fault.Inputf("%w", err)
		}
		return job.Array{Model: model}, err
	case "sparse":
		values.RowStart, values.Index = view[int](a.RowStart), view[int](a.Index)
	}
	if a.Single {
		values.Data32 = view[float32](a.Data)
	} else {
		values.Data = view[float64](a.Data)
	}
	return job.Array{Values: values}, nil
}

func (a array) table() *dataio.Table {
	t := &dataio.Table{Rows: a.Shape[0], Named: true}
	for _, given := range a.Columns {
		c := dataio.Column{Name: given.Name, Values: view[float64](given.Values), Levels: given.Levels}
		if given.Imag.Bytes > 0 {
			c.Imag = view[float64](given.Imag)
		}
		if len(c.Levels) > 0 {
			c.Codes = view[int32](given.Codes)
		}
		t.Columns = append(t.Columns, c)
	}
	return t
}
