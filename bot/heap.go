package bot

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// The heap may grow past what is live by usualRoom, and in a rush by rushRoom, within these percentages.
	usualRoom, rushRoom     = 2 << 20, 64 << 20
	leastGrowth, mostGrowth = 25, 600
	// rushTurns within a second make a rush.
	rushTurns = 150

	restAfter = 2 * time.Second
	// worthReleasing is the garbage that is worth a collection of its own.
	worthReleasing = 1 << 20
)

// heap trades memory against CPU by how busy the gateway is. Go lets a heap double between
// collections, which is too much for a crowd that only waits and too little for a rush.
// GOGC, if set, has the last word.
type heap struct {
	rest *time.Timer

	mu        sync.Mutex
	closed    bool
	room      uint64
	growth    int // in force
	second    int64
	turns     int    // in that second
	allocated uint64 // by the last release
}

func newHeap() *heap {
	h := &heap{room: usualRoom}
	h.rest = time.AfterFunc(restAfter, h.release)
	h.awaitCollection()
	return h
}

func (h *heap) close() {
	h.rest.Stop()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
}

func (h *heap) awaitCollection() {
	runtime.AddCleanup(new(*heap), (*heap).collected, h)
}

func (h *heap) collected() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		h.allow(h.room)
		h.awaitCollection()
	}
}

// allow turns room into the percentage that the runtime takes. Setting it stops the world, so a small change is left out.
func (h *heap) allow(room uint64) {
	live := readMetrics("/gc/heap/live:bytes", "/gc/scan/stack:bytes", "/gc/scan/globals:bytes")
	growth := min(max(int(100*room/(live+1)), leastGrowth), mostGrowth)
	if h.room = room; max(growth-h.growth, h.growth-growth) > h.growth/5 && os.Getenv("GOGC") == "" {
		h.growth = growth
		debug.SetGCPercent(growth)
	}
}

func (h *heap) turnEnded() {
	h.rest.Reset(restAfter)
	h.mu.Lock()
	defer h.mu.Unlock()
	if now := time.Now().Unix(); now != h.second {
		if h.turns < rushTurns {
			h.room = usualRoom
		}
		h.second, h.turns = now, 0
	}
	if h.turns++; h.turns == rushTurns {
		h.allow(rushRoom)
	}
}

// release hands memory back once all is quiet. Go collects only when the heap grows,
// so a gateway would otherwise idle for minutes at the size of its last busy moment.
func (h *heap) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.room = usualRoom
	if total := readMetrics("/gc/heap/allocs:bytes"); total-h.allocated >= worthReleasing {
		h.allocated = total
		debug.FreeOSMemory()
	}
}

// readMetrics adds up some of the runtime's.
func readMetrics(names ...string) (sum uint64) {
	for _, name := range names {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		sum += sample[0].Value.Uint64()
	}
	return sum
}
