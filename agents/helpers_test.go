package agents_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"roost/agents"
	"roost/agents/model/modeltest"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// tool is a tool without arguments.
func tool(name config.ToolName, effect tools.Effect, run func(*tools.Caller) tools.Result) tools.Tool {
	return tools.Define(tools.Tool{Name: name, Description: "For a test.", Effect: effect},
		func(ctx context.Context, c *tools.Caller, _ struct{}) (tools.Result, error) {
			result := run(c)
			return result, ctx.Err()
		})
}

// obey is a model that calls the tools named after "use " in the last message. Otherwise it repeats that message.
func obey(r modeltest.Request) modeltest.Reply {
	text := agents.Spoken(r.Last().Content)
	_, names, found := strings.Cut(text, "use ")
	if !found {
		return modeltest.Reply{Text: "re " + text}
	}
	var reply modeltest.Reply
	for name := range strings.FieldsSeq(names) {
		reply.Calls = append(reply.Calls, modeltest.Call{Name: name, Arguments: "{}"})
	}
	return reply
}

func sentBy(sender store.Sender) func(store.Item, bool) bool {
	return func(item store.Item, _ bool) bool { return item.From.Sender == sender }
}

func ifBegun(_ store.Item, begun bool) bool { return begun }

func expect(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}
