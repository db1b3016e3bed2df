package dataio

import (
	"fmt"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/data/array"
)

// table returns the text, the sheet or the matrix that the spec names, or else
// gathers a container's vectors.
func (f *File) table() (*Table, error) {
	selected, err := f.Selected()
	if err != nil {
		return nil, err
	}
	vectors := slices.DeleteFunc(slices.Clone(selected), func(e Entry) bool {
		return e.Load == nil || len((&Array{Shape: e.Shape}).Squeezed()) != 1 || array.Count(e.Shape) == 0
	})
	if len(vectors) > 1 {
		return f.gather(vectors, len(selected))
	}
	entry, err := f.choose()
	if err != nil {
		return nil, err
	}
	if entry.Table != nil {
		return entry.Table()
	}
	a, err := entry.Array()
	if err != nil {
		return nil, err
	}
	return array.TableOf(a)
}

// gather makes each vector a column, named without the struct that all are in.
func (f *File) gather(vectors []Entry, among int) (*Table, error) {
	prefix := vectors[0].Name[:strings.LastIndexByte(vectors[0].Name, '.')+1]
	for _, e := range vectors {
		if array.Count(e.Shape) != array.Count(vectors[0].Shape) {
			return nil, fmt.Errorf("its vectors differ in length, so they make no table: %s", describe(vectors))
		}
		if !strings.HasPrefix(e.Name, prefix) {
			prefix = ""
		}
	}
	t := &Table{Named: true}
	for _, e := range vectors {
		a, err := e.Array()
		if err != nil {
			return nil, err
		}
		if a.Data, err = a.Dense(); err != nil {
			return nil, err
		}
		one, err := array.TableOf(&Array{Shape: a.Squeezed(), Complex: a.Complex, Data: a.Data, Columns: []string{e.Name[len(prefix):]}})
		if err != nil {
			return nil, err
		}
		t.Rows, t.Columns = one.Rows, append(t.Columns, one.Columns...)
	}
	if among > len(vectors) {
		f.source.Notef("the table is made of the vectors %s; the other variables are left out", array.ShortList(t.Names()))
	}
	return t, nil
}
