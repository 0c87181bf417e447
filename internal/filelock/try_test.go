package filelock

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestALockHasOneHolderEvenIfEachDeletesItsFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "new", "lock")
	var holders atomic.Int32
	var contenders sync.WaitGroup
	for range 4 {
		contenders.Go(func() {
			for range 200 {
				unlock, err := Wait(t.Context(), name)
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					t.Error("the lock has two holders")
				}
				_, err = Try(name)
				holders.Add(-1)
				if removal := os.Remove(name); removal != nil || !errors.Is(err, ErrHeld) {
					t.Errorf("a second try gave %v, and the removal %v", err, removal)
				}
				unlock()
			}
		})
	}
	contenders.Wait()
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	name := filepath.Join(t.TempDir(), "lock")
	unlock, err := Lock(name)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Wait(ctx, name); !errors.Is(err, context.Canceled) {
		t.Errorf("the wait gave %v", err)
	}
}

func TestAChildKeepsTheLockThatItHasInherited(t *testing.T) {
	name := filepath.Join(t.TempDir(), "lock")
	file, err := WaitForFile(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), "cat")
	child.ExtraFiles = []*os.File{file}
	input, err := child.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(child.Start(), file.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := Try(name); !errors.Is(err, ErrHeld) {
		t.Errorf("while the child runs, a try gave %v", err)
	}
	if err := errors.Join(input.Close(), child.Wait()); err != nil {
		t.Fatal(err)
	}
	if held, err := Held(name); held || err != nil {
		t.Errorf("once the child has ended: %v, %v", held, err)
	}
}
