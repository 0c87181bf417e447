package memory

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"roost/agents/tools"
	"roost/store"
)

const mostMemories, mostPassages, mostSkipped = 10, 4, 3

type searchArgs struct {
	Query string `json:"query"`
}

// search ranks memories and passages apart, so that a large manual cannot crowd out what a person said.
func search(ctx context.Context, c *tools.Caller, args searchArgs) (tools.Result, error) {
	skipped, err := refreshKnowledge(ctx, c)
	if err != nil {
		return tools.Result{}, err
	}
	var (
		memories []store.Memory
		passages []store.Passage
	)
	err = c.Store.View(func(tx *store.Tx) (err error) {
		agent, scopes := c.Item.Agent, c.Item.From.Readable()
		if strings.Trim(args.Query, " *") == "" { // how models ask for everything
			memories, err = tx.Memories(agent, scopes, mostMemories)
		} else if memories, err = tx.SearchMemories(agent, scopes, args.Query, mostMemories); err == nil {
			passages, err = tx.SearchKnowledge(agent, args.Query, mostPassages)
		}
		return err
	})

	var out strings.Builder
	zone := c.Config.ZoneOf(c.Item.From.Person()).Location()
	for _, m := range memories {
		// Indenting keeps a line of one memory from passing for another.
		fmt.Fprintf(&out, "%s %s: %s\n", label(m), m.Saved.In(zone).Format(time.DateOnly), strings.ReplaceAll(m.Text, "\n", "\n  "))
	}
	for _, p := range passages {
		fmt.Fprintf(&out, "\n[%s, offset %d]\n%s\n", filepath.Join(c.Folders.Definition.Path, knowledgeDir, p.Document), p.Offset, p.Text)
	}
	if out.Len() == 0 {
		out.WriteString("No matches. Try other words.\n")
	}
	if more := len(skipped) - mostSkipped; more > 0 {
		skipped = append(skipped[:mostSkipped], fmt.Sprintf("%d more", more))
	}
	if len(skipped) > 0 {
		fmt.Fprintf(&out, "\n[Not searched: %s]", strings.Join(skipped, "; "))
	}
	return tools.Result{Text: strings.TrimSpace(out.String())}, err
}
