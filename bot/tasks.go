package bot

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"roost/agents"
	"roost/agents/delegation"
	"roost/channels"
	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

func (a arrival) tasks(argument string) (string, error) {
	open, err := delegation.Open(a.tx, a.item.Session)
	if err != nil {
		return "", err
	}
	if verb, number := splitVerb(argument); verb == "cancel" {
		i := slices.IndexFunc(open, func(e store.Errand) bool { return strconv.FormatUint(uint64(e.Item.ID), 10) == number })
		switch from := a.item.From; {
		case i < 0:
			return "No such task is open here; /tasks lists them.", nil
		case open[i].Item.From.Sender != from.Sender && from.Role < config.Member:
			return "Guests can cancel only their own tasks.", nil
		}
		return "Cancelled task " + number + ".", a.desk.Cancel(a.tx, open[i])
	}
	if len(open) == 0 {
		return "No tasks are open here.", nil
	}
	var text strings.Builder
	for _, errand := range open {
		task, state := errand.Item, "queued"
		if errand.Running {
			state = "running"
		}
		if task.Brief.Background {
			state += " in the background"
		}
		fmt.Fprintf(&text, "%s- `%d` %s, %s: %s\n", strings.Repeat("  ", len(task.Brief.Callers)-1), task.ID, task.Agent, state, excerpt.Headline(task.Text))
	}
	return text.String() + "\nCancel one with `/tasks cancel ID`, or all with /stop.", nil
}

// questions lists what children have asked the sender here, oldest first.
func (a arrival) questions() ([]store.Ask, error) {
	asks, err := a.tx.Asks(a.item.At)
	return slices.DeleteFunc(asks, func(ask store.Ask) bool {
		// A direct chat has one person, even if they have been listed or renamed since.
		return ask.AnswerIn != a.item.Session || ask.For != a.item.From.Sender && !a.item.ReplyTo.Direct()
	}), err
}

// answerQuestion gives the message to the child whose question it quotes, or else to the first that asked, if one has.
func (a arrival) answerQuestion() (answered bool, err error) {
	asks, err := a.questions()
	if len(asks) == 0 || err != nil {
		return false, err
	}
	i := max(0, slices.IndexFunc(asks, func(ask store.Ask) bool { return strings.Contains(a.message.Quote.Text, agents.QuestionLabel(ask)) }))
	if len(a.item.Attachments) > 0 { // only a turn can read them
		return false, a.reply(fmt.Sprintf("%s needs a written answer first; I will read this afterwards.", asks[i].Agent))
	}
	if a.item.ReplyTo.Platform == channels.Terminal { // which waits for a reply to each message
		err = a.reply("Passed on to " + string(asks[i].Agent) + ".")
	}
	return true, errors.Join(err, a.tx.AnswerAsk(asks[i], false, a.item.Text, a.item.At))
}

// moveOn keeps /new from waiting in silence. It declines the sender's open questions, which
// would take the new conversation's first message for their answer, and says so if a parked turn is ahead of it.
func (a arrival) moveOn() error {
	asks, err := a.questions()
	for _, ask := range asks {
		err = errors.Join(err, a.tx.AnswerAsk(ask, false, "The person has moved on without answering. Ask no more, and say what is missing.", a.item.At))
	}
	if err != nil {
		return err
	}
	inbox, err := a.tx.Inbox(a.item.Session)
	turn, unread := a.tx.OpenTurn(a.item.Session, inbox)
	if err = errors.Join(err, unread); turn == nil || !turn.Parked() || err != nil {
		return err
	}
	return a.tx.Post(agents.Notice(a.item, "I will start a new conversation once the work under way is done; /stop ends it now."))
}

// moreToCome reports that background tasks will have more to say at a turn's reply address.
func moreToCome(tx *store.Tx, turn *store.Turn) (bool, error) {
	to := turn.Lead().ReplyTo
	errands, err := tx.Errands(turn.Run.Session)
	inbox, unread := tx.Inbox(turn.Run.Session)
	return slices.ContainsFunc(errands, func(e store.Errand) bool { return e.Item.ReplyTo == to }) ||
		slices.ContainsFunc(inbox, func(i store.Item) bool {
			return i.Kind == store.Report && i.ReplyTo == to && !slices.Contains(turn.ItemIDs, i.ID)
		}), errors.Join(err, unread)
}
