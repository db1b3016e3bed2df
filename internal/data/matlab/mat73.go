package matlab

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/hdf5"
	"github.com/anchored/anchored/internal/data/number"
)

// Version73 is HDF5 after a MAT-file's header. A variable is a dataset with its
// axes reversed, or a group, and attributes give its class.
var Version73 = format.Format{Name: "MATLAB 7.3", Match: matVersion(2), Open: openMAT73}

type mat73File struct{ format.Listing }

func openMAT73(src *format.Source) ([]format.Entry, error) {
	file, err := hdf5.FromSource(src)
	if err != nil {
		return nil, err
	}
	root, err := file.Root()
	if err != nil {
		return nil, err
	}
	links, err := root.Links()
	var f mat73File
	for i := 0; i < len(links) && err == nil; i++ {
		// The groups #refs# and #subsystem# hold the members of cells and of objects.
		if strings.HasPrefix(links[i].Name, "#") {
			continue
		}
		var o *hdf5.Object
		if o, err = root.Follow(links[i]); err == nil {
			err = f.list(o, links[i].Name, 0)
		}
	}
	return f.Entries, err
}

// variable is an object with MATLAB's attributes.
type variable struct {
	*hdf5.Object
	attributes map[string]*hdf5.Dataset
	name       string
}

func (v variable) has(attribute string) bool { return v.attributes["MATLAB_"+attribute] != nil }

// texts gives nothing for an attribute that is missing or holds no text.
func (v variable) texts(attribute string) (texts []string) {
	if v.has(attribute) {
		texts, _ = v.attributes["MATLAB_"+attribute].Strings()
	}
	return texts
}

func (f *mat73File) list(o *hdf5.Object, name string, depth int) error {
	if err := format.CheckNesting(depth); err != nil {
		return err
	}
	attributes, err := o.Attributes()
	if err != nil {
		return err
	}
	v := variable{o, attributes, name}
	e := format.Entry{Name: name, Type: strings.Join(v.texts("class"), "")}
	switch {
	case e.Type == "function_handle":
		e.Type, e.Refusal = "function", refuseFunction
	case v.has("object_decode") && !o.IsGroup():
		e.Type, e.Refusal = "object", refuseObject
	case v.has("sparse"):
		err = v.describeSparse(&e)
	case o.IsGroup():
		return f.listStruct(v, depth)
	case e.Type == "cell" && !v.has("empty"):
		return f.listCell(v, depth)
	default:
		err = v.describeDense(&e)
	}
	if err != nil {
		return e.Blame(err)
	}
	return f.Add(e)
}

func reversed(shape []int) []int {
	shape = slices.Clone(shape)
	slices.Reverse(shape)
	return shape
}

func (v variable) describeDense(e *format.Entry) error {
	d, err := v.Dataset()
	if err != nil {
		return err
	}
	stored := d.Entry(e.Name)
	e.Type, e.Shape, e.Complex, e.Refusal = cmp.Or(e.Type, stored.Type), reversed(d.Shape), stored.Complex, stored.Refusal
	load := func() (*array.Array, error) { return loadReversed(d) }
	if v.has("empty") {
		// The values are the shape.
		if e.Shape, err = lengths(d); err != nil || array.Count(e.Shape) > 0 {
			return cmp.Or(err, errMATDamaged)
		}
		shape, single := e.Shape, e.Type == "single"
		load = func() (*array.Array, error) { return array.NewDense(shape, false, single) }
	}
	switch {
	case e.Type == "char":
		e.Refusal = format.RefuseText
	case e.Type == "cell" || e.Type == "struct":
		e.Refusal = format.RefuseEmpty
	case e.Type == "canonical empty":
		e.Type, e.Refusal = "double", refuseEmpty
	case e.Refusal == "":
		e.Load = load
	}
	return nil
}

// lengths reads a few sizes.
func lengths(d *hdf5.Dataset) (sizes []int, err error) {
	if n := array.Count(d.Shape); n < 1 || n > limits.Dimensions {
		return nil, errMATDamaged
	}
	values, err := hdf5.Read[float64](d)
	for _, v := range values {
		if !array.IsPosition(v, 1<<53) {
			return nil, errMATDamaged
		}
		sizes = append(sizes, int(v))
	}
	return sizes, err
}

// loadReversed reorders the values a few chunks at a time, and so needs little more memory than they take.
func loadReversed(d *hdf5.Dataset) (*array.Array, error) {
	a, err := array.NewDense(reversed(d.Shape), d.Type.Complex, d.Type.Number.Single())
	if err != nil {
		return nil, err
	}
	p := format.Payload{Parts: a.Width(), ByColumns: true}
	if a.Data32 != nil {
		p.Type = number.Native[float32]()
		return a, p.ReadInto(a, hdf5.Stream[float32](d))
	}
	p.Type = number.Native[float64]()
	return a, p.ReadInto(a, hdf5.Stream[float64](d))
}

// describeSparse reads a group of the start of each column (jc) and, unless there
// are no entries, the row (ir) and the value (data) of each.
func (v variable) describeSparse(e *format.Entry) error {
	rows, err := lengths(v.attributes["MATLAB_sparse"])
	if err != nil {
		return err
	}
	var parts []*hdf5.Dataset
	for _, name := range []string{"jc", "ir", "data"} {
		d, err := v.member(name)
		if errors.Is(err, hdf5.ErrNotFound) && name == "ir" {
			break
		} else if err != nil {
			return err
		}
		parts, e.Complex = append(parts, d), d.Type.Complex
	}
	shape, isComplex := []int{rows[0], max(0, int(array.Count(parts[0].Shape))-1)}, e.Complex
	e.Shape, e.Sparse = shape, true
	e.Load = func() (_ *array.Array, err error) {
		var lists [3][]float64
		for i, d := range parts {
			if lists[i], err = hdf5.Read[float64](d); err != nil {
				return nil, err
			}
		}
		return fromColumns(shape, isComplex, lists[0], lists[1], lists[2])
	}
	return nil
}

func (v variable) member(name string) (*hdf5.Dataset, error) {
	o, err := v.Get(name)
	if err != nil {
		return nil, err
	}
	return o.Dataset()
}

func (f *mat73File) listCell(v variable, depth int) error {
	d, err := v.Dataset()
	if err != nil {
		return err
	}
	if whole, ok := unlisted(v.name, "cell", reversed(d.Shape), 1); ok {
		return f.Add(whole)
	}
	members, err := d.Objects()
	for i := 0; i < len(members) && err == nil; i++ {
		err = f.list(members[i], format.CellName(v.name, i), depth+1)
	}
	return err
}

// listStruct reads a group of fields. In an array of structs, each field is an array
// of references that has no class.
func (f *mat73File) listStruct(v variable, depth int) error {
	fields, err := v.fields()
	if err != nil {
		return err
	}
	shape, values := []int{1, 1}, make([][]*hdf5.Object, len(fields))
	for j, field := range fields {
		values[j] = []*hdf5.Object{field.Object}
		if d, err := field.Dataset(); err == nil && d.Type.Class == hdf5.References && !field.has("class") {
			shape = reversed(d.Shape)
			if _, tooMany := unlisted(v.name, "struct", shape, len(fields)); tooMany {
				break
			}
			if values[j], err = d.Objects(); err != nil {
				return err
			}
		}
	}
	if whole, ok := unlisted(v.name, "struct", shape, len(fields)); ok {
		return f.Add(whole)
	}
	n := int(array.Count(shape))
	for i := range n {
		for j, field := range fields {
			if len(values[j]) != n {
				return errMATDamaged
			}
			if err := f.list(values[j][i], format.FieldName(v.name, i, n > 1, field.name), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// fields are in MATLAB's order if the file tells it.
func (v variable) fields() ([]variable, error) {
	links, err := v.Links()
	if err != nil {
		return nil, err
	}
	fields := make([]variable, len(links))
	for i, link := range links {
		fields[i].name = link.Name
		if fields[i].Object, err = v.Follow(link); err != nil {
			return nil, err
		}
		if fields[i].attributes, err = fields[i].Attributes(); err != nil {
			return nil, err
		}
	}
	rank := map[string]int{}
	for i, name := range v.texts("fields") {
		rank[name] = i
	}
	slices.SortStableFunc(fields, func(a, b variable) int { return rank[a.name] - rank[b.name] })
	return fields, nil
}
