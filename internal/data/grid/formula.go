package grid

import "strings"

// formulaStarts are the characters that make a spreadsheet evaluate a cell.
const formulaStarts = "=+-@\t\r"

// Guard puts an apostrophe before text that a spreadsheet would take for a formula.
func Guard(text string) string {
	if trimmed := strings.TrimLeft(text, " \n"); trimmed != "" && strings.ContainsAny(trimmed[:1], formulaStarts) {
		return "'" + text
	}
	return text
}

// unguard undoes Guard.
func unguard(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && Guard(rest) == text {
		return rest
	}
	return text
}
