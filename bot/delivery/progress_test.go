package delivery_test

import (
	"context"
	"testing"
	"time"

	"roost/agents"
	"roost/bot/accounts"
	"roost/channels"
	"roost/store"
)

// editable is a platform on which previews are shown.
type editable struct{ *platform }

func (editable) Edit(context.Context, channels.MessageID, channels.Outgoing) error  { return nil }
func (editable) Delete(context.Context, channels.Address, channels.MessageID) error { return nil }

// slowTurn is the progress of a turn whose model has been silent for a minute.
func (p *platform) slowTurn() agents.Progress {
	p.paced = accounts.NewEndpoint(editable{p}, channels.Pace{}, true)
	item := store.Item{ID: 1, Kind: store.Chat, Session: "main/c", ReplyTo: chat("c")}
	if err := p.store.Update(func(tx *store.Tx) error { return tx.Enqueue(item) }); err != nil {
		p.Fatal(err)
	}
	progress := p.dispatcher.StartProgress(&store.Turn{Items: []store.Item{item}, Run: store.RunOf(item)})
	p.Cleanup(progress.Close)
	p.after(time.Minute, 0)
	return progress
}

func TestALateAnswerIsPreviewedWhileItIsWritten(t *testing.T) {
	onPlatform(t, func(p *platform) {
		p.slowTurn().Text("Once upon")
		p.after(time.Second, 0, "Once upon")
	})
}

func TestALateAnswerThatComesAllAtOnceGetsNoPreview(t *testing.T) {
	onPlatform(t, func(p *platform) {
		progress := p.slowTurn()
		progress.Text("The end.")
		p.after(50*time.Millisecond, 0)
		progress.Finish()
		p.after(time.Minute, 0) // however long the turn's last commit takes
	})
}
