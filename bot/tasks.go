package bot

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"roost/agents/delegation"
	"roost/channels"
	"roost/config"
	"roost/store"
)

func (a arrival) tasks(argument string) (string, error) {
	open, err := delegation.Open(a.tx, a.item.Session)
	if err != nil {
		return "", err
	}
	if verb, number, _ := strings.Cut(argument, " "); verb == "cancel" {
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
		fmt.Fprintf(&text, "%s- `%d` %s, %s: %s\n", strings.Repeat("  ", len(task.Brief.Callers)-1), task.ID, task.Agent, state, delegation.Headline(task.Text))
	}
	return text.String() + "\nCancel one with `/tasks cancel ID`, or all with /stop.", nil
}

// answerQuestion gives the message to a child that has asked its sender something, if one has.
func (a arrival) answerQuestion() (answered bool, err error) {
	asks, err := a.tx.Asks(a.item.At)
	i := slices.IndexFunc(asks, func(ask store.Ask) bool { return ask.AnswerIn == a.item.Session && ask.For == a.item.From.Sender })
	if i < 0 || err != nil {
		return false, err
	}
	if len(a.item.Attachments) > 0 { // only a turn can read them
		return false, a.reply(fmt.Sprintf("%s needs a written answer first; I will read this afterwards.", asks[i].Agent))
	}
	if a.item.ReplyTo.Platform == channels.Terminal { // which waits for a reply to each message
		err = a.reply("Passed on to " + string(asks[i].Agent) + ".")
	}
	return true, errors.Join(err, a.tx.AnswerAsk(asks[i], false, a.item.Text, a.item.At))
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
