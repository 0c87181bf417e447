package agents

import (
	"context"
	"errors"
	"slices"

	"roost/agents/model"
	"roost/config"
	"roost/store"
)

// People often put one request in several messages, such as a comment and then a forward. No message waits to see
// whether another follows. Instead, a model call of which nothing has been shown gives way to the sender's next message.

// maxJoins is how often a turn starts its answer again, so that someone who keeps writing still gets one.
const maxJoins = 4

var errJoined = errors.New("another message joins the turn")

// askUnlessJoined is ask, but returns errJoined as soon as the answer would leave out a new message.
func (t *turn) askUnlessJoined(ctx context.Context) (*model.Response, error) {
	if !t.mayBeJoined() {
		return t.ask(ctx)
	}
	open := t.asOpen()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	giveWay := func() {
		if open.hasFollowUp() {
			cancel(errJoined)
		}
	}
	stopWatching := t.runner.inFlight.watch(t.Run.Session, giveWay)
	response, err := t.ask(ctx)
	if arrived := stopWatching(); arrived && err == nil {
		giveWay()
	}
	if errors.Is(context.Cause(ctx), errJoined) {
		t.joins++
		return nil, errJoined
	}
	return response, err
}

func (t *turn) mayBeJoined() bool {
	hasStepToSpare := modelCalls(&t.Run)+1 < t.limits().budget().StepsPerTurn
	return t.Principal().Kind.Traits().FromPerson && t.caller.Team == nil && !t.Replied && t.joins < maxJoins && hasStepToSpare
}

// openTurn is what another goroutine may know of a turn while its model is being asked.
type openTurn struct {
	store   *store.Store
	config  *config.Config
	session store.SessionKey
	run     store.Seq
	ids     []store.Seq   // of its items
	roles   []config.Role // that those have now, which may be lower than the inbox says
	room    int           // in tokens, for all of the turn's messages
}

func (t *turn) asOpen() *openTurn {
	open := &openTurn{store: t.runner.store, config: t.config, session: t.Run.Session, run: t.Run.ID, ids: idsOf(t.Items), room: t.fitted.batchRoom()}
	for i := range t.Items {
		open.roles = append(open.roles, t.Items[i].From.Role)
	}
	return open
}

// itemsIn finds the turn's items in its inbox. It returns nil if the turn has been stopped.
func (o *openTurn) itemsIn(inbox []store.Item) []store.Item {
	items := itemsWhere(inbox, func(item *store.Item) bool { return slices.Contains(o.ids, item.ID) })
	if len(items) != len(o.ids) {
		return nil
	}
	for i := range items {
		items[i].From.Role = o.roles[slices.Index(o.ids, items[i].ID)]
	}
	return items
}

// hasFollowUp reports that nothing of the turn has been shown, and that the next in its queue is a message which it can
// take. If the store cannot be read, the message waits for a turn of its own.
func (o *openTurn) hasFollowUp() bool {
	found, err := store.Read(o.store, func(tx *store.Tx) (bool, error) {
		_, shown, err := tx.Preview(o.run)
		if err != nil || shown {
			return false, err
		}
		inbox, err := tx.Inbox(o.session)
		if err != nil {
			return false, err
		}
		items := o.itemsIn(inbox)
		if items == nil {
			return false, nil
		}
		later := followUps(&store.Turn{Items: items, ItemIDs: o.ids}, inbox)
		if len(later) == 0 {
			return false, nil
		}
		together := slices.Concat(items, later)
		isOneBatch := slices.Equal(idsOf(batch(queueOf(inbox))), idsOf(together))
		return isOneBatch && tokensOf(userMessageOf(o.config, together)) <= o.room, nil
	})
	return found && err == nil
}
