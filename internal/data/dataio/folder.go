package dataio

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/num/parallel"
)

// frameExtensions are the kinds of file that a folder may hold its frames in.
// Only the first kind that is present is read, so that a table of windows or a
// mask may lie beside the pictures.
var frameExtensions = [][]string{{".png", ".tif", ".tiff"}, {".npy"}, {".jpg", ".jpeg"}}

// FrameFiles lists the frames in a folder in natural order, where frame2 comes
// before frame10. Hidden files and those of other kinds are left out.
func FrameFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, kind := range frameExtensions {
		var names []string
		for _, e := range entries {
			if !e.IsDir() && !strings.HasPrefix(e.Name(), ".") && slices.Contains(kind, extension(e.Name())) {
				names = append(names, e.Name())
			}
		}
		slices.SortStableFunc(names, compareNaturally)
		for i, name := range names {
			names[i] = filepath.Join(folder, name)
		}
		if names != nil {
			return names, nil
		}
	}
	return nil, errors.New("it is a folder with no .png, .tif, .npy or .jpg frames in it; name a file")
}

var digitsOrText = regexp.MustCompile(`\d+|\D+`)

func compareNaturally(a, b string) int {
	words := func(name string) []string {
		return digitsOrText.FindAllString(strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name))), -1)
	}
	isNumber := func(word string) bool { return '0' <= word[0] && word[0] <= '9' }
	return slices.CompareFunc(words(a), words(b), func(p, q string) int {
		if !isNumber(p) || !isNumber(q) {
			return cmp.Compare(p, q)
		}
		p, q = strings.TrimLeft(p, "0"), strings.TrimLeft(q, "0")
		return cmp.Or(cmp.Compare(len(p), len(q)), cmp.Compare(p, q))
	})
}

// openFolder stacks a folder's frames, with the frame index first.
func openFolder(src *format.Source) ([]Entry, error) {
	files, err := FrameFiles(src.Path)
	if err != nil {
		return nil, err
	}
	var first Entry
	for i, file := range files {
		f, err := Open(file, Options{Context: src.Options.Context})
		if err != nil {
			return nil, err
		}
		entry, err := f.choose()
		f.Close()
		if i == 0 {
			first = entry
		}
		switch {
		case err != nil:
			return nil, f.source.Blame(err)
		case len(entry.Shape) != 2:
			return nil, fmt.Errorf("%s is %s, and each file in a folder of frames must be one picture; name one file, or move this one out",
				filepath.Base(file), ShapeText(entry.Shape))
		case !slices.Equal(entry.Shape, first.Shape) || entry.Complex != first.Complex:
			return nil, format.ErrUnequalFrames(fmt.Sprintf("frame %d (%s)", i+1, filepath.Base(file)), entry.Shape, filepath.Base(files[0]), first.Shape)
		}
	}
	stack := Entry{Type: first.Type, Shape: slices.Concat([]int{len(files)}, first.Shape), Complex: first.Complex}
	stack.Load = func() (*Array, error) { return loadFrames(files, stack, src.Options) }
	return []Entry{stack}, nil
}

func loadFrames(files []string, stack Entry, opt Options) (*Array, error) {
	a, err := array.NewDense(stack.Shape, stack.Complex, false)
	if err != nil {
		return nil, err
	}
	errs := make([]error, len(files))
	parallel.For(opt.Threads, len(files), func(i int) {
		own := opt
		// What is noted of the first frame would only be repeated for the others.
		if i > 0 {
			own.Note = nil
		}
		errs[i] = loadFrame(a.Data[i*len(a.Data)/len(files):], files[i], own)
	})
	return a, cmp.Or(errs...)
}

func loadFrame(dst []float64, file string, opt Options) error {
	frame, err := Read(file, opt)
	if err != nil {
		return err
	}
	values, err := frame.Dense()
	copy(dst, values)
	return err
}
