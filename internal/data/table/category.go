package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/anchored/anchored/internal/base/fault"
	"github.com/anchored/anchored/internal/data/dataio"
)

// MaxLevels is the most levels that a category may have.
const MaxLevels = 2000

// fold makes one level of texts that differ only in letter case, spacing, a
// final full stop or the way that Unicode spells them.
func fold(text string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(text)), " ")), ".")
}

// levels lists a column's distinct values in order, each as it is first
// written. It stops once it has more than limit of them.
func levels(c *dataio.Column, rows []int, limit int) []string {
	var found []string
	written, folded := map[string]bool{}, map[string]bool{}
	for _, row := range rows {
		text := c.Text(row)
		if written[text] {
			continue
		}
		written[text] = true
		if !folded[fold(text)] {
			folded[fold(text)] = true
			found = append(found, text)
		}
		if len(found) > limit {
			break
		}
	}
	slices.SortFunc(found, compareLevels)
	return found
}

func categoryLevels(t *dataio.Table, c *dataio.Column, rows []int) ([]string, error) {
	found := levels(c, rows, MaxLevels)
	const remedy = "name the columns to use with --features"
	switch {
	case len(found) > MaxLevels:
		return nil, fault.Inputf("%s: column %s has more than %d different values, such as %q, which is too many for a category; %s",
			t.Source, c.Name, MaxLevels, found[0], remedy)
	case len(found) == len(rows) && len(rows) > 1:
		return nil, fault.Inputf("%s: column %s has a different text in every row, such as %q, so it cannot be a category; %s",
			t.Source, c.Name, found[0], remedy)
	}
	return found, nil
}

// doubtCategory describes what suggests that a column of text was not meant as
// these levels.
func doubtCategory(t *dataio.Table, c *dataio.Column, rows []int, known []string) []string {
	if len(known) > 1 && !slices.ContainsFunc(known, startsWithWord) {
		return []string{fmt.Sprintf("column %s is taken as a category of %d levels, although they look like amounts or dates, as %q does; "+
			"for a slope write plain numbers, or confirm with --categorical", c.Name, len(known), known[0])}
	}
	level, _ := levelsOf(t, c, rows, known)
	counts := make([]int, len(known))
	for _, at := range level {
		counts[at]++
	}
	if lone := slices.Index(counts, 1); lone >= 0 {
		return []string{fmt.Sprintf("column %s has %q only at %s, so that row gets a coefficient to itself; "+
			"check its spelling, or confirm with --categorical", c.Name, known[lone], t.Where(rows[slices.Index(level, int32(lone))]))}
	}
	return nil
}

// startsWithWord reports whether a text has no digit before its first letter.
func startsWithWord(text string) bool {
	return strings.IndexFunc(strings.TrimLeftFunc(text, isMark), unicode.IsDigit) != 0
}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func outcomes(t *dataio.Table, c *dataio.Column, rows []int) ([]string, error) {
	found := levels(c, rows, 2)
	if len(found) != 2 {
		row := c.FirstText()
		return nil, cellError(t, c, row, "%q is not a number, and a target of text must have exactly two values, such as no and yes; "+
			"write amounts without units or currency signs", c.Text(row))
	}
	return found, nil
}

// compareLevels puts numbers first, by value, and then texts alphabetically.
func compareLevels(a, b string) int {
	x, notX := strconv.ParseFloat(a, 64)
	y, notY := strconv.ParseFloat(b, 64)
	switch {
	case notX == nil && notY == nil:
		return cmp.Compare(x, y)
	case notX == nil:
		return -1
	case notY == nil:
		return 1
	}
	return strings.Compare(fold(a), fold(b))
}

// levelsOf returns, for each of the rows, its position among the known levels.
func levelsOf(t *dataio.Table, c *dataio.Column, rows []int, known []string) ([]int32, error) {
	position := make(map[string]int32, len(known))
	for i, level := range known {
		position[fold(level)] = int32(i)
	}
	found := make([]int32, len(rows))
	for i, row := range rows {
		text := c.Text(row)
		at, ok := position[text]
		if !ok {
			if at, ok = position[fold(text)]; !ok {
				return nil, cellError(t, c, row, "the fit never saw %q; it knows %s", text, sample(known))
			}
			position[text] = at
		}
		found[i] = at
	}
	return found, nil
}

func sample(levels []string) string {
	const most = 12
	if len(levels) > most {
		return strings.Join(levels[:most], ", ") + " and " + strconv.Itoa(len(levels)-most) + " more"
	}
	return strings.Join(levels, ", ")
}
