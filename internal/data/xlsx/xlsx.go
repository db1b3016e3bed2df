// Package xlsx reads the sheets of Excel workbooks.
package xlsx

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
	"github.com/anchored/anchored/internal/data/grid"
)

// Format is a workbook.
var Format = format.Format{Name: "Excel workbook", Match: isWorkbook, Open: openWorkbook}

func isWorkbook(src *format.Source) bool {
	if !format.IsZip(src) {
		return false
	}
	archive, err := format.OpenZip(src)
	return err == nil && slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, "xl/workbook.xml") })
}

// checkUnpacked refuses a workbook by the sizes that its archive declares, which
// package zip holds it to.
func checkUnpacked(src *format.Source) error {
	archive, err := format.OpenZip(src)
	if err != nil {
		return err
	}
	size := 0.0
	for _, member := range archive.File {
		size += float64(member.UncompressedSize64)
	}
	if limit := float64(limits.Unpacked(src.Size)); size > limit {
		return fmt.Errorf("it unpacks to %s, and the limit for a workbook of its size is %s; save the sheet as .csv", limits.Bytes(size), limits.Bytes(limit))
	}
	return limits.Memory(3*size, "the unpacked workbook")
}

// guarded turns a panic of the workbook library, on a damaged file, into an error.
func guarded(read func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the workbook is damaged; save it again")
		}
	}()
	return read()
}

func openWorkbook(src *format.Source) (entries []format.Entry, err error) {
	if err := checkUnpacked(src); err != nil {
		return nil, err
	}
	err = guarded(func() error {
		// With both limits equal, nothing is unpacked to temporary files, so there is nothing to close.
		limit := limits.Unpacked(src.Size)
		book, err := excelize.OpenReader(src.Stream(), excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
		if err != nil {
			return fmt.Errorf("the workbook is damaged: %w", err)
		}
		entries, err = listSheets(src, book)
		return err
	})
	return entries, err
}

func listSheets(src *format.Source, book *excelize.File) ([]format.Entry, error) {
	names := book.GetSheetList()
	if want := src.Options.Sheet; want != "" {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(want)) })
		if at < 0 {
			return nil, fmt.Errorf("it has no sheet %q; its sheets are %s", want, array.ShortList(names))
		}
		names = names[at : at+1]
	}
	entries := make([]format.Entry, len(names))
	for i, name := range names {
		entries[i] = format.Entry{Name: name, Type: "sheet"}
		g, err := grid.New(src, "row")
		if err != nil {
			return nil, err
		}
		g.Records, g.Decimal, g.Remarks = sheetRecords(book, name, g.HeaderLine), cmp.Or(g.Decimal, '.'), []string{"sheet " + name}
		// Among several sheets, one of notes or a chart is no rival to the data.
		if len(names) > 1 && !hasNumbers(g) {
			entries[i].Refusal = "the sheet has no numbers"
			continue
		}
		entries[i].Table = g.Table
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

func sheetRecords(book *excelize.File, sheet string, first int) func(func(grid.Record) bool) error {
	return func(yield func(grid.Record) bool) error {
		return guarded(func() error {
			rows, err := book.Rows(sheet)
			if err != nil {
				return err
			}
			for line := 1; rows.Next(); line++ {
				cells, err := rows.Columns(excelize.Options{RawCellValue: true})
				if err != nil {
					return fmt.Errorf("row %d is damaged: %w", line, err)
				}
				for i, cell := range cells {
					cells[i] = grid.TrimCell(cell)
				}
				if line >= first && !yield(grid.Record{Line: line, Cells: cells}) {
					break
				}
			}
			return errors.Join(rows.Error(), rows.Close())
		})
	}
}
