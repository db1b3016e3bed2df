// Package model saves and loads fitted models, in the files of 'anchored fit --save'.
package model

import (
	"math"
	"reflect"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/modelfile"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
)

// Model is what a file holds: a fit for each column of observations.
type Model struct {
	Fits []Fit
	// stored keeps what a loaded file says of its table and its design.
	stored modelfile.File
}

// Fit is the answer to one problem.
type Fit struct {
	Link link.Link
	X    anchored.Point
	// Outcome is the verdict of a fit, or the status of a program.
	Outcome string
}

// Of returns the model of some estimates on one design.
func Of(estimates ...*anchored.Estimate) *Model {
	m := new(Model)
	for _, e := range estimates {
		m.Fits = append(m.Fits, Fit{e.Link, e.X, string(e.Verdict)})
	}
	return m
}

// Load opens a model that this release or an earlier one saved.
func Load(path string) (*Model, error) {
	file, err := modelfile.Read(path)
	if err != nil {
		return nil, err
	}
	m := &Model{stored: *file}
	for _, fit := range file.Fits {
		g, err := fit.Model.Link()
		if err != nil {
			return nil, err
		}
		m.Fits = append(m.Fits, Fit{g, anchored.NewPoint(fit.Coefficients, g.Traits().Units, file.Complex), fit.Outcome})
	}
	return m, nil
}

// Save replaces a file, atomically. A file can name only the links that the command line has.
func (m *Model) Save(path string) error {
	file := m.stored
	file.Fits = make([]modelfile.Fit, len(m.Fits))
	copy(file.Fits, m.stored.Fits)
	for i, fit := range m.Fits {
		if fit.Link == nil {
			return fault.Inputf("fit %d has no link", i+1)
		}
		spec := catalog.Of(fit.Link)
		if named, err := spec.Link(); err != nil || reflect.TypeOf(named) != reflect.TypeOf(fit.Link) {
			return fault.Inputf("a file cannot hold the function of the link %q: keep the estimate's X, which marshals to JSON", spec.Name)
		}
		file.Unknowns, _ = fit.X.Dims()
		file.Complex = fit.X.IsComplex()
		file.Fits[i].Model, file.Fits[i].Coefficients, file.Fits[i].Outcome = spec, fit.X.Flat(), fit.Outcome
	}
	if err := file.Check(); err != nil {
		return fault.Inputf("the model cannot be saved: %w", err)
	}
	return modelfile.Write(path, &file)
}

// Terms names the columns of the design if the model was fitted to a table, and is otherwise nil.
func (m *Model) Terms() []string {
	if m.stored.Table == nil {
		return nil
	}
	return m.stored.Table.Names()
}

// Predict returns, for each fit, the expected observations at the rows of a design.
// offsets is nil unless the fit had them. For a table's model the design has a column
// for each of its Terms; package command predicts from the table itself.
func (m *Model) Predict(design linop.Operator, offsets []float64) ([][]float64, error) {
	if offsets == nil && (m.stored.Offset || m.stored.Exposure) {
		return nil, fault.Inputf("the model was fitted with an offset or an exposure: give the offsets, with an exposure in logs")
	}
	if offsets == nil && (m.stored.Offset || m.stored.Exposure) {
		return nil, fault.Inputf("the model was fitted with offsets, so a prediction needs them too: give each row's offset plus the log of its exposure")
	}
	columns := make([][]float64, len(m.Fits))
	for i, fit := range m.Fits {
		var err error
		if columns[i], err = anchored.Predict(design, fit.Link, fit.X, offsets); err != nil {
			return nil, err
		}
		for row := 0; m.stored.Table != nil && m.stored.Table.LogLog && row < len(columns[i]); row++ {
			columns[i][row] = math.Exp(columns[i][row])
		}
	}
	return columns, nil
}
