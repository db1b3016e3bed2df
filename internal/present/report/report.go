// Package report writes a result as one HTML page that needs no other file, no
// network and no script.
package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/anchored/anchored/internal/present/chart"
)

// Page is a report. All of its strings are shown as text.
type Page struct {
	Title string
	// Command is the command line that made the page.
	Command string
	// Facts are labelled lines.
	Facts    [][2]string
	Warnings []string
	Figures  []Figure
	// Blocks are paragraphs or, where tabs separate columns, tables with a header.
	Blocks []string
}

// Figure is a chart with a sentence on how to read it.
type Figure struct {
	Chart   chart.Chart
	Caption string
}

//go:embed page.html
var layout string

// Write writes the page.
func (p Page) Write(w io.Writer) error {
	// Parsing here, rather than at start-up, spares the commands that write no page.
	page, err := template.New("page").Funcs(template.FuncMap{"image": image, "cells": cells}).Parse(layout)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

func image(c chart.Chart) (template.URL, error) {
	svg, err := chart.Encode(".svg", c)
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg)), err
}

// cells splits a block into a table's rows, and returns nil for a paragraph.
func cells(block string) [][]string {
	if !strings.Contains(block, "\t") {
		return nil
	}
	var rows [][]string
	for line := range strings.SplitSeq(block, "\n") {
		rows = append(rows, strings.Split(line, "\t"))
	}
	return rows
}
