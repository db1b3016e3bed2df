package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/grid"
	"github.com/anchored/anchored/internal/data/number"
)

const (
	// mostColumns is Excel's own limit.
	mostColumns = 16384
	// daysTo1904 turns a day of the Macintosh's old calendar into one of the usual.
	daysTo1904 = 1462
)

// place is a cell's row, from 1, and its column, from 0.
type place struct{ row, column int }

// parsePlace reads a reference such as AB12.
func parsePlace(reference string) (p place, ok bool) {
	digits := strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for _, letter := range reference[:min(len(reference)-len(digits), 4)] {
		p.column = 26*p.column + int(letter-'A') + 1
	}
	p.column--
	p.row, _ = strconv.Atoi(digits)
	return p, 0 <= p.column && p.column < mostColumns
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// sheet reads the rows of a worksheet.
type sheet struct {
	*book
	part string
	// merged gives the last row of each merged cell that has several, by its corner.
	merged map[place]int
}

// findMerged reads the list that follows the rows.
func (s *sheet) findMerged() error {
	r, err := s.open(s.part)
	if err != nil {
		return damaged(err)
	}
	data := make([]byte, s.parts[s.part].UncompressedSize64)
	if _, err := io.ReadFull(r, data); err != nil {
		return damaged(err)
	}
	s.merged = map[place]int{}
	d := xml.NewDecoder(bytes.NewReader(data[max(0, bytes.LastIndex(data, []byte("sheetData>"))):]))
	for token, err := d.RawToken(); err == nil; token, err = d.RawToken() {
		if e, ok := token.(xml.StartElement); ok && e.Name.Local == "mergeCell" {
			from, to, _ := strings.Cut(attribute(e, "ref"), ":")
			corner, _ := parsePlace(from)
			if end, _ := parsePlace(to); end.row > corner.row {
				s.merged[corner] = end.row
			}
		}
	}
	return nil
}

// rowReader gathers the tokens of a sheet into records.
type rowReader struct {
	*sheet
	record grid.Record
	// column, kind and style describe the open cell, and value is its text so far.
	column      int
	kind, style string
	value       []byte
	// inValue is set within the cell's value, and inHint within a guide to pronouncing it.
	inValue, inHint bool
	// reaching has the merged cells that reach down to this row, by their columns.
	reaching map[int]mergedCell
}

type mergedCell struct {
	value   string
	isText  bool
	lastRow int
}

func (s *sheet) records(first int, yield func(grid.Record) bool) error {
	data, err := s.open(s.part)
	if err != nil {
		return damaged(err)
	}
	r, d := &rowReader{sheet: s, reaching: map[int]mergedCell{}}, xml.NewDecoder(data)
	for {
		token, err := d.RawToken()
		switch t := token.(type) {
		case xml.StartElement:
			err = r.start(t)
		case xml.CharData:
			if r.inValue && !r.inHint {
				r.value = append(r.value, t...)
			}
		case xml.EndElement:
			if err = r.end(t.Name.Local); t.Name.Local == "row" && r.record.Line >= first && !yield(r.record) {
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(fmt.Errorf("row %d: %w", r.record.Line, err))
		}
	}
}

func (r *rowReader) start(e xml.StartElement) error {
	switch e.Name.Local {
	case "row":
		line, _ := strconv.Atoi(attribute(e, "r"))
		r.record = grid.Record{Line: max(line, r.record.Line+1), Cells: r.record.Cells[:0], IsText: r.record.IsText[:0]}
		r.column = -1
	case "c":
		p, ok := place{column: r.column + 1}, r.column+1 < mostColumns
		if reference := attribute(e, "r"); reference != "" {
			p, ok = parsePlace(reference)
		}
		if !ok {
			return errors.New("a cell lies outside the sheet")
		}
		r.column, r.kind, r.style, r.value = p.column, attribute(e, "t"), attribute(e, "s"), r.value[:0]
	case "v", "t":
		r.inValue = true
	case "rPh":
		r.inHint = true
	}
	return nil
}

func (r *rowReader) end(name string) error {
	switch name {
	case "v", "t":
		r.inValue = false
	case "rPh":
		r.inHint = false
	case "c":
		value, isText, err := r.cell()
		if err != nil || value == "" || r.column < 0 {
			return err
		}
		r.set(r.column, value, isText)
		if lastRow := r.merged[place{r.record.Line, r.column}]; lastRow > 0 {
			r.reaching[r.column] = mergedCell{value, isText, lastRow}
		}
	case "row":
		// A merged cell belongs to each of its rows that has anything else.
		for column, cell := range r.reaching {
			if cell.lastRow < r.record.Line {
				delete(r.reaching, column)
			} else if len(r.record.Cells) > 0 {
				r.set(column, cell.value, cell.isText)
			}
		}
	}
	return nil
}

func (r *rowReader) set(column int, value string, isText bool) {
	for len(r.record.Cells) <= column {
		r.record.Cells, r.record.IsText = append(r.record.Cells, ""), append(r.record.IsText, false)
	}
	r.record.Cells[column], r.record.IsText[column] = value, isText
}

// cell gives a date as a number of days, counted as Excel for Windows does.
func (r *rowReader) cell() (value string, isText bool, err error) {
	value = string(r.value)
	switch {
	case value == "":
	case r.kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || i < 0 || i >= len(r.texts) {
			return "", false, errors.New("a cell's text is missing")
		}
		value, isText = r.texts[i], true
	case r.kind == "inlineStr" || r.kind == "str":
		value, isText = richText{Plain: value}.String(), true
	case r.kind == "d":
		value = daysOf(value)
	case r.lateDates != nil:
		style, _ := strconv.Atoi(r.style)
		if days, ok := number.ParseFloat(value); ok && 0 <= style && style < len(r.lateDates) && r.lateDates[style] {
			value = string(array.AppendReal(nil, days+daysTo1904))
		}
	}
	return grid.TrimCell(value), isText, nil
}

// daysOf converts a date in the form of ISO 8601, and leaves anything else as text.
func daysOf(text string) string {
	const secondsADay, daysTo1970 = 86400, 25569
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, strings.TrimSuffix(text, "Z")); err == nil {
			return string(array.AppendReal(nil, daysTo1970+float64(t.UnixMilli())/1000/secondsADay))
		}
	}
	return text
}
