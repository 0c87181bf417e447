package bot

import (
	"errors"
	"fmt"
	"strings"

	"roost/store"
)

// This file has what the gateway's operations and commands share.

// None is the argument of an operation that takes none.
type None struct{}

// Ref names a stored thing by its id.
type Ref struct {
	ID store.Seq `json:"id"`
}

// refusal is an error that is the asker's to fix, and so may be shown in a chat.
type refusal string

func (r refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// orRefusal turns a refusal into a command's reply.
func orRefusal(text string, err error) (string, error) {
	if r, ok := errors.AsType[refusal](err); ok {
		return strings.ToUpper(string(r[:1])) + string(r[1:]) + ".", nil
	}
	return text, err
}
