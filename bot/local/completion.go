package local

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/agents/exposure"
	"roost/agents/picture"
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
	// keepAlive is how often a program that waits is shown a sign of life.
	keepAlive = 15 * time.Second
)

// CompletionRequest is a whole conversation that a program brings, for an agent to answer and forget.
type CompletionRequest struct {
	Agent        config.AgentID
	Instructions string
	// Messages end with the user's. Their images have Data.
	Messages []store.Message
}

// Completion is an agent's answer to a CompletionRequest.
type Completion struct {
	Run  store.Run
	Text string
	// Usage includes that of sub-agents.
	Usage store.Usage
}

// Complete answers a request as for a member, in a session and a private folder that are gone
// afterwards. If ctx ends, the work stops. show gets the answer so far, and "" as a sign of life.
func (s *Service) Complete(ctx context.Context, request CompletionRequest, show func(run store.Seq, soFar string) error) (Completion, error) {
	name := strings.ToLower(rand.Text()[:16])
	completion, err := s.complete(ctx, name, request, show)
	return completion, errors.Join(err, s.clearCompletion(store.SessionOf(request.Agent, completionPlace, name)))
}

func (s *Service) complete(ctx context.Context, name string, request CompletionRequest, show func(store.Seq, string) error) (Completion, error) {
	line := s.Terminal.OpenAt(ctx, completionAddress(name))
	defer line.Close()
	scope := store.ExchangeScope(name)
	if err := saveImages(ctx, s.Runner.Pictures(), workspace.For(s.Current.Config().Home, request.Agent, scope).Private, request.Messages); err != nil {
		return Completion{}, err
	}
	last := len(request.Messages) - 1
	item := store.Item{
		Kind: store.Chat, Agent: request.Agent, Session: store.SessionOf(request.Agent, completionPlace, name),
		From:    store.Requester{Sender: programSender, Role: config.Member, Scopes: []store.Scope{scope}},
		ReplyTo: line.Address,
		Text:    request.Messages[last].Text, Images: request.Messages[last].Images, Instructions: request.Instructions,
		// No team, since a team's members would remember the request.
		Origin:     store.Origin{Unattended: true, Help: store.NoTeam},
		Provenance: provenanceOf(request.Messages),
	}
	run, err := store.Write(s.Store, func(tx *store.Tx) (store.Seq, error) { return s.enqueue(tx, item, request.Messages[:last]) })
	if err != nil {
		return Completion{}, err
	}
	text, err := awaitAnswer(line, func(soFar string) error { return show(run, soFar) })
	if err != nil {
		return Completion{}, err
	}
	return s.completion(run, text)
}

// provenanceOf takes a program's user messages for a member's words, and its images and tool results for outside content.
func provenanceOf(messages []store.Message) store.Provenance {
	var provenance store.Provenance
	for _, message := range messages {
		provenance.Exposed = provenance.Exposed || message.Speaker == store.Tool || len(message.Images) > 0
		if message.Speaker == store.User {
			provenance.Links = append(provenance.Links, exposure.TypedLinks(message.Text)...)
		}
	}
	return provenance
}

// awaitAnswer returns the answer, followed by whatever tools sent to the chat on the way.
func awaitAnswer(line *terminal.Line, show func(soFar string) error) (string, error) {
	var notices []string
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	for {
		var err error
		select {
		case draft := <-line.Drafts:
			err = show(draft)
		case <-ticker.C:
			err = show("")
		case reply := <-line.Replies:
			if reply.Tone != channels.Interim {
				return strings.Join(slices.Insert(notices, 0, reply.Part.Markup), "\n\n"), nil
			}
			notices = append(notices, reply.Part.Markup)
		case <-line.Done():
			err = line.Err()
		}
		if err != nil {
			return "", err
		}
	}
}

// saveImages writes the messages' images to files, and leaves their paths in the messages.
func saveImages(ctx context.Context, pictures *picture.Scaler, private workspace.Folder, messages []store.Message) error {
	for i, message := range messages {
		for j, image := range message.Images {
			file := workspace.File{Folder: private, Name: filepath.Join(attachments.Dir, fmt.Sprintf("%d-%d-image", i+1, j+1))}
			if err := file.Write(image.Data); err != nil {
				return err
			}
			shown, err := attachments.Shown(ctx, pictures, file, io.NewSectionReader(bytes.NewReader(image.Data), 0, int64(len(image.Data))))
			if err != nil {
				return fmt.Errorf("image %d of message %d: %w", j+1, i+1, err)
			}
			message.Images[j] = shown
		}
	}
	return nil
}

// enqueue stores the earlier messages as the item's history, queues the item, and returns its id.
func (s *Service) enqueue(tx *store.Tx, item store.Item, earlier []store.Message) (store.Seq, error) {
	id, err := tx.NextSeq()
	if err != nil {
		return 0, err
	}
	item.ID = id
	item.At = tx.Now()
	if err := tx.Claims().Claim(store.LineResource(item.ReplyTo)); err != nil {
		return 0, err
	}
	// Even with no earlier message this stores the session, by which the request is found after a crash.
	if err := tx.Append(item, earlier...); err != nil {
		return 0, err
	}
	if err := tx.Enqueue(item); err != nil {
		return 0, err
	}
	return id, s.Intake.AddReceipt(tx, store.Receipt{
		ID: id, At: item.At, Address: item.ReplyTo, Message: "1", Sender: item.From.Sender,
		Disposition: store.Queued, Reason: "it is the model that was asked for", Agent: item.Agent, Run: id,
	})
}

func (s *Service) completion(id store.Seq, text string) (Completion, error) {
	runs, err := store.Read(s.Store, func(tx *store.Tx) ([]store.Run, error) { return tx.WholeTree(id) })
	if err != nil {
		return Completion{}, err
	}
	completion := Completion{Text: text}
	for _, run := range runs {
		completion.Usage.Add(run.Usage)
		if run.ID == id {
			completion.Run = run
		}
	}
	return completion, nil
}
