package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Header starts a Markdown table.
func Header(columns ...string) {
	fmt.Printf("| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

// Row prints a row of the table. Durations and floats get three digits.
func Row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		switch v := cell.(type) {
		case time.Duration:
			texts[i] = Duration(v)
		case float64:
			texts[i] = fmt.Sprintf("%.3g", v)
		default:
			texts[i] = fmt.Sprint(v)
		}
	}
	fmt.Printf("| %s |\n", strings.Join(texts, " | "))
}

// Duration formats a time to three digits.
func Duration(d time.Duration) string {
	switch s := d.Seconds(); {
	case s >= 0.9995:
		return fmt.Sprintf("%.3g s", s)
	case s >= 0.9995e-3:
		return fmt.Sprintf("%.3g ms", s*1e3)
	default:
		return fmt.Sprintf("%.3g µs", s*1e6)
	}
}

// Seconds converts a peer's figure.
func Seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// Median returns the median of several measurements.
func Median(repeats int, measure func() (time.Duration, error)) (time.Duration, error) {
	times := make([]time.Duration, repeats)
	for i := range times {
		var err error
		if times[i], err = measure(); err != nil {
			return 0, err
		}
	}
	slices.Sort(times)
	return times[repeats/2], nil
}

// Time returns the median time of several calls of f.
func Time(repeats int, f func()) time.Duration {
	median, _ := Median(repeats, func() (time.Duration, error) {
		began := time.Now()
		f()
		return time.Since(began), nil
	})
	return median
}
