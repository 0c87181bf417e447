package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"roost/agents/model/modeltest"
	"roost/agents/teams"
	"roost/bot/admin"
	"roost/store"
)

func TestDeepResearchFromAChatMessage(t *testing.T) {
	w := newWorld(t, researchers).start()
	has := strings.Contains
	w.cast(map[string]func(string) modeltest.Reply{
		"lead": func(cue string) modeltest.Reply {
			switch {
			case has(cue, "research this"):
				return orders(form(agent("finder"), agent("critic"), map[string]any{"name": "analyst"}, map[string]any{"name": "reviewer"}),
					act("task", "text", "find", "to", "finder"), act("task", "text", "challenge", "to", "critic", "blockedBy", []int{1}),
					act("task", "text", "analyse", "to", "analyst", "blockedBy", []int{1, 2}), act("task", "text", "review", "to", "reviewer", "blockedBy", []int{3}))
			case has(cue, "APPROVED-TEXT"):
				return says("FINAL: it holds")
			}
			return says("NOT-YET")
		},
		"finder": func(cue string) modeltest.Reply {
			if has(cue, "question from critic") {
				return says("SOURCE-GIVEN")
			}
			return says("FACT")
		},
		"critic": func(cue string) modeltest.Reply {
			switch {
			case has(cue, "SOURCE-GIVEN"):
				return says("IT-STANDS")
			case has(cue, "FACT"):
				return orders(act("send", "to", "finder", "text", "Source?", "wait", true))
			}
			return says("waiting")
		},
		"analyst": func(cue string) modeltest.Reply {
			switch {
			case has(cue, "question from reviewer"):
				return orders(call("write", "path", w.teamFolder()+"/report.md", "content", "REPORT"))
			case has(cue, "done:"):
				return says("REWORKED")
			case has(cue, "FACT") && has(cue, "IT-STANDS"):
				return says("DRAFT")
			}
			return says("I lack my inputs")
		},
		"reviewer": func(cue string) modeltest.Reply {
			switch {
			case has(cue, "REWORKED"):
				return says("APPROVED-TEXT")
			case has(cue, "DRAFT"):
				return orders(act("send", "to", "analyst", "text", "Rework it.", "wait", true))
			}
			return says("waiting")
		},
	})
	answer := w.ask(ana, "research this")
	w.contains(answer, "FINAL: it holds", "files are kept")
	w.lacks(answer, "Unresolved", "stopped", w.home)

	team := w.onlyTeam()
	report, err := os.ReadFile(team.Folder + "/report.md")
	if _, shared := os.Stat(w.teamFolder()); team.State != store.Ended || team.Reason != "it is contested" || string(report) != "REPORT" || shared == nil {
		t.Errorf("team: %+v; report: %v", team, err)
	}
	if calls := len(w.model.Requests()); w.posts("") != 1 || calls != 14 || team.Usage.Calls != calls-1 {
		t.Errorf("%d posts, %d model calls, of which the team counted %d", w.posts(""), calls, team.Usage.Calls)
	}
	for _, r := range w.model.Requests() {
		if memberOf(r) != "lead" && has(r.Body, "research this") || has(r.System, "I-AM-FINDER") != (memberOf(r) == "finder") || !has(r.System, "TEAM-RULES") {
			t.Errorf("%s was sent %s", memberOf(r), r.Body)
		}
	}
	w.contains(w.roost("trace", fmt.Sprint(team.Run)), "└critic", "└reviewer")
	w.contains(w.roost("board", "show", string(team.Name)), "completed")
	w.contains(w.ask(ana, "/team"), "No team")
}

func (w *world) teamFolder() string {
	for _, r := range w.model.Requests() {
		if found := regexp.MustCompile(`for deliverables, is (\S+)\.`).FindStringSubmatch(r.System); found != nil {
			return found[1]
		}
	}
	return ""
}

func TestTeamsAreOffByDefaultAndOnlyOfThoseTheLeadMayCall(t *testing.T) {
	w := newWorld(t, researchers)
	w.contains(w.roost("chat", form(agent("outsider"))), "allowAgents does not list outsider")
	w.contains(w.roost("chat", "--agent", "finder", form(agent("finder"))), "team.enabled is off")
	w.contains(w.roost("team", "list"), "no teams")
}

func TestMembersWhoArgueForEverAreStopped(t *testing.T) {
	w := newWorld(t, researchers).start()
	argue := func(with string) func(string) modeltest.Reply {
		return func(cue string) modeltest.Reply {
			if strings.HasPrefix(cue, "done:") {
				return says("waiting")
			}
			return orders(act("send", "to", with, "text", "You are wrong.", "wait", true))
		}
	}
	w.cast(map[string]func(string) modeltest.Reply{
		"finder": argue("critic"), "critic": argue("finder"),
		"lead": func(cue string) modeltest.Reply {
			if strings.Contains(cue, "go on") {
				return orders(form(agent("finder"), agent("critic")), act("task", "text", "SETTLE-IT", "to", "finder"))
			} else if strings.Contains(cue, "last turn") {
				return says("WHAT-EXISTS")
			}
			return says("waiting")
		},
	})
	w.contains(w.ask(ana, "go on"), "WHAT-EXISTS", "limit of 3 rounds", "Unresolved", "SETTLE-IT")
	requests := w.model.Requests()
	if last := w.asked("last turn"); len(requests) > 18 || len(last) != 1 || len(last[0].Tools) != 0 {
		t.Errorf("%d model calls, %d last turns", len(requests), len(last))
	}
}

func TestEveryLimitEndsInAnAnswer(t *testing.T) {
	for limit, want := range map[string]string{"tokens: 9000": "9000 tokens", "time: 1s": "time limit of 1s", "members: 1": "at most 1 members"} {
		t.Run(limit, func(t *testing.T) {
			w := newWorld(t, strings.Replace(researchers, "rounds: 3", limit, 1))
			var steps int
			w.cast(map[string]func(string) modeltest.Reply{
				"lead": func(cue string) modeltest.Reply {
					if strings.HasPrefix(cue, "go") {
						return orders(act("task", "text", "early"), form(agent("finder")), act("task", "text", "dig"), form(agent("finder")))
					}
					return says(cue)
				},
				"finder": func(string) modeltest.Reply {
					if steps++; strings.HasPrefix(limit, "time") {
						return modeltest.Reply{Hold: make(chan struct{})}
					}
					return orders(call("search", "query", fmt.Sprint(steps)))
				},
			})
			w.contains(w.roost("chat", "go"), want)
		})
	}
}

func TestAMembersAnswerIsCutAtItsTeamsLimit(t *testing.T) {
	w := newWorld(t, strings.Replace(researchers, "rounds: 3", "tokens: 9000", 1))
	w.cast(map[string]func(string) modeltest.Reply{
		"lead": func(cue string) modeltest.Reply {
			if strings.HasPrefix(cue, "go") {
				return orders(form(agent("finder")), act("task", "text", "dig"))
			}
			return says("what there is")
		},
		"finder": func(string) modeltest.Reply { return says(distinctLines(5000)) },
	})
	w.contains(w.roost("chat", "go"), "9000 tokens", "Unresolved")
}

func TestSwitchingTeamsOffOrStoppingEndsARunningTeam(t *testing.T) {
	w := newWorld(t, researchers).start()
	hold := make(chan struct{})
	w.cast(map[string]func(string) modeltest.Reply{
		"lead": func(cue string) modeltest.Reply {
			if strings.HasPrefix(cue, "go") {
				return orders(form(agent("finder")), act("task", "text", "dig"))
			}
			return says("lead says")
		},
		"finder": func(string) modeltest.Reply { return modeltest.Reply{Hold: hold, Text: "late"} },
	})
	w.say(ana, "go")
	w.awaitAsked("You now hold", 1)
	w.contains(w.ask(ana, "/team"), "THE-GOAL", "finder: working on task 1")
	w.ask(ana, "/stop")
	if status := roostJSON[admin.Status](w, "status"); status.Items != 0 || w.onlyTeam().State != store.Ended {
		t.Errorf("after /stop: %+v", status)
	}

	w.say(ana, "go again")
	w.awaitAsked("You now hold", 2)
	w.configure(strings.Replace(researchers, "enabled: true", "enabled: false", 1))
	w.heard("teams were switched off")
}

func TestAPlanMustBeApprovedBeforeItsMemberWrites(t *testing.T) {
	w := newWorld(t, researchers)
	write := call("write", "path", "made.txt", "content", "x")
	w.cast(map[string]func(string) modeltest.Reply{
		"lead": func(cue string) modeltest.Reply {
			switch {
			case strings.HasPrefix(cue, "go"):
				return orders(form(map[string]any{"agentId": "finder", "planApproval": true}), act("task", "text", "build"))
			case strings.Contains(cue, "plan from finder"):
				w.neverWritten("made.txt") // the plan has not been approved yet
				return orders(act("approve", "to", "finder"))
			}
			return says("over: " + cue)
		},
		"finder": func(cue string) modeltest.Reply {
			if strings.HasPrefix(cue, "done:") {
				return says(cue)
			}
			return orders(write, spawn(write))
		},
	})
	w.contains(w.roost("chat", "go"), "Task 1 (build) is completed")
	w.contains(w.prompts(), "your plan has not been approved")
	w.contains(w.read("workspaces/finder/made.txt"), "x")
}

func TestATeamInWhichEveryoneWaitsIsEnded(t *testing.T) {
	w := newWorld(t, researchers)
	w.cast(map[string]func(string) modeltest.Reply{
		"lead":   func(string) modeltest.Reply { return says("nothing to add") },
		"finder": func(string) modeltest.Reply { return modeltest.Reply{Status: 400} },
	})
	w.roost("team", "create", "crew", "--member", "finder", "--member", "outsider")
	w.roost("task", "create", "crew", "doomed", "--owner", "finder")
	w.roost("task", "create", "crew", "after it", "--owner", "outsider", "--blocked-by", "1")
	w.contains(w.roost("chat", "--team", "crew", "how is it going?"), "everyone was waiting", "Task 2, blocked")
	if first := w.onlyTeam().Tasks[0]; first.Status != store.TaskFailed || first.Attempts != 3 {
		t.Errorf("task: %+v", first)
	}
	w.refuses("chat --team crew hello", "has ended")
}

func TestTwentyMembersClaimAThousandTasksOnceEachThroughACrash(t *testing.T) {
	tasks := 1000
	if testing.Short() {
		tasks = 100
	}
	w := newWorld(t, `agents: {defaults: {model: local/echo, budget: {tokensPerTurn: 900000000, tokensPerDay: 900000000}, team: {limits: {tokens: 900000000}}}}`)
	var template strings.Builder
	template.WriteString("roles:\n")
	for i := range 20 {
		fmt.Fprintf(&template, "  w%d: {prompt: Work.}\n", i)
	}
	template.WriteString("tasks:\n")
	for i := range tasks {
		fmt.Fprintf(&template, "  - {subject: job %d}\n", i)
	}
	w.write("templates/race.yaml", template.String())

	var (
		mu      sync.Mutex
		workers = map[string]map[string]bool{}
		halfway = make(chan struct{})
		holding = regexp.MustCompile(`You now hold task (\d+)`)
	)
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if task := holding.FindStringSubmatch(r.Last().Content); task != nil {
			mu.Lock()
			defer mu.Unlock()
			if workers[task[1]] == nil {
				if workers[task[1]] = map[string]bool{}; len(workers) == tasks/2 {
					close(halfway)
				}
			}
			workers[task[1]][memberOf(r)] = true
		}
		return says("ok")
	})
	w.start().roost("team", "launch", "race", "--name", "race", "--goal", "all of them")
	<-halfway
	w.crashAndRestart()
	w.roost("task", "wait", "race", "--timeout", "2m")
	w.roost("team", "logs", "race", "--follow")

	team, holders := w.onlyTeam(), map[store.MemberName]bool{}
	for _, task := range team.Tasks {
		if holders[task.Holder] = true; task.Status != store.Completed || task.Attempts != 1 || len(workers[fmt.Sprint(task.ID)]) != 1 {
			t.Fatalf("%+v was worked on by %v", task, workers[fmt.Sprint(task.ID)])
		}
	}
	told := slices.DeleteFunc(roostJSON[[]store.Mail](w, "team", "logs", "race"), func(m store.Mail) bool { return m.To != "lead" })
	if len(team.Tasks) != tasks || len(holders) != 20 || team.State != store.Ended || team.Cause != "" || len(told) != tasks {
		t.Errorf("%d tasks, %d holders, %d notices; %s %s", len(team.Tasks), len(holders), len(told), team.State, team.Cause)
	}
	if unread := roostJSON[[]store.Mail](w, "inbox", "peek", "race", "lead"); len(unread) != 0 {
		t.Errorf("%d letters were never read", len(unread))
	}
}

func TestEveryBuiltInTemplateRuns(t *testing.T) {
	w := newWorld(t)
	w.model.Script(func(r modeltest.Request) modeltest.Reply { return says("by " + memberOf(r)) })
	templates := roostJSON[[]teams.TemplateInfo](w, "team", "templates")
	for _, template := range templates {
		team := roostJSON[teams.TeamInfo](w, "team", "launch", template.Name, "--goal", "THE-GOAL", "--wait")
		if team.Result != "by lead" || len(team.Tasks) != len(template.Tasks) || !strings.Contains(team.Tasks[0].Subject, "THE-GOAL") {
			t.Errorf("%s: %+v", template.Name, team)
		}
	}
	if len(templates) != 5 {
		t.Errorf("%d templates", len(templates))
	}
}

func TestTeammatesCannotWriteOverEachOther(t *testing.T) {
	w := newWorld(t, researchers).start()
	file, hold := w.home+"/teams/crew/shared/notes.md", make(chan struct{})
	w.cast(map[string]func(string) modeltest.Reply{
		"lead": func(string) modeltest.Reply { return says("fine") },
		"*": func(cue string) modeltest.Reply {
			if strings.HasPrefix(cue, "done:Saved") {
				return modeltest.Reply{Text: "written", Hold: hold}
			} else if strings.HasPrefix(cue, "done:") {
				return says(cue)
			}
			return orders(call("write", "path", file, "content", "x", "append", true))
		},
	})
	w.roost("team", "create", "crew", "--member", "finder,critic")
	w.roost("task", "create", "crew", "first", "--owner", "finder")
	w.awaitAsked("Saved", 1)
	w.roost("task", "create", "crew", "second", "--owner", "critic")
	w.contains(roostJSON[[]store.BoardTask](w, "task", "wait", "crew", "2")[0].Result, "being written by finder")
	close(hold)
	w.roost("task", "wait", "crew", "1")
	w.roost("team", "add", "crew", "temp", "--task", "third")
	w.contains(roostJSON[[]store.BoardTask](w, "task", "wait", "crew", "3")[0].Result, "written")
	w.model.Script(obey)
	w.contains(w.roost("chat", "--agent", "finder", call("read", "path", file)), "outside your folders")
}
