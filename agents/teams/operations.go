package teams

import (
	"context"
	"errors"
	"sync/atomic"

	"roost/internal/invalid"
	"roost/store"
)

// defaultLimit is how many ended teams, or entries of a log, are shown.
const defaultLimit = 50

// ErrWouldWait is the answer to a wait before Start. While a command holds the store, nothing can change.
var ErrWouldWait = invalid.Wrap(errors.New("no gateway is running"))

// Operations is what an operator can do with teams. A team's outside commands can use its board and mail too, each as itself.
type Operations struct {
	service *Service
	// operator is whose work a team does if the operator created it.
	operator store.Requester
	started  atomic.Bool
}

// NewOperations makes Operations whose waits fail with ErrWouldWait until Start.
func NewOperations(service *Service, operator store.Requester) *Operations {
	return &Operations{service: service, operator: operator}
}

// Start says that members take their turns from now on.
func (o *Operations) Start() { o.started.Store(true) }

// TeamRef names a team.
type TeamRef struct {
	Team store.TeamName `json:"team"`
}

// MemberRef names a member of a team.
type MemberRef struct {
	TeamRef
	Member store.MemberName `json:"member,omitempty"`
}

type membershipKey struct{}

// AsMember returns ctx for operations by the holder of a team token, and whether the token is good.
func (o *Operations) AsMember(ctx context.Context, token string) (context.Context, bool) {
	holder, err := store.Read(o.service.Store, func(tx *store.Tx) (*store.Membership, error) { return holderOf(tx, token) })
	if err != nil {
		o.service.Log.Warn("could not check a team token", "error", err)
		return ctx, false
	}
	if holder == nil {
		return ctx, false
	}
	return context.WithValue(ctx, membershipKey{}, *holder), true
}

// actor is who carries out an operation on a team. That never comes from the request itself.
func actor(ctx context.Context, team store.TeamName) (store.MemberName, error) {
	membership, isMember := ctx.Value(membershipKey{}).(store.Membership)
	if !isMember {
		return store.Operator, nil
	}
	if membership.Team != team {
		return "", invalid.Errorf("this token is good only for the team %s", membership.Team)
	}
	return membership.Member, nil
}

// updateAsActor changes a team in a transaction of its own.
func updateAsActor[Out any](ctx context.Context, o *Operations, name store.TeamName, change func(*Tx, store.MemberName) (Out, error)) (Out, error) {
	var out Out
	by, err := actor(ctx, name)
	if err != nil {
		return out, err
	}
	err = o.service.Store.Update(func(tx *store.Tx) error {
		return o.service.update(tx, name, "", func(t *Tx) (err error) {
			out, err = change(t, by)
			return err
		})
	})
	return out, err
}

// view reads a team that is open to the actor.
func (o *Operations) view(ctx context.Context, name store.TeamName, read func(*store.Tx, store.Team, store.MemberName) error) error {
	by, err := actor(ctx, name)
	if err != nil {
		return err
	}
	return o.service.Store.View(func(tx *store.Tx) error {
		team, err := Find(tx, name)
		if err != nil {
			return err
		}
		return read(tx, team, by)
	})
}

func (o *Operations) findTeam(ctx context.Context, name store.TeamName) (store.Team, error) {
	var found store.Team
	err := o.view(ctx, name, func(_ *store.Tx, team store.Team, _ store.MemberName) error {
		found = team
		return nil
	})
	return found, err
}

// waitUntil reads a team as view does, now and after each change, until done returns true.
func (o *Operations) waitUntil(ctx context.Context, name store.TeamName, done func(*store.Tx, store.Team, store.MemberName) (bool, error)) error {
	return o.service.await(ctx, func() (bool, error) {
		var finished bool
		err := o.view(ctx, name, func(tx *store.Tx, team store.Team, by store.MemberName) (err error) {
			finished, err = done(tx, team, by)
			return err
		})
		if err != nil {
			return false, err
		}
		if !finished && !o.started.Load() {
			return false, ErrWouldWait
		}
		return finished, nil
	})
}

// updateAndDescribe makes one of the operator's changes, and describes the team afterwards.
func (o *Operations) updateAndDescribe(ctx context.Context, ref TeamRef, change func(*Tx) error) (TeamInfo, error) {
	err := o.service.Store.Update(func(tx *store.Tx) error { return o.service.update(tx, ref.Team, "", change) })
	if err != nil {
		return TeamInfo{}, err
	}
	return o.Team(ctx, ref)
}
