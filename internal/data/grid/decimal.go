package grid

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/number"
)

// ChooseDecimal takes the mark that most of the first telling numbers use. A
// number such as 1,234 or 1.234 tells nothing.
func ChooseDecimal(g *Grid) (byte, error) {
	const enough = 1000
	points, commas := 0, 0
	var doubt error
	var columns []pointedColumn
	err := g.Records(func(r Record) bool {
		for j, cell := range r.Cells {
			if r.Comment {
				break
			}
			if j == len(columns) {
				columns = append(columns, pointedColumn{})
			}
			if !hasMark(cell) {
				columns[j].addWhole(cell)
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
				// Between commas, a point is a decimal one.
				columns[j].addPointed(cell, r.Line)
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

func (c *pointedColumn) addPointed(cell string, line int) {
	if c.example == "" || !c.endsInZero() && strings.HasSuffix(cell, "0") {
		c.example, c.line = strings.Clone(cell), line
	}
}

func (c *pointedColumn) addWhole(cell string) {
	if c.hasLong {
		return
	}
	if v, ok := number.ParsePlain(cell, '.'); ok {
		c.hasShort, c.hasLong = c.hasShort || math.Abs(v) < 1000, math.Abs(v) >= 1000
	}
}

func hasMark(cell string) bool {
	for i := range len(cell) {
		if cell[i] == '.' || cell[i] == ',' {
			return true
		}
	}
	return false
}

func (c *pointedColumn) endsInZero() bool { return strings.HasSuffix(c.example, "0") }

// doubtPoints looks for signs that points group thousands. No program writes decimals
// as both 12.000 and 950, and semicolons come from countries with decimal commas.
func doubtPoints(g *Grid, columns []pointedColumn) error {
	var slight error
	semicolons := g.Separator == ';'
	for _, c := range columns {
		switch {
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
