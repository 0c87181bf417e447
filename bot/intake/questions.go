package intake

import (
	"fmt"
	"slices"
	"strings"

	"roost/agents"
	"roost/agents/exposure"
	"roost/store"
)

// Questions lists what sub-agents have asked the sender here, oldest first.
func (a *Arrival) Questions() ([]store.Ask, error) {
	asks, err := a.Tx.AsksIn(a.Item.Session, a.Item.At)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(asks, func(ask store.Ask) bool {
		// A direct chat has one person, even if they have been listed or renamed since.
		return ask.For != a.Item.From.Sender && !a.Item.ReplyTo.Direct()
	}), nil
}

// answerQuestion gives the message to the sub-agent whose question it quotes, or else to the first that asked, if one has.
func (a *Arrival) answerQuestion() (answered bool, err error) {
	asks, err := a.Questions()
	if err != nil || len(asks) == 0 {
		return false, err
	}
	quoted := slices.IndexFunc(asks, func(ask store.Ask) bool { return strings.Contains(a.Message.Quote.Text, agents.QuestionLabel(ask)) })
	ask := asks[max(quoted, 0)]
	if len(a.Item.Attachments) > 0 { // only a turn can read them
		return false, a.Reply(fmt.Sprintf("%s needs a written answer first; I will read this afterwards.", ask.Agent))
	}
	if a.Item.ReplyTo.Traits().AwaitsReply {
		if err := a.Reply("Passed on to " + string(ask.Agent) + "."); err != nil {
			return false, err
		}
	}
	if err := a.noteOthersWords(); err != nil {
		return false, err
	}
	asker := store.Item{Session: ask.Session, Origin: store.Origin{Session: ask.AnswerIn}}
	if err := a.Tx.Absorb(asker, exposure.OfItem(a.Item)); err != nil {
		return false, err
	}
	return true, a.Tx.AnswerAsk(ask, false, a.Item.Text, a.Item.At)
}
