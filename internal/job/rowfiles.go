package job

import (
	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/table"
	"github.com/anchored/anchored/internal/num/kernel"
)

// Weights, offsets, exposures and clusters are columns of a table. Beside a design they
// are files, and from a program they may be arrays beside either.

// readRowFiles reads the files that spec names in place of columns. Each has a value for
// each of all the rows, and the result is that of the kept ones.
func (c *call) readRowFiles(files table.Spec, all int, kept []int) (*table.Data, error) {
	const name = "1"
	joined := new(table.Data)
	for _, role := range []struct {
		flag, file string
		spec       table.Spec
	}{
		{"--row-weights", files.Weights, table.Spec{Weights: name}}, {"--offset", files.Offset, table.Spec{Offset: name}},
		{"--exposure", files.Exposure, table.Spec{Exposure: name}}, {"--cluster", files.Cluster, table.Spec{Cluster: name}},
	} {
		if role.file == "" {
			continue
		}
		source, err := c.readColumn(role.flag, role.file, all)
		if err != nil {
			return nil, err
		}
		source.Columns = []dataio.Column{source.Columns[0]}
		source.Columns[0].Name = name
		d, err := table.Describe(source, role.spec, kept)
		if err != nil {
			return nil, err
		}
		joined.Weights, joined.Clusters = append(joined.Weights, d.Weights...), append(joined.Clusters, d.Clusters...)
		joined.Offsets = addOffsets(joined.Offsets, d.Offsets)
	}
	return joined, nil
}

// readColumn reads a file of one value a row. It is a table if it can be, since that may
// hold labels and knows its lines.
func (c *call) readColumn(flag, file string, rows int) (*dataio.Table, error) {
	if source, err := c.readTable(flag, file); err == nil && len(source.Columns) == 1 && source.Rows == rows {
		return source, nil
	}
	a, err := c.readArray(flag, file)
	if err != nil {
		return nil, err
	}
	if err := asReal(a, flag+" takes real values"); err != nil {
		return nil, err
	}
	if !hasShape(a, []int{rows}) {
		return nil, fault.Inputf("%s %s is %s, but there are %s; give one value for each%s",
			flag, a.Source, dataio.ShapeText(a.Shape), counted(rows, "row"), surplusRow(a, rows))
	}
	return &dataio.Table{Source: a.Source, Rows: rows, Columns: []dataio.Column{{Values: a.Data}}}, nil
}

// takeHeld clears a name that stands for an array in memory, and returns it.
func (c *call) takeHeld(name *string) (taken string) {
	if _, inMemory := c.held[*name]; inMemory {
		taken, *name = *name, ""
	}
	return taken
}

// addOffsets adds to sum, and either may be nil.
func addOffsets(sum, more []float64) []float64 {
	if sum == nil {
		return more
	}
	kernel.Axpy(sum, 1, more)
	return sum
}

// keptRows lists the rows of the user's arrays that count equations came from.
func keptRows(count int, kept func(row int) int) []int {
	rows := make([]int, count)
	for i := range rows {
		if rows[i] = i; kept != nil {
			rows[i] = kept(i)
		}
	}
	return rows
}
