// Package modelfile reads and writes fitted models as versioned JSON.
package modelfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/anchored/anchored/internal/base/atomicfile"
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/table"
	"github.com/anchored/anchored/internal/model/catalog"
)

// Version is the version that Write writes. Read takes it and every earlier one.
// Version 2 added offsets, prices and dates, and the choice of how levels match.
const Version = 2

const format = "anchored-model"

// File is a saved model.
type File struct {
	// Unknowns is N, the number of columns of the design.
	Unknowns int `json:"unknowns"`
	// Complex is set if the coefficients are complex, as interleaved reals.
	Complex bool `json:"complex,omitempty"`
	// Phases is set if the fitted design was given as angles.
	Phases bool `json:"phases,omitempty"`
	// Offset and Exposure are set if the fit added these to A x, the second in logs,
	// so that a prediction needs them too.
	Offset   bool `json:"offset,omitempty"`
	Exposure bool `json:"exposure,omitempty"`
	// RowWeights names the column or file that weighted the rows.
	RowWeights string `json:"row_weights,omitempty"`
	// Table is set if the design came from a table.
	Table *table.Schema `json:"table,omitempty"`
	// Fits has one entry for each column of observations.
	Fits []Fit `json:"fits"`
}

// Fit is the answer to one problem.
type Fit struct {
	Model catalog.Spec `json:"model"`
	// Coefficients is the unknown, N x units by rows.
	Coefficients []float64 `json:"coefficients"`
	// Outcome is the verdict of a fit, or the status of a program.
	Outcome string `json:"outcome,omitempty"`
	// Quantile is set if the fit gives that quantile in place of the mean, and Ridge if it had that penalty.
	Quantile float64 `json:"quantile,omitempty"`
	Ridge    float64 `json:"ridge,omitempty"`
	// Formula and Posynomial restate a surrogate for people. Nothing reads them back.
	Formula    string `json:"formula,omitempty"`
	Posynomial string `json:"posynomial,omitempty"`
}

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Write replaces the file at path, atomically.
func Write(path string, f *File) error {
	return atomicfile.Write(path, f.Encode)
}

// Encode writes what a model's file holds.
func (f *File) Encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		header
		*File
	}{header{format, Version}, f})
}

// Read opens a saved model, and checks that its parts agree.
func Read(path string) (*File, error) {
	f, err := read(path)
	if err != nil {
		return nil, fault.Inputf("%s: %w", path, err)
	}
	return f, nil
}

func read(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, atomicfile.Cause(err)
	}
	defer file.Close()
	return Decode(file)
}

// Decode is Read for a model that is in no file.
func Decode(r io.Reader) (*File, error) {
	const notAModel = "this is no model from 'anchored fit --save'"
	// A decoder gives up on a large file of another kind at its first bytes.
	var text json.RawMessage
	if err := json.NewDecoder(r).Decode(&text); err != nil {
		return nil, fmt.Errorf("%s, or it is damaged: %w", notAModel, atomicfile.Cause(err))
	}
	var h header
	if json.Unmarshal(text, &h) != nil || h.Format != format || h.Version < 1 {
		return nil, errors.New(notAModel)
	}
	if h.Version > Version {
		return nil, fmt.Errorf("the model has format version %d, and this release reads up to %d; install a newer anchored", h.Version, Version)
	}
	f := new(File)
	err := json.Unmarshal(text, f)
	if err == nil {
		err = f.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("the model is damaged: %w", err)
	}
	if h.Version == 1 && f.Table != nil {
		f.Table.SpacesCount = true
	}
	return f, nil
}

// Check says where the parts of a model disagree.
func (f *File) Check() error {
	switch {
	case len(f.Fits) == 0 || f.Unknowns < 1:
		return errors.New("it holds no coefficients")
	case f.Table != nil && (len(f.Table.Names()) != f.Unknowns || f.Complex || len(f.Fits) > 1):
		return errors.New("its coefficients are not those of its table's columns")
	}
	for _, fit := range f.Fits {
		g, err := fit.Model.Link()
		if err != nil {
			return err
		}
		each := max(1, g.Traits().Units)
		if f.Complex {
			each *= 2
			if !g.Traits().Radial {
				return fmt.Errorf("%s cannot have complex coefficients", fit.Model.Name)
			}
		}
		if n := len(fit.Coefficients); n%each != 0 || n/each != f.Unknowns {
			return fmt.Errorf("it has %d coefficients, where %d unknowns need %d each", n, f.Unknowns, each)
		}
	}
	return nil
}
