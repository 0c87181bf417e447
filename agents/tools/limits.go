package tools

import (
	"slices"
	"strings"

	"roost/config"
)

// ability is something that people ask an assistant for, and the tool that it takes.
type ability struct {
	tool   config.ToolName
	phrase string
}

func abilities() []ability {
	return []ability{
		{readName, "open files"},
		{"write", "create files"},
		{"exec", "run commands"},
		{"web_fetch", "read web pages"},
		{"web_search", "search the web"},
		{"memory_save", "save memories"},
		{"cron", "set reminders"},
		{"message", "send files or pass on messages"},
	}
}

// Limits tells the model what it cannot do for the caller and why, so that it says so and does not pretend.
// It quotes no list and nobody's own rules, since guests and whole groups read the answers.
func (s Set) Limits() string {
	var reasons []string
	phrases := map[string][]string{}
	for _, ability := range abilities() {
		tool, exists := named(ability.tool, s.builtin)
		if !exists || pick(ability.tool, s.Offered) != nil {
			continue
		}
		reason := s.reasonAgainst(tool)
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
		phrases[reason] = append(phrases[reason], ability.phrase)
	}
	if len(reasons) == 0 {
		return ""
	}
	for i, reason := range reasons {
		reasons[i] = strings.Join(phrases[reason], ", ") + " (" + reason + ")"
	}
	lead := "You cannot: "
	if len(s.remote) > 0 { // a server may do what a built-in tool would
		lead = "Unless another of your tools does it, you cannot: "
	}
	return lead + strings.Join(reasons, "; ") + ". If asked, say so."
}

func (s Set) reasonAgainst(tool Tool) string {
	c := s.caller
	r := rulesFor(c.Config, &c.Item)
	switch {
	case r.profileDenial(tool) != "" || r.listDenial(tool) != "":
		return "not enabled here"
	case r.denial(tool) != "":
		return "not for guests"
	default:
		return Denial(c, tool)
	}
}
