package table_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/data/table"
)

// column makes a table of cells with bars between them.
func column(cells string) string {
	text := "y,c\n"
	for i, cell := range strings.Split(cells, "|") {
		text += fmt.Sprintf("%d.5,\"%s\"\n", i, cell)
	}
	return text
}

func TestPricesPercentagesAndDatesAreNumbers(t *testing.T) {
	for cells, want := range map[string][]float64{
		"$1,361|$12.50|-$3|($4)|$ 7|8":         {1361, 12.5, -3, -4, 7, 8},
		"$1,361|$2,500":                        {1361, 2500},
		"1.361,50 €|12,5 €|1\u00a0200 €":       {1361.5, 12.5, 1200},
		"12%|7.5 %|-1%|0":                      {0.12, 0.075, -0.01, 0},
		"12,5%|3%":                             {0.125, 0.03},
		"2024-01-05|2024-01-05 12:00|1900-3-1": {45296, 45296.5, 61},
		"1/5/2024|1/13/2024":                   {45296, 45304},
		"5/1/2024|13/1/2024":                   {45296, 45304},
		"05.01.2024|06.01.2024":                {45296, 45297},
		"5 Jan 2024|2024-01-05T18:00:00+06:00": {45296, 45296.5},
	} {
		d := learn(t, column(cells), table.Spec{Target: "y", NoIntercept: true})
		equal(t, cells, d.X, want)
		again, err := d.Encode(read(t, column(cells)), false)
		if err != nil || len(d.Notes) != 1 {
			t.Fatalf("%s: %v, with the notes %q", cells, err, d.Notes)
		}
		equal(t, cells+" for a prediction", again.X, want)
	}
	equal(t, "a target", learn(t, "y,x\n$5,1\n$6,2\n", table.Spec{Target: "y"}).Y, []float64{5, 6})
}

func TestAmbiguousAmountsNameTheCause(t *testing.T) {
	for cells, cause := range map[string]string{
		"1/5/2024|2/5/2024":   "day or the month first",
		"1.361 €|2.500 €":     "thousands or decimals",
		"$5|$6|€7":            `line 4, column c: "€7" is not like the other cells, which are amounts in $`,
		"5%|6%|7":             `line 4, column c: "7" is not like`,
		"5 mg|6 mg|7 mg|8 mg": `without "mg"`,
	} {
		if _, err := table.Learn(read(t, column(cells)), table.Spec{Target: "y"}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave %v, want an error that says %q", cells, err, cause)
		}
	}
}

func TestRangesStayCategories(t *testing.T) {
	for _, cells := range []string{"25-29|30-35|25-29|30-35", "<25|>35|<25|>35", "$0-$10|$10-$20|$0-$10|$10-$20", "10-20%|20-30%|10-20%|20-30%"} {
		if d := learn(t, column(cells), table.Spec{Target: "y"}); len(d.Features[0].Levels) != 2 || d.Warnings != nil {
			t.Errorf("%s gave the levels %q and the warnings %q", cells, d.Features[0].Levels, d.Warnings)
		}
	}
}

func TestSpacingSeparatesLevelsOnlyInOldModels(t *testing.T) {
	d := learn(t, column("New York|NewYork| new  york |a 1 11|a 11 1"), table.Spec{Target: "y"})
	equal(t, "levels", d.Features[0].Levels, []string{"a 1 11", "a 11 1", "New York"})

	old := table.Schema{Target: "y", SpacesCount: true, Features: []table.Feature{{Name: "c", Levels: []string{"No rth", "North"}}}}
	d, err := old.Encode(read(t, column("NORTH|no  rth.")), false)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "design", d.X, []float64{0, 1, 1, 0})
}

// genotypes has a strong feature, and a dose of each level.
func genotypes(seed uint64, rows int, dose float64, noise func(*rand.Rand) float64) string {
	random, text := rand.New(rand.NewPCG(seed, 0)), "y,x,c\n"
	for i := range rows {
		x := 100 * random.Float64()
		text += fmt.Sprintf("%g,%g,%s\n", 2*x+dose*float64(i%4)+noise(random), x, []string{"AA", "Aa", "aa", "BB"}[i%4])
	}
	return text
}

func TestTheTargetDecidesWhetherCaseCounts(t *testing.T) {
	small := func(r *rand.Rand) float64 { return 0.1 * r.NormFloat64() }
	skewed := func(r *rand.Rand) float64 { return math.Exp(2 * r.NormFloat64()) }
	check := func(text string, choice table.Case, levels int, note string) {
		t.Helper()
		d := learn(t, text, table.Spec{Target: "y", Case: choice})
		if len(d.Features[1].Levels) != levels || !strings.Contains(strings.Join(d.Notes, ""), note) {
			t.Errorf("got the levels %q and the notes %q, want %d and %q", d.Features[1].Levels, d.Notes, levels, note)
		}
	}
	for seed := range uint64(20) {
		check(genotypes(seed, 16, 3, small), table.CaseAuto, 4, "--level-case ignore")
		check(genotypes(seed, 60, 0, skewed), table.CaseAuto, 2, "--level-case keep")
	}
	check(genotypes(1, 60, 3, small)+"99999,1,AA\n", table.CaseAuto, 4, "")
	check(genotypes(1, 60, 0, func(*rand.Rand) float64 { return 0 }), table.CaseAuto, 2, "")
	check(genotypes(1, 60, 3, small), table.CaseIgnore, 2, "")
	check(genotypes(1, 60, 0, small), table.CaseKeep, 4, "")
}

func TestTwoValuesThatAreNoProbabilitiesAreCoded(t *testing.T) {
	for cells, want := range map[string][]float64{"1|-1|1": {1, 0, 1}, "2|1|2": {1, 0, 1}, "0.2|0.7|0.2": {0.2, 0.7, 0.2}, "1|2|3": {1, 2, 3}} {
		equal(t, cells, learn(t, column(cells), table.Spec{Target: "c", Probability: true}).Y, want)
	}
}

func TestColumnsThatDescribeRowsAreNoFeatures(t *testing.T) {
	const text = "y,x,w,o,e,g\n1,2,3,4,1,a\n2,3,0,5,10,b\n3,5,1,6,1,b\n"
	spec := table.Spec{Target: "y", Weights: "w", Offset: "o", Exposure: "e", Cluster: "g"}
	d := learn(t, text, spec)
	equal(t, "names", d.Names(), []string{"intercept", "x"})
	equal(t, "weights", d.Weights, []float64{3, 0, 1})
	equal(t, "offsets", d.Offsets, []float64{4, 5 + math.Log(10), 6})
	equal(t, "clusters", d.Clusters, []int{0, 1, 1})
	for cause, spoil := range map[string]*strings.Replacer{
		"line 3, column w: the weight -1 is negative": strings.NewReplacer("3,0,", "3,-1,"),
		"column w: this weight is 0, and so are all":  strings.NewReplacer("2,3,4", "2,0,4", "5,1,6", "5,0,6"),
		"line 3, column e: an exposure of 0":          strings.NewReplacer(",10,", ",0,"),
		"column g: all rows are in one cluster":       strings.NewReplacer(",a\n", ",b\n"),
		"line 4, column o: the value is empty":        strings.NewReplacer(",6,", ",,"),
	} {
		if _, err := table.Learn(read(t, spoil.Replace(text)), spec); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that says %q", err, cause)
		}
	}
}
