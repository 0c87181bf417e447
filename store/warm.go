package store

import (
	"encoding/json"

	fastjson "github.com/segmentio/encoding/json"
)

// Warm has the JSON libraries build their coders for what a turn writes and reads. That takes
// milliseconds, which a starting gateway can spend on another core while it connects.
func Warm() {
	for _, record := range []any{new(Item), new(Receipt), new(Session), new(Message), new(Usage), new(Spending), new(Reply), new(Run)} {
		data, _ := json.Marshal(record)
		_ = fastjson.Unmarshal(data, record)
	}
}
