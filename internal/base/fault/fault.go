// Package fault tells bad input apart from every other failure.
package fault

import (
	"errors"
	"fmt"
)

// ErrInput matches, under errors.Is, every error that the caller can mend by
// changing the call or the data.
var ErrInput = errors.New("bad input")

type inputError struct{ error }

func (e inputError) Is(target error) bool { return target == ErrInput }
func (e inputError) Unwrap() error        { return e.error }

// Inputf is fmt.Errorf for an error that matches ErrInput.
func Inputf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

// ObservationError is bad input that lies in an observation, which a caller who
// knows the files can find by its value.
type ObservationError struct {
	error
	Value float64
}

func (e ObservationError) Unwrap() error { return e.error }

// Observationf is Inputf for an ObservationError.
func Observationf(value float64, format string, args ...any) error {
	return ObservationError{Inputf(format, args...), value}
}
