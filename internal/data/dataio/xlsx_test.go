package dataio

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"runtime/debug"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// sampleWorkbook has a sheet of notes, and a table at B3 below a title, shown
// with no decimals.
func sampleWorkbook(sheets ...string) []byte {
	book := excelize.NewFile()
	must(0, book.SetCellStr("Sheet1", "A1", "Notes on the run"))
	for i, sheet := range sheets {
		must(book.NewSheet(sheet))
		must(0, book.SetColStyle(sheet, "B", must(book.NewStyle(&excelize.Style{NumFmt: 1}))))
		must(0, book.SetCellDefault(sheet, "B4", "0.33333333333333331"))
		for at, row := range map[string][]any{"A1": {"Title"}, "B3": {"a", "b"}, "C4": {i}, "B6": {-2.5, true}, "B7": {"1+2i", " 7 "}} {
			must(0, book.SetSheetRow(sheet, at, &row))
		}
	}
	return must(book.WriteToBuffer()).Bytes()
}

func TestWorkbooks(t *testing.T) {
	one, two := tempFile(t, sampleWorkbook("Run")), tempFile(t, sampleWorkbook("Run", "Rerun"))
	wantArray(t, one, Options{}, matrixOf(3, 2, 1.0/3, 0, 0, 0, -2.5, 0, 1, 0, 1, 2, 7, 0))
	wantArray(t, one+":B", Options{}, matrixOf(3, 1, 0, 1, 7))
	wantArray(t, two+":b", Options{Sheet: "rerun"}, matrixOf(3, 1, 1, 1, 7))
	wantArray(t, two+":Rerun", Options{}, matrixOf(3, 2, 1.0/3, 0, 1, 0, -2.5, 0, 1, 0, 1, 2, 7, 0))
	wantRefusal(t, two, Options{}, "it holds Run, Rerun; name one")
	wantRefusal(t, two, Options{Sheet: "Data"}, "its sheets are Sheet1, Run, Rerun")
}

// workbookOf has text in text cells, and merges the pairs of corners.
func workbookOf(t *testing.T, from1904 bool, rows [][]any, merged ...[2]string) string {
	book := excelize.NewFile()
	must(0, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	for i, row := range rows {
		must(0, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	for _, corners := range merged {
		must(0, book.MergeCell("Sheet1", corners[0], corners[1]))
	}
	return tempFile(t, must(book.WriteToBuffer()).Bytes())
}

func TestWorkbookCells(t *testing.T) {
	noon := time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)
	dated := [][]any{{"day", "took", "y"}, {noon, 6 * time.Hour, 43830}}
	for path, want := range map[string]string{
		workbookOf(t, false, [][]any{{"a", "b", "c"}, {"1E3", "1.10", "1.50"}, {"007", "1.1", "2"}, {"7", "2", 3}}): "a,b,c / '1E3','1.10',1.5 / '007','1.1',2 / '7','2',3",
		workbookOf(t, false, dated): "day,took,y / 45292.5,0.25,43830",
		workbookOf(t, true, dated):  "day,took,y / 45292.5,0.25,43830",
		workbookOf(t, false, [][]any{{"id", "inputs", nil, "y"}, {nil, "a", "b"}, {"P", 1, 2, 3}, {nil, 4, 5, 6}, {"Q", 7, 8, 9}},
			[2]string{"A1", "A2"}, [2]string{"B1", "C1"}, [2]string{"D1", "D2"}, [2]string{"A3", "A4"}): "id,a,b,y / 'P',1,2,3 / 'P',4,5,6 / 'Q',7,8,9",
		workbookOf(t, false, [][]any{{"x", "y"}, {}, {1, 2}}, [2]string{"A1", "A2"}, [2]string{"B1", "B2"}): "x,y / 1,2",
	} {
		if got := cellsOf(must(ReadTable(path, Options{}))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// withRows returns a workbook whose first sheet has the given XML for its rows.
func withRows(book []byte, rows string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, member := range must(zip.NewReader(bytes.NewReader(book), int64(len(book)))).File {
		if member.Name == "xl/worksheets/sheet1.xml" {
			must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: member.Name})), "<worksheet><sheetData>"+rows+"</sheetData></worksheet>"))
		} else {
			must(0, w.Copy(member))
		}
	}
	must(0, w.Close())
	return out.Bytes()
}

// FuzzWorkbook varies a sheet, since a changed archive fails its checksum.
func FuzzWorkbook(f *testing.F) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(fuzzMemory))
	f.Add(`<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="inlineStr"><is><t>b</t></is></c></row>` +
		`<row r="3"><c r="A3"><v>1.5</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c><c t="b"><v>1</v></c></row>`)
	f.Add(`<row><c><v>1</v></c></row><row r="900"><c r="XFD900"><v>2</v></c></row>`)
	book := sampleWorkbook()
	f.Fuzz(func(t *testing.T, rows string) { readEverything(t, withRows(book, rows), Options{}) })
}
