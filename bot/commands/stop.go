package commands

import (
	"fmt"
	"slices"

	"roost/bot/access"
	"roost/bot/delivery"
	"roost/bot/intake"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// stop ends the sender's own work here. Members and owners also end whatever turn is running.
func (s *Service) stop(a *intake.Arrival, argument string) (string, error) {
	sessions := sessionsHere(a)
	var target store.Seq
	if _, err := fmt.Sscanf(argument, delivery.StopArgument, &target); err == nil {
		sessions = slices.DeleteFunc(sessions, func(s store.SessionKey) bool { return !a.Tx.Pending(store.Item{Session: s, ID: target}) })
		if len(sessions) == 0 {
			return "That has already ended.", nil
		}
	}
	var messages, tasks []store.Item
	for _, session := range sessions {
		mayStop := func(item store.Item, begun bool) bool {
			// Another agent's session may be one that the person holds with it through another bot.
			here := session == a.Item.Session || item.ReplyTo == a.Item.ReplyTo
			own := item.From.Sender == a.Item.From.Sender
			return here && (own || begun && a.Item.From.Role >= config.Member)
		}
		stopped, err := s.Turns.Stop(a.Tx, session, mayStop)
		if err != nil {
			return "", err
		}
		messages = append(messages, stopped...)
		abandoned, err := s.Tasks.Abandon(a.Tx, a.Policy.Config, session, func(task store.Item) bool { return mayStop(task, true) })
		if err != nil {
			return "", err
		}
		tasks = append(tasks, abandoned...)
	}
	if len(messages)+len(tasks) == 0 {
		return "There is nothing of yours to stop.", nil
	}
	if err := tellOtherChats(a, slices.Concat(messages, tasks)); err != nil {
		return "", err
	}
	text := "Stopped."
	if len(messages) > 1 {
		text = fmt.Sprintf("Stopped. %d messages will not be answered.", len(messages))
	}
	// Not a reply for the sender alone: whoever waited for the answer must see it too.
	return "", a.Tx.Post(store.ReplyTo(a.Item, text))
}

// sessionsHere is this chat's session, and those it would have with the other agents, to any of which it may have been bound.
func sessionsHere(a *intake.Arrival) []store.SessionKey {
	sessions := []store.SessionKey{a.Item.Session}
	if a.Item.ReplyTo.Traits().Local {
		return sessions
	}
	for id := range a.Policy.Agents.Entries {
		if id != a.Item.Agent {
			sessions = append(sessions, access.SessionAt(a.Policy.Config, id, a.Message.Address, a.Decision.Person))
		}
	}
	return sessions
}

func tellOtherChats(a *intake.Arrival, stopped []store.Item) error {
	told := []channels.Address{a.Item.ReplyTo}
	for _, item := range stopped {
		if slices.Contains(told, item.ReplyTo) {
			continue
		}
		told = append(told, item.ReplyTo)
		if err := a.Tx.Post(store.ReplyTo(item, "Stopped.")); err != nil {
			return err
		}
	}
	return nil
}
