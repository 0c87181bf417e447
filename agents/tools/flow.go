package tools

import (
	"encoding/json"
	"net/url"
	"strings"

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
	// Mentions are addresses in words that the call gives to a service, which may request them. They are judged
	// as Addresses are, but the call never vouches for them.
	Mentions []string
	// Recipients are the pages into which the call types. Their sites get the model's words, whoever vouches for them.
	Recipients []*url.URL
	// SignedIn are the pages at which the call may act with the requester's sign-in.
	SignedIn []*url.URL
	// Subject tells someone who is asked about the call what its arguments refer to, if they do not show that.
	Subject string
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
	// Malleable text is outside text that the model can shape at will, as a command's is, so it vouches for nothing.
	Malleable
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
		flow.Brings = Malleable
	}
	return flow
}

// readFlow is the flow of a call that shows a file, or what is in the folders of one name.
func readFlow(c *Caller, path string) Flow {
	file, err := c.Folders.Locate(path)
	if err != nil {
		return Flow{}
	}
	flow := Flow{Reads: []string{file.Path()}}
	if !file.IsRegular() {
		for _, namesake := range c.Folders.Matches(path) {
			flow.Reads = append(flow.Reads, namesake.Path())
		}
	}
	if workspace.IsAttachment(file.Name) { // one from store format 1 has no mark
		flow.Brings = Malleable
	}
	return flow
}

// Copy copies a file or a folder. The copy is marked if the caller is exposed, or if the original may hold outside text.
func (c *Caller) Copy(from, to workspace.File) error {
	outside, err := c.IsOutside(from)
	if err != nil {
		return err
	}
	if outside || c.Exposed {
		if err := c.markOutside(to); err != nil {
			return err
		}
	}
	return from.CopyTo(to)
}

func (c *Caller) markOutside(file workspace.File) error {
	return c.Store.Update(func(tx *store.Tx) error { return tx.MarkOutside(c.Config.Home, file.Path()) })
}

// Paging returns a Set whose Page marks the files that it writes, if they hold outside text.
func (s Set) Paging(text store.Provenance) Set {
	s.pagesOutside = text.Exposed
	return s
}

func (s Set) markPage(file workspace.File) error {
	if !s.pagesOutside && !s.caller.Exposed {
		return nil
	}
	return s.caller.markOutside(file)
}

// StringsIn lists the strings in a call's arguments, at any depth.
func StringsIn(arguments string) []string {
	var texts []string
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber() // so that no number is too large to be passed over
	for {
		token, err := decoder.Token()
		if err != nil {
			return texts
		}
		if text, ok := token.(string); ok {
			texts = append(texts, text)
		}
	}
}
