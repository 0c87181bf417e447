package bot

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	restAfter = 2 * time.Second
	// worthReleasing is the garbage that is worth a collection of its own.
	worthReleasing = 1 << 20
)

// rest hands memory back once the gateway has fallen quiet. Go collects only when the heap
// grows, so a gateway would otherwise idle for minutes at the size of its last busy moment.
type rest struct {
	timer *time.Timer

	mu        sync.Mutex
	allocated uint64 // by the last release
}

func newRest() *rest {
	r := new(rest)
	r.timer = time.AfterFunc(restAfter, r.release)
	return r
}

// postpone is called whenever a turn ends.
func (r *rest) postpone() { r.timer.Reset(restAfter) }

func (r *rest) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	total := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	if metrics.Read(total); total[0].Value.Uint64()-r.allocated >= worthReleasing {
		r.allocated = total[0].Value.Uint64()
		debug.FreeOSMemory()
	}
}
