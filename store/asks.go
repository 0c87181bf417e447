package store

import (
	"slices"
	"time"

	"roost/config"
)

var (
	asksTable = table[Ask]{rows{name: "asks"}} // key: id
	// questionsTable lists the asks that have an AnswerIn.
	questionsTable = index{rows{name: "questions"}} // key: AnswerIn, id
)

func askTables() []declaration {
	return []declaration{{
		table:     asksTable,
		retention: kept("an ask is dropped when its call stops waiting"),
		erasure:   eachRow(asksTable, eraseAsk),
	}, {
		table:     questionsTable,
		retention: kept("a row goes with its ask"),
		erasure:   notErased("a row goes with its ask"),
	}}
}

// Ask is what a parked turn wants from a person: an owner's approval of a Tool, or the answer to a question.
type Ask struct {
	ID      Seq             `json:"id"` // the call's ticket
	Session SessionKey      `json:"session"`
	Agent   config.AgentID  `json:"agent"`
	For     Sender          `json:"for"`
	Tool    config.ToolName `json:"tool,omitempty"`
	// Permit is set if the call would carry data out of an exposed conversation. Its For may answer, as may an owner.
	Permit *Permit `json:"permit,omitempty"`
	// AnswerIn is the session in which the next message from For answers a question.
	AnswerIn SessionKey `json:"answerIn,omitempty"`
	Text     string     `json:"text"`
	Expires  time.Time  `json:"expires"`
}

func (a Ask) questionKey() key { return keyOf(a.AnswerIn).at(a.ID) }

func (tx *Tx) AddAsk(ask Ask) error {
	if ask.AnswerIn != "" {
		if err := questionsTable.put(tx, ask.questionKey(), struct{}{}); err != nil {
			return err
		}
	}
	return asksTable.put(tx, idKey(ask.ID), ask)
}

// HasAsk reports that an ask has been neither answered nor withdrawn.
func (tx *Tx) HasAsk(id Seq) bool { return asksTable.has(tx, idKey(id)) }

// AsksIn is Asks for the questions that a message in one session would answer.
func (tx *Tx) AsksIn(session SessionKey, now time.Time) ([]Ask, error) {
	asks, err := asksTable.each(tx, questionsTable.seqs(tx, under(keyOf(session)), all))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(asks, func(a Ask) bool { return !now.Before(a.Expires) }), nil
}

// Asks lists what can still be answered, oldest first.
func (tx *Tx) Asks(now time.Time) ([]Ask, error) {
	return asksTable.list(tx, under(nil), all, func(a Ask) bool { return now.Before(a.Expires) })
}

// Approvals lists the asks that are about a tool call.
func (tx *Tx) Approvals(now time.Time) ([]Ask, error) {
	asks, err := tx.Asks(now)
	return slices.DeleteFunc(asks, func(a Ask) bool { return a.Tool == "" }), err
}

// DropAsk withdraws an ask, if there is one with that id.
func (tx *Tx) DropAsk(id Seq) error {
	ask, found, err := asksTable.get(tx, idKey(id))
	if err != nil || !found {
		return err
	}
	if err := questionsTable.delete(tx, ask.questionKey()); err != nil {
		return err
	}
	return asksTable.delete(tx, idKey(id))
}

// AnswerAsk resumes the call that waits: it goes ahead if approved, and else has text for its result.
func (tx *Tx) AnswerAsk(ask Ask, approved bool, text string, now time.Time) error {
	if err := tx.DropAsk(ask.ID); err != nil {
		return err
	}
	return tx.Enqueue(Item{
		Kind: Answer, Session: ask.Session, Agent: ask.Agent, At: now,
		From: Requester{Sender: ask.For}, Ticket: ask.ID, Approved: approved, Text: text,
	})
}

func eraseAsk(e *erasure, tx *Tx, _ key, ask Ask) error {
	if !e.Is(ask.For) {
		return nil
	}
	return tx.DropAsk(ask.ID)
}
