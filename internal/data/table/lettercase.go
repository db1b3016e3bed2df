package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/anchored/anchored/internal/engine/design"
	"github.com/anchored/anchored/internal/fit/infer"
	"github.com/anchored/anchored/internal/fit/slips"
	"github.com/anchored/anchored/linop"
)

// Case says whether spellings that differ only in letter case are different levels.
type Case string

// The choices. The empty one is CaseAuto, under which the target decides for each column.
const (
	CaseAuto   Case = "auto"
	CaseKeep   Case = "keep"
	CaseIgnore Case = "ignore"
)

// beyondDoubt is the chance that a column's spellings are told apart when they mean the same.
const beyondDoubt = 1e-4

// variant is a spelling of a level other than its commonest.
type variant struct {
	feature      int
	text, common string
	// rows counts from the first of the design.
	rows []int
}

// settleCase decides, for each category that has levels in several cases, whether they are
// one. It returns d, or the table encoded anew.
func (l *learner) settleCase(d *Data) (*Data, error) {
	if l.Case == CaseKeep || l.Case == CaseIgnore {
		return d, nil
	}
	variants := l.variants()
	chances, changed := d.chancesOfNoEffect(variants), false
	for len(variants) > 0 {
		count := 1
		for count < len(variants) && variants[count].feature == variants[0].feature {
			count++
		}
		least := slices.Min(chances[:count])
		v := variants[slices.Index(chances, least)]
		f := &l.schema.Features[v.feature]
		verdict := "one level, since the target does not tell them apart; --level-case keep separates them"
		if least*float64(count) < beyondDoubt {
			verdict = "different levels, since the target tells them apart; --level-case ignore merges them"
			f.KeepCase, changed = true, true
			f.Levels = l.schema.spelling(f).levels(l.features[v.feature], l.rows, math.MaxInt)
		}
		l.notes = append(l.notes, fmt.Sprintf("in %s, spellings such as %q and %q are %s", f.Name, v.common, v.text, verdict))
		variants, chances = variants[count:], chances[count:]
	}
	if changed {
		return l.encode()
	}
	return d, nil
}

// variants lists those of all categories, by feature.
func (l *learner) variants() (found []variant) {
	exact := spelling{keepCase: true}
	for i, c := range l.features {
		if !l.schema.Features[i].IsCategory() || c.Codes == nil {
			continue
		}
		texts := exact.levels(c, l.rows, math.MaxInt)
		if len(texts) == len(l.schema.Features[i].Levels) {
			continue
		}
		at, _ := exact.levelsOf(l.t, c, l.rows, texts)
		rows := make([][]int, len(texts))
		for row, k := range at {
			rows[k] = append(rows[k], row)
		}
		commonest := map[string]int{}
		for k, text := range texts {
			if best, seen := commonest[spelling{}.key(text)]; !seen || len(rows[k]) > len(rows[best]) {
				commonest[spelling{}.key(text)] = k
			}
		}
		for k, text := range texts {
			if best := commonest[spelling{}.key(text)]; best != k {
				found = append(found, variant{i, text, texts[best], rows[k]})
			}
		}
	}
	return found
}

// chancesOfNoEffect returns the p-value of each variant's own column in a least-squares fit,
// or 1 if it has none. It is the larger of the robust and the classical one, since
// the first is too sure of a few rows that agree, and the second of a wild row.
func (d *Data) chancesOfNoEffect(variants []variant) []float64 {
	chances, rows, n := slices.Repeat([]float64{1}, len(variants)), len(d.Rows), d.Cols+len(variants)
	if len(variants) == 0 || n >= rows || n > maxCheckedColumns {
		return chances
	}
	wide := make([]float64, rows*n)
	for i := range rows {
		copy(wide[i*n:], d.X[i*d.Cols:][:d.Cols])
	}
	for k, v := range variants {
		for _, i := range v.rows {
			wide[i*n+d.Cols+k] = 1
		}
	}
	op, err := linop.FromRows(rows, n, wide)
	if err != nil {
		return chances // the fit refuses such a design, and says why
	}
	x, sample := slips.LeastSquares(design.New(op, design.Config{}), d.Y)
	clear(chances)
	for _, errors := range []infer.Errors{sample.Robust(), sample.Model(sample.Dispersion())} {
		_, _, p := errors.Intervals(x)
		for k := range chances {
			if chances[k] = max(chances[k], p[d.Cols+k]); math.IsNaN(chances[k]) || isRounding(x[d.Cols+k], d.Y[variants[k].rows[0]], x[0]) {
				chances[k] = 1
			}
		}
	}
	return chances
}

// isRounding reports whether an effect in an exact fit is nothing beside the values near it.
func isRounding(effect, target, intercept float64) bool {
	return math.Abs(effect) <= 1e-9*(math.Abs(target)+math.Abs(intercept))
}
