package e2e

import (
	"testing"
)

func TestAgentsAreShownAndAddedThroughARunningGateway(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: {primary: local/echo, fallbacks: [local/spare]}}}`).start()
	w.roost("agents", "add", "second")
	w.contains(w.roost("agents", "list"), "main", "second", "local/echo")
	w.contains(w.roost("agents", "show", "second", "--json"), "local/spare")
}
