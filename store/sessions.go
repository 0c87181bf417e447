package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"roost/config"
)

var sessionsTable = table[Session]{rows{name: "sessions"}} // key: session

func sessionTables() []declaration {
	return []declaration{{
		table:     sessionsTable,
		retention: eachRow(sessionsTable, pruneSession),
		erasure:   eachRow(sessionsTable, eraseSession),
		shown:     rule[mentions]{apply: searchContexts},
	}}
}

// SessionKey names one conversation of one agent, as AGENT/PLACE.
type SessionKey string

// SessionOf names an agent's conversation in a place.
func SessionOf(agent config.AgentID, place ...string) SessionKey {
	return SessionKey(string(agent) + "/" + strings.Join(place, "/"))
}

// TaskSession names the session that a task starts.
func TaskSession(agent config.AgentID, task Seq) SessionKey {
	return SessionOf(agent, "task", fmt.Sprint(task))
}

func (k SessionKey) place() string {
	_, place, _ := strings.Cut(string(k), "/")
	return place
}

func (k SessionKey) ofTask() bool { return strings.HasPrefix(k.place(), "task/") }

// throwaway reports a session that was made for one task, or for one run of a job.
func (k SessionKey) throwaway() bool {
	return k.ofTask() || strings.HasPrefix(k.place(), "job/") && strings.Count(k.place(), "/") == 2
}

// Agent is the agent whose session it is.
func (k SessionKey) Agent() config.AgentID {
	agent, _, _ := strings.Cut(string(k), "/")
	return config.AgentID(agent)
}

// Session is the state of a conversation. One that was never used is the zero value with its Key.
type Session struct {
	Key SessionKey `json:"key"`
	// The model sees the messages from position Floor up to Length, after Summary.
	Floor   Seq    `json:"floor"`
	Length  Seq    `json:"length"`
	Summary string `json:"summary,omitempty"`
	// Exposed reports that the model has outside text, or a summary of it, in its sight.
	Exposed bool `json:"exposed,omitempty"`
	// SummaryForMembers reports that Summary covers tool calls that a group's guests must not see.
	SummaryForMembers bool `json:"summaryForMembers,omitempty"`
	// Trimmed and SummaryRetry are set from a failed summary until one works.
	Trimmed      *Trimmed     `json:"trimmed,omitempty"`
	SummaryRetry SummaryRetry `json:"summaryRetry,omitzero"`
	// Epoch is the id of the turn that began the present context. Only memories
	// older than that are in the prompt, so saving one does not spoil the provider's cache.
	Epoch Seq `json:"epoch,omitempty"`
	// ImageFloor is the position before which images are not sent, because the model refused them.
	ImageFloor Seq `json:"imageFloor,omitempty"`
	// ChatTitle is the name that its group had at the last message, if the platform said.
	ChatTitle string `json:"chatTitle,omitempty"`
	// Called is when the agent last had a message in a thread, which it then follows.
	Called time.Time `json:"called,omitzero"`
	// Left reports that /leave has sent the agent out of its thread, until it is next addressed.
	Left bool `json:"left,omitempty"`
	// Model is what /model chose.
	Model config.ModelRef `json:"model,omitempty"`
	// OwnersModel marks a Model that an owner picked from outside the agent's list.
	OwnersModel bool `json:"ownersModel,omitempty"`
	// Thinking is what /think chose.
	Thinking config.Effort `json:"thinking,omitempty"`
	// Voice is what /voice chose.
	Voice config.VoiceMode `json:"voice,omitempty"`
	// Found are the tools that tool_search has brought in.
	Found []config.ToolName `json:"found,omitempty"`
	// Events are reactions and late edits, which the model is told of with the next message.
	Events []Remark `json:"events,omitempty"`
	// For is whose work a throwaway session holds.
	For     Sender    `json:"for,omitempty"`
	Updated time.Time `json:"updated"`
}

// AddEvent keeps an event for the next message, and lets the oldest go.
func (s *Session) AddEvent(event Remark) {
	s.Events = append(s.Events[max(0, len(s.Events)-MaxRemarks+1):], event)
}

// inThread reports a Slack or Discord thread, of which a busy chat starts more every day.
func (s Session) inThread() bool {
	return !s.Called.IsZero() || strings.Contains(string(s.Key), ":thread:")
}

func (tx *Tx) Session(k SessionKey) (Session, error) {
	session, _, err := sessionsTable.get(tx, keyOf(k))
	session.Key = k
	return session, err
}

// Sessions lists up to limit sessions whose keys start with prefix. Those of
// tasks come last, or they would soon crowd out the conversations.
func (tx *Tx) Sessions(prefix string, limit int) ([]Session, error) {
	sessions := []Session{}
	for _, tasks := range []bool{false, true} {
		for k, data := range sessionsTable.scan(tx, under(key(prefix))) {
			if len(sessions) == limit {
				return sessions, nil
			}
			if SessionKey(k).ofTask() != tasks {
				continue
			}
			session, err := sessionsTable.decode(tx, data)
			if err != nil {
				return nil, err
			}
			sessions = append(sessions, session)
		}
	}
	return sessions, tx.err
}

// FirstMessage reads the oldest message that is kept of a session.
func (tx *Tx) FirstMessage(k SessionKey) (Message, bool, error) {
	return historyTable.first(tx, keyOf(k))
}

// EditSession changes a session, and creates it if need be.
func (tx *Tx) EditSession(k SessionKey, change func(*Session)) error {
	session, err := tx.Session(k)
	if err != nil {
		return err
	}
	oldFloor := session.Floor
	change(&session)
	if session.Floor > oldFloor {
		raised := floor{Session: k, Position: session.Floor, At: tx.Now(), Reset: session.Summary == "" && session.Trimmed == nil}
		if err := floorsTable.put(tx, keyOf(k).at(session.Floor), raised); err != nil {
			return err
		}
	}
	return sessionsTable.put(tx, keyOf(k), session)
}

// DeleteSession erases a session and its history.
func (tx *Tx) DeleteSession(k SessionKey) error {
	if err := tx.deleteHistory(k); err != nil {
		return err
	}
	return deleteUnder(tx, keyOf(k), sessionsTable.rows, linksTable.rows, seenFilesTable.rows)
}

func pruneSession(p *pruning, tx *Tx, _ key, s Session) error {
	finished := s.Key.throwaway() && p.expired(s.Updated, p.keep.Runs)
	silent := s.inThread() && p.expired(s.Updated, p.keep.Threads) && p.expired(s.Called, p.keep.Threads)
	if !finished && !silent {
		return nil
	}
	open, err := p.openWork(tx)
	if err != nil || open.sessions[s.Key] {
		return err
	}
	return tx.DeleteSession(s.Key)
}

func eraseSession(e *erasure, tx *Tx, k key, s Session) error {
	if e.Has(s.Key) || e.Is(s.For) {
		return e.deleteSession(tx, s.Key)
	}
	if e.dropRemarks(tx, &s.Events) {
		return sessionsTable.put(tx, k, s)
	}
	return nil
}

func (e *erasure) deleteSession(tx *Tx, session SessionKey) error {
	if sessionsTable.has(tx, keyOf(session)) {
		e.count(tx, &e.Sessions, 1)
	}
	return tx.DeleteSession(session)
}

// searchContexts reads what a model sees of each session: the summary, and the messages from the floor on.
func searchContexts(ctx context.Context, s *Store, m mentions) error {
	return sessionsTable.sweepRecords(ctx, s.View, func(tx *Tx, k key, session Session) error {
		m.search([]byte(session.Summary))
		for _, data := range historyTable.scan(tx, startingAt(k, k.at(session.Summarised()))) {
			m.search(data)
		}
		return tx.err
	})
}

// ModelChoice is what /model chose while the config still allows it, and otherwise the agent's own model.
func (s Session) ModelChoice(c *config.Config, id config.AgentID) config.ModelChoice {
	if s.Model == "" {
		return c.Agents.Entries[id].Model
	}
	agent := c.Agents.Entries[id]
	if s.OwnersModel && s.Model != agent.Model.Primary && c.CheckModel(s.Model) == nil {
		return config.ModelChoice{Primary: s.Model}
	}
	return agent.Choose(s.Model)
}
