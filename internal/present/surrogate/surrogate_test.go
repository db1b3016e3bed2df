package surrogate_test

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/anchored/anchored/internal/data/table"
	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/present/surrogate"
)

// drag has the pieces 1 + 2 log(cl) - 0.5 log(re) and -3 + 0.25 log(re).
func drag(spec catalog.Spec) surrogate.Fit {
	spec.Units = 2
	schema := &table.Schema{Target: "cd", Intercept: true, LogLog: true, Features: []table.Feature{
		{Name: "cl", Min: 0.1, Max: 2}, {Name: "re", Min: 1e2, Max: 1e6},
	}}
	return surrogate.Fit{Schema: schema, Model: spec, Coefficients: []float64{1, -3, 2, 0, -0.5, 0.25}}
}

func TestFormulas(t *testing.T) {
	for want, spec := range map[string]catalog.Spec{
		`log(cd) = max([
    1 + 2*log(cl) - 0.5*log(re),
    -3 + 0*log(cl) + 0.25*log(re),
])`: {Name: "max"},
		`log(cd) = logsumexp([
    4 + 8*log(cl) - 2*log(re),
    -12 + 0*log(cl) + 1*log(re),
]) / 4`: {Name: "logsumexp", Sharpness: 4},
		`log(cd) = (
    0.5*abs(1 + 2*log(cl) - 0.5*log(re))
  + 2*abs(-3 + 0*log(cl) + 0.25*log(re))
)`: {Name: "network", Activation: "abs", Weights: []float64{0.5, 2}},
	} {
		if got := drag(spec).Formula(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestColumnNamesBecomeDistinctIdentifiers(t *testing.T) {
	schema := &table.Schema{Target: "drag (N)", Features: []table.Feature{
		{Name: "drag N"}, {Name: "lambda"}, {Name: "2nd"}, {Name: "exit()"}, {Name: "wing", Levels: []string{"flat", "swept back"}, Baseline: true},
	}}
	fit := surrogate.Fit{Schema: schema, Model: catalog.Spec{Name: "max", Units: 1}, Coefficients: []float64{1, 2, 3, 4, 5}}
	if got, want := fit.Formula(), "drag_N = max([\n    0 + 1*drag_N_ + 2*lambda_ + 3*x2nd + 4*exit + 5*wing_swept_back,\n])"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := fit.Posynomial(); got != "" {
		t.Errorf("a model that is not in logs has the constraints %q", got)
	}
}

var (
	nested    = regexp.MustCompile(`\((\w+)\*\*([\d.e+]+)\)\*\*([-\d.e+]+)`)
	exponents = regexp.MustCompile(`\*\*([-\d.e+]+)`)
)

// posynomial evaluates text in plain floating point, as a user's program would.
func posynomial(t *testing.T, text string, values map[string]float64) (sum float64) {
	t.Helper()
	number := func(word string) float64 {
		if value, known := values[word]; known {
			return value
		}
		value, err := strconv.ParseFloat(word, 64)
		if err != nil {
			t.Fatalf("%q in %q is neither a number nor a variable", word, text)
		}
		return value
	}
	for term := range strings.SplitSeq(text, " + ") {
		for nested.MatchString(term) {
			part := nested.FindStringSubmatch(term)
			term = strings.Replace(term, part[0], fmt.Sprint(part[1], "**", number(part[2])*number(part[3])), 1)
		}
		product, power := 1.0, "1"
		if inner, outer, found := strings.Cut(term, ")**"); found {
			term, power = inner, outer
		}
		for factor := range strings.SplitSeq(term, " * ") {
			base, exponent, found := strings.Cut(strings.Trim(factor, "() "), "**")
			if !found {
				exponent = "1"
			}
			if product *= math.Pow(number(base), number(exponent)); math.IsInf(product, 0) || math.IsNaN(product) {
				t.Fatalf("%q overflows at %v", text, values)
			}
		}
		sum += math.Pow(product, number(power))
	}
	return sum
}

// holds reports whether the constraints can be met, with each ratio at its least.
func holds(t *testing.T, constraints string, values map[string]float64) bool {
	t.Helper()
	joined := strings.NewReplacer("(\n", "", "\n  +", " +", "\n)", "").Replace(constraints)
	for line := range strings.SplitSeq(joined, "\n") {
		left, right, _ := strings.Cut(line, " >= ")
		if ratio, _, _ := strings.Cut(left[1:], " "); left[0] == '(' {
			values[ratio] = 1
			atOne := posynomial(t, left, values)
			values[ratio] = math.E
			values[ratio] = math.Pow(posynomial(t, right, values)/atOne, 1/math.Log(posynomial(t, left, values)/atOne))
		} else if posynomial(t, left, values) < posynomial(t, right, values) {
			return false
		}
	}
	return true
}

func TestConstraintsAreTightAtTheModelsValue(t *testing.T) {
	for _, steepness := range []float64{1, 80} {
		for _, sharpness := range []float64{0, 1e-3, 1, 20, 1e3, 1e7} {
			fit := drag(catalog.Spec{Name: "logsumexp", Sharpness: sharpness})
			if sharpness == 0 {
				fit.Model.Name = "max"
			}
			// The offset keeps the value near the pieces, however blunt the model is.
			offset := 0.0
			if sharpness > 0 {
				offset = math.Ln2 / sharpness
			}
			for i := range fit.Coefficients {
				if fit.Coefficients[i] *= steepness; i < 2 {
					fit.Coefficients[i] -= offset
				}
			}
			for _, exponent := range exponents.FindAllStringSubmatch(fit.Posynomial(), -1) {
				if value, _ := strconv.ParseFloat(exponent[1], 64); math.Abs(value) > 1024 {
					t.Errorf("CVXPY cannot take the exponent %g", value)
				}
			}
			g, err := fit.Model.Link()
			if err != nil {
				t.Fatal(err)
			}
			for _, at := range [][2]float64{{0.1, 1e2}, {1, math.Exp(16.0 / 3)}, {2, 1e6}} {
				cl, re := math.Log(at[0]), math.Log(at[1])
				value := math.Exp(g.Value([]float64{steepness*(1+2*cl-0.5*re) - offset, steepness*(-3+0.25*re) - offset}))
				for factor, want := range map[float64]bool{1 + 2e-5: true, 1 - 2e-5: false} {
					if text := fit.Posynomial(); holds(t, text, map[string]float64{"cl": at[0], "re": at[1], "cd": factor * value}) != want {
						t.Errorf("at %v and %g times the model's value, want %t of\n%s", at, factor, want, text)
					}
				}
			}
		}
	}
}
