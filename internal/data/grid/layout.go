package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/anchored/anchored/internal/data/number"
)

// layout is where a table lies in its grid.
type layout struct {
	// names is nil if there is no header. It may be shorter than a row.
	names      []string
	headerLine int
	// firstLine is the first line that may hold data.
	firstLine int
	// A row has from least to width cells, not counting empty ones after those.
	least, width int
	// kinds has the usual kind of each column.
	kinds []cellKind
	// countingLine is a first line of data that might be the header 0,1,2.
	countingLine int
}

// survey judges the top of a grid by the rows further down, which are surely data.
type survey struct {
	*Grid
	layout
	// rows leaves out the comments.
	rows, lower []Record
	// used counts the columns that are not empty.
	used int
}

func findLayout(g *Grid, sample []Record) (layout, error) {
	s := &survey{Grid: g, rows: slices.DeleteFunc(slices.Clone(sample), func(r Record) bool { return r.Comment })}
	s.lower = s.rows[len(s.rows)/2:]
	s.measure()
	start := slices.IndexFunc(s.rows, s.isData)
	if start < 0 {
		// With no numbers to go by, the first full row is the header.
		start = slices.IndexFunc(s.rows, s.mayBeNames) + 1
	}
	var err error
	switch {
	case g.HeaderLine > 0:
		err = s.takeGivenHeader(sample[0], start)
	case g.noHeader:
		s.skipTitles(start)
	default:
		err = s.findHeader(sample, start)
	}
	if err == nil && g.HeaderLine == 0 {
		s.noteTitles()
	}
	return s.layout, err
}

// measure finds the table's width and the kind of each column.
func (s *survey) measure() {
	seen := map[int]int{}
	for _, r := range s.lower {
		if seen[len(r.Cells)]++; seen[len(r.Cells)] > seen[s.width] {
			s.width = len(r.Cells)
		}
	}
	if s.isSheet() {
		s.width = len(slices.MaxFunc(s.rows, func(a, b Record) int { return len(a.Cells) - len(b.Cells) }).Cells)
	}
	counts := make([][3]int32, s.width)
	for _, r := range s.lower {
		for j, cell := range r.Cells[:min(len(r.Cells), s.width)] {
			counts[j][kindOf(cell)]++
		}
	}
	s.kinds = make([]cellKind, s.width)
	for j, n := range counts {
		if n[numberCell]+n[textCell] == 0 {
			continue
		}
		s.kinds[j] = textCell
		if n[numberCell] >= n[textCell] {
			s.kinds[j] = numberCell
		}
		s.used++
		if !s.isSheet() {
			s.least = j + 1
		}
	}
}

// tally counts the numbers and the texts that a row has where data has numbers.
func (s *survey) tally(r Record) (numbers, texts int) {
	var counts [3]int
	for j, cell := range r.Cells[:min(len(r.Cells), s.width)] {
		if s.kinds[j] == numberCell {
			counts[kindOf(cell)]++
		}
	}
	return counts[numberCell], counts[textCell]
}

// isData takes in a short row of numbers too, so that it is reported and not skipped.
func (s *survey) isData(r Record) bool {
	numbers, texts := s.tally(r)
	_, anyTexts := CountCells(r.Cells)
	return numbers > 0 && texts == 0 && (anyTexts == 0 || len(r.Cells) >= s.least && !isLabel(r))
}

// isLabel reports a detail of the export, such as "Rows:,120".
func isLabel(r Record) bool { return strings.HasSuffix(r.Cells[0], ":") }

func distinctNames(r Record) int {
	names := slices.Compact(slices.Sorted(slices.Values(r.Cells)))
	return len(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
}

// mayBeNames reports a row that is full enough to be a header, and whose numbers,
// if it has any, are few or ascend as years and wavelengths do.
func (s *survey) mayBeNames(r Record) bool {
	numbers, texts := s.tally(r)
	allNumbers, allTexts := CountCells(r.Cells)
	filled := allNumbers + allTexts
	full := 2*filled > s.used || s.used == 2 && (r.Cells[0] == "" && r.length() == s.width || s.lacksIndexName(r))
	return full && !isLabel(r) && (numbers < texts || numbers == 0 || numbers > 1 && ascends(r) && !slices.ContainsFunc(r.Cells, isSlip))
}

// isSlip reports text without a letter, such as (3) or 3-, which is no name.
func isSlip(cell string) bool {
	return kindOf(cell) == textCell && !strings.ContainsFunc(cell, unicode.IsLetter)
}

func ascends(r Record) bool {
	last := math.Inf(-1)
	for _, cell := range r.Cells {
		if v, ok := number.ParseFloat(cell); ok {
			if v <= last {
				return false
			}
			last = v
		}
	}
	return true
}

// lacksIndexName reports a header as R writes it, with no cell above the row names.
func (s *survey) lacksIndexName(r Record) bool {
	if s.isSheet() || len(r.Cells) != s.width-1 {
		return false
	}
	first, _ := strconv.Atoi(s.lower[0].Cells[0])
	for i, row := range s.lower {
		if !row.Quoted && (s.width == 2 || row.Cells[0] != strconv.Itoa(first+i)) {
			return false
		}
	}
	return true
}

func (s *survey) findHeader(sample []Record, start int) error {
	if start > 1 {
		if header, ok := s.joinTiers(s.rows[start-2], s.rows[start-1]); ok {
			return s.take(header)
		}
	}
	var found []Record
	for _, r := range s.rows[:start] {
		if s.mayBeNames(r) {
			found = append(found, r)
		}
	}
	if len(found) > 0 {
		return s.chooseHeader(found[max(len(found)-2, 0):])
	}
	if first := s.rows[min(start, len(s.rows)-1)]; s.numbersColumns(first) {
		if first.Cells[0] != "" {
			s.Source.Notef("%s %d counts the columns, and is taken as their names; if it is data, give --header none", s.unit, first.Line)
		}
		return s.take(first)
	}
	s.skipTitles(start)
	if first := s.rows[min(start, len(s.rows)-1)]; first.Line == s.firstLine && countsFromZero(first.Cells[:first.length()]) {
		s.countingLine = first.Line
	}
	// NumPy writes its header as a comment.
	at := slices.IndexFunc(sample, func(r Record) bool { return r.Line >= s.firstLine })
	if at > 0 && sample[at-1].Comment && sample[at-1].length() == s.least {
		if numbers, _ := CountCells(sample[at-1].Cells); numbers == 0 && !isLabel(sample[at-1]) {
			return s.take(sample[at-1])
		}
	}
	return nil
}

// joinTiers makes one header of two rows that were merged cells: the upper has
// names and the titles of groups, and the lower has the names within the groups.
func (s *survey) joinTiers(upper, lower Record) (Record, bool) {
	if upper.Line+1 != lower.Line || max(upper.length(), lower.length()) > s.width || isUnits(lower) {
		return lower, false
	}
	padding := make([]string, s.width)
	above, names := slices.Concat(upper.Cells, padding), slices.Concat(lower.Cells, padding)[:s.width]
	spans, lends := false, false
	for j, kind := range s.kinds {
		switch {
		case kind == emptyCell:
		case kindOf(cmp.Or(names[j], above[j])) != textCell:
			return lower, false
		case names[j] == "":
			// A title may stand above an index column that has no name.
			names[j], lends = above[j], lends || j > 0
		case above[j] == "":
			spans = true
		}
	}
	return Record{Line: lower.Line, Cells: names}, spans && lends
}

// chooseHeader tells the names from a title or groups above them, and from units below.
func (s *survey) chooseHeader(found []Record) error {
	upper, lower := found[0], found[len(found)-1]
	lead := distinctNames(lower) - distinctNames(upper)
	numbers, _ := s.tally(lower)
	switch {
	case len(found) == 1:
		if numbers > 0 {
			s.Source.Notef("%s %d has both text and numbers, and is taken as the column names; if it is data, give --header none", s.unit, lower.Line)
		}
		return s.take(lower)
	case numbers > 0 && upper.Line+1 == lower.Line && lead <= 0:
		// The lower one is data with a slip in it.
		return s.take(upper)
	case upper.Line+1 < lower.Line || upper.length() > s.width || lead > 0 && !isUnits(lower):
		return s.take(lower)
	case isUnits(lower):
		return s.takeWithUnits(upper, lower)
	}
	return fmt.Errorf("the column names may be on %s %d or %d, since neither holds numbers; give --header %[2]d or --header %[3]d", s.unit, upper.Line, lower.Line)
}

// isUnits reports a row such as "[m],(kg),-".
func isUnits(r Record) bool {
	return !slices.ContainsFunc(r.Cells, func(cell string) bool { return cell != "" && cell != "-" && cell[0] != '[' && cell[0] != '(' })
}

// numbersColumns reports the header 0,1,2 that pandas gives to unnamed columns.
// Without an index column, only fractions below it set it apart from data.
func (s *survey) numbersColumns(r Record) bool {
	cells := r.Cells[:r.length()]
	hasIndex := cells[0] == "" && s.kinds[0] != emptyCell
	if hasIndex {
		cells = cells[1:]
	}
	hasFraction := func(r Record) bool { return strings.ContainsAny(r.Cells[0], ".,") }
	return countsFromZero(cells) && r.Line < s.lower[0].Line && (hasIndex || len(cells) > 2 && slices.ContainsFunc(s.lower, hasFraction))
}

func countsFromZero(cells []string) bool {
	for j, cell := range cells {
		if cell != strconv.Itoa(j) {
			return false
		}
	}
	return true
}

func (s *survey) takeGivenHeader(header Record, start int) error {
	if header.Line != s.HeaderLine {
		return fmt.Errorf("--header %d names an empty %s", s.HeaderLine, s.unit)
	}
	for _, r := range s.rows[:start] {
		numbers, texts := s.tally(r)
		if r.Line == header.Line+1 && (isUnits(r) || texts > numbers && (texts > 1 || s.used == 1)) {
			return s.takeWithUnits(header, r)
		}
	}
	return s.take(header)
}

func (s *survey) takeWithUnits(header, units Record) error {
	s.Source.Notef("%s %d is taken as units, and left out", s.unit, units.Line)
	err := s.take(header)
	s.firstLine = units.Line + 1
	return err
}

func (s *survey) take(header Record) error {
	s.names, s.headerLine, s.firstLine = header.Cells[:header.length()], header.Line, header.Line+1
	switch {
	case s.lacksIndexName(header):
		s.names = slices.Insert(s.names, 0, "")
	case len(s.names) > s.width || len(header.Cells) < s.least:
		return fmt.Errorf("%s %d has %d names, and the rows have %d cells (%s); check --separator and --decimal, or give --header none if it is a title",
			s.unit, header.Line, len(s.names), s.width, s.Remarks[0])
	}
	return nil
}

// skipTitles starts the data at the first row that could be a damaged row of it.
func (s *survey) skipTitles(start int) {
	first := slices.IndexFunc(s.rows, func(r Record) bool {
		numbers, _ := s.tally(r)
		return numbers > 0 && r.length() >= s.least && !isLabel(r)
	})
	s.firstLine = s.rows[max(min(first, start), 0)].Line
}

func (s *survey) noteTitles() {
	top := cmp.Or(s.headerLine, s.firstLine)
	if above := slices.IndexFunc(s.rows, func(r Record) bool { return r.Line >= top }); above > 0 {
		s.Source.Notef("the text above the table (%s) is left out", s.span(s.rows[0].Line, s.rows[above-1].Line))
	}
}
