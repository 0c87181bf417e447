package sandbox

import (
	"fmt"
	"strings"
)

// endSize is how much of each end of the output is kept.
const endSize = 32 << 10

// headAndTail is a writer that keeps the start and the end of what it is given.
type headAndTail struct {
	head, tail []byte
	total      int64
}

func (e *headAndTail) Write(p []byte) (int, error) {
	room := min(endSize-len(e.head), len(p))
	e.head = append(e.head, p[:room]...)
	e.tail = append(e.tail, p[room:]...)
	if excess := len(e.tail) - endSize; excess > 0 {
		e.tail = append(e.tail[:0], e.tail[excess:]...)
	}
	e.total += int64(len(p))
	return len(p), nil
}

func (e *headAndTail) String() string {
	gap := ""
	if dropped := e.total - int64(len(e.head)+len(e.tail)); dropped > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", dropped)
	}
	return strings.ToValidUTF8(string(e.head)+gap+string(e.tail), "\uFFFD")
}
