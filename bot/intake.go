package bot

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"roost/agents/tools"
	"roost/channels"
	"roost/routing"
	"roost/store"
)

const (
	// maxWaiting is how many items one session's inbox holds.
	maxWaiting    = 1000
	maxQuoteBytes = 2000
)

// arrival is a message being taken in, within the transaction that the adapter waits for.
type arrival struct {
	*Gateway
	*settings
	tx       *store.Tx
	message  channels.Message
	decision routing.Decision
	// item is the message as work for a session, whether or not it gets that far.
	item store.Item
}

// receive disposes of a message and leaves a receipt that says how.
func (g *Gateway) receive(tx *store.Tx, s *settings, m channels.Message, d routing.Decision, origin store.Origin) error {
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	a := arrival{Gateway: g, settings: s, tx: tx, message: m, decision: d, item: store.Item{
		ID: id, Kind: store.Chat, Agent: d.Route.Agent, At: time.Now(), Text: textOf(m),
		Session: sessionAt(s.Config, d.Route.Agent, m.Address, d.Person),
		From:    requester(s.Config, m, d), ReplyTo: m.Address, Message: m.ID, Origin: origin,
	}}
	receipt := store.Receipt{
		ID: id, At: a.item.At, Address: m.Address, Message: m.ID, Sender: a.item.From.Sender, Agent: d.Route.Agent,
	}
	if receipt.Fate, receipt.Reason, err = a.dispose(); err != nil {
		return err
	}
	if receipt.Fate == store.Queued {
		receipt.Run = id
	}
	if receipt.Fate == store.Ignored && d.Outcome != routing.Unaddressed {
		tx.AfterCommit(func() {
			g.log.Info("ignored a message", "from", receipt.Sender, "in", m.Address, "because", receipt.Reason)
		})
	}
	if d.Person != "" && m.Address.Direct() {
		err = tx.NoteContact(a.item.From.Sender, m.Address)
	}
	return errors.Join(err, tx.AddReceipt(receipt))
}

func (a arrival) dispose() (store.Fate, string, error) {
	if command, argument, ok := parseCommand(a.message.Text); ok && a.mayUse(command) {
		text, err := command.run(a, argument)
		if text != "" && err == nil {
			err = a.reply(text)
		}
		return store.Commanded, "/" + command.name, err
	}
	switch a.decision.Outcome {
	case routing.Admitted:
		if answered, err := a.answerQuestion(); answered || err != nil {
			return store.Commanded, "it answers a sub-agent's question", err
		}
		return a.enqueue()
	case routing.Unpaired:
		return a.offerPairing()
	default:
		return store.Ignored, a.decision.Reason, nil
	}
}

func (a arrival) enqueue() (store.Fate, string, error) {
	if most := a.BudgetOf(a.decision.Person).MessagesPerMinute; most > 0 {
		// By the time of writing, so that a backlog does not look like a flood.
		sent, err := a.tx.CountMessage(a.item.From.Sender, cmp.Or(a.message.Sent, a.item.At))
		if sent > most || err != nil {
			text := fmt.Sprintf("You have reached your limit of %d messages a minute; please send that again shortly.", most)
			return store.Ignored, "the sender is over messagesPerMinute", errors.Join(err, a.replyOnce("rate", text))
		}
	}
	if a.tx.InboxSize(a.item.Session) >= maxWaiting {
		text := fmt.Sprintf("%d messages are already waiting here, so I can take no more until I have caught up.", maxWaiting)
		return store.Ignored, "the session's queue is full", a.replyOnce("queue", text)
	}
	return store.Queued, a.decision.Route.Reason(), a.tx.Enqueue(a.item)
}

func (a arrival) reply(text string) error { return a.tx.Post(store.ReplyTo(a.item, text)) }

// replyOnce answers a flood once a minute, and not with a flood of its own.
func (a arrival) replyOnce(topic, text string) error {
	first, err := a.tx.FirstNotice(topic+" "+string(a.item.From.Sender)+" "+a.item.ReplyTo.String(), a.item.At, time.Minute)
	if !first {
		return err
	}
	return a.reply(text)
}

// textOf is a message as the model reads it.
func textOf(m channels.Message) string {
	var lines []string
	if m.Quote.Text != "" {
		lines = append(lines, fmt.Sprintf("[In reply to %s: %q]", m.Quote.Author, tools.Clip(m.Quote.Text, maxQuoteBytes)))
	}
	for _, attachment := range m.Attachments {
		lines = append(lines, fmt.Sprintf("[Attached: %s %q, which you cannot open]", attachment.Kind, attachment.Name))
	}
	if m.Text != "" {
		lines = append(lines, m.Text)
	}
	return cmp.Or(strings.Join(lines, "\n"), "[Calls you, with no text]")
}
