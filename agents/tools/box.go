package tools

import (
	"context"
	"slices"

	"roost/agents/skills"
	"roost/config"
	"roost/internal/invalid"
)

// maxRemoteOffered is how many remote tools a model is shown at once. With more, it picks badly.
const maxRemoteOffered = 40

// Box is all the tools that exist.
type Box struct {
	Builtin []Tool
	// Remote, if set, lists the tools of an agent's MCP servers in a stable order,
	// under names that are unique and differ from the built-in ones.
	Remote func(context.Context, *Caller) []Tool
	// Skills, if set, finds the skills to tell the model of.
	Skills *skills.Cache
}

// All lists the tools of a caller's agent, allowed or not.
func (b Box) All(ctx context.Context, c *Caller) []Tool {
	return slices.Concat(b.Builtin, b.remote(ctx, c))
}

func (b Box) remote(ctx context.Context, c *Caller) []Tool {
	if b.Remote == nil {
		return nil
	}
	return b.Remote(ctx, c)
}

// Set is the tools as one caller has them. It points into its Box, whose tools all turns share and none may change.
type Set struct {
	// Offered are the ones that the model is told of.
	Offered []*Tool
	// SkillsGuide tells the model of its skills, in the system prompt.
	SkillsGuide string

	caller          *Caller
	builtin, remote []Tool
	// searchable are those that are offered only once tool_search has found them.
	searchable   []*Tool
	pagesOutside bool
}

// For applies the policy. Tools on demand, and remote ones that would crowd the request, give way to tool_search, and skills to skill_search.
func (b Box) For(ctx context.Context, c *Caller) Set {
	set := Set{caller: c, builtin: b.Builtin, remote: b.remote(ctx, c)}
	set.Offered = make([]*Tool, 0, len(b.Builtin))
	for i := range b.Builtin {
		switch tool := &b.Builtin[i]; {
		case Denial(c, *tool) != "":
		case tool.OnDemand:
			set.searchable = append(set.searchable, tool.offeredTo(c))
		default:
			set.Offered = append(set.Offered, tool.offeredTo(c))
		}
	}
	if remote, fits := set.allRemote(); fits {
		set.Offered = append(set.Offered, remote...)
	} else {
		set.searchable = slices.Grow(set.searchable, len(set.remote))
		for i := range set.remote {
			set.searchable = append(set.searchable, &set.remote[i])
		}
	}
	if len(set.searchable) > 0 {
		set.Offered = append(append(set.Offered, set.toolSearch()), set.found()...)
	}
	set.presentSkills(b.Skills)
	return set
}

// Names lists the offered tools' names.
func (s Set) Names() []config.ToolName {
	names := make([]config.ToolName, len(s.Offered))
	for i, tool := range s.Offered {
		names[i] = tool.Name
	}
	return names
}

func (s Set) allowed(tools []*Tool) []*Tool {
	allowed := make([]*Tool, 0, len(tools))
	for _, tool := range tools {
		if Denial(s.caller, *tool) == "" {
			allowed = append(allowed, tool.offeredTo(s.caller))
		}
	}
	return allowed
}

// allRemote lists the allowed remote tools, or gives up as soon as they are too much.
func (s Set) allRemote() (tools []*Tool, fits bool) {
	room := s.caller.PageSize
	for i := range s.remote {
		tool := &s.remote[i]
		if Denial(s.caller, *tool) != "" {
			continue
		}
		room -= tool.size()
		if room < 0 || len(tools) == maxRemoteOffered {
			return nil, false
		}
		tools = append(tools, tool)
	}
	return tools, true
}

// size is about how many bytes a tool adds to a request.
func (t Tool) size() int {
	const framing = 72
	return len(t.Name) + len(t.Description) + len(t.Schema()) + framing
}

// Find returns a tool that the caller may use, offered or not, or an error for the model.
func (s Set) Find(name config.ToolName) (Tool, error) {
	if tool := pick(name, s.Offered); tool != nil {
		return s.explainingMixUps(*tool), nil
	}
	tool, exists := named(name, s.builtin, s.remote)
	if !exists {
		return Tool{}, s.unknown(name)
	}
	if rule := Denial(s.caller, tool); rule != "" {
		return Tool{}, invalid.Errorf("%s is not allowed: %s. Do without it, or tell the person", name, rule)
	}
	return tool, nil
}

func (s Set) unknown(name config.ToolName) error {
	if slices.ContainsFunc(s.searchable, func(tool *Tool) bool { return !tool.OnDemand }) {
		return invalid.Errorf("unknown tool %q; find the right one with %s", name, ToolSearch)
	}
	return invalid.Errorf("unknown tool %q; %s", name, config.Suggest(name, s.Names()))
}

func named(name config.ToolName, lists ...[]Tool) (Tool, bool) {
	for _, tools := range lists {
		for i := range tools {
			if tools[i].Name == name {
				return tools[i], true
			}
		}
	}
	return Tool{}, false
}

// pick returns the tool with a name, or nil.
func pick(name config.ToolName, tools []*Tool) *Tool {
	for _, tool := range tools {
		if tool.Name == name {
			return tool
		}
	}
	return nil
}
