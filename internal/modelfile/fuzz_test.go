package modelfile

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anchored/anchored/linop"
)

// FuzzRead checks that whatever is accepted as a model can be evaluated.
func FuzzRead(f *testing.F) {
	samples, _ := filepath.Glob("testdata/*.json")
	for _, path := range samples {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := decode(bytes.NewReader(data))
		if err != nil {
			return
		}
		if columns, err := file.Evaluate(linop.Dense(mat.NewDense(1, file.Unknowns, nil))); err != nil || len(columns) != len(file.Fits) {
			t.Errorf("%d fits gave %v, %v", len(file.Fits), columns, err)
		}
	})
}
