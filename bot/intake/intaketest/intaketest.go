// Package intaketest runs intake on a real store with no turns behind it, so that a test can read what was queued.
package intaketest

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"roost/bot/access"
	"roost/bot/intake"
	"roost/channels"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

// The cast, on Telegram and Discord: an owner, a member, a guest, and a group that is listed on both.
const (
	Ana    channels.UserID = "1"
	Ben    channels.UserID = "2"
	Kid    channels.UserID = "3"
	Family channels.ChatID = "-100"
)

const baseConfig = `
models: {providers: {local: {baseUrl: "http://127.0.0.1:1/v1"}}}
agents: {defaults: {model: {primary: local/small, fallbacks: [local/large]}}}
people:
  ana: {role: owner, ids: ["telegram:1", "discord:1"]}
  ben: {ids: ["telegram:2"]}
  kid: {role: guest, ids: ["telegram:3"]}
channels:
  telegram: {botToken: "1:token", groups: {"-100": {}}}
  discord: {token: token, autoThread: true, guilds: {"7": {}}}
`

// Rig is an intake with its store.
type Rig struct {
	testing.TB
	Store   *store.Store
	Service *intake.Service
	sent    int
}

type noOwners struct{}

func (noOwners) TellOwners(*store.Tx, string, ...channels.Button) error { return nil }

// New makes a Rig on a store that runs every transaction twice. more is added to the config.
func New(tb testing.TB, commands intake.Commands, more string) *Rig {
	return On(tb, storetest.Open(tb), commands, more)
}

// On is New for a given store.
func On(tb testing.TB, s *store.Store, commands intake.Commands, more string) *Rig {
	r := &Rig{TB: tb, Store: s}
	c, err := config.Parse(config.HomeAt(tb.TempDir()), []byte(baseConfig+more))
	r.Check(err)
	r.Service = intake.New(intake.Options{
		Store: s, Current: access.NewCurrent(c), Commands: commands, Owners: noOwners{},
		OnReceipt: func(store.Receipt) {}, Log: slog.New(slog.DiscardHandler),
	})
	return r
}

// Check ends the test at an error.
func (r *Rig) Check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// Direct is a person's next message in their direct chat on Telegram.
func (r *Rig) Direct(from channels.UserID, text string) channels.Message {
	r.sent++
	account := channels.Account{Platform: channels.Telegram, ID: "default"}
	return channels.Message{
		Address: channels.Address{Account: account, Chat: channels.ChatID(from), User: from},
		ID:      channels.MessageID(fmt.Sprint(r.sent)), Sender: channels.Sender{ID: from}, Text: text,
		Sent: time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC),
	}
}

// InGroup is a person's next message in the Telegram group. One that starts with "@ " mentions the bot.
func (r *Rig) InGroup(from channels.UserID, text string) channels.Message {
	text, addressed := strings.CutPrefix(text, "@ ")
	m := r.Direct(from, text)
	m.Address.Chat = Family
	m.Address.User = ""
	m.Addressed = addressed
	return m
}

// Accept takes in one account's messages as a batch.
func (r *Rig) Accept(messages ...channels.Message) {
	r.Helper()
	r.Check(r.Service.Accept(messages[0].Address.Account, messages, nil))
}

// Items lists all that is in any inbox, oldest first.
func (r *Rig) Items() []store.Item {
	r.Helper()
	items, err := store.Read(r.Store, (*store.Tx).OpenItems)
	r.Check(err)
	slices.SortFunc(items, func(a, b store.Item) int { return int(a.ID) - int(b.ID) })
	return items
}

// Receipts lists all receipts, oldest first.
func (r *Rig) Receipts() []store.Receipt {
	r.Helper()
	receipts, err := store.Read(r.Store, func(tx *store.Tx) ([]store.Receipt, error) { return tx.Receipts(store.ReceiptFilter{}, -1) })
	r.Check(err)
	slices.Reverse(receipts)
	return receipts
}

// TakeReplies empties a chat's outbox, and returns what was in it.
func (r *Rig) TakeReplies(at channels.Address) []store.Reply {
	r.Helper()
	replies, err := store.Write(r.Store, func(tx *store.Tx) ([]store.Reply, error) {
		var replies []store.Reply
		for {
			reply, found, err := tx.NextReply(store.ChatOf(at))
			if err != nil || !found {
				return replies, err
			}
			replies = append(replies, reply)
			if err := tx.FinishReply(reply, tx.Now()); err != nil {
				return nil, err
			}
		}
	})
	r.Check(err)
	return replies
}

// Ask takes in a message, and returns the replies that are queued for its chat as one text.
func (r *Rig) Ask(m channels.Message) string {
	r.Helper()
	r.Accept(m)
	var texts []string
	for _, reply := range r.TakeReplies(m.Address) {
		texts = append(texts, reply.Markdown)
	}
	return strings.Join(texts, "\n")
}
