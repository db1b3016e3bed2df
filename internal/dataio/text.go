package dataio

import (
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
)

func openText(src *Source) ([]Entry, error) {
	return []Entry{{Type: "table", Table: func() (*Table, error) { return readText(src) }}}, nil
}

func readText(src *Source) (*Table, error) {
	records, err := csv.NewReader(src.Stream()).ReadAll()
	if err != nil {
		return nil, err
	}
	t := &Table{Columns: make([]Column, len(records[0]))}
	_, err = strconv.ParseFloat(records[0][0], 64)
	t.Named = err != nil
	for j := range t.Columns {
		c := &t.Columns[j]
		c.Name = strconv.Itoa(j + 1)
		body := records
		if t.Named {
			c.Name, body = unguard(records[0][j]), records[1:]
		}
		t.Rows = len(body)
		for _, record := range body {
			v, err := strconv.ParseFloat(record[j], 64)
			if record[j] == "" {
				v = math.NaN()
			} else if err != nil {
				return nil, fmt.Errorf("%q is not a number", record[j])
			}
			c.Values = append(c.Values, v)
		}
	}
	return t, nil
}
