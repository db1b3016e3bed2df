package dataio

import (
	"fmt"

	"github.com/anchored/anchored/internal/base/limits"
)

// listing collects the entries of a container, within the limits.
type listing struct {
	entries   []Entry
	nameBytes int
}

func (l *listing) add(e Entry) error {
	l.entries, l.nameBytes = append(l.entries, e), l.nameBytes+len(e.Name)
	if len(l.entries) > limits.Entries || l.nameBytes > 100*limits.Entries {
		return fmt.Errorf("it holds more than the limit of %d variables, fields and cells; save the arrays that you need to a file of their own", limits.Entries)
	}
	return nil
}

func checkNesting(depth int) error {
	if depth > limits.Nesting {
		return fmt.Errorf("its structs and cells are nested more than %d deep, which is the limit", limits.Nesting)
	}
	return nil
}

// cellName and fieldName name the members of a container as MATLAB does, by an
// index that counts from 1 down the columns.
func cellName(parent string, i int) string { return fmt.Sprintf("%s{%d}", parent, i+1) }

func fieldName(parent string, i int, isArray bool, field string) string {
	if isArray {
		return fmt.Sprintf("%s(%d).%s", parent, i+1, field)
	}
	return parent + "." + field
}

const (
	refuseText  = "it holds text, not numbers"
	refuseEmpty = "it has no members"
)
