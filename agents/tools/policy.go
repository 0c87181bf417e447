package tools

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"roost/config"
	"roost/store"
)

// TeamTool is how a member works with its team.
const TeamTool config.ToolName = "team"

// AskTool is how a sub-agent asks the person.
const AskTool config.ToolName = "ask_person"

// Denial names the rule that keeps a tool from a caller, or is "" if none does.
func Denial(c *Caller, tool Tool) string {
	if rule := denialForAuthors(c.Config, &c.Item, tool, rules.denial); rule != "" {
		return rule
	}
	// A teammate keeps the means to take part, whatever the filter on sub-agents.
	if c.Item.Spec != nil || c.Team != nil && !c.Leads() && tool.Name != TeamTool {
		if verdict := filterOut(tool, c.Config.Tools.Subagents.Tools); verdict != "" {
			return "tools.subagents.tools." + verdict
		}
	}
	if c.Team != nil && c.Team.State != store.Active {
		return "the team has stopped"
	}
	// A child would not be behind the gate.
	if c.Member.Gate != store.GateOpen && tool.Name != TeamTool && (tool.Effect != None || tool.in(GroupSessions)) {
		return "your plan has not been approved yet"
	}
	if tool.Unavailable != nil {
		return tool.Unavailable(c)
	}
	return ""
}

// NeedsApproval reports whether the config has an owner agree to every call of a tool.
func NeedsApproval(c *Caller, tool Tool) bool {
	_, global := tool.match(c.Config.Tools.RequireApproval)
	_, own := tool.match(c.Agent().Tools.RequireApproval)
	return global || own
}

// Granted reports whether the config lets a tool carry data out of an exposed conversation.
func Granted(c *Caller, tool Tool) bool {
	_, granted := tool.match(slices.Concat(c.Config.Tools.Grants.Tools, c.Agent().Tools.Grants.Tools))
	return granted
}

func (t Tool) in(group config.ToolPattern) bool { return slices.Contains(t.Groups, group) }

// Matches reports whether a pattern covers the tool.
func (t Tool) Matches(pattern config.ToolPattern) bool { return t.inAny([]config.ToolPattern{pattern}) }

func (t Tool) inAny(lists ...[]config.ToolPattern) bool {
	return slices.ContainsFunc(lists, func(patterns []config.ToolPattern) bool {
		_, matches := t.match(patterns)
		return matches
	})
}

// match finds the first pattern that covers the tool. Case does not matter.
func (t Tool) match(patterns []config.ToolPattern) (config.ToolPattern, bool) {
	for _, pattern := range patterns {
		lower := strings.ToLower(string(pattern))
		if byName, _ := path.Match(lower, strings.ToLower(string(t.Name))); byName || t.in(config.ToolPattern(lower)) {
			return pattern, true
		}
	}
	return "", false
}

// Misspelt yields the patterns of a policy that match no tool but are close to one that would.
// Other unknown names are harmless: they may be an MCP server's, or another product's.
func Misspelt(policy config.ToolPolicy, tools []Tool) iter.Seq2[config.ToolPattern, config.ToolPattern] {
	patterns := slices.Concat(policy.Allow, policy.AlsoAllow, policy.Deny, policy.RequireApproval, policy.Grants.Tools)
	for _, filter := range policy.Roles {
		patterns = slices.Concat(patterns, filter.Allow, filter.AlsoAllow, filter.Deny)
	}
	known := []config.ToolPattern{GroupMCP}
	for _, tool := range tools {
		known = append(append(known, config.ToolPattern(tool.Name)), tool.Groups...)
	}
	return func(yield func(config.ToolPattern, config.ToolPattern) bool) {
		for _, pattern := range patterns {
			lower := strings.ToLower(string(pattern))
			if slices.Contains(known, config.ToolPattern(lower)) || strings.Contains(lower, "*") {
				continue
			}
			near := func(name config.ToolPattern) bool {
				bare := strings.TrimPrefix(string(name), "group:")
				return levenshtein.ComputeDistance(strings.TrimPrefix(lower, "group:"), bare) <= min(2, len(bare)/2)
			}
			if i := slices.IndexFunc(known, near); i >= 0 && !yield(pattern, known[i]) {
				return
			}
		}
	}
}
