package modelfile

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/linop"
)

// sample is a model of format version 1. It must open for ever, so never edit it.
const sample = "testdata/version1.json"

func TestVersion1Opens(t *testing.T) {
	f, err := Read(sample)
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(f.Table.Names(), " "); got != "intercept size side=north side=south" {
		t.Fatalf("the terms are %s", got)
	}
	if !f.Table.SpacesCount {
		t.Error("its levels no longer match as they did")
	}
	rows, err := linop.FromRows(2, 4, []float64{1, 2, 0, 0, 1, 4, 0, 1})
	if err != nil {
		t.Fatal(err)
	}
	got, err := f.Evaluate(rows, nil)
	if want := []float64{math.Exp(1 + 2*0.25), math.Exp(1 + 4*0.25 - 0.75)}; err != nil || !floats.EqualApprox(got[0], want, 1e-14) {
		t.Errorf("the predictions are %v, want %v; error: %v", got, want, err)
	}
}

// A change to what Write writes needs a new Version, and a sample of its own.
func TestWriteKeepsToTheFormat(t *testing.T) {
	const sample = "testdata/version2.json"
	f, err := Read(sample)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "model.json")
	if err := Write(path, f); err != nil {
		t.Fatal(err)
	}
	if got := contents(t, path); !bytes.Equal(got, contents(t, sample)) {
		t.Errorf("the file differs from %s:\n%s", sample, got)
	}
}

func TestSpoiledModelsAreRefused(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"version": 1`, `"version": 3`, "install a newer"},
		{`"anchored-model"`, `"other"`, "no model"},
		{`"unknowns": 4`, `"unknowns": 5`, "not those of its table"},
		{`0.25,`, ``, "3 coefficients"},
		{`0.25`, `"0.25"`, "damaged"},
		{`"exp"`, `"cube"`, `no model "cube"`},
		{`"fits"`, `"fats"`, "no coefficients"},
		{"]\n}", "", "damaged"},
	} {
		_, err := Read(saved(t, bytes.Replace(contents(t, sample), []byte(c.from), []byte(c.to), 1)))
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s for %s gave %v, want bad input that says %q", c.to, c.from, err, c.want)
		}
	}
}

// FuzzRead checks that a model which opens can be evaluated.
func FuzzRead(f *testing.F) {
	f.Add(contents(f, sample))
	const head = `{"format":"anchored-model","version":1,"unknowns":1,`
	f.Add([]byte(head + `"complex":true,"fits":[{"model":{"name":"abs"},"coefficients":[3,4]}]}`))
	f.Add([]byte(head + `"fits":[{"model":{"name":"network","activation":"square","weights":[1,2]},"coefficients":[3,4]}]}`))
	f.Add([]byte(head + `"fits":[{"model":{"name":"logsumexp","units":2,"sharpness":3},"coefficients":[3,4]}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Read(saved(t, text))
		if err != nil {
			return
		}
		row, err := linop.FromRows(1, m.Unknowns, make([]float64, m.Unknowns))
		if err != nil {
			t.Fatal(err)
		}
		if columns, err := m.Evaluate(row, nil); err != nil || len(columns) != len(m.Fits) {
			t.Errorf("%d fits gave %d predictions; error: %v", len(m.Fits), len(columns), err)
		}
	})
}

func contents(t testing.TB, path string) []byte {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func saved(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "model.json")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
