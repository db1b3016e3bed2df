package anchored

import (
	"bytes"
	"encoding/gob"
	"errors"
	"reflect"

	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/link"
)

// exchangeResults gives every rank the results of the columns that the others
// solved. A result points to a struct.
func exchangeResults[Result any](ranks cluster.Reducer, results []Result) (err error) {
	var own bytes.Buffer
	encoder := gob.NewEncoder(&own)
	for column := ranks.Rank(); column < len(results); column += ranks.Size() {
		err = errors.Join(err, transferFields(reflect.ValueOf(results[column]).Elem(), encoder.Encode))
	}
	for rank, message := range ranks.Gather(own.Bytes()) {
		decoder := gob.NewDecoder(bytes.NewReader(message))
		for column := rank; column < len(results) && rank != ranks.Rank(); column += ranks.Size() {
			result := reflect.New(reflect.TypeFor[Result]().Elem())
			err = errors.Join(err, transferFields(result.Elem(), decoder.Decode))
			results[column] = result.Interface().(Result)
		}
	}
	return err
}

// transferFields encodes or decodes a struct a field at a time, because gob
// cannot see inside a Point or a link.
func transferFields(result reflect.Value, transfer func(any) error) (err error) {
	for _, value := range result.Fields() {
		switch field := value.Addr().Interface().(type) {
		case *Point:
			err = errors.Join(err, transfer(&field.flat), transfer(&field.units), transfer(&field.complex))
		case *link.Link:
			err = errors.Join(err, transferLink(field, transfer))
		default:
			err = errors.Join(err, transfer(field))
		}
	}
	return err
}

func transferLink(g *link.Link, transfer func(any) error) error {
	var spec catalog.Spec
	if *g != nil {
		spec = catalog.Of(*g)
	}
	err := transfer(&spec)
	if err == nil && *g == nil {
		*g, err = spec.Link()
	}
	return err
}
