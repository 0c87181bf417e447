package e2e

import (
	"strings"
	"sync"
	"testing"
	"time"
)

// output is a process's output that a test can wait on.
type output struct {
	mu      sync.Mutex
	text    strings.Builder
	changed chan struct{}
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.changed != nil {
		close(o.changed)
		o.changed = nil
	}
	return o.text.Write(p)
}

func (o *output) watch() (string, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.changed == nil {
		o.changed = make(chan struct{})
	}
	return o.text.String(), o.changed
}

func (o *output) String() string {
	text, _ := o.watch()
	return text
}

func (o *output) await(tb testing.TB, want string, times int) {
	tb.Helper()
	for timeout := time.After(time.Minute); ; {
		text, changed := o.watch()
		if strings.Count(text, want) >= times {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			tb.Fatalf("gave up waiting for %q in:\n%s", want, text)
		}
	}
}
