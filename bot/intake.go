package bot

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"roost/channels"
	"roost/config"
	"roost/internal/excerpt"
	"roost/routing"
	"roost/store"
)

const (
	// maxWaiting is how many items one session's inbox holds.
	maxWaiting    = 1000
	maxQuoteBytes = 2000
	// pasteTime is how long a message at the platform's size limit waits for the rest of itself.
	pasteTime = 1500 * time.Millisecond
)

// arrival is a message being taken in, within the transaction that the adapter waits for.
type arrival struct {
	*Gateway
	*settings
	tx      *store.Tx
	message channels.Message
	// heardAt is the message's address as the platform gave it, even if the group had another id before.
	heardAt  channels.Address
	decision routing.Decision
	// seat, if set, is the session of the team's lead that the message is for.
	seat store.SessionKey
	// item is the message as work for a session, whether or not it gets that far.
	item    store.Item
	receipt *store.Receipt
}

// admit decides on a message from a platform, and takes it in.
func (g *Gateway) admit(tx *store.Tx, s *settings, m channels.Message) error {
	switch m.Kind {
	case channels.Posted, channels.Invoked:
	case channels.Moved:
		return tx.MoveChat(m.Address.Account, m.MovedFrom, m.Address.Chat)
	default:
		return nil
	}
	if seen, err := tx.Seen(store.MessageRef{Address: m.Address, ID: m.ID, Bot: m.Bot}, m.Sent); seen || err != nil {
		return err
	}
	paired := tx.Paired(m.Address.Account, m.Sender.ID)
	a := arrival{Gateway: g, settings: s, tx: tx, message: m, heardAt: m.Address, decision: s.router.Admit(m, paired)}
	first, err := tx.FirstChatID(m.Address)
	if err != nil {
		return err
	}
	if first != m.Address.Chat {
		// Under its first id a group keeps its history, memory and jobs. The config may know it by either.
		a.message.Address.Chat = first
		a.decision = routing.Either(s.router.Admit(a.message, paired), a.decision)
	}
	return a.receive(store.Origin{})
}

// receive disposes of the message and leaves a receipt that says how.
func (a arrival) receive(origin store.Origin) error {
	id, err := a.tx.NextSeq()
	if err != nil {
		return err
	}
	m, d := a.message, a.decision
	a.item = store.Item{
		ID: id, Kind: store.Chat, Agent: d.Route.Agent, At: time.Now(), Text: textOf(m), Attachments: m.Attachments,
		Session: cmp.Or(a.seat, sessionAt(a.settings.Config, d.Route.Agent, m.Address, d.Person)),
		From:    requester(a.settings.Config, m, d), ReplyTo: m.Address, Origin: origin,
	}
	if m.Kind != channels.Invoked {
		a.item.Message = m.ID
	}
	if m.MayContinue {
		a.item.HoldUntil = a.item.At.Add(pasteTime)
	}
	receipt := &store.Receipt{
		ID: id, At: a.item.At, Address: a.heardAt, Message: m.ID, Bot: m.Bot, Sender: a.item.From.Sender, Agent: d.Route.Agent,
	}
	a.receipt = receipt
	if receipt.Fate, receipt.Reason, err = a.dispose(); err != nil {
		return err
	}
	if receipt.Fate == store.Ignored && d.Outcome != routing.Unaddressed {
		a.tx.AfterCommit(func() {
			a.log.Info("ignored a message", "from", receipt.Sender, "in", m.Address, "because", receipt.Reason)
		})
	}
	if d.Person != "" && m.Address.Direct() {
		err = a.tx.NoteContact(a.item.From.Sender, m.Address)
	}
	if d.Person != "" {
		err = errors.Join(err, a.tx.NoteAlias(store.Alias{Person: d.Person, ID: config.Identity{Platform: m.Address.Platform, User: m.Sender.ID}}))
	}
	return errors.Join(err, a.acknowledge(a.tx, *receipt))
}

func (g *Gateway) acknowledge(tx *store.Tx, receipt store.Receipt) error {
	g.meters.message(tx, receipt)
	return tx.AddReceipt(receipt)
}

func (a arrival) dispose() (store.Fate, string, error) {
	// A forwarded command is someone else's words.
	if command, argument, ok := parseCommand(a.message.Text); ok && a.message.ForwardedFrom == "" && a.mayUse(command) {
		text, err := command.run(a, argument)
		if text != "" && err == nil {
			err = a.reply(text)
		}
		return store.Commanded, "/" + command.name, err
	}
	if a.decision.Outcome == routing.Unaddressed {
		if meant, err := a.meantForAgent(); !meant || err != nil {
			return store.Ignored, a.decision.Reason, errors.Join(err, a.overhear())
		}
		a.decision.Outcome = routing.Admitted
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
	if err := a.addContext(); err != nil {
		return "", "", err
	}
	a.receipt.Run = a.item.ID
	return store.Queued, a.decision.Route.Reason(), a.tx.Enqueue(a.item)
}

func (a arrival) reply(text string) error { return a.tx.Post(store.ReplyTo(a.item, text)) }

// replyOnce answers a flood once a minute, and not with a flood of its own.
func (a arrival) replyOnce(topic, text string) error {
	if a.item.ReplyTo.Platform == channels.Terminal { // which waits for a reply to each message
		return a.tx.Post(store.Reply{To: a.item.ReplyTo, Markdown: text, Tone: channels.Apology})
	}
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
		lines = append(lines, fmt.Sprintf("[In reply to %s: %q]", m.Quote.Author, excerpt.Clip(m.Quote.Text, maxQuoteBytes)))
	}
	if m.ForwardedFrom != "" {
		lines = append(lines, fmt.Sprintf("[Forwarded from %q]", m.ForwardedFrom))
	}
	if place := m.Location; place != nil {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("[Location: %.6f, %.6f] %s", place.Latitude, place.Longitude, place.Title)))
	}
	if m.Text != "" {
		lines = append(lines, m.Text)
	}
	if len(lines)+len(m.Attachments) == 0 {
		return "[Calls you, with no text]"
	}
	return strings.Join(lines, "\n")
}
