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

// stop ends the sender's own work here, and withdraws what that work has queued for the chat.
// Members and owners also end whatever turn is running.
func (s *Service) stop(a *intake.Arrival, argument string) (string, error) {
	sessions := sessionsHere(a)
	var target store.Seq
	if _, err := fmt.Sscanf(argument, delivery.StopArgument, &target); err == nil {
		sessions = slices.DeleteFunc(sessions, func(s store.SessionKey) bool { return !a.Tx.Pending(store.Item{Session: s, ID: target}) })
		if len(sessions) == 0 {
			return "", a.Decline("That has already ended.")
		}
	}
	var messages, tasks []store.Item
	var spared []store.Seq
	for _, session := range sessions {
		shared, err := sharedWithOthers(a, session)
		if err != nil {
			return "", err
		}
		spared = append(spared, shared...)
		mayStop := func(item store.Item, begun bool) bool {
			// Another agent's session may be one that the person holds with it through another bot.
			here := session == a.Item.Session || item.ReplyTo == a.Item.ReplyTo
			own := item.From.Sender == a.Item.From.Sender
			if slices.Contains(shared, item.ID) || slices.Contains(shared, item.Origin.Run) {
				return false
			}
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
	stopped := slices.Concat(messages, tasks)
	unsent, err := queued(a, func(reply store.Reply) bool {
		own := target == 0 && reply.For == a.Item.From.Sender && !slices.Contains(spared, reply.Request)
		return own || slices.ContainsFunc(stopped, func(item store.Item) bool { return item.ID == reply.Request })
	})
	if err != nil {
		return "", err
	}
	if len(stopped) == 0 && asGoodAsSent(a.Tx, unsent) {
		if len(spared) > 0 {
			return "", a.Decline("I am also answering other people, so only a member can stop this.")
		}
		return "", a.Decline("There is nothing of yours to stop.")
	}
	for _, reply := range unsent {
		if err := a.Tx.Withdraw(reply); err != nil {
			return "", err
		}
	}
	if err := tellOtherChats(a, stopped); err != nil {
		return "", err
	}
	return "", confirmStop(a, len(messages), len(unsent))
}

// sharedWithOthers lists the items of a turn that a guest may not end, since other people's messages would end with it.
// A turn without a record needs no such care: it starts again with the messages that were not stopped.
func sharedWithOthers(a *intake.Arrival, session store.SessionKey) ([]store.Seq, error) {
	if a.Item.From.Role >= config.Member {
		return nil, nil
	}
	inbox, err := a.Tx.Inbox(session)
	if err != nil {
		return nil, err
	}
	turn, err := a.Tx.OpenTurn(session, inbox)
	if err != nil || turn == nil || turn.SoleSender() != "" {
		return nil, err
	}
	return turn.ItemIDs, nil
}

// queued lists the replies that wait for this chat and that pick accepts. A sender who awaits each reply gets them all.
func queued(a *intake.Arrival, pick func(store.Reply) bool) ([]store.Reply, error) {
	if a.Item.ReplyTo.Traits().AwaitsReply {
		return nil, nil
	}
	replies, err := a.Tx.QueuedFor(a.Item.ReplyTo)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(replies, func(reply store.Reply) bool { return !pick(reply) }), nil
}

// asGoodAsSent reports that replies are at most the one post that is being sent, which may have arrived already.
func asGoodAsSent(tx *store.Tx, replies []store.Reply) bool {
	const onePost = 2000 // bytes that every platform takes
	return len(replies) == 0 || len(replies) == 1 && len(replies[0].Markdown) <= onePost && tx.IsNext(replies[0])
}

// confirmStop is not a reply for the sender alone: whoever waited for the answer must see it too.
func confirmStop(a *intake.Arrival, messages, withdrawn int) error {
	text := "Stopped."
	if messages > 1 {
		text += fmt.Sprintf(" %d messages will not be answered.", messages)
	}
	if withdrawn > 0 {
		text += " What I had not sent yet is dropped."
	}
	reply := store.ReplyTo(a.Item, text)
	reply.Urgent = !a.Item.ReplyTo.Traits().AwaitsReply
	return a.Tx.Post(reply)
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
