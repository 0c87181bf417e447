package tools

import (
	"encoding/json"

	"roost/agents/workspace"
	"roost/store"
)

// Flow is where one call takes data, and where it gets text from. Package exposure acts on it.
// The zero value is for a call that stays within its conversation.
type Flow struct {
	// Target is set if the call can carry data out, wherever its arguments point.
	Target store.Target
	// Addresses are those that the call would request. They carry data out only if the model made them up.
	Addresses []string
	// Brings says whether the call's result, or its error, is outside text.
	Brings Source
	// Reads and Writes are the real paths of the files, or whole folders, whose text the call may show or change.
	Reads, Writes []string
}

// Source is where the text of a result comes from.
type Source int

const (
	// Inside text is the gateway's own, or comes from the files in Flow.Reads.
	Inside Source = iota
	// Service text is a page or a service's answer. It is outside text, and vouches for its links.
	Service
	// Command text is outside text that the model can shape at will, so it vouches for nothing.
	Command
)

// FlowOf makes a Tool.Flow from a function of the arguments that Define gives the tool.
// Arguments that cannot be read have no flow, since the tool refuses them.
func FlowOf[Args any](flow func(*Caller, Args) Flow) func(*Caller, string) Flow {
	return func(c *Caller, arguments string) Flow {
		var args Args
		if json.Unmarshal([]byte(arguments), &args) != nil {
			return Flow{}
		}
		return flow(c, args)
	}
}

// CommandFlow is the flow of any command in a caller's sandbox.
func CommandFlow(c *Caller) Flow {
	var flow Flow
	for _, folder := range c.Folders.All() {
		flow.Reads = append(flow.Reads, folder.Path)
		if folder.Access == workspace.Writable {
			flow.Writes = append(flow.Writes, folder.Path)
		}
	}
	settings := c.Agent().Tools.Exec
	flow.Reads = append(append(flow.Reads, settings.ReadPaths...), settings.WritePaths...)
	flow.Writes = append(flow.Writes, settings.WritePaths...)
	if settings.Network {
		flow.Target = store.Target{Tool: "exec"}
		flow.Brings = Command
	}
	return flow
}
