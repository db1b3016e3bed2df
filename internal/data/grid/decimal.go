package grid

import (
	"fmt"
	"strings"

	"github.com/anchored/anchored/internal/data/array"
)

// ChooseDecimal takes the mark that most of the first telling numbers use. A
// number such as 1,234 tells nothing.
func ChooseDecimal(g *Grid) (byte, error) {
	const enough = 1000
	points, commas := 0, 0
	var doubt error
	err := g.Records(func(r Record) bool {
		for _, cell := range r.Cells {
			if r.Comment || strings.IndexByte(cell, '.') < 0 && strings.IndexByte(cell, ',') < 0 {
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
				doubt = fmt.Errorf("line %d: the comma in %s may mark decimals or thousands; give --decimal comma or --decimal point", r.Line, array.Quote(cell))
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
	return '.', doubt
}
