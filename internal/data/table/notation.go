package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/anchored/anchored/internal/data/dataio"
)

// Notation is a way of writing numbers as text: prices, percentages or dates.
type Notation struct {
	// Sign is a currency's sign, or %.
	Sign string `json:"sign,omitempty"`
	// DecimalComma is set if a comma marks decimals, and a point thousands.
	DecimalComma bool `json:"decimal_comma,omitempty"`
	// Date is the order of a date's day, month and year, such as dmy.
	Date string `json:"date,omitempty"`
}

var (
	amountParts = regexp.MustCompile(`^(\(?)([-−+]?)\s*([A-Z]{0,2}\p{Sc})?\s*([-−]?)([\d.,'’\s]*\d)\s*(\p{Sc}|%)?(\)?)$`)
	// wellGrouped matches digits whose marks are commas between thousands and a decimal point.
	wellGrouped = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?$`)
	toPoint     = strings.NewReplacer(",", ".", ".", ",")
	toComma     = strings.NewReplacer("'", ",", "’", ",", " ", ",")
	plainSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ")
)

// amount reads a price or a percentage, and returns its sign. Brackets make it negative.
func amount(text string, decimalComma bool) (value float64, sign string, ok bool) {
	part := amountParts.FindStringSubmatch(plainSpaces.Replace(text))
	if part == nil || (part[3] == "") == (part[6] == "") || len(part[1]) != len(part[7]) {
		return 0, "", false
	}
	digits := part[5]
	if decimalComma {
		digits = toPoint.Replace(digits)
	}
	if digits = toComma.Replace(digits); !wellGrouped.MatchString(digits) {
		return 0, "", false
	}
	if sign = part[3] + part[6]; sign == "%" {
		digits += "e-2"
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
	if strings.ContainsAny(part[1]+part[2]+part[4], "(-−") {
		value = -value
	}
	return value, sign, err == nil
}

// dateLayouts lists the ways to write a date in each order. Any order takes those of ymd,
// which leave no doubt.
var dateLayouts = map[string][]string{
	"ymd": {"2006-1-2", "2006/1/2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006"},
	"dmy": {"2/1/2006", "2/1/06", "2-1-2006", "2.1.2006"},
	"mdy": {"1/2/2006", "1/2/06", "1-2-2006"},
}

var clockLayouts = []string{"", " 15:04:05", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", " 15:04", "T15:04", " 3:04:05 PM", " 3:04 PM"}

// date reads a date as a spreadsheet stores it, in days since 30 December 1899.
func date(text, order string) (days float64, ok bool) {
	const unixEpoch, day = 25569, 24 * 3600
	clocks := clockLayouts[:1]
	if strings.Contains(text, ":") {
		clocks = clockLayouts[1:]
	}
	for _, layout := range slices.Concat(dateLayouts[order], dateLayouts["ymd"]) {
		for _, clock := range clocks {
			if t, err := time.Parse(layout+clock, text); err == nil {
				return unixEpoch + (float64(t.Unix())+float64(t.Nanosecond())/1e9)/day, true
			}
		}
	}
	return 0, false
}

func (n Notation) read(text string) (float64, bool) {
	if text = strings.TrimSpace(text); n.Date != "" {
		return date(text, n.Date)
	}
	value, sign, ok := amount(text, n.DecimalComma)
	return value, ok && sign == n.Sign
}

func (n Notation) String() string {
	switch {
	case n.Date != "":
		return "dates, in days since 30 December 1899"
	case n.Sign == "%":
		return "percentages"
	}
	return "amounts in " + n.Sign
}

// notationsOf returns those that read the most of a column's texts, the likeliest first,
// or none if they read no more than half.
func notationsOf(c *dataio.Column) (best []Notation) {
	// glance is how many texts show whether a column is worth reading in full.
	const glance = 9
	var candidates []Notation
	for _, text := range c.Levels[:min(len(c.Levels), glance)] {
		_, sign, _ := amount(strings.TrimSpace(text), false)
		_, other, _ := amount(strings.TrimSpace(text), true)
		sign = cmp.Or(sign, other)
		for _, n := range []Notation{{Date: "ymd"}, {Date: "dmy"}, {Date: "mdy"}, {Sign: sign}, {Sign: sign, DecimalComma: true}} {
			if _, ok := n.read(text); ok && !slices.Contains(candidates, n) {
				candidates = append(candidates, n)
			}
		}
	}
	most := len(c.Levels)/2 + 1
	for _, n := range candidates {
		count := 0
		for _, text := range c.Levels {
			if _, ok := n.read(text); ok {
				count++
			}
		}
		if count > most {
			best, most = nil, count
		}
		if count == most {
			best = append(best, n)
		}
		if count == len(c.Levels) && (n.Date == "ymd" || n.marksDecimalsByPoint()) {
			return []Notation{n}
		}
	}
	return best
}

// marksDecimalsByPoint reports a notation that needs no further evidence of its decimal mark.
func (n Notation) marksDecimalsByPoint() bool {
	return !n.DecimalComma && slices.Contains([]string{"%", "$", "US$", "£", "¥", "₹"}, n.Sign)
}

// orKindred returns n, or another way to write dates if only that reads the column.
func (n Notation) orKindred(c *dataio.Column) Notation {
	if n.Date == "ymd" {
		if found := notationsOf(c); len(found) == 1 && found[0].Date != "" {
			return found[0]
		}
	}
	return n
}

// rewrite replaces a column by its numbers. A plain number stands as it is, except that
// among percentages it could mean two things.
func (n Notation) rewrite(t *dataio.Table, c *dataio.Column) error {
	if c.FirstText() < 0 {
		return requireNumbers(t, c, "")
	}
	numbers := make([]float64, len(c.Levels))
	for k, text := range c.Levels {
		var ok bool
		if numbers[k], ok = n.read(text); !ok {
			numbers[k] = math.NaN()
		}
	}
	values := slices.Clone(c.Values)
	for row, code := range c.Codes {
		if code >= 0 {
			values[row] = numbers[code]
		}
		if code >= 0 && math.IsNaN(values[row]) || code < 0 && n.Sign == "%" && math.Abs(values[row]) > 0 {
			return cellError(t, c, row, "%q is not like the other cells, which are %s; %s", c.Text(row), n, orCategory(c))
		}
	}
	*c = dataio.Column{Name: c.Name, Values: values}
	return nil
}

// readNotations turns the columns of prices, percentages and dates into numbers.
func (l *learner) readNotations() error {
	for _, c := range slices.Concat([]*dataio.Column{l.target}, l.features, l.extra.numeric()) {
		found := notationsOf(c)
		if found == nil || slices.Contains(l.forced, c) {
			continue
		}
		if err := l.checkUnambiguous(c, found); err != nil {
			return err
		}
		row := c.FirstText()
		example := c.Text(row)
		if err := found[0].rewrite(l.t, c); err != nil {
			return err
		}
		if l.schema.Notations == nil {
			l.schema.Notations = map[string]Notation{}
		}
		l.schema.Notations[c.Name] = found[0]
		l.notes = append(l.notes, fmt.Sprintf("%s holds %s: %q is %s", c.Name, found[0], example, c.Text(row)))
	}
	return nil
}

// checkUnambiguous refuses a column that two notations read in full, as different numbers.
func (l *learner) checkUnambiguous(c *dataio.Column, found []Notation) error {
	for _, other := range found[1:] {
		for k, text := range c.Levels {
			first, ok := found[0].read(text)
			if second, also := other.read(text); !ok || !also || first == second {
				continue
			}
			row := slices.Index(c.Codes, int32(k))
			if other.Date != "" {
				return cellError(l.t, c, row, "no date shows whether %q has the day or the month first; write dates as 2024-01-31, or add --categorical %s", text, c.Name)
			}
			return cellError(l.t, c, row, "no amount shows whether the mark in %q parts thousands or decimals; write the numbers without %q, and name the mark with --decimal", text, other.Sign)
		}
	}
	return nil
}
