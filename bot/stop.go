package bot

import (
	"errors"
	"fmt"
	"slices"

	"roost/channels"
	"roost/config"
	"roost/store"
)

const stopTarget = "message:%d"

// stopButton names its turn's item, so that a second press or a late one cannot end the next turn.
func stopButton(item store.Item) channels.Button {
	return channels.Button{Label: "Stop", Command: fmt.Sprintf("/stop "+stopTarget, item.ID)}
}

// stop ends the sender's own work here. Members and owners also end whatever turn is running.
func (a arrival) stop(argument string) (string, error) {
	sessions := a.sessionsHere()
	var target store.Seq
	if named, _ := fmt.Sscanf(argument, stopTarget, &target); named == 1 {
		sessions = slices.DeleteFunc(sessions, func(s store.SessionKey) bool { return !a.tx.Pending(store.Item{Session: s, ID: target}) })
		if len(sessions) == 0 {
			return "That has already ended.", nil
		}
	}
	var stopped, background []store.Item
	for _, session := range sessions {
		mayStop := func(item store.Item, begun bool) bool {
			// Another agent's session may be one that the person holds with it through another bot.
			here := session == a.item.Session || item.ReplyTo == a.item.ReplyTo
			return here && (item.From.Sender == a.item.From.Sender || begun && a.item.From.Role >= config.Member)
		}
		items, err := a.runner.Stop(a.tx, session, mayStop)
		tasks, failed := a.desk.Abandon(a.tx, a.settings.Config, session, func(task store.Item) bool { return mayStop(task, true) })
		if err = errors.Join(err, failed); err != nil {
			return "", err
		}
		stopped, background = append(stopped, items...), append(background, tasks...)
	}
	if len(stopped)+len(background) == 0 {
		return "There is nothing of yours to stop.", nil
	}
	err := a.tellOtherChats(slices.Concat(stopped, background))
	if len(stopped) > 1 {
		return fmt.Sprintf("Stopped. %d messages will not be answered.", len(stopped)), err
	}
	return "Stopped.", err
}

// sessionsHere is this chat's session, and those it would have with the other agents, to any of which it may have been bound.
func (a arrival) sessionsHere() []store.SessionKey {
	sessions := []store.SessionKey{a.item.Session}
	if a.item.ReplyTo.Platform == channels.Terminal { // which names its agent
		return sessions
	}
	for id := range a.settings.Agents.Entries {
		if id != a.item.Agent {
			sessions = append(sessions, sessionAt(a.settings.Config, id, a.message.Address, a.decision.Person))
		}
	}
	return sessions
}

func (a arrival) tellOtherChats(stopped []store.Item) error {
	told := []channels.Address{a.item.ReplyTo}
	for _, item := range stopped {
		if !slices.Contains(told, item.ReplyTo) {
			told = append(told, item.ReplyTo)
			if err := a.tx.Post(store.ReplyTo(item, "Stopped.")); err != nil {
				return err
			}
		}
	}
	return nil
}
