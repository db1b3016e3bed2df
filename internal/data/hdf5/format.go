package hdf5

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// Format is HDF5 under any extension: .h5, .nxs, .cxi and the rest.
var Format = format.Format{Name: "HDF5", Match: match, Open: list}

func match(src *format.Source) bool {
	if src.IsPacked() {
		return format.Magic(signature)(src)
	}
	_, found := Find(src, src.Size)
	return found
}

// FromSource opens a source as HDF5 until it is closed.
func FromSource(src *format.Source) (*File, error) {
	if err := src.NeedUnpacked(); err != nil {
		return nil, err
	}
	opt := src.Options
	f, err := NewFile(src, src.Size, src.Path, Options{Context: opt.Context, Threads: opt.Threads, Opened: opt.Opened,
		Note: func(text string) { src.Notef("%s", text) }})
	if err == nil {
		src.AtClose(f.Close)
	}
	return f, err
}

// list gives the datasets at or below the path that the source names. If there
// is no such path it gives all, among which the caller may find a near name.
func list(src *format.Source) ([]format.Entry, error) {
	f, err := FromSource(src)
	if err != nil {
		return nil, err
	}
	start := path.Join("/", src.Name)
	top, err := f.Get(start)
	switch {
	case errors.Is(err, ErrNotFound):
		src.Name, start = start, "/"
		top, err = f.Root()
	case err != nil && start != "/":
		err = fmt.Errorf("%s: %w", start, err)
	default:
		src.Name = ""
	}
	if err != nil {
		return nil, err
	}
	l := lister{seen: map[*Object]bool{}}
	err = l.visit(top, start, 0)
	// A group is listed once: where it is held, or else at the first link that names it.
	for i := 0; i < len(l.named) && err == nil; i++ {
		err = l.visit(l.named[i].group, l.named[i].path, 0)
	}
	slices.SortStableFunc(l.Entries, func(a, b format.Entry) int { return cmp.Compare(path.Dir(a.Name), path.Dir(b.Name)) })
	return l.Entries, cmp.Or(src.Options.Context.Err(), err)
}

type lister struct {
	format.Listing
	seen  map[*Object]bool
	named []namedGroup
}

type namedGroup struct {
	group *Object
	path  string
}

func (l *lister) visit(o *Object, name string, depth int) error {
	if o.IsDataset() {
		d, err := o.Dataset()
		if err != nil {
			return l.Add(format.Entry{Name: name, Type: "dataset", Refusal: err.Error()})
		}
		return l.addDataset(d, name)
	}
	if l.seen[o] {
		return nil
	}
	l.seen[o] = true
	if depth > limits.Nesting {
		return fmt.Errorf("its groups are nested more than %d deep, which is the limit", limits.Nesting)
	}
	links, err := o.Links()
	for i := 0; i < len(links) && err == nil; i++ {
		childName := strings.TrimSuffix(name, "/") + "/" + links[i].Name
		switch child, broken := o.Follow(links[i]); {
		case broken != nil:
			err = l.Add(format.Entry{Name: childName, Type: "link", Refusal: broken.Error()})
		case child.IsGroup() && !links[i].IsHard():
			l.named = append(l.named, namedGroup{child, childName})
		default:
			err = l.visit(child, childName, depth+1)
		}
	}
	return err
}

// addDataset lists each field of records by itself, as data.field.
func (l *lister) addDataset(d *Dataset, name string) error {
	if d.Type.Class != Records {
		return l.Add(d.Entry(name))
	}
	for _, field := range d.Type.Fields {
		if err := l.addDataset(d.Field(field), name+"."+field.Name); err != nil {
			return err
		}
	}
	return nil
}

// Entry describes the dataset under a name.
func (d *Dataset) Entry(name string) format.Entry {
	e := format.Entry{Name: name, Type: d.Type.Name, Shape: d.Shape, Complex: d.Type.Complex}
	if err := d.Check(); err != nil {
		e.Refusal = err.Error()
	} else {
		e.Load, e.Visit = d.Array, d.Visit
	}
	return e
}

// Array reads all the numbers, in single precision if the file has no more.
func (d *Dataset) Array() (a *array.Array, err error) {
	a = &array.Array{Shape: slices.Clone(d.Shape), Complex: d.Type.Complex}
	if d.Type.Number.Single() {
		a.Data32, err = Read[float32](d)
	} else {
		a.Data, err = Read[float64](d)
	}
	return a, err
}

// Referred lists the files that the links and datasets of an HDF5 file lead to, as far as it can be read.
func Referred(file string) (files []string) {
	src, err := format.OpenSource(file, format.Options{})
	if err != nil {
		return nil
	}
	defer src.Close()
	src.Options.Opened = func(path string) { files = append(files, path) }
	_, _ = list(src)
	return files
}
