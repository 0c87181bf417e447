package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"roost/config"
	"roost/store"
)

// rules are what the config says of one requester's tools with one agent.
type rules struct {
	agent    config.AgentID
	who      config.Standing
	global   *config.ToolPolicy
	own      config.ToolPolicy
	personal config.RolePolicy
	// webhook keeps what the guest role is granted for people from the strangers who write to a webhook.
	webhook bool
}

func rulesOf(c *config.Config, agent config.AgentID, who config.Standing) rules {
	return rules{agent: agent, who: who, global: &c.Tools.ToolPolicy, own: c.Agents.Entries[agent].Tools.ToolPolicy, personal: c.OwnRules(agent, who)}
}

func rulesFor(c *config.Config, item *store.Item) rules {
	r := rulesOf(c, item.Agent, item.From.Standing(c))
	r.webhook = item.From.IsWebhook()
	return r
}

// denialForAuthors is the first denial that judge finds in the rules of an item's requester,
// or else in those of its coauthors, who are taken to have the same role.
func denialForAuthors(c *config.Config, item *store.Item, tool Tool, judge func(rules, Tool) string) string {
	if rule := judge(rulesFor(c, item), tool); rule != "" {
		return rule
	}
	for _, coauthor := range item.From.Coauthors {
		who := store.Requester{Sender: coauthor, Role: item.From.Role}
		if rule := judge(rulesOf(c, item.Agent, who.Standing(c)), tool); rule != "" {
			return rule
		}
	}
	return ""
}

// ProgramDenial names the rule of a person's own that keeps an outside command from working for them, or is "" if none does.
// Such a command brings its own tools, so it is taken to run commands and to use the web.
func ProgramDenial(c *Caller) string {
	exec := Tool{Name: "exec", Groups: []config.ToolPattern{GroupRuntime}}
	fetch := Tool{Name: "web_fetch", Groups: []config.ToolPattern{GroupWeb}}
	return cmp.Or(denialForAuthors(c.Config, &c.Item, exec, rules.personalDenial), denialForAuthors(c.Config, &c.Item, fetch, rules.personalDenial))
}

// RuleAgainst names the rule of the config that keeps a tool from someone, or is "" if none does.
// Unlike Denial, it knows nothing of the work in hand.
func RuleAgainst(c *config.Config, agent config.AgentID, who config.Standing, tool Tool) string {
	return rulesOf(c, agent, who).denial(tool)
}

func (r rules) ownKey() string { return "agents.entries." + string(r.agent) + ".tools" }

func (r rules) denial(tool Tool) string {
	if rule := r.profileDenial(tool); rule != "" {
		return rule
	}
	if rule := r.listDenial(tool); rule != "" {
		return rule
	}
	if r.who.Role < config.Member {
		return r.guestDenial(tool)
	}
	return ""
}

func (r rules) profileDenial(tool Tool) string {
	profile := cmp.Or(r.own.Profile, r.global.Profile)
	if inProfile(profile, tool) || tool.inAny(r.global.AlsoAllow, r.own.AlsoAllow, r.personal.AlsoAllow) {
		return ""
	}
	// An owner gets what members get. The guest role's grants do not count, or strangers would have more than members.
	for role := config.Member; role <= r.who.Role; role++ {
		if tool.inAny(r.global.Roles[role].AlsoAllow, r.own.Roles[role].AlsoAllow) {
			return ""
		}
	}
	if r.own.Profile == "" {
		return fmt.Sprintf("tools.profile is %s", profile)
	}
	return fmt.Sprintf("%s.profile is %s", r.ownKey(), profile)
}

// listDenial applies the allow and deny lists. An alsoAllow adds to the allow beside it, and a person's also to their role's.
func (r rules) listDenial(tool Tool) string {
	role := r.who.Role
	globalRole, ownRole := r.global.Roles[role], r.own.Roles[role]
	if verdict := filterOut(tool, r.global.ToolFilter, r.global.AlsoAllow, implied(r.global.ToolFilter)); verdict != "" {
		return "tools." + verdict
	}
	if verdict := filterOut(tool, r.own.ToolFilter, r.own.AlsoAllow, implied(r.own.ToolFilter)); verdict != "" {
		return r.ownKey() + "." + verdict
	}
	if verdict := filterOut(tool, globalRole.ToolFilter, globalRole.AlsoAllow, r.personal.AlsoAllow); verdict != "" {
		return fmt.Sprintf("tools.roles.%s.%s", role, verdict)
	}
	if verdict := filterOut(tool, ownRole.ToolFilter, ownRole.AlsoAllow, r.personal.AlsoAllow); verdict != "" {
		return fmt.Sprintf("%s.roles.%s.%s", r.ownKey(), role, verdict)
	}
	return r.personalDenial(tool)
}

func (r rules) personalDenial(tool Tool) string {
	if verdict := filterOut(tool, r.personal.ToolFilter, r.personal.AlsoAllow); verdict != "" {
		return fmt.Sprintf("people.%s.tools.%s", r.who.Person, verdict)
	}
	return ""
}

// implied is what an agent's allow list need not name, if it allows any tool. The agent can ask people by answering them,
// so AskTool gives its sub-agents no more than it has.
func implied(filter config.ToolFilter) []config.ToolPattern {
	if len(filter.Allow) == 0 {
		return nil
	}
	return []config.ToolPattern{config.ToolPattern(AskTool)}
}

// filterOut says which of a filter's lists keeps a tool out, or is "" if neither does.
func filterOut(tool Tool, filter config.ToolFilter, alsoAllow ...[]config.ToolPattern) string {
	if pattern, denied := tool.match(filter.Deny); denied {
		return "deny lists " + string(pattern)
	}
	if filter.Allow != nil && !tool.inAny(filter.Allow) && !tool.inAny(alsoAllow...) {
		return "allow does not list it"
	}
	return ""
}

func (r rules) guestDenial(tool Tool) string {
	if tool.Effect == None && !tool.in(GroupMCP) || tool.inAny(r.personal.AlsoAllow) {
		return ""
	}
	granted := slices.Concat(r.global.Roles[config.Guest].AlsoAllow, r.own.Roles[config.Guest].AlsoAllow)
	switch {
	case tool.Effect == None && !tool.inAny(granted):
		return "guests get only the MCP tools that tools.roles.guest.alsoAllow lists"
	case tool.Effect != None && r.webhook:
		return "webhooks, like guests, get no tool with side effects"
	case tool.Effect != None && !tool.inAny(slices.DeleteFunc(granted, isOpenEnded)):
		return "guests get no tool with side effects, unless an alsoAllow names it"
	default:
		return ""
	}
}

// isOpenEnded reports a pattern that also covers tools which a server or a release may add later.
func isOpenEnded(pattern config.ToolPattern) bool {
	lower := strings.ToLower(string(pattern))
	return strings.ContainsAny(lower, "*?[") || strings.HasPrefix(lower, serverPrefix) || lower == string(GroupMCP)
}

func inProfile(profile config.Profile, tool Tool) bool {
	switch profile {
	case config.Minimal:
		return false
	case config.Messaging:
		return tool.in(GroupMemory) || tool.in(GroupMessaging)
	case config.Assistant:
		return !tool.in(GroupRuntime)
	default:
		return true
	}
}
