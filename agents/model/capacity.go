package model

import (
	"cmp"
	"sync"
	"time"

	"roost/config"
)

const (
	// outputCapLife is short, because credit is topped up, and learning the cap again costs only a refused request.
	outputCapLife = 10 * time.Minute
	// probePause keeps probes from adding to the load on a model that is down.
	probePause = time.Minute
	// bytesPerImage is about as much text as costs the same as a photo.
	bytesPerImage = 4 << 10
)

// capacities is what all of a Pool's callers know of the requests that its models take.
type capacities struct {
	mu     sync.Mutex
	models map[config.ModelRef]capacity
}

type capacity struct {
	largest     int // the size of the largest request that the model has answered
	outputCap   int
	cappedUntil time.Time
	nextProbe   time.Time
}

func (c *capacities) of(ref config.ModelRef) capacity {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.models[ref]
}

func (c *capacities) edit(ref config.ModelRef, change func(*capacity)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.models[ref]
	change(&known)
	c.models[ref] = known
}

func (c *capacities) answered(ref config.ModelRef, req *Request) {
	size := req.size()
	c.edit(ref, func(known *capacity) {
		known.nextProbe = time.Time{}
		if !req.Trial {
			known.largest = max(known.largest, size)
		}
	})
}

func (c *capacities) capOutput(ref config.ModelRef, tokens int) {
	c.edit(ref, func(known *capacity) {
		known.outputCap = tokens
		known.cappedUntil = time.Now().Add(outputCapLife)
	})
}

// outputCap is the output limit that a model's account allows at present, or zero if none is known.
func (c *capacities) outputCap(ref config.ModelRef) int {
	if known := c.of(ref); time.Now().Before(known.cappedUntil) {
		return known.outputCap
	}
	return 0
}

// MayProbe reports whether a caller may send a minimal request to learn if a model is down.
// Until the model answers, it lets one caller through every minute.
func (p *Pool) MayProbe(ref config.ModelRef) bool {
	may := false
	p.capacities.edit(ref, func(known *capacity) {
		now := time.Now()
		may = !now.Before(known.nextProbe)
		if may {
			known.nextProbe = now.Add(probePause)
		}
	})
	return may
}

// Exonerate takes back a model's downtime and the pause that it asked for, because one request alone caused them.
func (p *Pool) Exonerate(ref config.ModelRef) {
	p.health.mu.Lock()
	defer p.health.mu.Unlock()
	p.health.models[ref] = condition{}
}

// RelativeSize is a request's size as a multiple of the largest that a model has answered.
func (p *Pool) RelativeSize(ref config.ModelRef, req *Request) float64 {
	return float64(req.size()) / float64(max(p.capacities.of(ref).largest, 1))
}

// CapOutput lowers MaxOutput. Zero leaves it as it is.
func (r *Request) CapOutput(tokens int) {
	if tokens > 0 {
		r.MaxOutput = min(cmp.Or(r.MaxOutput, tokens), tokens)
	}
}

// size compares requests without reading their text.
func (r *Request) size() int {
	size := len(r.System)
	for _, tool := range r.Tools {
		size += len(tool.Description) + len(tool.Schema)
	}
	for i := range r.Messages {
		message := &r.Messages[i]
		size += len(message.Text) + len(message.Images)*bytesPerImage
		for _, call := range message.Calls {
			size += len(call.Arguments)
		}
	}
	return size
}
