package grid

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/anchored/anchored/internal/data/array"
)

// ChooseDecimal takes the mark that most of the first telling numbers use. A
// number such as 1,234 or 1.234 tells nothing.
func ChooseDecimal(g *Grid) (byte, error) {
	const enough = 1000
	points, commas := 0, 0
	var doubt error
	columns := map[int]*pointedColumn{}
	err := g.Records(func(r Record) bool {
		for j, cell := range r.Cells {
			// Between commas, a point is a decimal one.
			if r.Comment || g.Separator == ',' && strings.IndexByte(cell, '.') < 0 && strings.IndexByte(cell, ',') < 0 {
				continue
			}
			_, asPoint := parseNumber(cell, '.')
			_, asComma := parseNumber(cell, ',')
			switch {
			case asPoint && !asComma:
				points++
			case asComma && !asPoint:
				commas++
			case asPoint && doubt == nil && strings.Contains(cell, ","):
				doubt = errAmbiguous("comma", cell, r.Line)
			case asPoint && g.Separator != ',':
				if columns[j] == nil {
					columns[j] = &pointedColumn{}
				}
				columns[j].add(cell, r.Line)
			}
		}
		return points+commas < enough
	})
	switch {
	case err != nil:
		return 0, err
	case commas > points:
		return ',', nil
	case points > 0:
		return '.', nil
	}
	return '.', cmp.Or(doubt, doubtPoints(g, columns))
}

func errAmbiguous(mark, cell string, line int) error {
	return fmt.Errorf("line %d: the %s in %s may mark decimals or thousands; give --decimal comma or --decimal point", line, mark, array.Quote(cell))
}

// pointedColumn sums up a column's numbers that read with either decimal mark.
type pointedColumn struct {
	// example is one with a point, and by preference one that ends in a zero.
	example string
	line    int
	// hasShort is set by a whole number below 1000, and hasLong by a longer one with no mark.
	hasShort, hasLong bool
}

func (c *pointedColumn) add(cell string, line int) {
	switch digits := strings.TrimLeft(cell, "+-"); {
	case strings.Contains(cell, "."):
		if c.example == "" || !c.endsInZero() && strings.HasSuffix(cell, "0") {
			c.example, c.line = strings.Clone(cell), line
		}
	case strings.Trim(digits, "0123456789") == "":
		c.hasShort, c.hasLong = c.hasShort || len(digits) <= 3, c.hasLong || len(digits) > 3
	}
}

func (c *pointedColumn) endsInZero() bool { return strings.HasSuffix(c.example, "0") }

// doubtPoints looks for signs that points group thousands. No program writes decimals
// as both 12.000 and 950, and semicolons come from countries with decimal commas.
func doubtPoints(g *Grid, columns map[int]*pointedColumn) error {
	var slight error
	semicolons := g.Separator == ';'
	for _, j := range slices.Sorted(maps.Keys(columns)) {
		switch c := columns[j]; {
		case c.example == "" || c.hasLong:
		case c.hasShort && (semicolons || c.endsInZero()):
			return errAmbiguous("point", c.example, c.line)
		case semicolons && slight == nil:
			slight = errAmbiguous("point", c.example, c.line)
		}
	}
	if slight != nil {
		g.Source.Notef("points are read as decimal ones, but on %v", slight)
	}
	return nil
}
