package intake

import (
	"time"

	"roost/agents"
	"roost/bot/access"
	"roost/bot/conversation"
	"roost/channels"
	"roost/config"
	"roost/internal/redirect"
	"roost/routing"
	"roost/store"
)

// pasteTime is how long a message at the platform's size limit waits for the rest of itself.
const pasteTime = 1500 * time.Millisecond

// Arrival is a message being taken in. Everything that it offers stays within Tx,
// which holds the store's only writer, so nothing that is given an Arrival may do I/O.
type Arrival struct {
	Tx       *store.Tx
	Policy   *access.Policy
	Message  channels.Message
	Decision routing.Decision
	// Item is the message as work for a session, whether or not it gets that far.
	Item store.Item
	// SignIn is set if the message held the address at which a sign-in ends. Message and Item have that blotted out.
	SignIn *redirect.Answer

	service *Service
	receipt store.Receipt
}

// result is what was done with a message, and why.
type result struct {
	disposition store.Disposition
	reason      string
}

func ignored(reason string) result { return result{store.Ignored, reason} }

// newArrival needs both m and ref because a group's id can change. m has the group's first id, under which
// its session is kept. ref has the id that the platform gave, by which a repeat is recognised.
func (s *Service) newArrival(tx *store.Tx, policy *access.Policy, m channels.Message, ref store.MessageRef, d routing.Decision) (*Arrival, error) {
	id, err := tx.NextSeq()
	if err != nil {
		return nil, err
	}
	answer, pasted := redirect.Find(m.Text)
	m.Text = redirect.Mask(m.Text)
	item := store.Item{
		ID: id, Kind: store.Chat, Agent: d.Route.Agent, At: tx.Now(),
		Text: conversation.TextOf(m), WordBytes: len(m.Text), Attachments: m.Attachments,
	}
	if m.Kind != channels.Invoked {
		item.Message = m.ID
		item.Bot = m.Bot
	}
	if !m.Sent.IsZero() && item.At.Sub(m.Sent) >= agents.LateAfter {
		item.Written = m.Sent
	}
	if m.MayContinue {
		item.HoldUntil = item.At.Add(pasteTime)
	}
	a := &Arrival{Tx: tx, Policy: policy, Message: m, Decision: d, Item: item, service: s}
	if pasted {
		a.SignIn = new(answer)
	}
	a.moveToThread(m.Address.Thread)
	if err := a.applyPreferences(); err != nil {
		return nil, err
	}
	a.receipt = store.Receipt{
		ID: id, At: item.At, Address: ref.Address, Message: ref.ID, Bot: ref.Bot, Sender: a.Item.From.Sender, Agent: a.Item.Agent,
	}
	return a, nil
}

// applyPreferences gives the item the zone and the agent that its sender has chosen.
func (a *Arrival) applyPreferences() error {
	preferences, err := a.Tx.Preferences(a.Item.From.Sender)
	if err != nil {
		return err
	}
	a.Item.Origin.Zone = preferences.ZoneIn(a.Item.From.Scopes)
	at := a.Message.Address
	if chosen := preferences.AgentAt(at.Account, a.Item.Agent); chosen != "" && at.Direct() {
		a.Decision = a.Policy.Router.Switch(a.Decision, chosen)
		a.Item.Agent = a.Decision.Route.Agent
		a.moveToThread(at.Thread)
	}
	return nil
}

// moveToThread sets the thread that the message is answered in, and with it the session and the memory.
func (a *Arrival) moveToThread(thread channels.ThreadID) {
	a.Message.Address.Thread = thread
	a.Item.ReplyTo = a.Message.Address
	a.Item.Session = access.SessionAt(a.Policy.Config, a.Item.Agent, a.Message.Address, a.Decision.Person)
	a.Item.From = access.Requester(a.Policy.Config, a.Message, a.Decision)
}

// handle runs decide, which acts on the message, and stores the result as the message's receipt.
func (a *Arrival) handle(decide func() (result, error)) error {
	res, err := decide()
	if err != nil {
		return err
	}
	if res.disposition == store.Ignored && a.Decision.Outcome != routing.Unaddressed {
		a.Tx.AfterCommit(func() {
			a.service.options.Log.Info("ignored a message", "from", a.receipt.Sender, "in", a.Message.Address, "because", res.reason)
		})
	}
	if err := a.notePerson(); err != nil {
		return err
	}
	return a.addReceipt(res)
}

func (a *Arrival) addReceipt(res result) error {
	a.receipt.Disposition = res.disposition
	a.receipt.Reason = res.reason
	return a.service.AddReceipt(a.Tx, a.receipt)
}

// skip gives an event that needs no turn its receipt, and its sender any notice that it has.
func (a *Arrival) skip() error {
	hasStanding := a.senderAdmitted() || a.Decision.Outcome == routing.Unpaired || a.Decision.Role >= config.Member
	if a.Message.Notice != "" && hasStanding {
		a.Item.Message = a.Message.Target
		if err := a.replyOnce(a.Message.Reason, a.Message.Notice); err != nil {
			return err
		}
	}
	return a.addReceipt(ignored(a.Message.Reason))
}

// notePerson remembers under which id a listed person has written, and where they can be reached.
func (a *Arrival) notePerson() error {
	if a.Decision.Person == "" {
		return nil
	}
	at := a.Message.Address
	if at.Direct() {
		if err := a.Tx.NoteContact(a.Item.From.Sender, at); err != nil {
			return err
		}
	}
	return a.Tx.NoteAlias(store.Alias{Person: config.PersonID(a.Item.From.Sender), ID: config.Identity{Platform: at.Platform, User: a.Message.Sender.ID}})
}

// senderAdmitted reports that the sender is admitted here, whether or not they spoke to the agent.
func (a *Arrival) senderAdmitted() bool {
	return a.Item.Agent != "" && (a.Decision.Outcome == routing.Admitted || a.Decision.Outcome == routing.Unaddressed)
}

// Answer is a reply to the message. If that was a native command or a press, only its sender
// sees the reply, on a platform that has such replies.
func (a *Arrival) Answer(text string) store.Reply {
	reply := store.ReplyTo(a.Item, text)
	if a.Message.Kind == channels.Invoked {
		reply.Invocation = a.Message.ID
		reply.Invoker = a.Message.Sender.ID
	}
	return reply
}

// Reply queues an Answer, which its sender's /stop withdraws.
func (a *Arrival) Reply(text string) error {
	reply := a.Answer(text)
	reply.For = a.Item.From.Sender
	return a.Tx.Post(reply)
}

// replyOnce answers a flood once a minute, and not with a flood of its own.
func (a *Arrival) replyOnce(topic, text string) error {
	if a.Item.ReplyTo.Traits().AwaitsReply {
		return a.Tx.Post(store.Reply{To: a.Item.ReplyTo, Markdown: text, Tone: channels.Apology})
	}
	first, err := a.Tx.FirstNotice(topic+" "+string(a.Item.From.Sender)+" "+a.Item.ReplyTo.String(), a.Item.At, time.Minute)
	if err != nil || !first {
		return err
	}
	return a.Tx.Post(a.Answer(text))
}
