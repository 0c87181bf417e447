package filelock

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"
)

func TestALockIsHeldUntilItIsUnlocked(t *testing.T) {
	name := filepath.Join(t.TempDir(), "lock")
	if _, err := Held(name); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	unlock, err := Lock(name)
	if err != nil {
		t.Fatal(err)
	}
	if held, err := Held(name); !held || err != nil {
		t.Errorf("while locked: %v, %v", held, err)
	}
	unlock()
	if held, err := Held(name); held || err != nil {
		t.Errorf("once unlocked: %v, %v", held, err)
	}
}
