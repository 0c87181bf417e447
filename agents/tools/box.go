package tools

import (
	"context"
	"fmt"
	"slices"

	"roost/config"
)

// Box is all the tools that exist.
type Box struct {
	Builtin []Tool
	// Remote, if set, lists the tools of an agent's MCP servers in a stable order,
	// under names that are unique and differ from the built-in ones.
	Remote func(context.Context, *Caller) []Tool
}

// All lists the tools of a caller's agent, allowed or not.
func (b Box) All(ctx context.Context, c *Caller) []Tool {
	if b.Remote == nil {
		return b.Builtin
	}
	return slices.Concat(b.Builtin, b.Remote(ctx, c))
}

// Set is the tools as one caller has them.
type Set struct {
	// Offered are the ones that the model is told of.
	Offered []Tool
	caller  *Caller
	all     []Tool
}

// For applies the policy.
func (b Box) For(ctx context.Context, c *Caller) Set {
	set := Set{caller: c, all: b.All(ctx, c)}
	for _, tool := range set.all {
		if Denial(c, tool) == "" {
			set.Offered = append(set.Offered, tool)
		}
	}
	return set
}

// Find returns a tool that the caller may use, or an error for the model.
func (s Set) Find(name config.ToolName) (Tool, error) {
	i := slices.IndexFunc(s.all, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		names := make([]config.ToolName, len(s.Offered))
		for i, tool := range s.Offered {
			names[i] = tool.Name
		}
		return Tool{}, fmt.Errorf("unknown tool %q; %s", name, config.Suggest(name, names))
	}
	if rule := Denial(s.caller, s.all[i]); rule != "" {
		return Tool{}, fmt.Errorf("%s is not allowed: %s. Do without it, or tell the person", name, rule)
	}
	return s.all[i], nil
}
