package model_test

import (
	"errors"
	"math"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/link"
	"github.com/anchored/anchored/linop"
	"github.com/anchored/anchored/model"
)

func savedAndLoaded(t *testing.T, m *model.Model) *model.Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.json")
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded, err := model.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestVersion1PredictsAndKeepsItsTable(t *testing.T) {
	m, err := model.Load("../internal/data/modelfile/testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	m = savedAndLoaded(t, m)
	got, err := m.Predict(linop.Dense(mat.NewDense(1, 4, []float64{1, 4, 0, 1})), []float64{2})
	if want := math.Exp(1 + 4*0.25 - 0.75 + 2); err != nil || math.Abs(got[0][0]-want) > 1e-12 || len(m.Terms()) != 4 {
		t.Errorf("the terms are %v and the prediction %v, want %v; error: %v", m.Terms(), got, want, err)
	}
}

func TestASavedEstimatePredicts(t *testing.T) {
	e := &anchored.Estimate{Link: link.Max(2), X: anchored.NewPoint([]float64{1, -1, 2, 0}, 2, false), Verdict: anchored.Exact}
	m := savedAndLoaded(t, model.Of(e))
	got, err := m.Predict(linop.Dense(mat.NewDense(2, 2, []float64{1, 1, -3, 1})), nil)
	if err != nil || !floats.Equal(got[0], []float64{3, 3}) || m.Fits[0].Outcome != "exact" {
		t.Errorf("the predictions are %v; error: %v", got, err)
	}
	if _, err := m.Predict(linop.Dense(mat.NewDense(1, 3, nil)), nil); !errors.Is(err, anchored.ErrInput) {
		t.Errorf("a design of the wrong width gives %v", err)
	}
}

func TestAUsersLinkIsNotSavedAsItsNamesake(t *testing.T) {
	own := link.LogConvex(link.Mean{Name: "exp", At: func(z float64) (float64, float64) { return 2 * math.Exp(z), 2 * math.Exp(z) }})
	m := model.Of(&anchored.Estimate{Link: own, X: anchored.NewPoint([]float64{1}, 1, false)})
	if err := m.Save(filepath.Join(t.TempDir(), "model.json")); !errors.Is(err, anchored.ErrInput) {
		t.Errorf("saving gives %v", err)
	}
}
