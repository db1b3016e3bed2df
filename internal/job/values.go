package job

import (
	"encoding/csv"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// parseList takes names with commas between them, quoted as in a CSV file.
func parseList(text string) ([]string, error) { return csv.NewReader(strings.NewReader(text)).Read() }

func parseBool(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, errors.New("give true or false")
	}
	return on, nil
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("give a whole number of 0 or more")
	}
	return seed, nil
}

// parseName takes a keyword in any letter case.
func parseName(text string) (string, error) { return strings.ToLower(text), nil }

// parseCount takes a positive whole number, also as in 1e6.
func parseCount(text string) (int, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || v < 1 || v > math.MaxInt32 || v != math.Trunc(v) {
		return 0, errors.New("give a whole number from 1 to 2147483647")
	}
	return int(v), nil
}

// parseLimit is parseCount for a limit that 0 leaves to the program.
func parseLimit(text string) (int, error) {
	if n, err := strconv.Atoi(text); err == nil && n == 0 {
		return 0, nil
	}
	return parseCount(text)
}

// parseLevel takes a finite number that is not negative.
func parseLevel(text string) (float64, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(v >= 0) || math.IsInf(v, 1) {
		return 0, errors.New("give a finite number that is not negative")
	}
	return v, nil
}

// parsePositive takes a finite number above 0.
func parsePositive(text string) (float64, error) {
	if v, err := parseLevel(text); err == nil && v > 0 {
		return v, nil
	}
	return 0, errors.New("give a finite number above 0")
}

// parseFraction takes a number strictly between 0 and 1.
func parseFraction(text string) (float64, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(v > 0 && v < 1) {
		return 0, errors.New("give a number above 0 and below 1")
	}
	return v, nil
}

// parseShape takes rows and columns, as in 30x40.
func parseShape(text string) ([]int, error) {
	first, second, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x", ",", "x", " ", "").Replace(text), "x")
	rows, errRows := parseCount(first)
	cols, errCols := parseCount(second)
	if errRows != nil || errCols != nil {
		return nil, errors.New("give rows and columns, as in 30x40")
	}
	return []int{rows, cols}, nil
}

// parseDuration takes seconds, or a time with its unit.
func parseDuration(text string) (time.Duration, error) {
	if seconds, err := parseLevel(text); err == nil {
		const century = 100 * 365 * 24 * 3600
		return time.Duration(math.Ceil(min(seconds, century) * float64(time.Second))), nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("give seconds, or a time such as 500ms, 90s or 2h")
	}
	return d, nil
}

// orAuto is the value of a flag that takes the word auto in place of a number.
type orAuto[T any] struct {
	value T
	auto  bool
}

func parseOrAuto[T any](parse func(string) (T, error)) func(string) (orAuto[T], error) {
	return func(text string) (orAuto[T], error) {
		if strings.EqualFold(text, "auto") {
			return orAuto[T]{auto: true}, nil
		}
		value, err := parse(text)
		return orAuto[T]{value: value}, err
	}
}
