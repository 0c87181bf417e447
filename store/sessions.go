package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/config"
)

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
	// Epoch is the id of the turn that began the present context. Only memories
	// older than that are in the prompt, so saving one does not spoil the provider's cache.
	Epoch Seq `json:"epoch,omitempty"`
	// ImageFloor is the position before which images are not sent, because the model refused them.
	ImageFloor Seq `json:"imageFloor,omitempty"`
	// Called is when the agent last had a message in a thread, which it then follows.
	Called time.Time `json:"called,omitzero"`
	// Model is what /model chose.
	Model config.ModelRef `json:"model,omitempty"`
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

// EditSession changes a session, and creates it if need be.
func (tx *Tx) EditSession(k SessionKey, change func(*Session)) error {
	session, err := tx.Session(k)
	if err != nil {
		return err
	}
	last := session.Floor
	if change(&session); session.Floor > last {
		err = floorsTable.put(tx, keyOf(k).at(session.Floor), floor{k, session.Floor, tx.Now()})
	}
	return errors.Join(err, sessionsTable.put(tx, keyOf(k), session))
}

// History lists a session's messages from a position on.
func (tx *Tx) History(k SessionKey, from Seq) ([]Message, error) {
	return historyTable.list(tx, startingAt(keyOf(k), keyOf(k).at(from)), all, nil)
}

// Append adds to a session's history on behalf of an item.
func (tx *Tx) Append(by Item, messages ...Message) error {
	session, err := tx.Session(by.Session)
	if err != nil {
		return err
	}
	for _, message := range messages {
		message.Run = by.ID
		if err := historyTable.put(tx, keyOf(by.Session).at(session.Length), message); err != nil {
			return err
		}
		session.Length++
	}
	if session.Epoch == 0 {
		session.Epoch = by.ID
	}
	if by.Session.throwaway() {
		session.For = by.From.Sender
	}
	session.Updated = by.At
	return sessionsTable.put(tx, keyOf(by.Session), session)
}

// FindSpoken looks through a session's latest messages for the one that holds the words with a receipt.
func (tx *Tx) FindSpoken(k SessionKey, receipt Seq) (message Message, position Seq, found bool, err error) {
	const reach = 500 // messages; it bounds the time for which an edit holds the writer
	looked := 0
	for row, data := range historyTable.scan(tx, before(keyOf(k), Latest)) {
		message, err = historyTable.decode(tx, data)
		if err != nil {
			return Message{}, 0, false, err
		}
		if slices.ContainsFunc(message.Spans, func(s Span) bool { return s.Receipt == receipt }) {
			return message, Seq(binary.BigEndian.Uint64(row[len(row)-8:])), true, nil
		}
		looked++
		if looked == reach {
			break
		}
	}
	return Message{}, 0, false, nil
}

// ReplaceMessage overwrites the message at a position in a session's history.
func (tx *Tx) ReplaceMessage(k SessionKey, position Seq, message Message) error {
	return historyTable.put(tx, keyOf(k).at(position), message)
}

// Rewind deletes a session's messages from a position on.
func (tx *Tx) Rewind(k SessionKey, to Seq) error {
	if err := historyTable.deleteRange(tx, startingAt(keyOf(k), keyOf(k).at(to))); err != nil {
		return err
	}
	return tx.EditSession(k, func(s *Session) { s.Floor, s.Length = min(s.Floor, to), min(s.Length, to) })
}

// Restart puts all of a session's history behind it. The messages stay on record.
func (tx *Tx) Restart(k SessionKey) error {
	return tx.EditSession(k, func(s *Session) { s.Floor, s.Summary, s.Epoch, s.Found = s.Length, "", 0, nil })
}

// DeleteSession erases a session and its history.
func (tx *Tx) DeleteSession(k SessionKey) error {
	if err := historyTable.deleteRange(tx, under(keyOf(k))); err != nil {
		return err
	}
	return errors.Join(floorsTable.deleteRange(tx, under(keyOf(k))), sessionsTable.delete(tx, keyOf(k)))
}
