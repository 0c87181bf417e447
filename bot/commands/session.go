package commands

import (
	"roost/agents"
	"roost/bot/intake"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// newConversation is /new. It takes its place in the queue, so the messages before it are still answered.
func newConversation(a *intake.Arrival, firstMessage string) (string, error) {
	if a.Item.From.Role < config.Member && !a.Item.ReplyTo.Direct() {
		return "Others share this conversation, so a guest cannot start it afresh.", nil
	}
	room, err := a.HasRoom()
	if err != nil || !room {
		return "", err
	}
	if err := moveOn(a); err != nil {
		return "", err
	}
	reset := a.Item
	reset.Kind = store.Reset
	reset.Text = ""
	reset.WordBytes = 0
	if firstMessage == "" {
		return "", a.Tx.Enqueue(reset)
	}
	reset.ReplyTo = channels.Address{} // the answer to the first message is confirmation enough
	if err := a.Tx.Enqueue(reset); err != nil {
		return "", err
	}
	a.Item.ID, err = a.Tx.NextSeq()
	if err != nil {
		return "", err
	}
	a.Item.Text = firstMessage
	a.Item.WordBytes = len(firstMessage)
	return "", a.Enqueue()
}

// moveOn lets go of what belongs to the old conversation: open questions, which would take the new
// one's first message for their answer, and reactions. If a parked turn is ahead of /new, it says so.
func moveOn(a *intake.Arrival) error {
	questions, err := a.Questions()
	if err != nil {
		return err
	}
	for _, question := range questions {
		const movedOn = "The person has moved on without answering. Ask no more, and say what is missing."
		if err := a.Tx.AnswerAsk(question, false, movedOn, a.Item.At); err != nil {
			return err
		}
	}
	if err := a.Tx.EditSession(a.Item.Session, func(s *store.Session) { s.Events = nil }); err != nil {
		return err
	}
	turn, err := a.Tx.OpenTurn(a.Item.Session, nil)
	if err != nil || turn == nil || !turn.Parked() && turn.Delay == nil {
		return err
	}
	return a.Tx.Post(agents.Notice(a.Item, "I will start a new conversation once the work under way is done; /stop ends it now."))
}
