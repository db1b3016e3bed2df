package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/anchored/anchored/internal/base/fault"
)

// parsed is a flag whose text a function takes in.
type parsed struct {
	text  string
	parse func(string) error
}

func (p *parsed) String() string { return p.text }
func (p *parsed) Type() string   { return "value" }

func (p *parsed) Set(text string) error {
	p.text = text
	return p.parse(strings.TrimSpace(text))
}

// parsedVar defines a flag that parse turns into *target.
func parsedVar[T any](flags *pflag.FlagSet, target *T, name string, parse func(string) (T, error), usage string) {
	flags.Var(&parsed{parse: func(text string) (err error) {
		*target, err = parse(text)
		return err
	}}, name, usage)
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
	if text == "0" {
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

// refuseEmptyFlags catches a script's unset variable, which would otherwise
// count as no flag: with --out "" the work would be lost.
func refuseEmptyFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = fault.Inputf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}
