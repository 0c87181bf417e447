package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// shelf is an agent with many remote tools.
type shelf struct {
	testing.TB
	box    tools.Box
	caller *tools.Caller
}

func newShelf(t testing.TB, count, pageSize int, policy string) shelf {
	var remote []tools.Tool
	add := func(server config.MCPServerName, name, description string) {
		schema := json.RawMessage(`{"type":"object","properties":{"id":{"type":"string","description":"Which one to act on."}}}`)
		remote = append(remote, tools.Tool{
			Name: config.ToolName(name), Description: description, Schema: func() json.RawMessage { return schema },
			Groups: []config.ToolPattern{tools.GroupMCP, tools.ServerGroup(server)},
		})
	}
	add("tracker", "create_issue_comment", "Create a comment on an issue.")
	add("tracker", "create_issue", "Open a new ticket in a project.")
	add("tracker", "list_repositories", "Show what a person can see.")
	add("diary", "addCalendarEvent", "Schedule a meeting.")
	add("diary", "tianqi", "查询城市的天气预报")
	add("vault", "open_safe", "Reveal the jewels.")
	for i := len(remote); i < count; i++ {
		add("filler", fmt.Sprint("get_record_", i), fmt.Sprintf("Get a record of kind k%d, and list what is in it, or create it.", i))
	}
	home := config.HomeAt(t.TempDir())
	c, err := config.Parse(home, []byte("tools: {"+policy+"}"))
	if err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(filepath.Join(home.Dir, "roost.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	caller := tools.NewCaller(c, db, store.Item{Agent: "main", Session: "main/chat", From: store.Requester{Role: config.Member, Scopes: []store.Scope{"pat"}}})
	caller.PageSize = pageSize
	return shelf{t, tools.Box{Builtin: []tools.Tool{tools.Search()}, Remote: func(context.Context, *tools.Caller) []tools.Tool { return remote }}, caller}
}

func (s shelf) set() tools.Set { return s.box.For(s.Context(), s.caller) }

func (s shelf) offered() []config.ToolName { return s.set().Names() }

// search runs tool_search as a turn does.
func (s shelf) search(query string) string {
	s.Helper()
	tool, err := s.set().Find(tools.ToolSearch)
	if err != nil {
		s.Fatal(err)
	}
	result, err := tool.Run(s.Context(), s.caller, fmt.Sprintf(`{"query":%q}`, query))
	if commit := result.Commit; commit != nil {
		err = s.caller.Store.Update(func(tx *store.Tx) (err error) {
			if result, err = commit(tx); err == nil {
				s.caller.Session, err = tx.Session(s.caller.Item.Session)
			}
			return err
		})
	}
	if err != nil {
		return "Error: " + err.Error()
	}
	return result.Text
}

func TestToolSearchStandsInForTooManyTools(t *testing.T) {
	for _, c := range []struct {
		count, pageSize int
		policy          string
		offered         int
		searching       bool
	}{
		{count: 40, pageSize: 24 << 10, offered: 41},
		{count: 41, pageSize: 24 << 10, offered: 2, searching: true},
		{count: 6, pageSize: 1 << 10, offered: 2, searching: true},
		{count: 1000, pageSize: 24 << 10, policy: "deny: ['mcp:filler']", offered: 7},
		{count: 1000, pageSize: 24 << 10, policy: "allow: ['mcp:filler']", offered: 1, searching: true},
		{count: 1000, pageSize: 24 << 10, policy: "profile: minimal"},
	} {
		offered := newShelf(t, c.count, c.pageSize, c.policy).offered()
		if len(offered) != c.offered || slices.Contains(offered, tools.ToolSearch) != c.searching {
			t.Errorf("%+v: offered %v", c, offered)
		}
	}
}

func TestToolSearchPutsTheBestFirst(t *testing.T) {
	s := newShelf(t, 1000, 24<<10, "")
	for query, want := range map[string]config.ToolName{
		"create an issue": "create_issue", "commenting on issues": "create_issue_comment", "list my repository": "list_repositories",
		"calendar events": "addCalendarEvent", "schedule a meeting": "addCalendarEvent", "明天的天气": "tianqi",
		"GET_RECORD_99": "get_record_99", "record of kind k777": "get_record_777", "vault": "open_safe",
	} {
		text := s.search(query)
		if !strings.HasPrefix(text, "Call these by name:\n\n"+string(want)+": ") || !strings.Contains(text, `"properties"`) {
			t.Errorf("%q found %s", query, text)
		}
		if !slices.Contains(s.offered(), want) {
			t.Errorf("%s is not offered after it was found", want)
		}
	}
	for query, want := range map[string]string{"zebra": "No tool matches", "?!": "No tool matches", " ": "Error: the query is empty"} {
		if text := s.search(query); !strings.HasPrefix(text, want) {
			t.Errorf("%q found %s", query, text)
		}
	}
}

func TestFoundToolsStayWithinBounds(t *testing.T) {
	for _, pageSize := range []int{1 << 10, 24 << 10} {
		s := newShelf(t, 1000, pageSize, "")
		for i := 100; i < 130; i++ {
			name := config.ToolName(fmt.Sprint("get_record_", i))
			text, size := s.search(string(name)), 0
			for _, tool := range s.set().Offered[2:] {
				size += len(tool.Name) + len(tool.Description) + len(tool.Schema())
			}
			if max(len(text), size) > pageSize || len(s.caller.Session.Found) > 20 || !slices.Contains(s.offered(), name) {
				t.Fatalf("a result of %d bytes, and %d bytes of tools: %v", len(text), size, s.offered())
			}
		}
	}
}

func TestOnlyThePolicyDecidesWhatCanBeCalled(t *testing.T) {
	s := newShelf(t, 1000, 24<<10, "deny: ['mcp:vault']")
	s.caller.Session.Found = []config.ToolName{"open_safe", "gone"}
	set := s.set()
	if _, err := set.Find("get_record_999"); err != nil {
		t.Errorf("a tool that was never found: %v", err)
	}
	if _, err := set.Find("open_safe"); !strings.Contains(fmt.Sprint(err), "not allowed") {
		t.Errorf("a denied tool: %v", err)
	}
	if _, err := set.Find("gone"); !strings.Contains(fmt.Sprint(err), "tool_search") {
		t.Errorf("an unknown tool: %v", err)
	}
	if len(set.Offered) != 2 || !strings.HasSuffix(set.Offered[1].Description, "for: tracker, diary, filler") {
		t.Errorf("offered %v: %s", set.Names(), set.Offered[1].Description)
	}
	if text := s.search("open_safe jewels"); strings.Contains(text, "open_safe") {
		t.Errorf("a denied tool was found: %s", text)
	}
}

func BenchmarkBoxFor(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := newShelf(b, count, 24<<10, "")
			s.search(fmt.Sprint("get_record_", count-1))
			for b.Loop() {
				s.set()
			}
		})
	}
}

func BenchmarkToolSearch(b *testing.B) {
	s := newShelf(b, 1000, 24<<10, "")
	tool, _ := s.set().Find(tools.ToolSearch)
	for b.Loop() {
		if _, err := tool.Run(b.Context(), s.caller, `{"query":"create an issue"}`); err != nil {
			b.Fatal(err)
		}
	}
}
