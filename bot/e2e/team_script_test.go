package e2e

import (
	"regexp"
	"strings"

	"roost/agents/model/modeltest"
	"roost/agents/teams"
)

const researchers = `
agents:
  default: main
  defaults: {model: local/echo}
  entries:
    main:
      subagents: {allowAgents: [finder, critic]}
      team: {enabled: true, rules: TEAM-RULES, limits: {rounds: 3}}
    finder: {prompt: I-AM-FINDER}
    critic: {}
    outsider: {}`

// act is a call of the team tool.
func act(action string, pairs ...any) string { return call("team", append(pairs, "action", action)...) }

func orders(lines ...string) modeltest.Reply {
	return obey(modeltest.Request{Messages: []modeltest.Message{{Role: "user", Content: strings.Join(lines, "")}}})
}

func says(text string) modeltest.Reply { return modeltest.Reply{Text: text} }

func memberOf(r modeltest.Request) string {
	if found := regexp.MustCompile(`You are the member ([\w-]+)`).FindStringSubmatch(r.System); found != nil {
		return found[1]
	}
	return "lead"
}

// cast scripts a team. Each part gets the latest message, with "done:" in front if that is a tool's result.
func (w *world) cast(parts map[string]func(cue string) modeltest.Reply) {
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		cue := r.Last().Content
		if r.Last().Role == "tool" {
			cue = "done:" + cue
		}
		if part := parts[memberOf(r)]; part != nil {
			return part(cue)
		}
		return parts["*"](cue)
	})
}

func form(members ...map[string]any) string {
	return act("form", "text", "THE-GOAL", "reason", "it is contested", "members", members, "talk", []string{"all"})
}

func agent(id string) map[string]any { return map[string]any{"agentId": id} }

func (w *world) onlyTeam() teams.TeamInfo {
	w.Helper()
	return roostJSON[teams.TeamInfo](w, "team", "status", string(roostJSON[[]teams.TeamInfo](w, "team", "list")[0].Name))
}

// crewLog is all the mail and events of the team called crew.
func (w *world) crewLog() string { return w.roost("team", "logs", "crew") }

// launch runs a template to its end, and returns the team.
func (w *world) launch(template string) teams.TeamInfo {
	w.Helper()
	return roostJSON[teams.TeamInfo](w, "team", "launch", w.write("crew.yaml", template), "--name", "crew", "--goal", "THE-GOAL", "--wait")
}

const trio = `{talk: [all], roles: {a: {prompt: A}, b: {prompt: B}, c: {prompt: C}}, tasks: [{owner: a, subject: first}]}`

// onCue is a part that answers the first of its markers that the latest message holds, and otherwise waits.
func onCue(pairs ...any) func(string) modeltest.Reply {
	return func(cue string) modeltest.Reply {
		for i := 0; i < len(pairs); i += 2 {
			if strings.Contains(cue, pairs[i].(string)) {
				return pairs[i+1].(modeltest.Reply)
			}
		}
		return says("waiting")
	}
}

func asks(whom string) modeltest.Reply {
	return orders(act("send", "to", whom, "text", "Well?", "wait", true))
}
