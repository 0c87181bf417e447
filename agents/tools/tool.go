// Package tools is what models can do, and the policy on who may do it.
// A tool is one file: a struct for its arguments and a function.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"roost/agents/tools/coerce"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Effect is what a tool changes. It decides who may call it and how a call survives a crash.
type Effect int

const (
	// None is for tools that guests may use. Their calls run in parallel, and again after a crash.
	None Effect = iota
	// Stored tools change only the store, in Result.Commit, and so exactly once.
	Stored
	// External tools change the world. A call that was cut short is never repeated.
	External
)

// The groups that policies can name.
const (
	GroupFS         config.ToolPattern = "group:fs"
	GroupRuntime    config.ToolPattern = "group:runtime"
	GroupWeb        config.ToolPattern = "group:web"
	GroupMemory     config.ToolPattern = "group:memory"
	GroupSessions   config.ToolPattern = "group:sessions"
	GroupAutomation config.ToolPattern = "group:automation"
	GroupMessaging  config.ToolPattern = "group:messaging"
	GroupMedia      config.ToolPattern = "group:media"
	GroupMCP        config.ToolPattern = "group:mcp"
)

// Tool is one thing that a model can call.
type Tool struct {
	Name        config.ToolName
	Description string
	Groups      []config.ToolPattern
	Effect      Effect
	// Literal names the optional arguments in which "none", "0" or an empty list can be meant. In the others they count as left out.
	Literal []string
	// OnDemand keeps a built-in tool out of requests until tool_search has found it.
	OnDemand bool
	// Unavailable, if set, gives a reason other than policy for withholding the tool, or "".
	Unavailable func(*Caller) string
	// Withheld, if set, names the arguments that a caller is not told of. Run must still refuse them.
	Withheld func(*Caller) []string
	// Guide, if set, adds to the system prompt while the tool is offered. It must not vary from turn to turn.
	Guide func(*Caller) (string, error)
	// Recall is Guide for text that may be exposed, which its result then says.
	Recall func(*Caller) (Result, error)
	// Flow, if set, says what a call with these arguments would carry out and bring in. See FlowOf.
	Flow func(caller *Caller, arguments string) Flow

	Schema func() json.RawMessage
	// Run gets the arguments that Accept returned. Its error is shown to the model, so it says what to do.
	Run func(ctx context.Context, caller *Caller, arguments string) (Result, error)

	// builtin tools are those of Define, to which a zero value means the same as none.
	builtin bool
	// schemaWithout is Schema less some arguments.
	schemaWithout func(arguments []string) json.RawMessage
}

// offeredTo is the tool as one caller is told of it.
func (t *Tool) offeredTo(c *Caller) *Tool {
	if t.Withheld == nil {
		return t
	}
	schema := t.schemaWithout(t.Withheld(c))
	narrowed := *t
	narrowed.Schema = func() json.RawMessage { return schema }
	return &narrowed
}

// Accept gives a model's arguments the types that the schema asks for, where they have one meaning, and drops mere fillers.
// Flow, Run and whoever approves the call must all get its result.
func (t Tool) Accept(arguments string) (string, error) {
	accepted, err := coerce.Arguments(arguments, t.Schema())
	if err != nil {
		return arguments, t.badArguments(err)
	}
	if t.builtin {
		accepted = coerce.WithoutFillers(accepted, t.Schema(), t.Literal)
	}
	return accepted, nil
}

func (t Tool) badArguments(err error) error {
	cause := strings.TrimPrefix(err.Error(), "validating root: ")
	return invalid.Errorf("bad arguments: %s. Call %s again with JSON that fits %s", cause, t.Name, t.Schema())
}

// Result is a call's outcome: Text, with the fields that go with it, or else one of the others.
type Result struct {
	Text string
	// Images go with Text, and are shown to the model. They name files in the caller's folders, which Text should name too.
	Images []store.Image
	// Replied goes with Text, and reports that the call has put a file or a reaction in the turn's own chat.
	Replied bool
	// Provenance goes with Text, for what the tool's Flow cannot know before the call.
	Provenance store.Provenance
	// Refusal is for Commit, whose errors are the store's, to tell the model what was wrong.
	Refusal string
	// NeedsApproval, the reason why, has the call made again once an owner agrees.
	NeedsApproval string
	// Commit gives the result within the transaction that records it. It may run more than once.
	Commit func(*store.Tx) (Result, error)
	// Wait, returned by Commit, parks the turn until the ticket is answered.
	Wait store.Wait
}

// Textf is a plain result.
func Textf(format string, args ...any) Result { return Result{Text: fmt.Sprintf(format, args...)} }

// Define completes a tool from a function. The schema comes from the fields of Args:
// those without omitempty are required, and `jsonschema` tags describe them.
func Define[Args any](tool Tool, run func(context.Context, *Caller, Args) (Result, error)) Tool {
	schema := sync.OnceValue(func() *jsonschema.Schema { return must(jsonschema.For[Args](nil)) })
	resolved := sync.OnceValue(func() *jsonschema.Resolved { return must(schema().Resolve(nil)) })
	tool.Schema = sync.OnceValue(func() json.RawMessage { return advertised(schema(), nil) })
	tool.builtin = true
	if tool.Withheld != nil {
		tool.schemaWithout = narrower(schema)
	}
	tool.Run = func(ctx context.Context, caller *Caller, arguments string) (Result, error) {
		args, err := decode[Args](arguments, resolved())
		if err != nil {
			return Result{}, tool.offeredTo(caller).badArguments(err)
		}
		return run(ctx, caller, args)
	}
	return tool
}

// narrower returns a function that leaves arguments out of a schema. It makes each variant once.
func narrower(full func() *jsonschema.Schema) func(arguments []string) json.RawMessage {
	var variants sync.Map
	return func(arguments []string) json.RawMessage {
		key := strings.Join(arguments, " ")
		if variant, made := variants.Load(key); made {
			return variant.(json.RawMessage)
		}
		variant := advertised(full(), arguments)
		variants.Store(key, variant)
		return variant
	}
}

// decode reads a model's arguments, if they fit the schema.
func decode[Args any](arguments string, schema *jsonschema.Resolved) (Args, error) {
	var args Args
	var fields map[string]any
	if err := json.Unmarshal([]byte(arguments), &fields); err != nil {
		return args, err
	}
	maps.DeleteFunc(fields, func(_ string, v any) bool { return v == nil }) // models write null for "not given"
	if _, isArgument := schema.Schema().Properties["type"]; !isArgument && (fields["type"] == "object" || fields["type"] == "string") {
		delete(fields, "type") // small models copy it from the schema
	}
	if query, misnamed := misnamedQuery(fields, schema.Schema()); misnamed {
		return decode[Args](string(must(json.Marshal(map[string]string{"query": query}))), schema)
	}
	// The validator reports only one fault, and a model that has misnamed an argument needs to hear the right name.
	for _, name := range schema.Schema().Required {
		if _, given := fields[name]; !given {
			return args, fmt.Errorf("%q is missing", name)
		}
	}
	if err := schema.Validate(fields); err != nil {
		return args, err
	}
	err := json.Unmarshal([]byte(arguments), &args)
	return args, err
}

// misnamedQuery finds the words of a search that takes nothing else. Small models call them "text", as other tools do.
func misnamedQuery(fields map[string]any, schema *jsonschema.Schema) (query string, misnamed bool) {
	if len(schema.Properties) != 1 || schema.Properties["query"] == nil || fields["query"] != nil {
		return "", false
	}
	query, misnamed = fields["text"].(string)
	return query, misnamed
}

// must is for errors that only a mistake in an argument struct can cause.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Names lists the tools' names.
func Names(tools []Tool) []config.ToolName {
	names := make([]config.ToolName, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}
