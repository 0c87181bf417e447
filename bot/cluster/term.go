package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"roost/store"
)

const (
	// configDeadline is how long a node serves with another config than the cluster's.
	configDeadline = 2 * configGrace
	// abandonedAfter lets a volume show the config that a command has saved on another machine. A node that starts waits for longer.
	abandonedAfter = 2 * time.Second
)

var (
	errLeaseOver = errors.New("it could not renew its lease in time")
	errMissed    = errors.New("it has missed some of the other nodes' commits")
)

// term is one unbroken stretch of a node's work.
type term struct {
	*Node
	ctx        context.Context
	end        context.CancelCauseFunc
	expiry     *time.Timer
	goroutines sync.WaitGroup
}

func newTerm(n *Node, began time.Time) *term {
	t := &term{Node: n}
	t.ctx, t.end = context.WithCancelCause(context.Background())
	t.expiry = time.AfterFunc(leaseTime, func() { t.end(errLeaseOver) })
	t.extend(began)
	context.AfterFunc(t.ctx, func() { t.expiry.Stop() })
	return t
}

// extend renews the lease from the start of a beat that has been committed.
func (t *term) extend(from time.Time) {
	if t.ctx.Err() == nil {
		t.store.SetLease(from.Add(leaseTime))
		t.expiry.Reset(time.Until(from.Add(leaseTime)))
	}
}

func (t *term) begin() error {
	t.goroutines.Go(t.keepLease)
	t.goroutines.Go(t.runErrands)
	err := t.work.Begin(t.ctx)
	if err == nil {
		err = t.store.Update(t.wakeWork)
	}
	if err != nil {
		t.end(err)
		t.finish()
		return err
	}
	t.ready.Store(true)
	return nil
}

// wakeWork has a terminal also take up what an earlier one left, in case no node serves.
func (t *term) wakeWork(tx *store.Tx) error {
	if err := tx.Cluster().WakeOwn(); err != nil || t.record.Serving {
		return err
	}
	return tx.ResumeTerminalTasks()
}

// serve returns once all of the term's work has stopped. If that is final, the node does not join again.
func (t *term) serve() (final bool, err error) {
	err = t.follow()
	t.ready.Store(false)
	if cause := context.Cause(t.ctx); cause != nil {
		t.log.Error("this node has stopped its work until it can join again", "because", cause)
		t.finish()
		return false, nil
	}
	t.handOver()
	return true, err
}

func (t *term) finish() {
	t.work.End()
	t.end(nil)
	t.goroutines.Wait()
}

// follow keeps the work in line with the cluster, until the term ends or the node has to leave.
func (t *term) follow() error {
	var astraySince time.Time
	for {
		changed := t.store.Signal(store.ClusterChanged).Next()
		var again <-chan time.Time
		switch err := t.adoptConfig(); {
		case err == nil:
			astraySince = time.Time{}
		case errors.Is(err, ErrMidEdit):
			astraySince = time.Time{}
			again = time.After(beatEvery)
		default:
			astraySince = cmp.Or(astraySince, time.Now())
			if time.Since(astraySince) > configDeadline {
				return fmt.Errorf("%w (%w)", t.otherConfig(), err)
			}
			if time.Since(astraySince) > abandonedAfter {
				t.replaceAbandonedConfig()
			}
			again = time.After(lookEvery)
		}
		if owned, err := t.owned(); err == nil {
			t.work.Attend(owned)
		} else {
			again = time.After(lookEvery)
		}
		select {
		case <-changed:
		case <-again:
		case <-t.ctx.Done():
			return nil
		case <-t.leaving:
			return nil
		}
	}
}

// replaceAbandonedConfig is for a config that was edited again before any node that is left had taken it in.
// Nobody would move the cluster on from that one, so all nodes would leave.
func (t *term) replaceAbandonedConfig() {
	own := t.work.Now().ConfigDigest
	_ = t.store.Update(func(tx *store.Tx) error { return tx.Cluster().ReplaceAbandonedConfig(own) }) // follow tries again
}

func (t *term) owned() ([]store.Resource, error) {
	return store.Read(t.store, func(tx *store.Tx) ([]store.Resource, error) { return tx.Claims().Of(t.record.ID), nil })
}

// keepLease beats, and watches the other nodes. It waits for nothing but the store.
func (t *term) keepLease() {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for lastBeat := time.Now(); ; {
		select {
		case <-ticker.C:
		case <-t.ctx.Done():
			return
		}
		if t.store.Missed() {
			t.end(errMissed)
			return
		}
		if t.look() != nil || time.Since(lastBeat) < beatEvery-lookEvery/2 && len(t.lookout.verdict()) == 0 {
			continue
		}
		lastBeat = time.Now()
		switch err := t.renew(); {
		case errors.Is(err, store.ErrReplaced), errors.Is(err, store.ErrTooNew):
			t.end(err)
		case err != nil:
			t.log.Error("could not renew this node's lease", "error", err)
		default:
			t.hearOfOthers()
		}
	}
}

func (t *term) renew() error {
	p := t.nextPulse()
	// Nobody can see a beat before its transaction has begun.
	began, err := store.Write(t.store, func(tx *store.Tx) (time.Time, error) {
		if err := p.evict(tx); err != nil {
			return time.Time{}, err
		}
		return tx.Now(), p.write(tx)
	})
	if err == nil {
		t.extend(began)
	}
	return err
}

func (t *term) hearOfOthers() {
	if members, err := store.Read(t.store, readMembers); err == nil {
		t.work.HearOf(BotsOf(members))
	}
}

// runErrands gives each errand a goroutine, so that one which waits holds up no other.
func (t *term) runErrands() {
	var latest store.Seq
	for {
		changed := t.store.Signal(store.ErrandsChanged).Next()
		errands, _ := store.Read(t.store, func(tx *store.Tx) ([]store.Errand, error) { return tx.Errands().Own() }) // whoever asked waits only so long
		for _, errand := range errands {
			if errand.ID > latest {
				latest = errand.ID
				t.goroutines.Go(func() { t.runErrand(errand) })
			}
		}
		select {
		case <-changed:
		case <-t.ctx.Done():
			return
		}
	}
}

func (t *term) runErrand(errand store.Errand) {
	t.work.Run(errand)
	_ = t.store.Update(func(tx *store.Tx) error { return tx.Errands().Finish(errand) }) // or else the next term runs it again
}
