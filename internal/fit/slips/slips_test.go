package slips_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anchored/anchored/internal/engine/cluster"
	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/infer"
	"github.com/anchored/anchored/internal/fit/slips"
	"github.com/anchored/anchored/linop"
)

// table has an intercept, a feature and the indicator of a group.
type table struct {
	x [][]float64
	y []float64
}

func draw(seed uint64, rows int, noise func(*rand.Rand) float64) table {
	random, d := rand.New(rand.NewPCG(seed, 1)), table{}
	for i := range rows {
		x := 1 + 9*random.Float64()
		d.x, d.y = append(d.x, []float64{1, x, float64(i % 2)}), append(d.y, 2+3*x+noise(random))
	}
	return d
}

func normal(r *rand.Rand) float64 { return 0.1 * r.NormFloat64() }

// find returns the slips of least squares, and the number of fits that it took.
func (d table) find(t *testing.T, ranks cluster.Reducer) (found []int, fits int) {
	t.Helper()
	lo, hi := len(d.y)*ranks.Rank()/ranks.Size(), len(d.y)*(ranks.Rank()+1)/ranks.Size()
	op, err := linop.FromRows(hi-lo, len(d.x[0]), slices.Concat(d.x[lo:hi]...))
	if err != nil {
		t.Fatal(err)
	}
	a, ones := design.New(design.Distribute(op, ranks), design.Config{Threads: 1}), slices.Repeat([]float64{1}, hi-lo)
	means := make([]float64, hi-lo)
	marks := slips.Find(slips.Table{
		A: a, Y: d.y[lo:hi], Weights: ones, Size: func(mean, y float64) float64 { return math.Abs(y - mean) },
		Means: func() []float64 { return means },
		Fit: func(out []bool) {
			weights := slices.Clone(ones)
			for i := range out {
				if out[i] {
					weights[i] = 0
				}
			}
			a.Apply(means, infer.NewBasis(infer.Jacobian{A: a}, weights).Solve(d.y[lo:hi]))
			fits++
		},
	})
	for i, slip := range marks {
		if slip {
			found = append(found, lo+i)
		}
	}
	return found, fits
}

func TestSlipsAreFoundInTablesOfAnyLength(t *testing.T) {
	for name, spoil := range map[string]func(d table, row int){
		"a target of 9999":          func(d table, row int) { d.y[row] = 9999 },
		"a feature of 9999":         func(d table, row int) { d.x[row][1] = 9999 },
		"an indicator of 999":       func(d table, row int) { d.x[row][2] = 999 },
		"a target within the range": func(d table, row int) { d.y[row] += math.Copysign(15, 18-d.y[row]) },
	} {
		for _, rows := range []int{16, 200, 5000} {
			for seed := range uint64(5) {
				d := draw(seed, rows, normal)
				for i := range d.y {
					d.y[i] += d.x[i][2]
				}
				spoil(d, 3)
				spoil(d, 10)
				if found, _ := d.find(t, cluster.Alone{}); !slices.Equal(found, []int{3, 10}) {
					t.Errorf("%s in %d rows, seed %d: found %v", name, rows, seed, found)
				}
			}
		}
	}
}

func TestSoundTablesLoseNoRow(t *testing.T) {
	rare := func(r *rand.Rand) float64 { return math.Floor(r.Float64() + 0.05) }
	for name, build := range map[string]func(seed uint64, rows int) table{
		"normal": func(seed uint64, rows int) table { return draw(seed, rows, normal) },
		"lognormal": func(seed uint64, rows int) table {
			return draw(seed, rows, func(r *rand.Rand) float64 { return math.Exp(1.5 * r.NormFloat64()) })
		},
		"rare ones": func(seed uint64, rows int) table { return flat(seed, rows, rare) },
		"mostly zero": func(seed uint64, rows int) table {
			return flat(seed, rows, func(r *rand.Rand) float64 { return rare(r) * 1e4 * r.ExpFloat64() })
		},
		"a large unit": func(seed uint64, rows int) table {
			d := draw(seed, rows, normal)
			d.x[5][1], d.y[5] = 5000, 9000
			return d
		},
		"a small group on another scale": func(seed uint64, rows int) table {
			d := draw(seed, rows, normal)
			for i := range d.y {
				if d.x[i][2] = 0; i%10 == 0 {
					d.x[i][2], d.y[i] = 1, 1e5*d.y[i]
				}
			}
			return d
		},
	} {
		for _, rows := range []int{20, 60, 3000} {
			for seed := range uint64(10) {
				if found, _ := build(seed, rows).find(t, cluster.Alone{}); found != nil {
					t.Errorf("%s, %d rows, seed %d: lost %v", name, rows, seed, found)
				}
			}
		}
	}
}

// flat has targets that do not depend on the features.
func flat(seed uint64, rows int, target func(*rand.Rand) float64) table {
	d, random := draw(seed, rows, normal), rand.New(rand.NewPCG(seed, 2))
	for i := range d.y {
		d.y[i] = target(random)
	}
	return d
}

func TestACleanTableIsFittedOnce(t *testing.T) {
	if _, fits := draw(1, 5000, (*rand.Rand).ExpFloat64).find(t, cluster.Alone{}); fits != 1 {
		t.Errorf("it took %d fits", fits)
	}
}

func TestRanksFindTheSameSlips(t *testing.T) {
	d := draw(1, 300, normal)
	d.y[3], d.x[150][1] = 9999, 9999
	d.y[250] += 15
	cluster.Simulate(3, func(r cluster.Reducer) {
		if found, _ := d.find(t, r); !slices.Equal(found, []int{[]int{3, 150, 250}[r.Rank()]}) {
			t.Errorf("rank %d found %v", r.Rank(), found)
		}
	})
}
