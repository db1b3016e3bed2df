package job

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
)

// expectKept points each output of a command at an input, through a hard link of
// each extension that an output may need.
func expectKept(t *testing.T, cmd *Command, options map[string]string, input string) {
	t.Helper()
	for _, o := range cmd.Options {
		if o.Type != Output {
			continue
		}
		refused := false
		for _, extension := range []string{".npz", ".png", ".html"} {
			link := "link" + extension
			if err := os.Link(input, link); err != nil {
				t.Skip(err)
			}
			options[o.Name] = link
			_, err := Run(t.Context(), Request{Command: cmd.Name, Options: options}, nil)
			if !errors.Is(err, fault.ErrInput) {
				t.Fatalf("%s --%s over %s ended with %v", cmd.Name, o.Name, input, err)
			}
			refused = refused || strings.Contains(err.Error(), "would overwrite the input")
			delete(options, o.Name)
			if err := os.Remove(link); err != nil {
				t.Fatal(err)
			}
		}
		if !refused {
			t.Errorf("%s --%s never said that it would overwrite %s", cmd.Name, o.Name, input)
		}
	}
}

func TestNoOutputReplacesAFileThatAnInputLeadsTo(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../data/hdf5/testdata")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	err := os.Mkdir("frames", 0o700)
	for i := range 2 {
		frame := &dataio.Array{Shape: []int{4, 3}, Data: make([]float64, 12)}
		err = errors.Join(err, dataio.Write(filepath.Join("frames", fmt.Sprintf("f%d.npy", i)), frame))
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range Commands() {
		if cmd.Name != "fit" && cmd.Name != "solve" {
			continue
		}
		for obs, input := range map[string]string{"frames": "frames/f1.npy", "newest.h5:external": "part0.h5", "newest.h5:series": "part1.h5", "newest.h5": "raw.bin"} {
			expectKept(t, cmd, map[string]string{"obs": obs, "masks": obs, "model": "square"}, input)
		}
	}
}
