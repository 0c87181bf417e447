package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"roost/store"
)

// LiveQuery asks for the end of a session.
type LiveQuery struct {
	Key   store.SessionKey `json:"key"`
	Limit int              `json:"limit,omitempty"` // of messages
}

// Live is a conversation as it stands, unfinished work included.
type Live struct {
	SessionInfo
	// Messages are the latest since the conversation last began afresh. The last is at position Length-1.
	Messages []store.Message `json:"messages"`
	// Waiting is what has been written to it that is not in the history yet.
	Waiting []string `json:"waiting"`
	// Tree is the latest request, and all that stems from it.
	Tree []store.Run `json:"tree"`
	// Asks are what that work wants from a person.
	Asks []store.Ask `json:"asks"`
}

// Live reads a session, which need not exist yet.
func (g *Service) Live(_ context.Context, q LiveQuery) (Live, error) {
	if _, err := g.Current.Config().Agents.Find(q.Key.Agent()); err != nil {
		return Live{}, err
	}
	return store.Read(g.Store, func(tx *store.Tx) (live Live, err error) {
		if live.SessionInfo, err = DescribeSession(tx, q.Key); err != nil {
			return live, err
		}
		from := live.Length - min(live.Length, store.Seq(cmp.Or(q.Limit, defaultLimit)))
		if live.Summary == "" { // what was summarised is still part of the conversation
			from = max(from, live.Floor)
		}
		var errs [4]error
		messages, err := tx.History(q.Key, from)
		live.Messages = forReading(messages)
		live.Waiting, errs[0] = waiting(tx, q.Key)
		var latest store.Run
		if len(messages) > 0 {
			latest, _, errs[1] = tx.Run(messages[len(messages)-1].Run)
		}
		live.Tree, errs[2] = treeOutline(tx, latest.Request())
		live.Asks, errs[3] = tx.Asks(time.Now())
		live.Asks = slices.DeleteFunc(live.Asks, func(ask store.Ask) bool {
			inTree := slices.ContainsFunc(live.Tree, func(run store.Run) bool { return run.Session == ask.Session })
			return !inTree && ask.Session != q.Key && ask.AnswerIn != q.Key
		})
		return live, errors.Join(err, errors.Join(errs[:]...))
	})
}

func waiting(tx *store.Tx, key store.SessionKey) ([]string, error) {
	inbox, err := tx.Inbox(key)
	turn, unopened := tx.OpenTurn(key, inbox)
	texts := []string{}
	for _, item := range inbox {
		if item.Kind == store.Chat && (turn == nil || !slices.Contains(turn.ItemIDs, item.ID)) {
			texts = append(texts, item.Text)
		}
	}
	return texts, errors.Join(err, unopened)
}
