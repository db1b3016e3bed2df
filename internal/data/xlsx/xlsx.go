// Package xlsx reads the sheets of Excel workbooks.
package xlsx

import (
	"archive/zip"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/grid"
)

// Format is a workbook.
var Format = format.Format{Name: "Excel workbook", Match: isWorkbook, Open: listSheets}

func isWorkbook(src *format.Source) bool {
	if !format.IsZip(src) {
		return false
	}
	archive, err := format.OpenZip(src)
	return err == nil && slices.ContainsFunc(archive.File, func(f *zip.File) bool { return partName(f.Name) == workbookPart })
}

func listSheets(src *format.Source) ([]format.Entry, error) {
	b, err := openBook(src)
	if err != nil {
		return nil, err
	}
	var entries []format.Entry
	var names []string
	want := strings.TrimSpace(src.Options.Sheet)
	for _, listed := range b.sheets {
		if names = append(names, listed.name); want != "" && !strings.EqualFold(strings.TrimSpace(listed.name), want) {
			continue
		}
		g, err := grid.New(src, "row")
		if err != nil {
			return nil, err
		}
		s := &sheet{book: b, part: listed.part}
		g.Records = func(yield func(grid.Record) bool) error { return s.records(g.HeaderLine, yield) }
		g.Decimal, g.Remarks = cmp.Or(g.Decimal, '.'), []string{"sheet " + listed.name}
		e := format.Entry{Name: listed.name, Type: "sheet", Table: func() (*array.Table, error) {
			if err := s.findMerged(); err != nil {
				return nil, err
			}
			return g.Table()
		}}
		// Among several sheets, one of notes or a chart is no rival to the data.
		if len(b.sheets) > 1 && want == "" && !hasNumbers(g) {
			e.Table, e.Refusal = nil, "the sheet has no numbers"
		}
		entries = append(entries, e)
	}
	if entries == nil && want != "" {
		return nil, fmt.Errorf("it has no sheet %q; its sheets are %s", src.Options.Sheet, array.ShortList(names))
	}
	return entries, nil
}

func hasNumbers(g *grid.Grid) bool {
	sample, _ := g.Sample()
	return slices.ContainsFunc(sample, func(r grid.Record) bool {
		numbers, _ := grid.CountCells(r.Cells)
		return numbers > 0
	})
}
