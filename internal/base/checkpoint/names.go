package checkpoint

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
)

// A state is stored by encoding/gob, which knows a struct's fields by name. So that
// renaming a field in Go cannot change the format, each exported field must give
// its stored name in a tag, as in `checkpoint:"X"`. A tag never changes.
const tagKey = "checkpoint"

// asStored returns a pointer to the same memory as state points to, with the type
// whose fields have their stored names.
func asStored(state reflect.Value) (any, error) {
	stored, err := storedType(state.Type().Elem())
	if err != nil {
		return nil, err
	}
	return reflect.NewAt(stored, state.UnsafePointer()).Interface(), nil
}

// storedType returns a type with the layout of t, and the names that its tags give.
func storedType(t reflect.Type) (reflect.Type, error) {
	switch t.Kind() {
	case reflect.Slice, reflect.Array, reflect.Pointer:
		element, err := storedType(t.Elem())
		switch {
		case err != nil || element == t.Elem():
			return t, err
		case t.Kind() == reflect.Slice:
			return reflect.SliceOf(element), nil
		case t.Kind() == reflect.Array:
			return reflect.ArrayOf(t.Len(), element), nil
		}
		return reflect.PointerTo(element), nil
	case reflect.Struct:
		return storedStruct(t)
	case reflect.Map, reflect.Interface:
		return nil, fmt.Errorf("%v has no stored form", t)
	}
	return t, nil
}

func storedStruct(t reflect.Type) (stored reflect.Type, err error) {
	fields := slices.Collect(t.Fields())
	for i := range fields {
		field := &fields[i]
		if field.Anonymous = false; !field.IsExported() {
			continue
		}
		name := field.Tag.Get(tagKey)
		if !token.IsExported(name) {
			return nil, fmt.Errorf("the field %s of %v needs a %s tag that begins with a capital", field.Name, t, tagKey)
		}
		field.Name = name
		if field.Type, err = storedType(field.Type); err != nil {
			return nil, err
		}
	}
	return reflect.StructOf(fields), nil
}
