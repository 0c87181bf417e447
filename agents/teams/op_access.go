package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"roost/store"
)

// A team's board and mail are also open to its outside commands, each as itself.

type seatKey struct{}

// AsMember returns ctx for operations by the holder of a team token, if the token is good.
func (g *Operations) AsMember(ctx context.Context, token string) (_ context.Context, good bool) {
	var seat store.Seat
	err := g.desk.Store.View(func(tx *store.Tx) (err error) { seat, good, err = SeatOf(tx, token); return err })
	return context.WithValue(ctx, seatKey{}, seat), good && err == nil
}

// actor is who carries out an operation on a team. It never comes from the request itself.
func actor(ctx context.Context, team store.TeamName) (store.MemberName, error) {
	seat, member := ctx.Value(seatKey{}).(store.Seat)
	if member && seat.Team != team {
		return "", fmt.Errorf("this token is good only for the team %s", seat.Team)
	}
	return cmp.Or(seat.Member, store.Operator), nil
}

func changeAsActor[Out any](ctx context.Context, g *Operations, team store.TeamName, do func(*Tx, store.MemberName) (Out, error)) (out Out, err error) {
	by, err := actor(ctx, team)
	if err != nil {
		return out, err
	}
	err = g.desk.Store.Update(func(tx *store.Tx) error {
		return g.desk.With(tx, team, func(s *Tx) (err error) { out, err = do(s, by); return err })
	})
	return out, err
}

func readAsActor[Out any](ctx context.Context, g *Operations, team store.TeamName, read func(*store.Tx, store.Team, store.MemberName) (Out, error)) (Out, error) {
	return store.Read(g.desk.Store, func(tx *store.Tx) (out Out, err error) {
		by, forbidden := actor(ctx, team)
		found, err := Find(tx, team)
		if err = cmp.Or(forbidden, err); err != nil {
			return out, err
		}
		return read(tx, found, by)
	})
}

// ErrWouldWait is what an Idle gateway answers to a wait. While it holds the store, nothing can change.
var ErrWouldWait = errors.New("no gateway is running")

func (g *Operations) awaitTeams(ctx context.Context, done func() (bool, error)) error {
	if g.started.Load() {
		return g.desk.Await(ctx, done)
	}
	if finished, err := done(); finished || err != nil {
		return err
	}
	return ErrWouldWait
}
