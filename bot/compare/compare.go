package compare

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"roost/agents/delegation"
	"roost/agents/workspace"
	"roost/bot/access"
	"roost/bot/admin"
	"roost/bot/local"
	"roost/config"
	"roost/internal/excerpt"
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
		return help, fmt.Errorf("%q is not a way of working", w)
	}
	return help, nil
}

// Target is an agent and the ways in which it can be tried.
type Target struct {
	Agent config.AgentID `json:"agent"`
	Ways  []Way          `json:"ways"`
}

// Target finds the agent to compare, which is the default agent if none is named.
func (g *Service) Target(_ context.Context, ref admin.AgentRef) (Target, error) {
	agents := g.Current.Config().Agents
	id := cmp.Or(ref.ID, agents.Default)
	if id == "" {
		return Target{}, errors.New("there is no default agent, so name one with --agent: " + config.Suggest("", agents.IDs()))
	}
	agent, err := agents.Find(id)
	return Target{id, waysOf(agent)}, err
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
	// Problems are what may have kept the agent from doing its best.
	Problems []string `json:"problems,omitempty"`
}

// Score is what one or more trials achieved, and what they took with all their sub-agents.
type Score struct {
	Correct int           `json:"correct"`
	Of      int           `json:"of"`
	Took    time.Duration `json:"took"`
	Usage   store.Usage   `json:"usage"`
	// Tasks counts what was in fact handed to sub-agents.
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
func (g *Service) Try(ctx context.Context, t Trial) (result TrialResult, err error) {
	help, err := t.Way.help()
	if _, unknown := g.Current.Config().Agents.Find(t.Agent); err != nil || unknown != nil {
		return result, errors.Join(err, unknown)
	}
	name := access.TrialPrefix + strings.ToLower(rand.Text()[:8])
	defer func() { err = errors.Join(err, g.clearTrial(name)) }()
	if err := t.furnish(workspace.For(g.Current.Config().Home, t.Agent, store.TrialScope(name)).Workspace); err != nil {
		return result, err
	}

	result = TrialResult{Case: t.Case.Name, Way: t.Way}
	session, began := trialSession(t.Agent, name), time.Now()
	err = g.Local.Chat(ctx, local.Prompt{Agent: t.Agent, Session: name, Text: t.prompt(), Help: help}, func(event local.Event) error {
		result.Answer, result.Took = event.Text, time.Since(began)
		declined, err := store.Write(g.Store, func(tx *store.Tx) ([]string, error) { return declineAsks(tx, session) })
		result.Problems = append(result.Problems, declined...)
		return err
	})
	if err != nil {
		return result, err
	}
	runs, err := store.Read(g.Store, func(tx *store.Tx) ([]store.Run, error) { return trialRuns(tx, name) })
	if len(runs) == 0 {
		return result, cmp.Or(err, errors.New("the task was not taken up: "+result.Answer))
	}
	result.tally(runs)
	result.grade(t.Case.Expect)
	return result, err
}

// furnish makes the workspace even if there are no files, since it is by that that a trial is found after a crash.
func (t Trial) furnish(folder workspace.Folder) error {
	root, err := folder.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	for name, content := range t.Case.Files {
		err = errors.Join(err, root.WriteFile(name, content, 0o600))
	}
	return err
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
func declineAsks(tx *store.Tx, session store.SessionKey) (declined []string, err error) {
	now := time.Now()
	asks, err := tx.Asks(now)
	open, unread := delegation.Open(tx, session)
	for _, ask := range asks {
		if ask.Session != session && !slices.ContainsFunc(open, func(e store.Errand) bool { return e.Item.Session == ask.Session }) {
			continue
		}
		want := "an answer to: " + excerpt.Headline(ask.Text)
		if ask.Tool != "" {
			want = "approval of " + string(ask.Tool)
		}
		declined = append(declined, fmt.Sprintf("%s went without %s", ask.Agent, want))
		err = errors.Join(err, tx.AnswerAsk(ask, false, "Nobody is there to answer or approve. Do what you can without.", now))
	}
	return declined, errors.Join(err, unread)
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
