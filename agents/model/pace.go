package model

import "time"

const (
	// Up to shortText bytes, every fragment is shown.
	shortText = 1 << 10
	// A longer text is shown once it has grown by one part in growthParts, or after showInterval.
	growthParts  = 8
	showInterval = 50 * time.Millisecond
)

// showPace decides which fragments of a stream are shown at once. Each showing costs as much
// as the whole text so far, so to show them all would take time in the square of the answer's length.
type showPace struct {
	received int // bytes
	// The bytes received and the time, as of the latest showing.
	shown   int
	shownAt time.Time
}

// due counts a fragment, and reports whether to show the text now.
func (p *showPace) due(fragmentBytes int) bool {
	p.received += fragmentBytes
	now := time.Now()
	if p.received > shortText && p.received-p.shown < p.shown/growthParts && now.Sub(p.shownAt) < showInterval {
		return false
	}
	p.shown = p.received
	p.shownAt = now
	return true
}
