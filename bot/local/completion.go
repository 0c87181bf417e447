package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/agents/workspace"
	"roost/bot/attachments"
	"roost/channels"
	"roost/channels/terminal"
	"roost/config"
	"roost/store"
)

const (
	// All programs are one sender, with one budget and one place in the line for slots.
	programSender store.Sender = "api:client"
	// pulse is how often a program that waits is shown a sign of life.
	pulse = 15 * time.Second
)

// CompletionRequest is a whole conversation that a program brings, for an agent to answer and forget.
type CompletionRequest struct {
	Agent        config.AgentID
	Instructions string
	// Messages end with the user's. Their images have Data.
	Messages []store.Message
}

// Completion is an agent's answer to an CompletionRequest.
type Completion struct {
	Run  store.Run
	Text string
	// Usage includes that of sub-agents.
	Usage store.Usage
}

// Complete answers an exchange as for a member, in a session and a private folder that are gone
// afterwards. If ctx ends, the work stops. show gets the answer so far, and "" as a sign of life.
func (g *Service) Complete(ctx context.Context, x CompletionRequest, show func(run store.Seq, soFar string) error) (done Completion, err error) {
	line := g.Terminal.Open(ctx, terminal.Programs)
	defer line.Close()
	item, earlier, err := g.itemFor(x, line)
	if err == nil {
		item, err = store.Write(g.Store, func(tx *store.Tx) (store.Item, error) { return g.takeExchange(tx, item, earlier) })
	}
	defer func() {
		line.Close()
		err = errors.Join(err, g.forgetExchange(item.Session))
	}()

	var asides []string // what tools send to the chat on the way
	pulses := time.NewTicker(pulse)
	defer pulses.Stop()
	for err == nil {
		select {
		case draft := <-line.Drafts:
			err = show(item.ID, draft)
		case <-pulses.C:
			err = show(item.ID, "")
		case out := <-line.Replies:
			if out.Tone != channels.Interim {
				return g.completion(item.ID, strings.Join(slices.Insert(asides, 0, out.Part.Markup), "\n\n"))
			}
			asides = append(asides, out.Part.Markup)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return done, err
}

// itemFor makes the item of an exchange's last message, and the history before it.
func (g *Service) itemFor(x CompletionRequest, on *terminal.Line) (item store.Item, earlier []store.Message, err error) {
	name := strings.ToLower(rand.Text()[:16])
	item = store.Item{
		Kind: store.Chat, Agent: x.Agent, Session: store.SessionOf(x.Agent, exchangePlace, name), At: time.Now(),
		From:    store.Requester{Sender: programSender, Role: config.Member, Scopes: []store.Scope{store.ExchangeScope(name)}},
		ReplyTo: on.Address,
		// A team's members would remember.
		Origin: store.Origin{Unattended: true, Help: store.NoTeam}, Instructions: x.Instructions,
	}
	private := workspace.For(g.Current.Config().Home, x.Agent, item.From.Scopes[0]).Private
	for i, message := range x.Messages {
		for j, image := range message.Images {
			file := workspace.File{Folder: private, Name: filepath.Join(attachments.Dir, fmt.Sprintf("%d-%d-image", i+1, j+1))}
			message.Images[j], err = store.Image{Path: file.Path(), MIME: image.MIME}, errors.Join(err, file.Write(image.Data))
		}
	}
	last := len(x.Messages) - 1
	item.Text, item.Images = x.Messages[last].Text, x.Messages[last].Images
	return item, x.Messages[:last], err
}

func (g *Service) takeExchange(tx *store.Tx, item store.Item, earlier []store.Message) (_ store.Item, err error) {
	if item.ID, err = tx.NextSeq(); err != nil {
		return item, err
	}
	receipt := store.Receipt{
		ID: item.ID, At: item.At, Address: item.ReplyTo, Message: "1", Sender: item.From.Sender,
		Fate: store.Queued, Reason: "it is the model that was asked for", Agent: item.Agent, Run: item.ID,
	}
	// Even with no earlier message this stores the session, by which the exchange is found after a crash.
	return item, errors.Join(tx.Append(item, earlier...), tx.Enqueue(item), g.Intake.AddReceipt(tx, receipt))
}

func (g *Service) completion(id store.Seq, text string) (Completion, error) {
	runs, err := store.Read(g.Store, func(tx *store.Tx) ([]store.Run, error) { return tx.WholeTree(id) })
	done := Completion{Text: text}
	for _, run := range runs {
		if done.Usage.Add(run.Usage); run.ID == id {
			done.Run = run
		}
	}
	return done, err
}
