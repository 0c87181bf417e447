// Package cluster makes a process one of several nodes that share a store, and serve as one gateway.
//
// The store says who owns what. This package keeps the node's place there: it renews the node's lease, stops
// its work before that runs out, evicts nodes that have died, and hands the work over when the node leaves.
package cluster

import (
	"context"
	"errors"
	"time"

	"roost/bot/accounts"
	"roost/bot/delivery"
	"roost/channels"
	"roost/store"
)

// A node beats every beatEvery. It may work for leaseTime from the start of its last beat, and
// the others wait for deadAfter from when they saw that beat. So no clocks need to agree.
const (
	beatEvery = time.Second
	leaseTime = 6 * time.Second
	deadAfter = 7 * time.Second
	// lookEvery is how often a node looks at the others, which costs no round trip.
	lookEvery = 200 * time.Millisecond
)

// ErrMidEdit is AdoptConfig's error while the files are changing or invalid. They then say nothing of whose config they are,
// so the node goes on with the one that it has, as a lone gateway does.
var ErrMidEdit = errors.New("the config is being edited")

// Work is the gateway, as its node drives it.
type Work interface {
	// Begin starts to run the sessions and deliver the replies that the node owns. All work stops when ctx ends.
	Begin(ctx context.Context) error
	// Attend connects those bots, and does the chores, that are among the node's resources. It is called whenever the cluster changes.
	Attend(owned []store.Resource)
	// YieldBots stops the bots and the chores, and returns once nothing more is sent through a bot.
	YieldBots()
	// YieldSessions starts no more turns, and lists the sessions that still have one. ended is closed when that may have changed.
	YieldSessions() (atWork map[store.SessionKey]bool, ended <-chan struct{})
	// End waits for the work to stop. It gives what is under way a moment, unless Begin's ctx has ended.
	End()

	// Run does an errand, and returns when that is done.
	Run(store.Errand)
	// HangUp ends the requests that wait at a terminal, whose answers would now go to another node.
	HangUp()
	// AdoptConfig puts in force the config that has a digest, or says why it cannot.
	AdoptConfig(digest string) error
	// Now is the gateway's state. It does not block.
	Now() State
	// HearOf tells the gateway how the other nodes' bots are doing. It does not block.
	HearOf([]accounts.Health)
}

// State is what a node needs to know of its gateway at each beat.
type State struct {
	Report
	ConfigDigest string
	// Slots is how many turns may run at once.
	Slots int
	// Accounts are all that should be connected, on whichever node.
	Accounts []channels.Account
	// Lines are the requests that wait at a terminal.
	Lines []channels.Address
}

// Report is what a node tells the others of itself.
type Report struct {
	// Bots are those that it owns.
	Bots         []accounts.Health `json:"bots,omitempty"`
	Turns        int               `json:"turnsRunning"`
	TurnsWaiting int               `json:"turnsWaiting"`
	Retries      []delivery.Retry  `json:"retries,omitempty"`
}
