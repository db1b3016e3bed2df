// Package parquet reads Apache Parquet tables whose cells are single values.
package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/num/parallel"
)

const signature = "PAR1"

// Format is Parquet. A file starts with the header of a page, or of its metadata if it has no rows.
var Format = format.Format{Name: "Parquet", Match: format.Magic(signature + "\x15"), Open: open}

func open(src *format.Source) ([]format.Entry, error) {
	if err := src.NeedUnpacked(); err != nil {
		return nil, err
	}
	return []format.Entry{{Type: "table", Table: func() (*array.Table, error) { return readTable(src) }}}, nil
}

// readMetadata reads what precedes the last eight bytes, which are its length and the signature.
func readMetadata(src *format.Source) (*fileMetadata, error) {
	var end [8]byte
	if _, err := src.ReadAt(end[:], max(0, src.Size-8)); err != nil || string(end[4:]) != signature {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	data, err := readPart(src, src.Size-8-length, length)
	if err != nil {
		return nil, err
	}
	var m fileMetadata
	_, err = unmarshal(data, &m)
	return &m, err
}

func readPart(src *format.Source, at, length int64) ([]byte, error) {
	if at < 0 || length < 0 || length > src.Size-at {
		return nil, errDamaged
	}
	if err := limits.Memory(float64(length), "a part of the file"); err != nil {
		return nil, err
	}
	data := make([]byte, length)
	_, err := src.ReadAt(data, at)
	return data, err
}

// leaf is a column of the schema.
type leaf struct {
	schemaElement
	name string
	// position is its place among the chunks of a row group.
	position int
	// present is the definition level of a value that is not missing.
	present int
	isList  bool
}

// flatten appends the leaves of the children of a node, which follow it in order, and returns the rest of the schema.
func flatten(leaves *[]leaf, schema []schemaElement, parent leaf, depth int) (_ []schemaElement, err error) {
	const optional, repeated = 1, 2
	for range parent.Children {
		if len(schema) == 0 || depth > limits.Nesting || len(parent.name) > limits.HeaderBytes>>10 {
			return nil, errDamaged
		}
		child := leaf{schema[0], parent.name + schema[0].Name, len(*leaves), parent.present, parent.isList || schema[0].Repetition == repeated}
		if schema = schema[1:]; child.Repetition == optional {
			child.present++
		}
		if child.Type != nil && child.Children == 0 {
			*leaves = append(*leaves, child)
			continue
		}
		child.name += "."
		if schema, err = flatten(leaves, schema, child, depth+1); err != nil {
			return nil, err
		}
	}
	return schema, nil
}

// columns leaves out the unnamed index of pandas, and lists.
func (m *fileMetadata) columns(src *format.Source) (leaves []leaf, err error) {
	if len(m.Schema) == 0 {
		return nil, errDamaged
	}
	if _, err := flatten(&leaves, m.Schema[1:], leaf{schemaElement: m.Schema[0]}, 0); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(m.RowGroups, func(g rowGroup) bool { return len(g.Columns) != len(leaves) || g.Rows < 0 }) {
		return nil, errDamaged
	}
	return slices.DeleteFunc(leaves, func(l leaf) bool {
		if l.isList {
			name, _, _ := strings.Cut(l.name, ".")
			src.Notef("the column %s holds lists, and is left out; to use it, give each of their entries a column", array.Quote(name))
		}
		return l.isList || strings.HasPrefix(l.name, "__index_level_") || l.name == "__null_dask_index__"
	}), nil
}

func readTable(src *format.Source) (*array.Table, error) {
	m, err := readMetadata(src)
	if err != nil {
		return nil, err
	}
	leaves, err := m.columns(src)
	if err != nil {
		return nil, err
	}
	rows := 0.0
	for _, group := range m.RowGroups {
		rows += float64(group.Rows)
	}
	if rows == 0 || len(leaves) == 0 {
		return nil, errors.New("it has no rows of data")
	}
	if err := limits.Memory(12*rows*float64(len(leaves)), "a table of %.0f rows and %d columns", rows, len(leaves)); err != nil {
		return nil, err
	}
	t := &array.Table{Rows: int(rows), Columns: make([]array.Column, len(leaves)), Named: true, Layout: "named columns"}
	errs := make([]error, len(leaves))
	parallel.For(src.Options.Threads, len(leaves), func(j int) {
		if err := readColumn(&t.Columns[j], src, leaves[j], m.RowGroups, t.Rows); err != nil {
			errs[j] = fmt.Errorf("column %s: %w", array.Quote(leaves[j].name), err)
		}
	})
	return t, cmp.Or(errs...)
}
