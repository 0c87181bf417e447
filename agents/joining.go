package agents

import (
	"context"
	"errors"
	"slices"
	"sync"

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
func (a *asker) askUnlessJoined(ctx context.Context) (*model.Response, error) {
	if !a.mayBeJoined() {
		return a.ask(ctx)
	}
	open := a.asOpen()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	giveWay := func() {
		if open.hasFollowUp() {
			cancel(errJoined)
		}
	}
	stopWatching := a.runner.inFlight.watch(a.Run.Session, giveWay)
	response, err := a.ask(ctx)
	if arrived := stopWatching(); arrived && err == nil {
		giveWay()
	}
	if errors.Is(context.Cause(ctx), errJoined) {
		a.joins++
		return nil, errJoined
	}
	return response, err
}

func (a *asker) mayBeJoined() bool {
	hasStepToSpare := modelCalls(&a.Run)+1 < a.limits().budget().StepsPerTurn
	return a.Principal().Kind.Traits().FromPerson && a.caller.Team == nil && !a.Replied && a.joins < maxJoins && hasStepToSpare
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

	mu sync.Mutex
	// settled is set once no later message can change followed, so that a flood does not have the inbox read for each.
	settled, followed bool
}

func (a *asker) asOpen() *openTurn {
	open := &openTurn{store: a.runner.store, config: a.config, session: a.Run.Session, run: a.Run.ID, ids: idsOf(a.Items), room: a.fitted.batchRoom()}
	for i := range a.Items {
		open.roles = append(open.roles, a.Items[i].From.Role)
	}
	return open
}

// itemsAtHead copies the turn's items from the head of its queue. It returns nil if they are not there, as after a stop.
func (o *openTurn) itemsAtHead(queue []store.Item) []store.Item {
	head := queue[:min(len(queue), len(o.ids))]
	if !slices.Equal(idsOf(head), o.ids) {
		return nil
	}
	items := slices.Clone(head)
	for i := range items {
		items[i].From.Role = o.roles[i]
	}
	return items
}

// hasFollowUp reports that nothing of the turn has been shown, and that the next in its queue is a message which it can
// take. If the store cannot be read, the message waits for a turn of its own.
func (o *openTurn) hasFollowUp() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.settled {
		return o.followed
	}
	var shown bool
	var inbox []store.Item
	err := o.store.View(func(tx *store.Tx) (err error) {
		_, shown, err = tx.Preview(o.run)
		if err != nil || shown {
			return err
		}
		inbox, err = tx.Inbox(o.session)
		return err
	})
	if err != nil {
		return false
	}
	queue := queueOf(inbox)
	o.settled = shown || len(queue) > len(o.ids)
	o.followed = len(queue) > len(o.ids) && o.canTakeNext(queue)
	return o.followed
}

func (o *openTurn) canTakeNext(queue []store.Item) bool {
	items := o.itemsAtHead(queue)
	if items == nil {
		return false
	}
	later := followUps(&store.Turn{Items: items, ItemIDs: o.ids}, queue)
	if len(later) == 0 {
		return false
	}
	together := slices.Concat(items, later)
	isOneBatch := slices.Equal(idsOf(batch(queue)), idsOf(together))
	return isOneBatch && model.EstimateMessage(userMessageOf(o.config, together)) <= o.room
}
