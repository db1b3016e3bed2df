package format

import (
	"fmt"

	"github.com/anchored/anchored/internal/base/limits"
)

// Listing collects the entries of a container, within the limits.
type Listing struct {
	Entries   []Entry
	nameBytes int
}

// Add appends an entry.
func (l *Listing) Add(e Entry) error {
	l.Entries, l.nameBytes = append(l.Entries, e), l.nameBytes+len(e.Name)
	if len(l.Entries) > limits.Entries || l.nameBytes > 100*limits.Entries {
		return fmt.Errorf("it holds more than the limit of %d variables, fields and cells; save the arrays that you need to a file of their own", limits.Entries)
	}
	return nil
}

// CheckNesting refuses a member that lies too deep.
func CheckNesting(depth int) error {
	if depth > limits.Nesting {
		return fmt.Errorf("its structs and cells are nested more than %d deep, which is the limit", limits.Nesting)
	}
	return nil
}

// CellName names a member of a cell as MATLAB does, by an
// index that counts from 1 down the columns.
func CellName(parent string, i int) string { return fmt.Sprintf("%s{%d}", parent, i+1) }

// FieldName is CellName for a struct, or an array of them.
func FieldName(parent string, i int, isArray bool, field string) string {
	if isArray {
		return fmt.Sprintf("%s(%d).%s", parent, i+1, field)
	}
	return parent + "." + field
}

// Refusals that several formats share.
const (
	RefuseText  = "it holds text, not numbers"
	RefuseEmpty = "it has no members"
)
