package table

import (
	"cmp"
	"fmt"
	"regexp"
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

// spelling says which differences between texts make different levels. A final full
// stop, and the way that Unicode spells a letter, never do.
type spelling struct{ keepCase, keepSpaces bool }

func (s *Schema) spelling(f *Feature) spelling { return spelling{f.KeepCase, s.SpacesCount} }

// key is the same for all texts of one level. A space between digits always counts,
// since 1 11 is not 11 1.
func (s spelling) key(text string) string {
	words := strings.Fields(norm.NFKC.String(text))
	for i := 1; i < len(words); i++ {
		if before := words[i-1]; s.keepSpaces || isDigit(before[len(before)-1]) && isDigit(words[i][0]) {
			words[i] = " " + words[i]
		}
	}
	key := strings.Join(words, "")
	if !s.keepCase {
		key = strings.ToLower(key)
	}
	return strings.TrimSuffix(key, ".")
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// levels lists a column's distinct values in order, each as it is first
// written. It stops once it has more than limit of them.
func (s spelling) levels(c *dataio.Column, rows []int, limit int) []string {
	var found []string
	written, folded := map[string]bool{}, map[string]bool{}
	for _, row := range rows {
		text := c.Text(row)
		if written[text] {
			continue
		}
		written[text] = true
		if key := s.key(text); !folded[key] {
			folded[key] = true
			found = append(found, text)
		}
		if len(found) > limit {
			break
		}
	}
	slices.SortFunc(found, compareLevels)
	return found
}

// categoryLevels refuses a column that is hardly a category, unless the user has confirmed it.
func (s spelling) categoryLevels(t *dataio.Table, c *dataio.Column, rows []int, confirmed bool) ([]string, error) {
	found := s.levels(c, rows, MaxLevels)
	remedy := "name the columns to use with --features"
	if lookLikeAmounts(found) {
		remedy = fmt.Sprintf("if it holds amounts, write them without %q; or else %s", signsOf(found[0]), remedy)
	}
	switch {
	case len(found) > MaxLevels:
		return nil, fault.Inputf("%s: column %s has more than %d different values, such as %q, which is too many for a category; %s",
			t.Source, c.Name, MaxLevels, found[0], remedy)
	case len(found) == len(rows) && len(rows) > 1 && !confirmed:
		return nil, fault.Inputf("%s: column %s has a different text in every row, such as %q, so it is hardly a category; %s, or confirm it with --categorical",
			t.Source, c.Name, found[0], remedy)
	}
	return found, nil
}

// doubtCategory describes what suggests that a column of text was not meant as
// these levels.
func (s spelling) doubtCategory(t *dataio.Table, c *dataio.Column, rows []int, known []string) []string {
	if lookLikeAmounts(known) {
		return []string{fmt.Sprintf("column %s is taken as a category of %d levels, although they look like amounts or dates, as %q does; "+
			"for a slope write them without %q, or confirm with --categorical", c.Name, len(known), known[0], signsOf(known[0]))}
	}
	level, _ := s.levelsOf(t, c, rows, known)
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

// band matches a class of amounts, such as 25-29, <25 or 65+.
var band = regexp.MustCompile(`^\s*[<>≤≥(\[]|\+\s*$|^\D*[\d.,]+[^\d-]{0,3}(-|–|to)\D{0,3}[\d.,]+[^\d-]*$`)

func lookLikeAmounts(levels []string) bool {
	return len(levels) > 1 && !slices.ContainsFunc(levels, startsWithWord) && !slices.ContainsFunc(levels, band.MatchString)
}

// signsOf returns what a text holds besides a number.
func signsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("., ", r) }), " ")
}

// startsWithWord reports whether a text has no digit before its first letter.
func startsWithWord(text string) bool {
	return strings.IndexFunc(strings.TrimLeftFunc(text, isMark), unicode.IsDigit) != 0
}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func outcomes(t *dataio.Table, c *dataio.Column, rows []int) ([]string, error) {
	found := spelling{}.levels(c, rows, 2)
	if len(found) != 2 {
		row := c.FirstText()
		return nil, cellError(t, c, row, "%q is not a number, and a target of text must have exactly two values, such as no and yes; "+
			"write amounts without units", c.Text(row))
	}
	return found, nil
}

// twoOutcomes returns the values of a numeric column that has just two, if they are no probabilities.
func twoOutcomes(c *dataio.Column, rows []int) []string {
	if low, high := extent(c, rows); low < 0 || high > 1 {
		if found := (spelling{}).levels(c, rows, 2); len(found) == 2 {
			return found
		}
	}
	return nil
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
	spaced := spelling{keepSpaces: true}
	return cmp.Or(strings.Compare(spaced.key(a), spaced.key(b)), strings.Compare(a, b))
}

// levelsOf returns, for each of the rows, its position among the known levels.
func (s spelling) levelsOf(t *dataio.Table, c *dataio.Column, rows []int, known []string) ([]int32, error) {
	find, found := s.finder(t, c, known), make([]int32, len(rows))
	for i, row := range rows {
		var err error
		if found[i], err = find(row); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// finder returns a function that gives a row's position among the known levels.
func (s spelling) finder(t *dataio.Table, c *dataio.Column, known []string) func(row int) (int32, error) {
	position := make(map[string]int32, len(known))
	for i, level := range known {
		position[s.key(level)] = int32(i)
	}
	return func(row int) (int32, error) {
		text := c.Text(row)
		at, ok := position[text]
		if !ok {
			if at, ok = position[s.key(text)]; !ok {
				return 0, cellError(t, c, row, "the fit never saw %q; it knows %s", text, sample(known))
			}
			position[text] = at
		}
		return at, nil
	}
}

func sample(levels []string) string {
	const most = 12
	if len(levels) > most {
		return strings.Join(levels[:most], ", ") + " and " + strconv.Itoa(len(levels)-most) + " more"
	}
	return strings.Join(levels, ", ")
}
