package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"roost/config"
	"roost/internal/excerpt"
	"roost/internal/invalid"
	"roost/store"
)

// ToolSearch is offered in place of tools on demand, and of remote tools that are too many or too large.
const ToolSearch config.ToolName = "tool_search"

const (
	maxToolMatches = 5
	maxFound       = 20
	serverPrefix   = "mcp:"
)

// ServerGroup is the group of one MCP server's tools.
func ServerGroup(server config.MCPServerName) config.ToolPattern {
	return config.ToolPattern(serverPrefix + server)
}

// family is a remote tool's server, or a built-in one's own name.
func (t Tool) family() string {
	for _, group := range t.Groups {
		if server, ok := strings.CutPrefix(string(group), serverPrefix); ok {
			return server
		}
	}
	return string(t.Name)
}

type toolSearchArgs struct {
	Query string `json:"query"`
}

// toolSearchSchema is written out because the tool is made anew for each step, and deriving it would slow every turn.
const toolSearchSchema = `{"type":"object","properties":{"query":{"type":"string","description":"English keywords, or a tool's name"}},"required":["query"]}`

// toolSearch changes only what the model is shown, so guests have it too.
func (s Set) toolSearch() *Tool {
	var families []string
	last := ""
	for _, tool := range s.searchable {
		if family := tool.family(); family != last && Denial(s.caller, *tool) == "" {
			families = append(families, family)
			last = family
		}
	}
	description := "Find more tools, then call them by name. Search before you say that you cannot do something. " +
		"There are tools for: " + excerpt.Marked(strings.Join(families, ", "), s.caller.PageSize/4)
	schema := func() json.RawMessage { return json.RawMessage(toolSearchSchema) }
	tool := &Tool{Name: ToolSearch, Description: description, Schema: schema}
	tool.Run = func(ctx context.Context, c *Caller, arguments string) (Result, error) {
		return Define(*tool, s.searchTools).Run(ctx, c, arguments)
	}
	return tool
}

// found lists the tools that the session's searches brought in, or the latest that fit.
func (s Set) found() (tools []*Tool) {
	room := s.caller.PageSize
	for _, name := range slices.Backward(s.caller.Session.Found) {
		if tool := pick(name, s.searchable); tool != nil && tool.size() <= room && Denial(s.caller, *tool) == "" {
			tools = append(tools, tool)
			room -= tool.size()
		}
	}
	// In a fixed order, finding a tool again does not spoil the provider's cache.
	slices.SortFunc(tools, func(a, b *Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools
}

func (s Set) searchTools(_ context.Context, c *Caller, args toolSearchArgs) (Result, error) {
	if strings.TrimSpace(args.Query) == "" {
		return Result{}, invalid.Errorf("the query is empty: say in a few words what the tool should do")
	}
	var (
		entries []string
		names   []config.ToolName
		room    = c.PageSize / 2 // the tools are also offered from now on
	)
	for _, tool := range rank(s.allowed(s.searchable), args.Query, describeTool) {
		room -= tool.size()
		if len(names) == maxToolMatches || room < 0 && len(names) > 0 {
			break
		}
		names = append(names, tool.Name)
		entries = append(entries, fmt.Sprintf("%s: %s\nArguments: %s", tool.Name, tool.Description, tool.Schema()))
	}
	if len(names) == 0 {
		return Textf("No tool matches. Try other words."), nil
	}
	text := s.Page("Call these by name:\n\n" + strings.Join(entries, "\n\n"))
	slices.Reverse(names) // the best is the last to be dropped
	return Result{Commit: func(tx *store.Tx) (Result, error) {
		return Result{Text: text}, tx.EditSession(c.Item.Session, func(session *store.Session) {
			found := slices.DeleteFunc(session.Found, func(name config.ToolName) bool { return slices.Contains(names, name) })
			found = append(found, names...)
			session.Found = found[max(0, len(found)-maxFound):]
		})
	}}, nil
}

func describeTool(tool *Tool) (name, description string) {
	return string(tool.Name), tool.family() + " " + tool.Description
}
