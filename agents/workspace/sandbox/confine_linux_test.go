//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"encoding/json"
	"testing"
	"testing/iotest"
)

func TestAJobLeavesNoByteUnread(t *testing.T) {
	var socket bytes.Buffer
	if err := (job{Command: Command{Script: "true"}}).sendTo(&socket); err != nil {
		t.Fatal(err)
	}
	var received job
	// One byte at a time stands for a job that ends exactly where the decoder's buffer does.
	err := json.NewDecoder(iotest.OneByteReader(&socket)).Decode(&received)
	if err != nil || received.Script != "true" || socket.Len() > 0 {
		t.Errorf("got %q and %v, with %q unread", received.Script, err, &socket)
	}
}
