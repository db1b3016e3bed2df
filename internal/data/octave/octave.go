// Package octave reads Octave's text format, which its save writes by default.
package octave

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/number"
)

// Octave's text format gives each variable as "# key: value" lines and then its values.
var octaveStart = regexp.MustCompile(`^\x{feff}?([#%][^\r\n]*[\r\n]|[\r\n])*[#%] name: [^\r\n]*[\r\n]+[#%] type: `)

// Format is Octave's text format.
var Format = format.Format{Name: "Octave text", Open: openOctave, Match: func(src *format.Source) bool { return octaveStart.Match(src.Head) }}

type octaveReader struct {
	*format.LineReader
	format.Listing
}

// openOctave reads the values as it goes, since text cannot be skipped any faster.
func openOctave(src *format.Source) ([]format.Entry, error) {
	o := &octaveReader{LineReader: format.NewLineReader(src.Stream())}
	for o.findName() {
		if err := o.variable(strings.Clone, nil, 0); err != nil {
			return nil, err
		}
	}
	return o.Entries, o.Err()
}

func keywordOf(line, key string) (string, bool) {
	if line == "" || line[0] != '#' && line[0] != '%' {
		return "", false
	}
	value, ok := strings.CutPrefix(line[1:], " "+key+":")
	return strings.TrimSpace(value), ok
}

// findName stops before the next variable, and reports whether there is one.
func (o *octaveReader) findName() bool {
	for o.Next() {
		if _, o.Held = keywordOf(o.Text, "name"); o.Held {
			return true
		}
	}
	return false
}

// keyword takes the next line if it has the key.
func (o *octaveReader) keyword(key string) (string, bool) {
	if !o.Next() {
		return "", false
	}
	value, ok := keywordOf(o.Text, key)
	o.Held = !ok
	return value, ok
}

func (o *octaveReader) sizes(keys ...string) ([]int, error) {
	words := make([]string, len(keys))
	for i, key := range keys {
		var ok bool
		if words[i], ok = o.keyword(key); !ok {
			return nil, o.Errorf("\"# %s:\" is expected here; the file is damaged", key)
		}
	}
	return format.ParseShape(words)
}

// shape also reports whether the values run down the columns, as they do after "ndims".
func (o *octaveReader) shape() (shape []int, byColumns bool, err error) {
	if _, byColumns = o.keyword("ndims"); byColumns && o.Next() {
		shape, err = format.ParseShape(strings.Fields(o.Text))
	} else {
		shape, err = o.sizes("rows", "columns")
	}
	return shape, byColumns, err
}

// variable reads the next variable, and lists it under rename(its name). If it
// is a cell, member names its members where it is set.
func (o *octaveReader) variable(rename func(string) string, member func(name string, i int) string, depth int) error {
	if err := format.CheckNesting(depth); err != nil {
		return err
	}
	o.findName()
	name, _ := o.keyword("name")
	kind, ok := o.keyword("type")
	if !ok {
		return o.Errorf("a variable's name and type are expected here; the file is cut short or damaged")
	}
	e := format.Entry{Name: rename(name), Type: strings.TrimPrefix(kind, "global ")}
	var err error
	switch e.Type {
	case "cell":
		if member == nil {
			member = format.CellName
		}
		return o.cell(e, member, depth)
	case "struct", "scalar struct", "class":
		return o.fields(e, depth)
	case "string", "sq_string", "null_string", "null_sq_string":
		e.Type, e.Refusal, err = "char", format.RefuseText, o.skipString()
	case "function handle":
		e.Type, e.Refusal, err = "function", "it is a function handle, not numbers", o.skipCaptured(depth)
	default:
		err = o.numeric(&e)
	}
	if err != nil {
		return err
	}
	return o.Add(e)
}

func (o *octaveReader) cell(e format.Entry, member func(string, int) string, depth int) (err error) {
	if e.Shape, _, err = o.shape(); err != nil {
		return err
	}
	if array.Count(e.Shape) == 0 {
		e.Refusal = format.RefuseEmpty
		return o.Add(e)
	}
	for i := 0; float64(i) < array.Count(e.Shape) && err == nil; i++ {
		err = o.variable(func(string) string { return member(e.Name, i) }, nil, depth+1)
	}
	return err
}

// fields reads a struct. In an array of structs each field is a cell.
func (o *octaveReader) fields(e format.Entry, depth int) (err error) {
	if _, isObject := o.keyword("classname"); !isObject {
		if e.Shape, _, err = o.shape(); err != nil {
			return err
		}
	}
	length, err := o.sizes("length")
	if err != nil {
		return err
	}
	if length[0] == 0 {
		e.Type, e.Refusal = "struct", format.RefuseEmpty
		return o.Add(e)
	}
	var member func(string, int) string
	if e.Type != "scalar struct" {
		member = func(name string, i int) string {
			return format.FieldName(e.Name, i, array.Count(e.Shape) > 1, name[len(e.Name)+1:])
		}
	}
	for i := 0; i < length[0] && err == nil; i++ {
		err = o.variable(func(field string) string { return e.Name + "." + field }, member, depth+1)
	}
	return err
}

// skipString counts bytes, since a string may hold lines that look like keywords.
func (o *octaveReader) skipString() error {
	skip := func(bytes float64) {
		for bytes >= 0 && o.Next() {
			bytes -= float64(len(o.Text) + 1)
		}
	}
	if _, ok := o.keyword("elements"); !ok {
		shape, _, err := o.shape()
		skip(array.Count(shape))
		return err
	}
	for {
		word, ok := o.keyword("length")
		if !ok {
			return nil
		}
		length, _ := number.ParseFloat(word)
		skip(length)
	}
}

// skipCaptured passes over a function and the variables that it has captured.
func (o *octaveReader) skipCaptured(depth int) error {
	for o.Next() {
		if _, o.Held = keywordOf(o.Text, "name"); o.Held {
			break
		}
		if _, o.Held = keywordOf(o.Text, "length"); o.Held {
			listed := len(o.Entries)
			length, err := o.sizes("length")
			for i := 0; err == nil && i < length[0]; i++ {
				err = o.variable(strings.Clone, nil, depth+1)
			}
			o.Entries = o.Entries[:listed]
			return err
		}
	}
	return nil
}

var octavePairs = strings.NewReplacer("(", " ", ",", " ", ")", " ")

// numbers reads n reals. A complex number is written (1,2).
func (o *octaveReader) numbers(n float64) ([]float64, error) {
	var values []float64
	var words []string
	if err := limits.Memory(16*n, "a variable of %.0f numbers", n); err != nil {
		return nil, err
	}
	for float64(len(values)) < n {
		if !o.Next() || strings.HasPrefix(o.Text, "# name:") {
			return nil, o.Errorf("a variable ends after %d of its %.0f numbers; the file is cut short or damaged", len(values), n)
		}
		if strings.HasPrefix(o.Text, "#") {
			continue
		}
		words = format.AppendWords(words[:0], octavePairs.Replace(o.Text))
		for _, word := range words {
			v, ok := number.ParseReal(word)
			if !ok {
				return nil, o.Errorf("%s is not a number", array.Quote(word))
			}
			values = append(values, v)
		}
	}
	if float64(len(values)) > n {
		return nil, o.Errorf("a variable has more than its %.0f numbers; the file is damaged", n)
	}
	return values, nil
}

func (o *octaveReader) numeric(e *format.Entry) error {
	words := strings.Fields(e.Type)
	has := func(word string) bool { return slices.Contains(words, word) }
	e.Complex, e.Sparse = has("complex"), has("sparse") || has("diagonal") || has("permutation")
	switch {
	case has("range") || has("double_range"):
		return o.progression(e)
	case has("sparse"):
		return o.sparse(e)
	case e.Sparse:
		return o.onePerColumn(e, has("permutation"))
	case has("matrix") || has("null_matrix"):
		return o.dense(e, false, has("float"))
	case has("scalar") || has("bool"):
		return o.dense(e, true, has("float"))
	}
	e.Refusal = "it is of a type that holds no numbers"
	return nil
}

func (o *octaveReader) dense(e *format.Entry, isScalar, single bool) (err error) {
	byColumns := false
	if e.Shape = []int{1, 1}; !isScalar {
		if e.Shape, byColumns, err = o.shape(); err != nil {
			return err
		}
	}
	a := array.Array{Shape: e.Shape, Complex: e.Complex}
	if a.Data, err = o.numbers(array.Count(a.Shape) * float64(a.Width())); err != nil {
		return err
	}
	if single {
		for i, v := range a.Data {
			a.Data[i] = float64(float32(v))
		}
	}
	if byColumns {
		read, walk := slices.Clone(a.Data), array.NewColumnWalk(a.Shape)
		for value := range slices.Chunk(read, a.Width()) {
			copy(a.Data[walk.Next()*a.Width():], value)
		}
	}
	e.Load = func() (*array.Array, error) { return &a, nil }
	return nil
}

func (o *octaveReader) sparse(e *format.Entry) error {
	sizes, err := o.sizes("nnz", "rows", "columns")
	if err != nil {
		return err
	}
	perEntry := 2 + (&array.Array{Complex: e.Complex}).Width()
	numbers, err := o.numbers(float64(sizes[0]) * float64(perEntry))
	var t array.Triplets
	for entry := range slices.Chunk(numbers, perEntry) {
		t.Add(entry[0]-1, entry[1]-1, entry[2:]...)
	}
	e.Shape, e.Load = sizes[1:], func() (*array.Array, error) { return t.Compress(e.Shape, e.Complex) }
	return err
}

// onePerColumn reads a diagonal matrix, or a permutation of the identity's columns or rows.
func (o *octaveReader) onePerColumn(e *format.Entry, isPermutation bool) error {
	keys := []string{"rows", "columns"}
	if isPermutation {
		keys = []string{"size"}
	}
	sizes, err := o.sizes(keys...)
	if err != nil {
		return err
	}
	orient, _ := o.keyword("orient")
	width := (&array.Array{Complex: e.Complex}).Width()
	numbers, err := o.numbers(float64(slices.Min(sizes)) * float64(width))
	var t array.Triplets
	for j := range len(numbers) / width {
		if isPermutation {
			t.Add(numbers[j]-1, float64(j), 1)
		} else {
			t.Add(float64(j), float64(j), numbers[j*width:][:width]...)
		}
	}
	if orient == "r" {
		t.Rows, t.Cols = t.Cols, t.Rows
	}
	e.Shape, e.Load = []int{sizes[0], sizes[len(sizes)-1]}, func() (*array.Array, error) { return t.Compress(e.Shape, e.Complex) }
	return err
}

// progression reads a range, base:step:limit, whose last value rounding may have moved.
func (o *octaveReader) progression(e *format.Entry) error {
	numbers, err := o.numbers(3)
	if err != nil {
		return err
	}
	base, limit, step := numbers[0], numbers[1], numbers[2]
	n := max(math.Floor((limit-base)/step*(1+0x1p-50))+1, 0)
	if !array.IsPosition(n, 1<<53) {
		e.Refusal = "it is a range without an end"
		return nil
	}
	e.Shape = []int{1, int(n)}
	e.Load = func() (*array.Array, error) {
		a, err := array.NewDense(e.Shape, false, false)
		for i := range a.Data {
			if a.Data[i] = base + float64(float64(i)*step); (a.Data[i]-limit)*step > 0 {
				a.Data[i] = limit
			}
		}
		return a, err
	}
	return nil
}
