package store

import (
	"errors"
	"fmt"
)

// fault is an error of the store's own, as opposed to one that a transaction's function returned.
type fault struct{ error }

func faultf(format string, args ...any) error { return fault{fmt.Errorf(format, args...)} }

func (f fault) Unwrap() error { return f.error }

// Faulted reports that err comes from a store that is damaged, closed or cannot be written.
func Faulted(err error) bool {
	_, own := errors.AsType[fault](err)
	return own
}
