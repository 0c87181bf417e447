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

func TestOnlyTheCallersFaultHasAField(t *testing.T) {
	named := fmt.Errorf("step two: %w", invalid.InField("code", invalid.Errorf("wrong")))
	if invalid.Field(named) != "code" || !invalid.Is(named) || named.Error() != "step two: wrong" {
		t.Errorf("%v is about %q", named, invalid.Field(named))
	}
	if invalid.InField("code", nil) != nil || invalid.Field(invalid.InField("code", fs.ErrClosed)) != "" {
		t.Error("nil and Roost's own faults must stay as they are")
	}
}
