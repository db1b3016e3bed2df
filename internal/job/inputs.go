package job

import (
	"slices"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/dataio"
)

// declareReading declares the options that settle an ambiguous text file or workbook.
func (c *call) declareReading() {
	options := c.under("Text files and workbooks")
	options.text(&c.reading.Encoding, "encoding", "`name` of the text's encoding, such as windows-1252 (default UTF-8, or as its byte-order mark says)")
	options.text(&c.reading.Separator, "separator", "`mark` between cells: comma, semicolon, tab, space or one character (default: from the file)")
	options.text(&c.reading.Decimal, "decimal", "decimal `mark`: point or comma; the other may then separate thousands (default: from the file)")
	options.text(&c.reading.Header, "header", "`line` of the column names, counting from 1, or none (default: from the file)")
	options.text(&c.reading.Sheet, "sheet", "`name` of the sheet in a workbook with several")
}

// readOptions returns the options with which every command reads its files.
func (c *call) readOptions() dataio.Options {
	options := c.reading
	options.Context = c.ctx
	options.Note = func(text string) { c.warnf("%s", text) }
	return options
}

// coordinateFlags take a log of positions, which often has a column of remarks or of file names.
var coordinateFlags = []string{"--windows", "--positions", "--leds"}

// readArray claims and reads the array that an option names. The result is the
// job's own, to change as it likes.
func (c *call) readArray(flag, spec string) (*dataio.Array, error) {
	if held, ok := c.held[spec]; ok {
		if held.Table != nil {
			a, err := held.Table.Array()
			if err != nil {
				return nil, fault.Inputf("%s: %w; an array holds only numbers, and a table goes with --target", spec, err)
			}
			a.Source = spec
			return a, nil
		}
		if held.Values == nil {
			return nil, fault.Inputf("%s takes an array of numbers", flag)
		}
		a := borrow(spec, held.Values)
		a.Data, a.Data32, a.Index = slices.Clone(a.Data), slices.Clone(a.Data32), slices.Clone(a.Index)
		return a, nil
	}
	if err := c.claimInput(flag, spec); err != nil {
		return nil, err
	}
	options := c.readOptions()
	options.SkipRemarks = slices.Contains(coordinateFlags, flag)
	return dataio.Read(spec, options)
}

// checkFilled refuses a dense array in memory whose values do not fill its shape.
func checkFilled(name string, a *dataio.Array) error {
	if a == nil || a.IsSparse() {
		return nil
	}
	reals := float64(a.Width())
	for _, length := range a.Shape {
		reals *= float64(length)
	}
	if held := len(a.Data) + len(a.Data32); reals != float64(held) || slices.Min(append([]int{0}, a.Shape...)) < 0 {
		return fault.Inputf("--%s has the shape %s, but holds %d reals", name, dataio.ShapeText(a.Shape), held)
	}
	return nil
}

// inMemory reports whether a spec stands for the caller's memory, and not for a file.
func (c *call) inMemory(spec string) bool {
	_, held := c.held[spec]
	return held
}

// borrow returns an array that shares only its values with the caller's.
func borrow(spec string, values *dataio.Array) *dataio.Array {
	a := *values
	a.Source, a.Shape = spec, slices.Clone(a.Shape)
	return &a
}

// readTable claims and reads the table that an option names.
func (c *call) readTable(flag, spec string) (*dataio.Table, error) {
	if held, ok := c.held[spec]; ok {
		if held.Values != nil {
			var err error
			if held.Table, err = array.TableOf(held.Values); err != nil {
				return nil, fault.Inputf("%s: %w", spec, err)
			}
		}
		if held.Table == nil {
			return nil, fault.Inputf("%s must have columns of values; give anything else as --design", flag)
		}
		table := *held.Table
		table.Source = spec
		return &table, nil
	}
	if err := c.claimInput(flag, spec); err != nil {
		return nil, err
	}
	return dataio.ReadTable(spec, c.readOptions())
}

// surplusRow ends the message about an array with one row too many, if a header may be the cause.
func surplusRow(a *dataio.Array, needed int) string {
	if doubt := a.HeaderDoubt(); doubt != "" && a.Shape[0] == needed+1 {
		return "; " + doubt
	}
	return ""
}
