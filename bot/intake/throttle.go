package intake

import (
	"cmp"
	"fmt"

	"roost/config"
	"roost/store"
)

const (
	// maxWaiting is how many items one session's inbox holds.
	maxWaiting = 1000
	// In a group, each guest has only a part of that, and so have all guests together.
	maxWaitingOfGuest  = 20
	maxWaitingOfGuests = maxWaiting / 4
)

const (
	overRate  = "the sender is over messagesPerMinute"
	queueFull = "the session's queue is full"
)

func (a *Arrival) rate() int { return a.Policy.RateOf(a.Decision.Person, a.Item.From.Role) }

// withinRate counts the message, and reports whether its sender is within their rate limit.
func (a *Arrival) withinRate() (bool, error) {
	if a.rate() <= 0 {
		return true, nil
	}
	// By the time of writing, so that a backlog does not look like a flood.
	sent, err := a.Tx.CountMessage(a.Item.From.Sender, cmp.Or(a.Message.Sent, a.Item.At))
	return sent <= a.rate(), err
}

// enforceRate counts the message, reports whether the sender is within their rate limit, and tells them if not.
func (a *Arrival) enforceRate() (allowed bool, err error) {
	allowed, err = a.withinRate()
	if err != nil || allowed {
		return allowed, err
	}
	return false, a.replyOnce("rate", fmt.Sprintf("You have reached your limit of %d messages a minute; please send that again shortly.", a.rate()))
}

// Decline answers an urgent command that did nothing. Such a command counts towards
// its sender's rate limit after all, and past the limit is answered once a minute.
func (a *Arrival) Decline(text string) error {
	allowed, err := a.withinRate()
	if err != nil {
		return err
	}
	if !allowed {
		return a.replyOnce("declined", text)
	}
	return a.Tx.Post(a.Answer(text))
}

// HasRoom reports whether the session's inbox takes another item from the sender, and tells them if not.
func (a *Arrival) HasRoom() (bool, error) {
	backlog, err := a.backlogIfFull(a.Item.Session)
	if err != nil {
		return false, err
	}
	if backlog == "" {
		return true, nil
	}
	return false, a.replyOnce("queue", backlog+" are already waiting here, so I can take no more until I have caught up.")
}

// backlogIfFull describes the backlog that leaves the sender no room in an inbox, as in "20 of your messages".
// It returns "" if there is room.
func (a *Arrival) backlogIfFull(session store.SessionKey) (string, error) {
	size := a.Tx.InboxSize(session)
	if size >= maxWaiting {
		return fmt.Sprintf("%d messages", maxWaiting), nil
	}
	if size < maxWaitingOfGuest || a.Item.From.Role != config.Guest || a.Item.ReplyTo.Direct() {
		return "", nil
	}
	inbox, err := a.Tx.Inbox(session)
	if err != nil {
		return "", err
	}
	own, ofGuests := 0, 0
	for _, item := range inbox {
		if item.From.Sender == a.Item.From.Sender {
			own++
		}
		if item.From.Role == config.Guest {
			ofGuests++
		}
	}
	switch {
	case own >= maxWaitingOfGuest:
		return fmt.Sprintf("%d of your messages", own), nil
	case ofGuests >= maxWaitingOfGuests:
		return fmt.Sprintf("%d messages from guests", ofGuests), nil
	}
	return "", nil
}
