package compare

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/agents/delegation"
	"roost/agents/teams"
	"roost/agents/workspace"
	"roost/bot/access"
	"roost/bot/admin"
	"roost/bot/local"
	"roost/config"
	"roost/internal/excerpt"
	"roost/internal/invalid"
	"roost/store"
)

// Way is a way of working that can be compared with the others.
type Way string

const (
	Alone      Way = "alone"
	Delegating Way = "delegation"
	InATeam    Way = "team"
)

// waysOf lists the ways that are open to an agent.
func waysOf(agent config.Agent) []Way {
	if agent.Team.Enabled {
		return []Way{Alone, Delegating, InATeam}
	}
	return []Way{Alone, Delegating}
}

func (w Way) help() (store.Help, error) {
	help, known := map[Way]store.Help{Alone: store.NoHelp, Delegating: store.NoTeam, InATeam: store.AnyHelp}[w]
	if !known {
		return help, invalid.Errorf("%q is not a way of working", w)
	}
	return help, nil
}

// Target is an agent and the ways in which it can be tried.
type Target struct {
	Agent config.AgentID `json:"agent"`
	Ways  []Way          `json:"ways"`
}

// Target finds the agent to compare, which is the default agent if none is named.
func (s *Service) Target(_ context.Context, ref admin.AgentRef) (Target, error) {
	agents := s.Current.Config().Agents
	id := cmp.Or(ref.ID, agents.Default)
	if id == "" {
		return Target{}, invalid.Errorf("there is no default agent, so name one with --agent: %s", config.Suggest("", agents.IDs()))
	}
	agent, err := agents.Find(id)
	return Target{Agent: id, Ways: waysOf(agent)}, err
}

// Trial is one case, to be done in one way.
type Trial struct {
	Agent config.AgentID `json:"agent"`
	Way   Way            `json:"way"`
	Case  config.Case    `json:"case"`
}

// TrialResult is how a trial went.
type TrialResult struct {
	Case string `json:"case"`
	Way  Way    `json:"way"`
	// Run is the request, for `roost trace`.
	Run    store.Seq `json:"run"`
	Answer string    `json:"answer"`
	Marks  []Mark    `json:"fields"`
	Score
	// FormedTeam reports that the agent did form a team.
	FormedTeam bool `json:"formedTeam,omitempty"`
	// Problems are what may have kept the agent from doing its best.
	Problems []string `json:"problems,omitempty"`
}

// Score is what one or more trials achieved, and what they took with all their sub-agents.
type Score struct {
	Correct int           `json:"correct"`
	Of      int           `json:"of"`
	Took    time.Duration `json:"took"`
	Usage   store.Usage   `json:"usage"`
	// Tasks counts what was in fact handed to sub-agents, or put on a team's board.
	Tasks int `json:"tasks"`
}

func (s *Score) Add(more Score) {
	s.Correct += more.Correct
	s.Of += more.Of
	s.Took += more.Took
	s.Usage.Add(more.Usage)
	s.Tasks += more.Tasks
}

// Try runs a trial in a session, memory and workspace of its own, which are gone
// afterwards. Its run records and spending stay. If ctx ends, the work is stopped.
func (s *Service) Try(ctx context.Context, t Trial) (TrialResult, error) {
	help, err := t.Way.help()
	if err != nil {
		return TrialResult{}, err
	}
	if _, err := s.Current.Config().Agents.Find(t.Agent); err != nil {
		return TrialResult{}, err
	}
	name := access.TrialPrefix + strings.ToLower(rand.Text()[:8])
	if err := s.Store.Update(func(tx *store.Tx) error { return tx.Claims().Claim(store.TrialResource(name)) }); err != nil {
		return TrialResult{}, err
	}
	result, err := s.run(ctx, name, t, help)
	return result, errors.Join(err, s.clearTrial(name))
}

func (s *Service) run(ctx context.Context, name string, t Trial, help store.Help) (TrialResult, error) {
	if err := t.writeFiles(workspace.For(s.Current.Config().Home, t.Agent, store.TrialScope(name)).Workspace); err != nil {
		return TrialResult{}, err
	}
	result := TrialResult{Case: t.Case.Name, Way: t.Way}
	session := trialSession(t.Agent, name)
	began := time.Now()
	err := s.Local.Chat(ctx, local.Prompt{Agent: t.Agent, Session: name, Text: t.prompt(), Help: help}, func(event local.Event) error {
		result.Answer = event.Text
		result.Took = time.Since(began)
		declined, err := store.Write(s.Store, func(tx *store.Tx) ([]string, error) { return declineAsks(tx, session) })
		result.Problems = append(result.Problems, declined...)
		return err
	})
	if err != nil {
		return TrialResult{}, err
	}
	runs, err := store.Read(s.Store, func(tx *store.Tx) ([]store.Run, error) { return tx.TrialRuns(name) })
	if err != nil {
		return TrialResult{}, err
	}
	if len(runs) == 0 {
		return TrialResult{}, invalid.Errorf("the task was not taken up: %s", result.Answer)
	}
	result.tally(runs)
	boards, err := store.Read(s.Store, func(tx *store.Tx) ([]int, error) { return boardSizes(tx, runs) })
	if err != nil {
		return TrialResult{}, err
	}
	result.FormedTeam = len(boards) > 0
	for _, tasks := range boards {
		result.Tasks += tasks
	}
	result.grade(t.Case.Expect)
	return result, nil
}

// writeFiles makes the workspace even if there are no files, since a trial is found by its workspace after a crash.
func (t Trial) writeFiles(folder workspace.Folder) error {
	root, err := folder.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	for name, content := range t.Case.Files {
		if !filepath.IsLocal(name) || name == "." || name != filepath.Base(name) {
			return invalid.Errorf("%q will not do as the name of a case's file: give a name with no folder", name)
		}
		if err := root.WriteFile(name, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// prompt is the same for every way. Its first word keeps a task from passing for a command.
func (t Trial) prompt() string {
	text := "Task: " + strings.TrimSpace(t.Case.Task)
	if len(t.Case.Files) > 0 {
		text += fmt.Sprintf("\n\nThe workspace has these files: %q", slices.Sorted(maps.Keys(t.Case.Files)))
	}
	return text + fmt.Sprintf("\n\nEnd your answer with one JSON object that has these keys, each with a bare value: %q",
		slices.Sorted(maps.Keys(t.Case.Expect)))
}

// declineAsks answers what a session's tree wants from a person, since nobody attends a trial.
func declineAsks(tx *store.Tx, session store.SessionKey) ([]string, error) {
	asks, err := tx.Asks(tx.Now())
	if err != nil {
		return nil, err
	}
	open, err := delegation.Open(tx, session)
	if err != nil {
		return nil, err
	}
	var declined []string
	for _, ask := range asks {
		if ask.Session != session && !slices.ContainsFunc(open, func(e store.Subtask) bool { return e.Item.Session == ask.Session }) {
			continue
		}
		want := "an answer to: " + excerpt.Headline(ask.Text)
		if ask.Tool != "" {
			want = "approval of " + string(ask.Tool)
		}
		declined = append(declined, fmt.Sprintf("%s went without %s", ask.Agent, want))
		if err := tx.AnswerAsk(ask, false, "Nobody is there to answer or approve. Do what you can without.", tx.Now()); err != nil {
			return nil, err
		}
	}
	return declined, nil
}

func (r *TrialResult) tally(runs []store.Run) {
	r.Run = runs[0].ID
	for _, run := range runs {
		r.Usage.Add(run.Usage)
		if run.Trigger == store.Task {
			r.Tasks++
		}
		if run.Cause != "" {
			r.Problems = append(r.Problems, fmt.Sprintf("run %d of %s ended as %s: %s", run.ID, run.Agent, run.Outcome, run.Cause))
		}
	}
}

// boardSizes lists the number of tasks of each team that the runs formed.
func boardSizes(tx *store.Tx, runs []store.Run) ([]int, error) {
	var sizes []int
	for _, run := range runs {
		tasks, formed, err := teams.TasksFormedIn(tx, run.ID)
		if err != nil {
			return nil, err
		}
		if formed {
			sizes = append(sizes, tasks)
		}
	}
	return sizes, nil
}
