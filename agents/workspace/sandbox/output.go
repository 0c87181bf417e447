package sandbox

import (
	"fmt"
	"strings"
)

// endSize is how much of each end of the output is kept.
const endSize = 32 << 10

// ends is a writer that keeps the head and the tail.
type ends struct {
	head, tail []byte
	total      int64
}

func (e *ends) Write(p []byte) (int, error) {
	room := min(endSize-len(e.head), len(p))
	e.head, e.tail = append(e.head, p[:room]...), append(e.tail, p[room:]...)
	if excess := len(e.tail) - endSize; excess > 0 {
		e.tail = append(e.tail[:0], e.tail[excess:]...)
	}
	e.total += int64(len(p))
	return len(p), nil
}

func (e *ends) String() string {
	gap := ""
	if dropped := e.total - int64(len(e.head)+len(e.tail)); dropped > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", dropped)
	}
	return strings.ToValidUTF8(string(e.head)+gap+string(e.tail), "\uFFFD")
}
