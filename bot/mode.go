package bot

import "time"

// Mode is how much of a gateway runs.
type Mode int

const (
	// Idle gateways store what operations ask for, and leave the work to the next that serves.
	Idle Mode = iota
	// TerminalOnly runs turns for `roost chat`, and connects no bot.
	TerminalOnly
	// Serving is the whole gateway.
	Serving
)

// activity is the gateway's mode, which Start sets once, before any goroutine reads it.
type activity struct {
	mode   Mode
	opened time.Time
	// servedElsewhere reports that another node was serving when the gateway was opened.
	servedElsewhere bool
}

func (a *activity) Idle() bool       { return a.mode == Idle && !a.servedElsewhere }
func (a *activity) Serving() bool    { return a.mode == Serving }
func (a *activity) Since() time.Time { return a.opened }
