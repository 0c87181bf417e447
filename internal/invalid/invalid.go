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

// fieldError is the caller's fault in one argument of a request.
type fieldError struct {
	error
	field string
}

func (e fieldError) Unwrap() error { return e.error }

// InField names the argument that an error is about, if the error is the caller's fault. Nil stays nil.
func InField(field string, err error) error {
	if !Is(err) {
		return err
	}
	return fieldError{err, field}
}

// Field is the argument that an error is about. It is empty if the error does not say.
func Field(err error) string {
	named, _ := errors.AsType[fieldError](err)
	return named.field
}
