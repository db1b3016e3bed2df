package cli

import "github.com/anchored/anchored/internal/data/dataio"

// addReadFlags registers the flags that settle an ambiguous text file or workbook.
func (a *app) addReadFlags(groups *flagGroups) {
	flags := groups.flags("Text files and workbooks")
	flags.StringVar(&a.reading.Encoding, "encoding", "", "`name` of the text's encoding, such as windows-1252 (default UTF-8, or as its byte-order mark says)")
	flags.StringVar(&a.reading.Separator, "separator", "", "`mark` between cells: comma, semicolon, tab, space or one character (default: from the file)")
	flags.StringVar(&a.reading.Decimal, "decimal", "", "decimal `mark`: point or comma; the other may then separate thousands (default: from the file)")
	flags.StringVar(&a.reading.Header, "header", "", "`line` of the column names, counting from 1, or none (default: from the file)")
	flags.StringVar(&a.reading.Sheet, "sheet", "", "`name` of the sheet in a workbook with several")
}

// readOptions returns the options with which every command reads its files.
func (a *app) readOptions() dataio.Options {
	options := a.reading
	options.Note = func(text string) { a.warnf("%s", text) }
	return options
}
