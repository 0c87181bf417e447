package store

import (
	"errors"
	"slices"
	"time"

	"roost/config"
)

// Ask is what a parked turn wants from a person: an owner's approval of a Tool, or the answer to a question.
type Ask struct {
	ID      Seq             `json:"id"` // the call's ticket
	Session SessionKey      `json:"session"`
	Agent   config.AgentID  `json:"agent"`
	For     Sender          `json:"for"`
	Tool    config.ToolName `json:"tool,omitempty"`
	// AnswerIn is the session in which the next message from For answers a question.
	AnswerIn SessionKey `json:"answerIn,omitempty"`
	Text     string     `json:"text"`
	Expires  time.Time  `json:"expires"`
}

func (tx *Tx) AddAsk(ask Ask) error { return asksTable.put(tx, idKey(ask.ID), ask) }

// Asks lists what can still be answered, oldest first.
func (tx *Tx) Asks(now time.Time) ([]Ask, error) {
	return asksTable.list(tx, under(nil), all, func(a Ask) bool { return now.Before(a.Expires) })
}

// Approvals lists the asks that are for owners.
func (tx *Tx) Approvals(now time.Time) ([]Ask, error) {
	asks, err := tx.Asks(now)
	return slices.DeleteFunc(asks, func(a Ask) bool { return a.Tool == "" }), err
}

// DropAsk withdraws an ask, if there is one with that id.
func (tx *Tx) DropAsk(id Seq) error { return asksTable.delete(tx, idKey(id)) }

// AnswerAsk resumes the call that waits: it goes ahead if approved, and else has text for its result.
func (tx *Tx) AnswerAsk(ask Ask, approved bool, text string, now time.Time) error {
	return errors.Join(tx.DropAsk(ask.ID), tx.Enqueue(Item{
		Kind: Answer, Session: ask.Session, Agent: ask.Agent, At: now,
		From: Requester{Sender: ask.For}, Ticket: ask.ID, Approved: approved, Text: text,
	}))
}
