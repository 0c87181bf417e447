package store

import (
	"strings"
	"time"

	"roost/channels"
	"roost/config"
)

var (
	outboxTable = table[Reply]{rows{name: "outbox", counted: true}} // key: chat, a zero if the reply is urgent, id
	// progressTable counts the parts of a reply that have arrived. In the reply's
	// own record, the count would have a long text written again for each part.
	progressTable = table[int]{rows{name: "progress"}} // key: reply
)

func outboxTables() []declaration {
	return []declaration{{
		table:     outboxTable,
		retention: kept("a reply leaves when it is delivered or set aside"),
		erasure:   eraseReplies(outboxTable),
	}, {
		table:     progressTable,
		retention: kept("a row goes with its reply"),
		erasure:   notErased("a row goes with its reply"),
	}}
}

// ChatKey names a chat, whatever the thread. Replies keep their order within one.
type ChatKey string

// ChatOf is the chat that an address is in.
func ChatOf(to channels.Address) ChatKey {
	return ChatKey(to.Account.String() + "/" + to.Parent().String())
}

// Platform is the platform that the chat is on.
func (k ChatKey) Platform() channels.Platform {
	platform, _, _ := strings.Cut(string(k), "/")
	return channels.Platform(platform)
}

// Reply is text on its way to a chat.
type Reply struct {
	ID      Seq                `json:"id"`
	To      channels.Address   `json:"to"`
	Quoting channels.MessageID `json:"quoting,omitempty"`
	// Bot is the bot by whose numbering Quoting goes, where each has its own.
	Bot      channels.UserID   `json:"bot,omitempty"`
	Markdown string            `json:"markdown"`
	Tone     channels.Tone     `json:"tone,omitempty"`
	Buttons  []channels.Button `json:"buttons,omitempty"`
	// File is sent in place of Markdown. A reply with neither only takes its run's preview away.
	File *OutgoingFile `json:"file,omitempty"`
	// Reaction is an emoji for the message Quoting, sent in place of Markdown.
	Reaction string `json:"reaction,omitempty"`
	// NewThread is the title of the thread To, which is started in place of sending Markdown.
	NewThread string `json:"newThread,omitempty"`
	// Invocation is the native command or press that the reply answers, if only its sender, the Invoker, needs to see it.
	Invocation channels.MessageID `json:"invocation,omitempty"`
	Invoker    channels.UserID    `json:"invoker,omitempty"`
	Run        Seq                `json:"run,omitempty"`
	// For is the one person whose /stop withdraws the reply. Alerts, jobs' output and answers to several people have none.
	For Sender `json:"for,omitempty"`
	// Request is the item whose turn sent the reply while it ran. Stopping that turn withdraws the reply.
	Request Seq `json:"request,omitempty"`
	// Relay is set on what one person has had passed on to another.
	Relay *Relay `json:"relay,omitempty"`
	// Urgent replies go ahead of the chat's others, even of one that is partly sent.
	Urgent bool      `json:"urgent,omitempty"`
	Queued time.Time `json:"queued"`
	// Sent counts the rendered parts that have arrived.
	Sent    int    `json:"sent,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Relay says where to report that a message for another person did not arrive.
type Relay struct {
	Recipient config.PersonID  `json:"recipient"`
	Back      channels.Address `json:"back,omitzero"`
}

// OutgoingFile is a file that waits for delivery.
type OutgoingFile struct {
	Name string `json:"name"`
	Copy string `json:"copy"` // its name in the gateway's own folder
	Size int64  `json:"size"`
	// Voice marks speech, which goes as a voice note where the platform has those.
	Voice bool `json:"voice,omitempty"`
}

func (r Reply) key() key {
	chat := keyOf(ChatOf(r.To))
	if r.Urgent {
		return chat.at(0).at(r.ID)
	}
	return chat.at(r.ID)
}

// ReplyTo addresses text to where an item came from. In a group it quotes the item's message.
func ReplyTo(item Item, markdown string) Reply {
	reply := Reply{To: item.ReplyTo, Markdown: markdown}
	if !item.ReplyTo.Direct() && !item.StartsThread {
		reply.Quoting = item.Message
		reply.Bot = item.Bot
	}
	return reply
}

// Post queues a reply for delivery.
func (tx *Tx) Post(reply Reply) error {
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	reply.ID = id
	reply.Queued = tx.Now()
	tx.announce(reply.To)
	return outboxTable.put(tx, reply.key(), reply)
}

// announceOutbox announces every chat that has replies.
func (tx *Tx) announceOutbox() error {
	for _, chat := range outboxTable.firstParts(tx) {
		reply, _, err := outboxTable.first(tx, keyOf(chat))
		if err != nil {
			return err
		}
		tx.announce(reply.To)
	}
	return tx.err
}

// NextReply returns the reply that a chat is to receive next: the oldest urgent one, or else the oldest.
func (tx *Tx) NextReply(chat ChatKey) (Reply, bool, error) {
	reply, found, err := outboxTable.first(tx, keyOf(chat))
	if err != nil || !found {
		return Reply{}, false, err
	}
	sent, _, err := progressTable.get(tx, idKey(reply.ID))
	if err != nil {
		return Reply{}, false, err
	}
	reply.Sent = max(reply.Sent, sent)
	return reply, true, nil
}

// Queued reports whether a reply is still in the outbox. One to a person who was erased is not.
func (tx *Tx) Queued(reply Reply) bool { return outboxTable.has(tx, reply.key()) }

// IsNext reports whether a reply is still the one that its chat is to receive next.
func (tx *Tx) IsNext(reply Reply) bool {
	first := outboxTable.keys(tx, under(keyOf(ChatOf(reply.To))), 1)
	return len(first) == 1 && first[0].equal(reply.key())
}

// QueuedFor lists the texts and files that wait for an address, in the order in which they are to be sent.
func (tx *Tx) QueuedFor(to channels.Address) ([]Reply, error) {
	return outboxTable.list(tx, under(keyOf(ChatOf(to))), all, func(r Reply) bool {
		return r.To == to && (r.Markdown != "" || r.File != nil)
	})
}

// Withdraw takes a reply out of the outbox unsent, and has its preview taken away.
func (tx *Tx) Withdraw(reply Reply) error {
	if err := tx.dequeue(reply); err != nil {
		return err
	}
	_, previewed, err := tx.Preview(reply.Run)
	if err != nil {
		return err
	}
	if previewed {
		return tx.Post(Reply{To: reply.To, Run: reply.Run, Urgent: true})
	}
	return runsTable.edit(tx, idKey(reply.Run), func(r *Run) { r.Delivery = Delivery{At: tx.Now(), Problem: "it was withdrawn by /stop"} })
}

func (tx *Tx) dequeue(reply Reply) error {
	if err := outboxTable.delete(tx, reply.key()); err != nil {
		return err
	}
	return progressTable.delete(tx, idKey(reply.ID))
}

// SaveProgress records how many of a reply's parts have arrived.
func (tx *Tx) SaveProgress(reply Reply) error {
	if !tx.Queued(reply) {
		return progressTable.delete(tx, idKey(reply.ID))
	}
	return progressTable.put(tx, idKey(reply.ID), reply.Sent)
}

// FinishReply takes a reply out of the outbox. One that has a Problem is kept aside.
func (tx *Tx) FinishReply(reply Reply, now time.Time) error {
	if reply.Problem != "" {
		reply.For = "" // erasing a person does not look for their name here
		reply.Invoker = ""
		if err := deadRepliesTable.put(tx, idKey(reply.ID), reply); err != nil {
			return err
		}
	}
	if err := tx.dequeue(reply); err != nil {
		return err
	}
	if err := tx.DropPreview(reply.Run); err != nil {
		return err
	}
	return runsTable.edit(tx, idKey(reply.Run), func(r *Run) { r.Delivery = Delivery{At: now, Problem: reply.Problem} })
}

// OutgoingFiles lists the copies of files that replies still need, set aside or not.
func (tx *Tx) OutgoingFiles() (map[string]bool, error) {
	copies := map[string]bool{}
	for _, replies := range []table[Reply]{outboxTable, deadRepliesTable} {
		for _, reply := range replies.records(tx, under(nil)) {
			if reply.File != nil {
				copies[reply.File.Copy] = true
			}
		}
	}
	return copies, tx.err
}

func eraseReplies(t table[Reply]) rule[*erasure] {
	return eachRow(t, func(e *erasure, tx *Tx, k key, reply Reply) error {
		if !e.IsAt(reply.To) {
			return nil
		}
		e.count(tx, &e.Pending, 1)
		if reply.File != nil {
			tx.AfterCommit(func() { e.Copies = append(e.Copies, reply.File.Copy) })
		}
		if err := progressTable.delete(tx, idKey(reply.ID)); err != nil {
			return err
		}
		return t.delete(tx, k)
	})
}
