package dataio

import (
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/npy"
)

// What a caller reads and writes, so that it need import no other package.
type (
	// Array is an array of real or complex numbers, dense or sparse.
	Array = array.Array
	// Table is a set of columns of one length.
	Table = array.Table
	// Column is one column of a table.
	Column = array.Column
	// Options settle what a file leaves ambiguous.
	Options = format.Options
	// Entry is one thing that a file holds.
	Entry = format.Entry
	// NPY is the layout of a .npy file, for callers that map it or read a part.
	NPY = npy.File
)

// ShapeText writes a shape for people: "3 x 4".
func ShapeText(shape []int) string { return array.ShapeText(shape) }

// StatNPY reads the header of a .npy file, and checks that all the values follow.
func StatNPY(path string) (*NPY, error) { return npy.Stat(path) }

// NPYHeaderBytes starts a .npy file, for a writer that streams its rows.
func NPYHeaderBytes(shape []int, isComplex, single bool) []byte {
	return npy.HeaderBytes(shape, isComplex, single)
}
