package anchored_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/anchored/anchored"

// layers lists the groups of packages from the bottom up, as docs/architecture.md
// does. A package may import its own group and those before it.
var layers = [][]string{
	{"internal/base"},
	{"internal/num"},
	{"internal/operator"},
	{"linop", "link", "reg"},
	{"internal/engine"},
	{"internal/model"},
	{"internal/convex"},
	{"internal/fit"},
	{".", "theory"},
	{"internal/data"},
	{"internal/present"},
	{"internal/study"},
	{"internal/job"},
	{"model", "command"},
	{"internal/cli"},
	{"cmd", "python", "internal/testkit", "bench"},
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(groups []string) bool {
		return slices.ContainsFunc(groups, func(g string) bool { return strings.HasPrefix(folder+"/", g+"/") })
	})
}

func TestPackagesImportOnlyLowerLayers(t *testing.T) {
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return filepath.SkipDir
		case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		folder := filepath.ToSlash(filepath.Dir(path))
		if layerOf(folder) < 0 {
			t.Errorf("%s is in no layer", path)
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			rest, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if imported := filepath.ToSlash(filepath.Clean("." + rest)); own && layerOf(imported) > layerOf(folder) {
				t.Errorf("%s imports %s, which is in a higher layer", path, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
