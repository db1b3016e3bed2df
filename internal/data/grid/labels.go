package grid

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/anchored/anchored/internal/data/array"
)

// lookalike is a cell that reads as a number where text is expected: in a cell
// that a sheet stores as text, or in a column that is mostly text.
type lookalike struct {
	row  int
	text string
}

// isPadded reports a code such as 007.
func isPadded(text string) bool {
	return len(text) > 1 && text[0] == '0' && strings.Trim(text, "0123456789") == ""
}

// labelEvidence says why a column's lookalikes are labels, or is empty if they are ordinary numbers.
func (b *builder) labelEvidence(j int) string {
	c, spellings := &b.t.Columns[j], map[uint64]string{}
	for _, cell := range b.lookalikes[j] {
		// Only in a sheet was it a choice to keep the zeros.
		if b.g.isSheet() && isPadded(cell.text) {
			return array.Quote(cell.text) + " is stored as text"
		}
		key := math.Float64bits(c.Values[cell.row])
		if other, seen := spellings[key]; seen && other != cell.text && c.Imag == nil {
			return fmt.Sprintf("%s and %s would be one number", array.Quote(other), array.Quote(cell.text))
		}
		spellings[key] = cell.text
	}
	return ""
}

// settleLabels turns the lookalikes of a column back into text if numbers would lose what tells them apart.
func (b *builder) settleLabels(j int) {
	evidence, c := b.labelEvidence(j), &b.t.Columns[j]
	if evidence == "" {
		return
	}
	if c.Codes == nil {
		b.g.Source.Notef("column %s is read as labels, since %s; if it holds numbers, store them as numbers", array.Quote(cmp.Or(c.Name, strconv.Itoa(j+1))), evidence)
	}
	for _, cell := range b.lookalikes[j] {
		code := b.addLevel(j, cell.text)
		c.Values[cell.row], c.Codes[cell.row] = math.NaN(), code
	}
	// The levels go back into the order in which they appear.
	levels, renumbered := c.Levels, make([]int32, len(c.Levels))
	c.Levels = nil
	for row, code := range c.Codes {
		if code < 0 {
			continue
		}
		if renumbered[code] == 0 {
			c.Levels = append(c.Levels, levels[code])
			renumbered[code] = int32(len(c.Levels))
		}
		c.Codes[row] = renumbered[code] - 1
	}
}

func (b *builder) expectsText(r Record, j int) bool {
	if r.IsText == nil {
		return b.kinds[j] == textCell
	}
	return j < len(r.IsText) && r.IsText[j]
}
