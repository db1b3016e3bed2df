package job

import (
	"iter"
	"slices"

	"github.com/anchored/anchored/internal/base/jsonform"
)

// object is a JSON object that keeps its fields in the order they were set.
type object []member

type member struct {
	key   string
	value any
}

func objectOf(fields iter.Seq2[string, any]) (o object) {
	for key, value := range fields {
		o.set(key, value)
	}
	return o
}

func (o *object) set(key string, value any) {
	if i := slices.IndexFunc(*o, func(m member) bool { return m.key == key }); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, member{key, value})
}

func (o object) MarshalJSON() ([]byte, error) {
	return jsonform.Object(func(yield func(string, any) bool) {
		for _, m := range o {
			if !yield(m.key, m.value) {
				return
			}
		}
	}).MarshalJSON()
}
