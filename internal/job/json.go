package job

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// object is a JSON object that keeps its fields in the order they were set.
type object []member

type member struct {
	key   string
	value any
}

func (o *object) set(key string, value any) {
	if i := slices.IndexFunc(*o, func(m member) bool { return m.key == key }); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, member{key, value})
}

// MarshalJSON writes null for the numbers that JSON cannot hold.
func (o object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, m := range o {
		key, err := json.Marshal(m.key)
		if err != nil {
			return nil, err
		}
		value, err := json.Marshal(finite(reflect.ValueOf(m.value)))
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = fmt.Appendf(out, "%s:%s", key, value)
	}
	return append(out, '}'), nil
}

// finite copies v with nil for each infinite or undefined number, which
// encoding/json would refuse, and with an empty list for each nil slice.
func finite(v reflect.Value) any {
	if !v.IsValid() || (v.Kind() == reflect.Pointer && v.IsNil()) {
		return nil
	}
	switch value := v.Interface().(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return value
	}
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return nil
		}
	case reflect.Pointer, reflect.Interface:
		return finite(v.Elem())
	case reflect.Slice, reflect.Array:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = finite(v.Index(i))
		}
		return list
	case reflect.Map:
		entries := make(map[string]any, v.Len())
		for key, value := range v.Seq2() {
			entries[fmt.Sprint(key)] = finite(value)
		}
		return entries
	case reflect.Struct:
		return structMembers(v)
	}
	return v.Interface()
}

// structMembers lists a struct's exported fields as their json tags direct.
func structMembers(v reflect.Value) object {
	var o object
	for _, field := range reflect.VisibleFields(v.Type()) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		value, err := v.FieldByIndexErr(field.Index)
		if err != nil || !field.IsExported() || field.Anonymous || name == "-" {
			continue
		}
		if strings.HasPrefix(options, "omit") && value.IsZero() {
			continue
		}
		if name == "" {
			name = field.Name
		}
		o.set(name, value.Interface())
	}
	return o
}
