package table_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
	"github.com/anchored/anchored/internal/data/table"
)

func read(t *testing.T, text string) *dataio.Table {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	tab, err := dataio.ReadTable(path, dataio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tab
}

func learn(t *testing.T, text string, spec table.Spec) *table.Data {
	t.Helper()
	d, err := table.Learn(read(t, text), spec)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func equal[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

const shops = "Sales,area,town\n1,10,Leeds\n2,20,bath\n3,30,York\n4,40,leeds\n"

func TestCategoriesAreDifferencesFromTheFirstLevel(t *testing.T) {
	d := learn(t, shops, table.Spec{Target: "sales"})
	equal(t, "names", d.Names(), []string{"intercept", "area", "town=Leeds", "town=York"})
	equal(t, "design", d.X, []float64{1, 10, 1, 0, 1, 20, 0, 0, 1, 30, 0, 1, 1, 40, 1, 0})
	equal(t, "observations", d.Y, []float64{1, 2, 3, 4})

	d = learn(t, shops, table.Spec{Target: "sales", Features: []string{"TOWN"}, NoIntercept: true})
	equal(t, "names without an intercept", d.Names(), []string{"town=bath", "town=Leeds", "town=York"})
}

func TestSpellingsOfALevelAreOne(t *testing.T) {
	d := learn(t, "y,town\n1,Li\u00e8ge\n2,Lie\u0300ge\n3,LIÈGE.\n4,C\n5,Ｃ\n6,C++\n7,c++\n", table.Spec{Target: "y", NoIntercept: true})
	equal(t, "names", d.Names(), []string{"town=C", "town=C++", "town=Liège"})
	equal(t, "warnings", d.Warnings, nil)
}

func TestDoubtfulCategoriesGetAWarning(t *testing.T) {
	for cells, want := range map[string]string{
		"5 mg|10 mg|5 mg|10 mg":    "look like amounts",
		"east|west|eats|east|west": `"eats" only at line 4`,
	} {
		text := "y,c\n1.5," + strings.ReplaceAll(cells, "|", "\n2.5,") + "\n"
		if got := learn(t, text, table.Spec{Target: "y"}).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s gave the warnings %q, want one that says %q", cells, got, want)
		}
		equal(t, "warnings once confirmed", learn(t, text, table.Spec{Target: "y", Categorical: []string{"c"}}).Warnings, nil)
	}
}

func TestNumbersAsLevelsAndTextAsOutcomes(t *testing.T) {
	d := learn(t, "won,size\nyes,10\nno,9\nYes,10\n", table.Spec{Target: "won", Categorical: []string{"size"}})
	equal(t, "names", d.Names(), []string{"intercept", "size=10"})
	equal(t, "observations", d.Y, []float64{1, 0, 1})
}

func TestDroppedRowsLeaveNoLevelOrRangeBehind(t *testing.T) {
	d := learn(t, shops+",99,Hull\n5,inf,York\n6,50,York\n", table.Spec{Target: "sales", DropMissing: true, LogLog: true})
	equal(t, "rows", d.Rows, []int{0, 1, 2, 3, 6})
	equal(t, "last row", d.X[16:], []float64{1, math.Log(50), 0, 1})
	equal(t, "last observation", d.Y[4:], []float64{math.Log(6)})
	equal(t, "range", []float64{d.Features[0].Min, d.Features[0].Max}, []float64{10, 50})
}

func TestEncodeGoesByNameAndWarnsOutsideTheRange(t *testing.T) {
	schema := learn(t, shops, table.Spec{Target: "sales"}).Schema
	d, err := schema.Encode(read(t, "Town,other,AREA\nYORK,a,15\nbath,b,45\n"), false)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "design", d.X, []float64{1, 15, 0, 1, 1, 45, 0, 0})
	if len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], "line 3: 45") || d.Y != nil {
		t.Errorf("warnings %q and observations %v", d.Warnings, d.Y)
	}
	if _, err := schema.Encode(read(t, "town,area\nHull,15\n"), false); err == nil || !strings.Contains(err.Error(), `never saw "Hull"`) {
		t.Errorf("an unseen level gave %v", err)
	}
}

func TestBadTablesNameThePlace(t *testing.T) {
	for _, c := range []struct {
		text  string
		spec  table.Spec
		cause string
	}{
		{"y,a\n1,2\n2,\n", table.Spec{}, "line 3, column a: the value is empty"},
		{"y,a\n1,2\n2,3\n3,4O\n", table.Spec{}, `line 4, column a: "4O" is not a number`},
		{"y,a\n1,2\n2,0\n", table.Spec{LogLog: true}, "line 3, column a: 0 has no logarithm"},
		{"y,a\n-1,2\n2,1\n", table.Spec{LogLog: true}, "line 2, column y: -1 has no logarithm"},
		{"y,id\n1,ann\n2,bo\n3,cy\n", table.Spec{}, "different text in every row"},
		{"y,a\nx,1\nw,2\nz,3\n", table.Spec{}, "exactly two values"},
		{"y,a\n1,2\n", table.Spec{Features: []string{"Y"}}, "is the target"},
		{"y,a\n1,2\n", table.Spec{Features: []string{"a", "A"}}, "twice"},
		{"y,a\n1,\n,2\n", table.Spec{DropMissing: true}, "no row"},
	} {
		c.spec.Target = "y"
		_, err := table.Learn(read(t, c.text), c.spec)
		if !errors.Is(err, fault.ErrInput) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q gave %v, want bad input that says %q", c.text, err, c.cause)
		}
	}
}

func TestCollinearColumnsAreNamedInAnyUnits(t *testing.T) {
	text := "y,year,tiny,huge,mix,constant,square,free\n"
	for i := range 600 {
		year, tiny, huge := float64(2000+i%20), 1e-9*math.Sin(float64(i)), 1e9*math.Cos(float64(3*i))
		text += fmt.Sprintf("1,%v,%v,%v,%v,0.1,%v,%v\n", year, tiny, huge, 1e9*tiny-1e-9*huge+7, year*year, math.Sqrt(float64(i)))
	}
	equal(t, "dependences", learn(t, text, table.Spec{Target: "y"}).Collinear(nil, 1), []table.Dependence{
		{Column: 4, Text: "mix is collinear with tiny, huge"},
		{Column: 5, Text: "constant is constant, which is collinear with the intercept"},
	})
}

func TestHighPowersAreNotCollinear(t *testing.T) {
	text := "a,b,c,d,e,y\n"
	for year := 1990.0; year < 2030; year++ {
		text += fmt.Sprintf("%.0f,%.0f,%.0f,%.0f,%g,1\n", year, year*year, year*year*year, year*year*year*year, math.Sin(year))
	}
	equal(t, "dependences", learn(t, text, table.Spec{Target: "y"}).Collinear(nil, 1), []table.Dependence(nil))
}
