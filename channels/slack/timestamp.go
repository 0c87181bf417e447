package slack

import (
	"cmp"
	"fmt"
	"time"
)

// timestamp is Slack's "ts": seconds and microseconds, which also name a message in its chat.
type timestamp string

func timestampOf(t time.Time) timestamp {
	return timestamp(fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000))
}

// time is the start of 1970 for a timestamp that is empty or malformed.
func (ts timestamp) time() time.Time {
	sinceEpoch, _ := time.ParseDuration(string(ts) + "s") // exact, where a float would round
	return time.UnixMicro(sinceEpoch.Microseconds())
}

func (ts timestamp) valid() bool { return ts.time().UnixMicro() > 0 }

func (ts timestamp) compare(other timestamp) int {
	if ts.usual() && other.usual() {
		return cmp.Compare(ts, other)
	}
	return ts.time().Compare(other.time())
}

// usual timestamps sort as text, which spares parsing every chat's mark for each message.
func (ts timestamp) usual() bool { return len(ts) == len("1700000000.000100") && ts[10] == '.' }

func (ts timestamp) after(other timestamp) bool { return ts.compare(other) > 0 }

func (ts timestamp) justBefore() timestamp { return timestampOf(ts.time().Add(-time.Microsecond)) }

func later(a, b timestamp) timestamp {
	if b.after(a) {
		return b
	}
	return a
}

func ago(d time.Duration) timestamp { return timestampOf(time.Now().Add(-d)) }
