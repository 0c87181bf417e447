package bot

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// thriftyGrowth is how far the heap may grow past what is live, in percent. In a rush it may grow by rushRoom instead.
	thriftyGrowth = 30
	rushRoom      = 64 << 20
	// rushTurns within a second make a rush.
	rushTurns = 150

	restAfter = 2 * time.Second
	// worthReleasing is the garbage that is worth a collection of its own.
	worthReleasing = 1 << 20
)

// heap trades memory against CPU by how busy the gateway is. Most gateways wait nearly all
// the time, and then collecting early costs nothing that matters; only a rush needs room.
// GOGC, if set, has the last word.
type heap struct {
	rest *time.Timer

	mu        sync.Mutex
	second    int64
	turns     int    // in that second
	allocated uint64 // by the last release
}

func newHeap() *heap {
	h := new(heap)
	h.rest = time.AfterFunc(restAfter, h.release)
	return h
}

func (*heap) allow(growth int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(growth)
	}
}

func (h *heap) turnEnded() {
	h.rest.Reset(restAfter)
	h.mu.Lock()
	defer h.mu.Unlock()
	if now := time.Now().Unix(); now != h.second {
		// The first second is left alone, so that no collection delays the first reply.
		if h.second != 0 && h.turns < rushTurns {
			h.allow(thriftyGrowth)
		}
		h.second, h.turns = now, 0
	}
	if h.turns++; h.turns == rushTurns {
		scanned := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
		metrics.Read(scanned)
		live := scanned[0].Value.Uint64() + scanned[1].Value.Uint64() + scanned[2].Value.Uint64()
		h.allow(min(max(int(100*rushRoom/(live+1)), thriftyGrowth), 600))
	}
}

// release hands memory back once all is quiet. Go collects only when the heap grows,
// so a gateway would otherwise idle for minutes at the size of its last busy moment.
func (h *heap) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.allow(thriftyGrowth)
	total := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	if metrics.Read(total); total[0].Value.Uint64()-h.allocated >= worthReleasing {
		h.allocated = total[0].Value.Uint64()
		debug.FreeOSMemory()
	}
}
