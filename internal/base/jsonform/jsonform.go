// Package jsonform writes results as JSON: fields in order, null for a number that
// JSON cannot hold, and an empty list for a nil slice.
package jsonform

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"reflect"
	"strings"
)

// Object yields the fields of a JSON object.
type Object iter.Seq2[string, any]

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for name, field := range o {
		key, err := json.Marshal(name)
		if err != nil {
			return nil, err
		}
		value, err := json.Marshal(finite(reflect.ValueOf(field)))
		if err != nil {
			return nil, err
		}
		if len(out) > 1 {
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
		return Of(v.Interface())
	}
	return v.Interface()
}

// Of yields a struct's exported fields as their json tags direct.
func Of(record any) Object {
	v := reflect.ValueOf(record)
	return func(yield func(string, any) bool) {
		for _, field := range reflect.VisibleFields(v.Type()) {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			value, err := v.FieldByIndexErr(field.Index)
			if err != nil || !field.IsExported() || field.Anonymous || name == "-" {
				continue
			}
			if strings.HasPrefix(options, "omit") && value.IsZero() {
				continue
			}
			if !yield(cmp.Or(name, field.Name), value.Interface()) {
				return
			}
		}
	}
}
