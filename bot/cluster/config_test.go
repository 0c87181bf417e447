package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"roost/bot/accounts"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

// gateway is a Work with nothing to do but keep a config, for which any text is a digest.
type gateway struct {
	Work
	node           *Node
	files, inForce atomic.Value
}

func (g *gateway) Begin(context.Context) error { return nil }
func (g *gateway) Attend([]store.Resource)     {}
func (g *gateway) End()                        {}
func (g *gateway) HangUp()                     {}
func (g *gateway) HearOf([]accounts.Health)    {}
func (g *gateway) Now() State                  { return State{ConfigDigest: g.inForce.Load().(string)} }

func (g *gateway) AdoptConfig(digest string) error {
	switch digest {
	case g.inForce.Load():
		return nil
	case g.files.Load():
		return g.edit(digest)
	default:
		return errors.New("the files here have another text")
	}
}

// edit saves a config, and puts it in force.
func (g *gateway) edit(digest string) error {
	g.files.Store(digest)
	last := g.inForce.Swap(digest).(string)
	return g.node.store.Update(func(tx *store.Tx) error { return tx.Cluster().ChangeConfig(last, digest) })
}

func (g *gateway) start() error { return g.node.Start(g, Description{}) }

// withTwo gives a test two gateways that have loaded the config "a", of which the first is running.
func withTwo(t *testing.T, test func(t *testing.T, first, second *gateway)) {
	synctest.Test(t, func(t *testing.T) {
		home := config.HomeAt(t.TempDir())
		var gateways []*gateway
		for _, s := range storetest.OpenShared(t, 2) {
			g := &gateway{node: New(s, home, slog.New(slog.DiscardHandler))}
			g.files.Store("a")
			g.inForce.Store("a")
			t.Cleanup(func() { _ = g.node.Leave() }) // the test has looked at how it ended
			gateways = append(gateways, g)
		}
		check(t, gateways[0].start())
		test(t, gateways[0], gateways[1])
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestANodeJoinsWithAnEditThatCameAfterItsAdmission(t *testing.T) {
	withTwo(t, func(t *testing.T, first, second *gateway) {
		check(t, first.edit("b"))
		second.files.Store("b")
		check(t, second.start())
	})
}

func TestAJoiningNodeWaitsForTheOthersToTakeInAnEdit(t *testing.T) {
	withTwo(t, func(t *testing.T, first, second *gateway) {
		second.files.Store("b")
		second.inForce.Store("b")
		if err := second.start(); !errors.Is(err, errOtherConfig) {
			t.Fatalf("with no edit to come, joining gave %v", err)
		}
		time.AfterFunc(configGrace/2, func() { _ = first.edit("b") }) // or else joining fails
		check(t, second.start())
	})
}

func TestANodeOutlastsAConfigThatNoNodeHas(t *testing.T) {
	withTwo(t, func(t *testing.T, first, command *gateway) {
		check(t, command.edit("b"))
		check(t, first.edit("c"))
		time.Sleep(configGrace)
		if digest, err := first.node.ConfigDigest(); digest != "c" {
			t.Errorf("the cluster has the config %q: %v", digest, err)
		}
		time.Sleep(configDeadline)
		check(t, first.node.Leave())
	})
}

func TestANodeLeavesOverAConfigThatAnotherHas(t *testing.T) {
	withTwo(t, func(t *testing.T, first, second *gateway) {
		check(t, second.start())
		check(t, first.edit("b"))
		time.Sleep(2 * configDeadline)
		if err := second.node.Leave(); !errors.Is(err, errOtherConfig) {
			t.Errorf("the node with other files ended with %v", err)
		}
		check(t, first.node.Leave())
	})
}
