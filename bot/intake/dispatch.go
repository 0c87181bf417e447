package intake

import (
	"cmp"
	"fmt"

	"roost/routing"
	"roost/store"
)

// maxWaiting is how many items one session's inbox holds.
const maxWaiting = 1000

const (
	overRate  = "the sender is over messagesPerMinute"
	queueFull = "the session's queue is full"
)

// dispatch disposes of a new message: as a command, as the answer to a question, as work for the agent, or not at all.
func (a *Arrival) dispatch() (result, error) {
	if command, found := a.service.options.Commands.Find(a); found {
		return a.runCommand(command)
	}
	if a.Decision.Outcome == routing.Unaddressed {
		meant, err := a.meantForAgent()
		if err != nil {
			return result{}, err
		}
		if !meant {
			return ignored(a.Decision.Reason), a.overhear()
		}
		a.Decision.Outcome = routing.Admitted
	}
	switch a.Decision.Outcome {
	case routing.Admitted:
		return a.forward()
	case routing.Unpaired:
		return a.offerPairing()
	default:
		return ignored(a.Decision.Reason), nil
	}
}

func (a *Arrival) runCommand(command Command) (result, error) {
	if !command.Urgent {
		allowed, err := a.countMessage()
		if err != nil || !allowed {
			return ignored(overRate), err
		}
	}
	return result{store.Commanded, "/" + command.Name}, command.Run(a)
}

// forward hands an admitted message to the sub-agent whose question it answers, or else to the agent.
func (a *Arrival) forward() (result, error) {
	answered, err := a.answerQuestion()
	if err != nil || answered {
		return result{store.Commanded, "it answers a sub-agent's question"}, err
	}
	allowed, err := a.countMessage()
	if err != nil || !allowed {
		return ignored(overRate), err
	}
	room, err := a.HasRoom()
	if err != nil || !room {
		return ignored(queueFull), err
	}
	return result{store.Queued, a.Decision.Route.Reason()}, a.Enqueue()
}

// countMessage reports whether the sender is within their rate limit, and tells them if not.
func (a *Arrival) countMessage() (allowed bool, err error) {
	limit := a.Policy.BudgetOf(a.Decision.Person).MessagesPerMinute
	if limit <= 0 {
		return true, nil
	}
	// By the time of writing, so that a backlog does not look like a flood.
	sent, err := a.Tx.CountMessage(a.Item.From.Sender, cmp.Or(a.Message.Sent, a.Item.At))
	if err != nil {
		return false, err
	}
	if sent <= limit {
		return true, nil
	}
	return false, a.replyOnce("rate", fmt.Sprintf("You have reached your limit of %d messages a minute; please send that again shortly.", limit))
}

// HasRoom reports whether the session's inbox takes another item, and tells the sender if not.
func (a *Arrival) HasRoom() (bool, error) {
	if a.Tx.InboxSize(a.Item.Session) < maxWaiting {
		return true, nil
	}
	return false, a.replyOnce("queue", fmt.Sprintf("%d messages are already waiting here, so I can take no more until I have caught up.", maxWaiting))
}

// Enqueue puts Item in its session's inbox, with what was said around it.
func (a *Arrival) Enqueue() error {
	if err := a.addContext(); err != nil {
		return err
	}
	a.receipt.Session = a.Item.Session
	a.receipt.Run = a.Item.ID
	return a.Tx.Enqueue(a.Item)
}
