package invalid_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"roost/internal/invalid"
)

func TestOnlyMarkedErrorsAreTheCallersFault(t *testing.T) {
	for err, want := range map[error]bool{
		nil:                              false,
		errors.New("unknown"):            false,
		invalid.Errorf("no job %q", "a"): true,
		fmt.Errorf("%w", invalid.Wrap(fs.ErrExist)): true,
	} {
		if got := invalid.Is(err); got != want {
			t.Errorf("Is(%v) = %v", err, got)
		}
	}
	if invalid.Wrap(nil) != nil || !errors.Is(invalid.Wrap(fs.ErrExist), fs.ErrExist) {
		t.Error("Wrap must keep nil, and keep the cause")
	}
}
