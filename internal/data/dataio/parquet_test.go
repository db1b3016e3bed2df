package dataio

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/anchored/anchored/internal/testkit/peer"
)

var parquetSamples = filepath.Join("testdata", "tables")

// compareWithPandas takes the cells as tables.py prints them.
func compareWithPandas(t *testing.T, path string, printed []byte) {
	var want []struct {
		Name  string
		Cells []any
	}
	must(0, json.Unmarshal(printed, &want))
	got, err := ReadTable(path, Options{})
	if err != nil || len(got.Columns) != len(want) {
		t.Fatalf("%s: %v, or not %d columns", path, err, len(want))
	}
	for j, c := range got.Columns {
		cells := make([]any, got.Rows)
		for row, v := range c.Values {
			if !math.IsNaN(v) {
				cells[row] = v
			} else if text := c.Text(row); text != "" {
				cells[row] = text
			}
		}
		if c.Name != want[j].Name || !slices.Equal(cells, want[j].Cells) {
			t.Errorf("%s: column %s starts %v, and %s in pandas %v", path, c.Name, cells[:5], want[j].Name, want[j].Cells[:5])
		}
	}
}

func compareFolderWithPandas(t *testing.T, folder string) {
	paths := must(filepath.Glob(filepath.Join(folder, "*.parquet")))
	if len(paths) != 7 {
		t.Fatalf("there are %d samples", len(paths))
	}
	for _, path := range paths {
		compareWithPandas(t, path, must(os.ReadFile(filepath.Join(folder, "cells.json"))))
	}
}

func TestParquetSamplesReadAsInPandas(t *testing.T) { compareFolderWithPandas(t, parquetSamples) }

func TestParquetOfManyPagesReadsAsInPandas(t *testing.T) {
	folder := t.TempDir()
	peer.Python(t, filepath.Join(parquetSamples, "tables.py"), folder, "5000")
	compareFolderWithPandas(t, folder)
}

func TestCorpusOfParquet(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(corpusFolder, "parquet", "*.parquet")))
	if paths == nil {
		t.Skip("the third-party files are absent")
	}
	for _, path := range paths {
		compareWithPandas(t, path, peer.Python(t, filepath.Join(parquetSamples, "tables.py"), path))
	}
}

func TestDamagedParquetIsRefusedOrSound(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(fuzzMemory))
	rng := rand.New(rand.NewPCG(1, 2))
	for _, path := range must(filepath.Glob(filepath.Join(parquetSamples, "*.parquet"))) {
		for range 100 {
			data := must(os.ReadFile(path))
			data[rng.IntN(len(data))] = byte(rng.Uint32())
			readEverything(t, data, Options{})
		}
	}
}

func FuzzParquet(f *testing.F) {
	seedFromSamples(f, "../tables/*.parquet")
	fuzzReader(f)
}
