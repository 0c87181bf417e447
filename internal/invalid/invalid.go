// Package invalid marks the errors that are the caller's fault: a person, a model or a program
// asked for something that cannot be done. Such an error may be shown to the caller as it is.
// Any error without the mark is Roost's own fault, or its machine's.
package invalid

import (
	"errors"
	"fmt"
)

// Error is a request that was refused.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errorf is fmt.Errorf for the caller's fault.
func Errorf(format string, args ...any) error { return &Error{fmt.Errorf(format, args...)} }

// Wrap marks err as the caller's fault. Nil stays nil.
func Wrap(err error) error {
	if err == nil {
		return nil
	}
	return &Error{err}
}

// Is reports whether err is the caller's fault.
func Is(err error) bool {
	_, marked := errors.AsType[*Error](err)
	return marked
}
