package commands

import (
	"log/slog"
	"sync"

	"roost/bot/editing"
	"roost/store"
)

// Editor makes the edits that commands ask for. It does so outside the transaction,
// and outside the adapter's goroutine, for which the reload that follows may wait.
type Editor struct {
	Store   *store.Store
	Editing *editing.Service
	Log     *slog.Logger

	goroutines sync.WaitGroup
	// last is closed once the latest edit has been answered, so that edits are made in the order of their commands.
	last chan struct{}
	mu   sync.Mutex
}

const textCutShort = "I was interrupted while I edited the config, so your change may not have been made. Check it, and send the command again if need be."

// after makes an edit once a command's transaction has committed, and posts the reply that the edit returns.
func (e *Editor) after(tx *store.Tx, command store.Item, edit func() store.Reply) error {
	id, err := tx.BeginChatEdit(store.ReplyTo(command, textCutShort))
	if err != nil {
		return err
	}
	tx.AfterCommit(func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		earlier, done := e.last, make(chan struct{})
		e.last = done
		e.goroutines.Go(func() {
			defer close(done)
			if earlier != nil {
				<-earlier
			}
			reply := edit()
			if err := e.Store.Update(func(tx *store.Tx) error { return tx.FinishChatEdit(id, reply) }); err != nil {
				e.Log.Error("could not answer a command that edits the config", "error", err)
			}
		})
	})
	return nil
}

// Resume answers the commands whose process has gone. Their edits are not made again, since an undo made twice
// takes back two. A lone gateway calls it only before it takes any command itself.
func (e *Editor) Resume() error {
	return e.Store.Update(func(tx *store.Tx) error {
		edits, err := tx.ChatEdits()
		if err != nil {
			return err
		}
		for _, edit := range edits {
			if tx.Cluster().Has(edit.Node) {
				continue
			}
			if err := tx.FinishChatEdit(edit.ID, edit.IfCutShort); err != nil {
				return err
			}
		}
		return nil
	})
}

// Wait returns once the edits under way are written and answered.
func (e *Editor) Wait() { e.goroutines.Wait() }
