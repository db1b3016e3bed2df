package dataio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	want := matrixOf(3, 2, 1.5, 2, -3, 1234.25, 5, 6e-3)
	for form, text := range map[string]string{
		"clean":              "a,b\n1.5,2\n-3,1234.25\n5,6e-3\n",
		"mark and CRLF":      "\ufeffa,b\r\n1.5,2\r\n-3,1234.25\r\n5,6e-3",
		"CR":                 "a,b\r1.5,2\r-3,1234.25\r5,6e-3\r",
		"UTF-16 with tabs":   "\xff\xfe" + strings.Join(strings.Split("a\tb\n1.5\t2\n-3\t1234.25\n5\t6e-3\n", ""), "\x00") + "\x00",
		"blanks":             "  a    b\n 1.5   2\n-3 \t1234.25\n 5  6.0D-03\n",
		"decimal commas":     "a;b\n1,5;2\n-3;1.234,25\n5;0,006\n",
		"a typed point":      "a;b\n1.5;2\n-3;1234,25\n5;0,006\n",
		"quoted thousands":   "\"a\",\"b\"\n1.5,2\n−3,\"1,234.25\"\n5,6e-3\n",
		"spaces and commas":  "a, b,\n1.5, 2,\n-3, 1234.25,\n5, 6e-3,\n",
		"empty rows":         "\na,b\n,\n1.5,2\n\n-3,1234.25\n5,6e-3\n,\n\n",
		"comments":           "# made today\na,b\n1.5,2\n% a remark\n-3,1234.25\n5,6e-3\n",
		"NumPy's header":     "# a b\n1.5 2\n-3 1234.25\n5 6e-3\n",
		"title and footer":   "Run 7\nRows:,3\n\na,b\n1.5,2\n-3,1234.25\n5,6e-3\nEnd of report\n",
		"units":              "a,b\n[m],(s)\n1.5,2\n-3,1234.25\n5,6e-3\n",
		"no units":           "a,b\n-,-\n1.5,2\n-3,1234.25\n5,6e-3\n",
		"pandas's index":     ",a,b\n0,1.5,2\n1,-3,1234.25\n2,5,6e-3\n",
		"R's row names":      "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" -3 1234.25\n\"3\" 5 6e-3\n",
		"a separator's line": "sep=|\na|b\n1.5|2\n-3|1234.25\n5|6e-3\n",
		"a row of totals":    ",a,b\n,1.5,2\n,-3,1234.25\n,5,6e-3\nTotal,3.5,1236.256\n",
		"a Markdown table":   "| a | b |\n|---|---|\n| 1.5 | 2 |\n| -3 | 1234.25 |\n| 5 | 6e-3 |\n",
	} {
		t.Run(form, func(t *testing.T) {
			path := tempFile(t, text)
			wantArray(t, path, Options{}, want)
			wantArray(t, path+":B", Options{}, matrixOf(3, 1, 2, 1234.25, 6e-3))
		})
	}
}

func TestComplexSpellings(t *testing.T) {
	for _, text := range []string{
		" (1+2j) (0-1j)\n (3+0j) (1.5+-4j)\n", "1+2i,-1i\n3,1.5-4i\n", "1.0 + 2.0i   0 - 1.0i\n3 + 0i   1.5 - 4.0i\n", "1+2i;-i\n3;1,5-4i\n",
	} {
		wantArray(t, tempFile(t, text), Options{}, matrixOf(2, 2, 1, 2, 0, -1, 3, 0, 1.5, -4))
	}
}

func TestMissingAndTrueCells(t *testing.T) {
	nan := math.NaN()
	wantArray(t, tempFile(t, "a,b\n1,TRUE\n,false\n#N/A,NA\n-inf,True\n"), Options{}, matrixOf(4, 2, 1, 1, nan, 0, nan, nan, math.Inf(-1), 1))
}

func TestAmbiguityNamesTheFlagThatSettlesIt(t *testing.T) {
	for _, c := range []struct {
		text, reason string
		settled      Options
		want         *Array
	}{
		{"y\n12,5\n3,25\n", "--decimal comma", Options{Decimal: "comma"}, matrixOf(2, 1, 12.5, 3.25)},
		{"a;b\n1,234;2\n5,678;3\n", "--decimal point", Options{Decimal: "point"}, matrixOf(2, 2, 1234, 2, 5678, 3)},
		{"a;b\n1.234;2\n950;3\n", "--decimal comma", Options{Decimal: "comma"}, matrixOf(2, 2, 1234, 2, 950, 3)},
		{"12.000\n950\n", "--decimal point", Options{Decimal: "point"}, matrixOf(2, 1, 12, 950)},
		{"mass,time\nkg,s\n1,2\n3,4\n5,6\n", "--header 1", Options{Header: "1"}, matrixOf(3, 2, 1, 2, 3, 4, 5, 6)},
		{"Gr\xf6\xdfe\n1\n", "--encoding", Options{Encoding: "windows-1252"}, matrixOf(1, 1, 1)},
	} {
		path := tempFile(t, c.text)
		wantRefusal(t, path, Options{}, c.reason)
		wantArray(t, path, c.settled, c.want)
	}
}

func TestBadTextNamesThePlace(t *testing.T) {
	for text, reason := range map[string]string{
		"": "empty",
		"Title\n%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 5\n": "line 2: a Matrix Market file must start",
		"a,b\n":                            "no rows",
		"a,b\n1.5,2\n\n3,4O\n5,6\n":        `line 4, column b: "4O" is not a number`,
		"1,2,3\n4,5\n6,7,8\n9,1,2\n":       "line 2 has 2 cells",
		"0.5,1.25,(3)\n1,2,3\n4,5,6\n":     `line 1, column 3: "(3)"`,
		"a,b\n1,\"2\n3,4\n":                "line 2 has a quoted cell",
		"a;b\n1,5;2,5\n3,5;1.5\n4;1.250\n": `"1.250" on line 4 may separate thousands`,
	} {
		wantRefusal(t, tempFile(t, text), Options{}, reason)
	}
}

func TestWhatIsLeftOutIsReported(t *testing.T) {
	var notes []string
	must(ReadTable(tempFile(t, "Run 7\na,b,c\n1,2,3\n#4,5,6\n7,8,9\n1,2,3\nThe end\n"), Options{Note: func(text string) { notes = append(notes, text) }}))
	for _, want := range []string{"above the table (line 1)", "line 4 starts with #", "below the table (line 7)"} {
		if !strings.Contains(strings.Join(notes, "\n"), want) {
			t.Errorf("no note says %q: %q", want, notes)
		}
	}
}

func TestWrittenNamesStayText(t *testing.T) {
	names := []string{"=1+1", "@x", "-y", "+z, \"w\""}
	path := filepath.Join(t.TempDir(), "a.csv")
	must(0, Write(path, &Array{Shape: []int{1, 4}, Data: []float64{-1, 2, 3, 4}, Columns: names}))
	if got, want := string(must(os.ReadFile(path))), "'=1+1,'@x,'-y,\"'+z, \"\"w\"\"\"\n-1,2,3,4\n"; got != want {
		t.Errorf("wrote %q, want %q", got, want)
	}
	if got := must(ReadTable(path, Options{})).Names(); !slices.Equal(got, names) {
		t.Errorf("the names came back as %q", got)
	}
}

// cellsOf writes a table's names, and then its cells by rows, with quotes around text.
func cellsOf(t *Table) string {
	rows := []string{strings.Join(t.Names(), ",")}
	for row := range t.Rows {
		var cells []string
		for _, c := range t.Columns {
			if cells = append(cells, c.Text(row)); c.Codes != nil && c.Codes[row] >= 0 {
				cells[len(cells)-1] = "'" + c.Text(row) + "'"
			}
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	return strings.Join(rows, " / ")
}

func TestNamesAndLabelsAreKept(t *testing.T) {
	for text, want := range map[string]string{
		"a,y\n1_11,1\n11_1,2\n0x1p2,3\n1_0i,4\n":    "a,y / '1_11',1 / '11_1',2 / '0x1p2',3 / '1_0i',4",
		"a,y\n007,1\n7,2\nB,3\nC,4\nB,5\n":          "a,y / '007',1 / '7',2 / 'B',3 / 'C',4 / 'B',5",
		"a,y\n\"007\",1\n\"1.50\",2\n\"1.5\",3\n":   "a,y / 7,1 / 1.5,2 / 1.5,3",
		"a,y\n12.000,1\n950,2\n":                    "a,y / 12,1 / 950,2",
		"% fat,y\n1,2\n3,4\n":                       "% fat,y / 1,2 / 3,4",
		"# of rooms;y\n1;2\n3;4\n":                  "# of rooms,y / 1,2 / 3,4",
		"% Model: beam\n% x,y\n1,2\n3,4\n":          "x,y / 1,2 / 3,4",
		"id,inputs,,y\n,a,b,\n1,2,3,4\n5,6,7,8\n":   "id,a,b,y / 1,2,3,4 / 5,6,7,8",
		"id,inputs,,,y\n,a,b,c,\n1,2,3,4,5\n":       "id,a,b,c,y / 1,2,3,4,5",
		"Run 7,today,,\n,a,b,c\n0,2,3,4\n1,6,7,8\n": "a,b,c / 2,3,4 / 6,7,8",
		"0\n0.5\n": "1 / 0 / 0.5",
	} {
		if got := cellsOf(must(ReadTable(tempFile(t, text), Options{}))); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
	wantArray(t, tempFile(t, "% fat,y\n1,2\n")+":fat", Options{}, matrixOf(1, 1, 1))
}

func TestDoubtsAreReported(t *testing.T) {
	for text, want := range map[string]string{
		"1.5,2,\n3,4,\n":           "the last is always empty",
		"a;b\n1.234;1\n2.500;2\n":  `the point in "2.500" may mark decimals or thousands`,
		"a,b,\n1.5,2,\n3,4,\n":     "",
		"a\tb\n1.234\t1\n2.500\t2": "",
	} {
		note := ""
		must(Read(tempFile(t, text), Options{Note: func(text string) { note += text }}))
		if !strings.Contains(note, want) || want == "" && note != "" {
			t.Errorf("%q gave the note %q, want %q", text, note, want)
		}
	}
}

func TestRemarksAreSkippedOnRequest(t *testing.T) {
	skip := Options{SkipRemarks: true}
	wantArray(t, tempFile(t, "row,note,col\n1,first,2\n3,,4\n5,redone,6\n7,2,8\n"), skip, matrixOf(4, 2, 1, 2, 3, 4, 5, 6, 7, 8))
	wantRefusal(t, tempFile(t, "row,col,note\n1,2,a\n3,4,b\n5,6O,c\n7,8,d\n"), skip, `"6O" is not a number`)
}

func TestCancelledReadsStop(t *testing.T) {
	rows := []byte(strings.Repeat("1.5,2\n", 200_000))
	// The note of the title comes after the layout is found, and before the rows are read.
	for _, data := range [][]byte{slices.Concat([]byte("Title\n"), rows), gzipped(slices.Concat([]byte("Title\n"), rows))} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Read(tempFile(t, data), Options{Context: ctx, Note: func(string) { cancel() }})
		if !errors.Is(err, context.Canceled) || errors.Is(err, fault.ErrInput) {
			t.Errorf("got %v", err)
		}
	}
}

// A long file is read in blocks, and on two cores.
func TestLongTables(t *testing.T) {
	const rows = 90_000
	for _, end := range []string{"\n", "\r\n", "\r"} {
		var file strings.Builder
		want := matrixOf(rows, 2)
		for i := range rows {
			fmt.Fprintf(&file, "%d,\"%v\"%s", i, float64(i)/8, end)
			want.Data = append(want.Data, float64(i), float64(i)/8)
		}
		if got := must(Read(tempFile(t, file.String()), Options{Threads: 2})); !slices.Equal(got.Data, want.Data) || got.Where(rows-1) != "line 90000" {
			t.Errorf("with %q, the values differ or the last is on %s", end, got.Where(rows-1))
		}
		wantRefusal(t, tempFile(t, strings.Replace(file.String(), end+"5000,", end+"5000,,", 1)+`"`), Options{Threads: 2}, "line 5001 has 3 cells")
	}
}
