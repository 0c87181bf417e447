package admin

import (
	"cmp"
	"context"
	"slices"

	"roost/bot/admin/sessions"
	"roost/store"
)

// LiveQuery asks for the end of a session.
type LiveQuery struct {
	Key   store.SessionKey `json:"key"`
	Limit int              `json:"limit,omitempty"` // of messages
}

// Live is a conversation as it stands, unfinished work included.
type Live struct {
	sessions.Info
	// Messages are the latest since the conversation last began afresh. The last is at position Length-1.
	Messages []store.Message `json:"messages"`
	// Waiting is the messages that are queued, and not in the history yet.
	Waiting []string `json:"waiting"`
	// Tree is the latest request, and all the runs that stem from it.
	Tree []store.Run `json:"tree"`
	// Asks are the questions and approvals for which those runs wait.
	Asks []store.Ask `json:"asks"`
}

// Live reads a session, which need not exist yet.
func (s Sessions) Live(_ context.Context, q LiveQuery) (Live, error) {
	if _, err := s.Current.Config().Agents.Find(q.Key.Agent()); err != nil {
		return Live{}, err
	}
	return store.Read(s.Store, q.read)
}

func (q LiveQuery) read(tx *store.Tx) (Live, error) {
	info, err := sessions.Describe(tx, q.Key)
	if err != nil {
		return Live{}, err
	}
	from := info.Length - min(info.Length, store.Seq(cmp.Or(q.Limit, defaultLimit)))
	if info.Summary == "" { // what was summarised is still part of the conversation
		from = max(from, info.Floor)
	}
	messages, err := tx.History(q.Key, from)
	if err != nil {
		return Live{}, err
	}
	live := Live{Info: info, Messages: forReading(messages)}
	if live.Waiting, err = queuedTexts(tx, q.Key); err != nil {
		return Live{}, err
	}
	if live.Tree, err = latestTree(tx, messages); err != nil {
		return Live{}, err
	}
	if live.Asks, err = asksOf(tx, q.Key, live.Tree); err != nil {
		return Live{}, err
	}
	return live, nil
}

func queuedTexts(tx *store.Tx, key store.SessionKey) ([]string, error) {
	inbox, err := tx.Inbox(key)
	if err != nil {
		return nil, err
	}
	turn, err := tx.OpenTurn(key, inbox)
	if err != nil {
		return nil, err
	}
	texts := []string{}
	for _, item := range inbox {
		inTurn := turn != nil && slices.Contains(turn.ItemIDs, item.ID)
		if item.Kind == store.Chat && !inTurn {
			texts = append(texts, item.Text)
		}
	}
	return texts, nil
}

// latestTree outlines the request to which the last message belongs.
func latestTree(tx *store.Tx, messages []store.Message) ([]store.Run, error) {
	var latest store.Run
	if len(messages) > 0 {
		run, _, err := tx.Run(messages[len(messages)-1].Run)
		if err != nil {
			return nil, err
		}
		latest = run
	}
	return treeOutline(tx, latest.Request())
}

func asksOf(tx *store.Tx, key store.SessionKey, tree []store.Run) ([]store.Ask, error) {
	asks, err := tx.Asks(tx.Now())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(asks, func(ask store.Ask) bool {
		inTree := slices.ContainsFunc(tree, func(run store.Run) bool { return run.Session == ask.Session })
		return !inTree && ask.Session != key && ask.AnswerIn != key
	}), nil
}
