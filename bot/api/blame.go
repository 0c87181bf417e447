package api

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"roost/agents/model"
	"roost/store"
)

// Blame says who can mend an operation's error.
type Blame int

// An error is the asker's, the machine's or a model provider's.
const (
	Asker Blame = iota
	Machine
	Provider
	// Nobody is to blame for an operation that was cut short.
	Nobody
)

// BlameFor finds faults by their types, since they have few sources. All else is a refusal of what was asked.
func BlameFor(err error) Blame {
	_, ofModel := errors.AsType[*model.Error](err)
	_, ofFile := errors.AsType[*fs.PathError](err)
	_, ofSystem := errors.AsType[syscall.Errno](err)
	switch {
	case ofModel:
		return Provider
	case ofFile, ofSystem, store.Faulted(err):
		return Machine
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Nobody
	default:
		return Asker
	}
}
