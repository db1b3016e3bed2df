package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/anchored/anchored/internal/base/limits"
	"github.com/anchored/anchored/internal/data/array"
	"github.com/anchored/anchored/internal/data/format"
)

// book is the parts of a workbook that its sheets share, as ECMA-376 describes them.
type book struct {
	src   *format.Source
	parts map[string]*zip.File
	// sheets has each sheet's name, and the name of its part.
	sheets []struct{ name, part string }
	texts  []string
	// lateDates is set for each style that shows a day counted from 1904.
	lateDates []bool
}

const workbookPart = "xl/workbook.xml"

func damaged(err error) error { return fmt.Errorf("the workbook is damaged: %w; save it again", err) }

// partName is the same for all the spellings of a part's name.
func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func openBook(src *format.Source) (*book, error) {
	archive, err := format.OpenZip(src)
	if err != nil {
		return nil, err
	}
	// Package zip holds each part to the size that it declares.
	b, size := &book{src: src, parts: map[string]*zip.File{}}, 0.0
	for _, member := range archive.File {
		b.parts[partName(member.Name)] = member
		size += float64(member.UncompressedSize64)
	}
	if limit := float64(limits.Unpacked(src.Size)); size > limit {
		return nil, fmt.Errorf("it unpacks to %s, and the limit for a workbook of its size is %s; save the sheet as .csv", limits.Bytes(size), limits.Bytes(limit))
	}
	if err := limits.Memory(3*size, "the unpacked workbook"); err != nil {
		return nil, err
	}
	if err := b.readParts(); err != nil {
		return nil, damaged(err)
	}
	return b, nil
}

func (b *book) open(part string) (io.Reader, error) {
	if b.parts[part] == nil {
		return nil, fmt.Errorf("it lacks the part %s", array.Quote(part))
	}
	// A part holds nothing to release.
	r, err := b.parts[part].Open()
	return b.src.Watch(r), err
}

func (b *book) decode(part string, into any) error {
	r, err := b.open(part)
	if err != nil {
		return err
	}
	return xml.NewDecoder(r).Decode(into)
}

func (b *book) readParts() error {
	var workbook struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var related struct {
		Parts []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	err := cmp.Or(b.decode(workbookPart, &workbook), b.decode("xl/_rels/workbook.xml.rels", &related))
	byID, byType := map[string]string{}, map[string]string{}
	for _, p := range related.Parts {
		if !strings.HasPrefix(p.Target, "/") {
			p.Target = path.Join("xl", p.Target)
		}
		byID[p.ID], byType[path.Base(p.Type)] = partName(p.Target), partName(p.Target)
	}
	for _, sheet := range workbook.Sheets {
		b.sheets = append(b.sheets, struct{ name, part string }{sheet.Name, byID[sheet.ID]})
	}
	if part := byType["sharedStrings"]; b.parts[part] != nil {
		err = cmp.Or(err, b.readTexts(part))
	}
	if part := byType["styles"]; b.parts[part] != nil && workbook.Properties.From1904 {
		err = cmp.Or(err, b.readStyles(part))
	}
	return err
}

// richText is plain, or runs in several fonts.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

// escaped matches how a workbook writes a character that XML cannot hold.
var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

func (t richText) String() string {
	text := t.Plain + strings.Join(t.Runs, "")
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped().ReplaceAllStringFunc(text, func(match string) string {
		code, _ := strconv.ParseUint(match[2:6], 16, 16)
		return string(rune(code))
	})
}

func (b *book) readTexts(part string) error {
	var table struct {
		Items []richText `xml:"si"`
	}
	err := b.decode(part, &table)
	for _, item := range table.Items {
		b.texts = append(b.texts, item.String())
	}
	return err
}

func (b *book) readStyles(part string) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []numberFormat `xml:"numFmts>numFmt"`
		Cells   []numberFormat `xml:"cellXfs>xf"`
	}
	err := b.decode(part, &styles)
	isDate := map[int]bool{}
	// The formats of dates that are built in, with those of East Asia.
	for _, id := range []int{14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58} {
		isDate[id] = true
	}
	literal := regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hs]*\]|\[[^\]]{3,}\]`)
	for _, f := range styles.Formats {
		// An m is a month unless hours or seconds go with it.
		code := literal.ReplaceAllString(strings.ToLower(f.Code), "")
		isDate[f.ID] = strings.ContainsAny(code, "dy") || strings.Contains(code, "m") && !strings.ContainsAny(code, "hs")
	}
	for _, style := range styles.Cells {
		b.lateDates = append(b.lateDates, isDate[style.ID])
	}
	return err
}
