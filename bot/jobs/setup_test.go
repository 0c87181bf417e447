package jobs

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"roost/agents"
	"roost/agents/tools"
	"roost/bot/access"
	"roost/bot/editing"
	"roost/channels"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

const baseConfig = `
gateway: {timezone: UTC}
channels: {telegram: {botToken: "1:test"}}
people:
  ana: {role: owner, ids: ["telegram:1"]}
  ben: {ids: ["telegram:2"]}
`

func telegram() channels.Account { return channels.Account{Platform: channels.Telegram, ID: "default"} }

func directChat(user channels.UserID) channels.Address {
	return channels.Address{Account: telegram(), Chat: channels.ChatID(user), User: user}
}

// ownerAna is the one owner.
type ownerAna struct{}

func (ownerAna) OwnerChats(*store.Tx) ([]channels.Address, error) {
	return []channels.Address{directChat("1")}, nil
}

func (ownerAna) TellOwners(tx *store.Tx, text string, _ ...channels.Button) error {
	return tx.Post(store.Reply{To: directChat("1"), Markdown: text})
}

// rig is a serving Service in virtual time. The test stands in for the lanes and the model.
type rig struct {
	*testing.T
	*Service
}

func withRig(t *testing.T, extraConfig string, test func(rig)) {
	synctest.Test(t, func(t *testing.T) {
		db := storetest.Open(t)
		log := slog.New(slog.DiscardHandler)
		current := access.NewCurrent(parseConfig(t, baseConfig+extraConfig))
		edits := &editing.Service{Store: db, Current: current, OnChange: db.Changed.Raise}
		s := New(Options{Store: db, Current: current, Runner: agents.NewRunner(db, log), Owners: ownerAna{}, Editing: edits, Log: log})
		insist(t, s.Start())
		ctx, stop := context.WithCancel(t.Context())
		defer synctest.Wait()
		defer stop()
		go s.Run(ctx)
		test(rig{t, s})
	})
}

func parseConfig(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := config.Parse(config.HomeAt(t.TempDir()), []byte(text))
	insist(t, err)
	return c
}

func (r rig) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// put stores an hourly job.
func (r rig) put(id config.JobID, creator store.Creator, to channels.Address) {
	r.Helper()
	terms := store.JobTerms{ID: id, Creator: creator, To: to, Source: store.FromChat}
	terms.Agent, terms.Prompt, terms.Every, terms.Zone = config.MainAgent, "work", config.Duration(time.Hour), "UTC"
	insist(r.T, r.store.Update(func(tx *store.Tx) error {
		_, err := r.scheduler.Add(tx, terms)
		return err
	}))
}

func (r rig) show(id config.JobID) Info {
	r.Helper()
	info, err := r.Show(r.T.Context(), Ref{ID: id})
	insist(r.T, err)
	return info
}

// queued lists the runs that are in an inbox.
func (r rig) queued() []store.Item {
	r.Helper()
	items, err := store.Read(r.store, (*store.Tx).OpenItems)
	insist(r.T, err)
	return slices.DeleteFunc(items, func(item store.Item) bool { return item.Kind != store.Job })
}

func (r rig) onlyRun() store.Item {
	r.Helper()
	items := r.queued()
	if len(items) != 1 {
		r.Fatalf("want one queued run, got %+v", items)
	}
	return items[0]
}

func (r rig) caller(item store.Item) *tools.Caller {
	return &tools.Caller{Config: r.current.Config(), Store: r.store, Item: item}
}

func (r rig) prepare() agents.Prepared {
	r.Helper()
	prepared, err := r.Prepare(r.T.Context(), r.caller(r.onlyRun()))
	insist(r.T, err)
	return prepared
}

// finish ends the one queued run, as its turn would.
func (r rig) finish(end agents.Prepared, steps ...store.Step) {
	r.Helper()
	item := r.onlyRun()
	turn := &store.Turn{Items: []store.Item{item}, ItemIDs: []store.Seq{item.ID}, Run: store.RunOf(item)}
	turn.Run.Outcome, turn.Run.Cause, turn.Run.Steps = end.Outcome, end.Cause, steps
	insist(r.T, r.store.Update(func(tx *store.Tx) error { return errors.Join(r.Finish(tx, turn, end.Text), tx.EndTurn(turn)) }))
	synctest.Wait()
}

// expectSent empties a chat's outbox, in which each message must contain the matching text.
func (r rig) expectSent(chat channels.Address, want ...string) []store.Reply {
	r.Helper()
	replies, err := store.Write(r.store, func(tx *store.Tx) ([]store.Reply, error) {
		var replies []store.Reply
		for {
			reply, found, err := tx.NextReply(store.ChatOf(chat))
			if err != nil || !found {
				return replies, err
			}
			replies = append(replies, reply)
			if err := tx.FinishReply(reply, tx.Now()); err != nil {
				return nil, err
			}
		}
	})
	insist(r.T, err)
	if !slices.EqualFunc(replies, want, func(reply store.Reply, text string) bool { return strings.Contains(reply.Markdown, text) }) {
		r.Fatalf("%s got %+v, want %q", chat, replies, want)
	}
	return replies
}

// message is what someone says in a chat.
func message(sender store.Sender, role config.Role, in channels.Address) store.Item {
	return store.Item{Kind: store.Chat, Agent: config.MainAgent, ReplyTo: in, From: store.Requester{Sender: sender, Role: role}}
}

func (r rig) command(from store.Item, verb string, id config.JobID) (string, error) {
	return store.Write(r.store, func(tx *store.Tx) (string, error) { return r.Command(tx, from, verb, id) })
}

// callCron commits a call of the tool even if it is refused, as a turn does.
func (r rig) callCron(from store.Item, args cronArgs) tools.Result {
	r.Helper()
	pending, err := r.cron(r.T.Context(), r.caller(from), args)
	insist(r.T, err)
	result, err := store.Write(r.store, pending.Commit)
	insist(r.T, err)
	return result
}
