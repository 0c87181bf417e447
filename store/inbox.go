package store

import (
	"time"

	"roost/channels"
	"roost/config"
)

var inboxTable = table[Item]{rows{name: "inbox", counted: true}} // key: session, id

func inboxTables() []declaration {
	return []declaration{{
		table:     inboxTable,
		retention: kept("an item is deleted when its turn ends"),
		erasure:   eachRow(inboxTable, eraseFromItem),
		shown:     everyRecord(inboxTable),
	}}
}

// Item is one piece of work for a session. It stays in the inbox until its turn ends.
type Item struct {
	ID      Seq            `json:"id"`
	Kind    ItemKind       `json:"kind"`
	Session SessionKey     `json:"session"`
	Agent   config.AgentID `json:"agent,omitempty"`
	At      time.Time      `json:"at"`
	// Written is when the person sent the message, if that was well before it arrived.
	Written time.Time `json:"written,omitzero"`
	Text    string    `json:"text,omitempty"`
	// WordBytes is the length of a person's own words, with which Text ends. An edit replaces those.
	WordBytes int       `json:"wordBytes,omitempty"`
	Edits     Seq       `json:"edits,omitempty"`
	From      Requester `json:"from,omitzero"`
	// Provenance is that of Text and Messages, apart from a person's own words.
	Provenance Provenance `json:"provenance,omitzero"`
	// Instructions are what a program has for the system prompt.
	Instructions string `json:"instructions,omitempty"`
	// ReplyTo comes from intake. No model can change it.
	ReplyTo channels.Address   `json:"replyTo,omitzero"`
	Message channels.MessageID `json:"message,omitempty"`
	// Bot is the bot by whose numbering Message goes, where each has its own.
	Bot channels.UserID `json:"bot,omitempty"`
	// Attention is set where the agent gets every message, whether or not it is meant.
	Attention Attention `json:"attention,omitempty"`
	// StartsThread reports that ReplyTo is a thread that Roost starts under Message, which is not in it.
	StartsThread bool `json:"startsThread,omitempty"`
	// Attachments have yet to be fetched. Those that are images then become Images.
	Attachments []channels.Attachment `json:"attachments,omitempty"`
	Images      []Image               `json:"images,omitempty"`
	// Forwarded reports that the words are someone else's, which the sender only passed on.
	Forwarded bool `json:"forwarded,omitempty"`
	// Spoken reports that the message has a voice note.
	Spoken bool `json:"spoken,omitempty"`
	// Context is what was said in the group before. With Joining, the thread has yet to be read for it.
	Context []Remark `json:"context,omitempty"`
	Joining *Joining `json:"joining,omitempty"`
	// Events are the reactions and late edits that the session had when the item came.
	Events []Remark `json:"events,omitempty"`
	// Failures counts the crashes and panics since its turn last made progress.
	Failures int `json:"failures,omitempty"`
	// Crash is the latest that may have cut off a model call of its turn.
	Crash Crash `json:"crash,omitzero"`
	// HoldUntil keeps the item waiting for others that belong with it.
	HoldUntil time.Time `json:"holdUntil,omitzero"`

	Origin Origin `json:"origin,omitzero"`
	// Model and Deadline, if set, override the agent's model and bound the turn, waiting included.
	Model    config.ModelRef `json:"model,omitempty"`
	Deadline time.Time       `json:"deadline,omitzero"`
	// Params are a job's own request settings.
	Params   config.Params `json:"params,omitzero"`
	Spec     *SubtaskSpec  `json:"brief,omitempty"`
	Firing   *Firing       `json:"firing,omitempty"`
	Messages []Message     `json:"messages,omitempty"`
	// Delivery identifies a webhook's request, if its sender gave it an id.
	Delivery string `json:"delivery,omitempty"`

	// Ticket names the call that an Answer is for. With Approved, that call goes
	// ahead; otherwise Text is its result.
	Ticket   Seq  `json:"ticket,omitempty"`
	Approved bool `json:"approved,omitempty"`
	Failed   bool `json:"failed,omitempty"`
}

// Attention says whether a message was addressed to the agent.
type Attention string

const (
	Addressed Attention = "addressed"
	Overheard Attention = "overheard"
)

// Joining marks the first call of an agent into a thread.
type Joining struct {
	// Only, if not nil, lists those whose posts it may read.
	Only []channels.UserID `json:"only"`
}

func (i *Item) key() key { return keyOf(i.Session).at(i.ID) }

// Enqueue puts an item in its session's inbox and wakes the session. It assigns a missing ID.
func (tx *Tx) Enqueue(item Item) error {
	if item.ID == 0 {
		id, err := tx.NextSeq()
		if err != nil {
			return err
		}
		item.ID = id
	}
	tx.wake(item)
	return inboxTable.put(tx, item.key(), item)
}

// Inbox lists a session's items, oldest first.
func (tx *Tx) Inbox(session SessionKey) ([]Item, error) {
	return inboxTable.list(tx, under(keyOf(session)), all, nil)
}

func (tx *Tx) InboxSize(session SessionKey) int { return inboxTable.count(tx, keyOf(session)) }

// Retire takes items of one session out of its inbox, and wakes it if there are more.
func (tx *Tx) Retire(session SessionKey, items ...Item) error {
	for i := range items {
		if err := inboxTable.delete(tx, items[i].key()); err != nil {
			return err
		}
	}
	return tx.Wake(session)
}

// Wake has a session look at its inbox, if there is anything in it. If not, no node owns the session any more.
func (tx *Tx) Wake(session SessionKey) error {
	next, found, err := inboxTable.first(tx, keyOf(session))
	if err != nil {
		return err
	}
	if !found {
		return tx.Runners().free(session)
	}
	tx.wake(next)
	return tx.err
}

// CountFailure holds a failure against the item that a session is working on.
func (tx *Tx) CountFailure(session SessionKey) error {
	item, found, err := inboxTable.first(tx, keyOf(session))
	if !found || err != nil {
		return err
	}
	item.Failures++
	tx.wake(item)
	return inboxTable.put(tx, item.key(), item)
}

// BusySessions lists the sessions that have anything in their inbox.
func (tx *Tx) BusySessions() []SessionKey {
	var sessions []SessionKey
	for _, name := range inboxTable.firstParts(tx) {
		sessions = append(sessions, SessionKey(name))
	}
	return sessions
}

// Pending reports whether an item is still in its inbox.
func (tx *Tx) Pending(item Item) bool { return inboxTable.has(tx, item.key()) }

// UpdateItem replaces an item that is in the inbox.
func (tx *Tx) UpdateItem(item Item) error { return inboxTable.put(tx, item.key(), item) }

// OpenItems lists all that is in an inbox, and the tasks that wait to be put in one.
func (tx *Tx) OpenItems() ([]Item, error) {
	items, err := inboxTable.list(tx, under(nil), all, nil)
	if err != nil {
		return nil, err
	}
	for _, subtask := range subtasksTable.records(tx, under(nil)) {
		if !subtask.Running {
			items = append(items, subtask.Item)
		}
	}
	return items, tx.err
}

// eraseFromItem takes the person's remarks out of someone else's item. Their own items were stopped before Erase.
func eraseFromItem(e *erasure, tx *Tx, k key, item Item) error {
	if !e.dropRemarks(tx, &item.Context, &item.Events) {
		return nil
	}
	return inboxTable.put(tx, k, item)
}
