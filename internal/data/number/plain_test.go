package number

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func checkPlain(t *testing.T, text string) bool {
	got, ok := ParsePlain(text, '.')
	if want, err := strconv.ParseFloat(text, 64); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
		t.Fatalf("%q is read as %v, and is %v, %v", text, got, want, err)
	}
	return ok
}

func TestPlainNumbersReadAsInStrconv(t *testing.T) {
	const trials = 100_000
	rng, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		v := rng.NormFloat64() * math.Pow10(rng.IntN(6)-2)
		if checkPlain(t, strconv.FormatFloat(v, "eg"[rng.IntN(2)], rng.IntN(19)-1, 64)) {
			taken++
		}
		// These lie halfway between two floats, or next to that.
		tie := (1<<53|rng.Uint64()>>11|1)*125 + uint64(rng.IntN(3)) - 1
		checkPlain(t, fmt.Sprintf("%de-%d", tie, rng.IntN(5)))
	}
	if taken < trials*8/10 {
		t.Errorf("only %d of %d were taken", taken, trials)
	}
}

func FuzzParsePlain(f *testing.F) {
	for _, text := range strings.Fields("- . -. -0 .5 5. 1e 1e+ e1 1e-1_ 1.2.3 1e1 0x1 9999999999999999999 18446744073709551617 0.9999999999999999999") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkPlain(t, text) })
}
