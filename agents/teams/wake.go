package teams

import (
	"slices"

	"roost/store"
)

// textNews is what ends the wait of a parked lead. The news itself is in the lead's mail.
const textNews = "[News from the team]"

// dispatch ends every change. It applies the limits, and gives a turn to each member who has work and no turn.
func (t *Tx) dispatch() error {
	if err := t.enforceLimits(); err != nil {
		return err
	}
	// Stopping comes before waking, or it would end the new turns too.
	if err := t.stopHalted(); err != nil {
		return err
	}
	if t.State == store.Ended {
		return nil
	}
	if t.State == store.Active {
		if err := t.removeDismissed(); err != nil {
			return err
		}
		if err := t.wakeWorkers(); err != nil {
			return err
		}
	}
	if err := t.wakeLead(); err != nil {
		return err
	}
	return t.stopClockIfDone()
}

func (t *Tx) wakeWorkers() error {
	workers := t.workers()
	unowned, err := t.tx.ReadyTasks(t.Name, "", len(t.Members))
	if err != nil {
		return err
	}
	spareTasks := len(unowned)
	for _, m := range workers {
		if m.State.Awake() {
			continue
		}
		needed, err := t.hasOwnWork(m)
		if err != nil {
			return err
		}
		if !needed && spareTasks > 0 && isFree(m) && t.takesUnownedTasks(m) {
			needed = true
			spareTasks--
		}
		if !needed {
			continue
		}
		if err := t.wake(m); err != nil {
			return err
		}
	}
	return nil
}

// hasOwnWork reports that a member has mail that wakes, a task to go on with, or a task to take up that is meant for it.
func (t *Tx) hasOwnWork(m *store.Member) (bool, error) {
	if t.hasWakingMail(m) || m.State == store.MemberIdle && m.Task != 0 {
		return true, nil
	}
	if !isFree(m) {
		return false, nil
	}
	own, err := t.tx.ReadyTasks(t.Name, m.Name, 1)
	return len(own) > 0, err
}

// wake queues a turn. The item gets its text when the turn begins; see Prepare.
func (t *Tx) wake(m *store.Member) error {
	apply(m, turnQueued)
	return t.tx.Enqueue(store.Item{
		Kind: store.Teamwork, Session: m.Session, Agent: m.Agent, At: t.tx.Now(), Model: m.Model,
		From: t.Request.From, ReplyTo: t.Request.ReplyTo, Origin: t.Request.Origin,
	})
}

// wakeLead disturbs the lead only for what needs the lead, and otherwise once the team is quiet.
func (t *Tx) wakeLead() error {
	lead := t.lead()
	parked := t.Ticket != 0
	if lead.State.Awake() && !parked {
		return nil
	}
	needed, err := t.leadNeeded()
	if err != nil {
		return err
	}
	if !parked {
		if needed {
			return t.wake(lead)
		}
		return nil
	}
	if !needed {
		if quiet, err := t.quiet(); err != nil || !quiet {
			return err
		}
	}
	ticket := t.Ticket
	t.Ticket = 0
	return t.tx.Enqueue(store.Item{
		Kind: store.Answer, Session: lead.Session, Agent: lead.Agent, At: t.tx.Now(), From: t.Request.From, Ticket: ticket, Text: textNews,
	})
}

// leadNeeded reports that the lead has its last turn to take, work of its own, or notices from a team that has fallen quiet.
func (t *Tx) leadNeeded() (bool, error) {
	if t.State == store.Closing {
		return true, nil
	}
	if hasWork, err := t.hasOwnWork(t.lead()); err != nil || hasWork {
		return hasWork, err
	}
	if unread, _ := t.tx.HasMail(t.Name, t.Lead); !unread || !t.clockRuns() {
		return false, nil
	}
	return t.quiet()
}

// quiet reports that nobody but the lead can move things on.
func (t *Tx) quiet() (bool, error) {
	for _, m := range t.workers() {
		if m.State.Awake() || waitsFor(m) == store.Operator {
			return false, nil
		}
	}
	board, err := t.tx.Board(t.Name)
	if err != nil {
		return false, err
	}
	heldByOperator := func(task store.BoardTask) bool {
		return task.Status == store.InProgress && task.Holder == store.Operator
	}
	return !slices.ContainsFunc(board, heldByOperator), nil
}

// stalled reports that a quiet team has work that waits for work that nobody is doing.
func (t *Tx) stalled() (bool, error) {
	for _, m := range t.workers() {
		if m.State.AwaitsReply() {
			return true, nil
		}
	}
	board, err := t.tx.Board(t.Name)
	if err != nil {
		return false, err
	}
	has := func(status store.TaskStatus) bool {
		return slices.ContainsFunc(board, func(task store.BoardTask) bool { return task.Status == status })
	}
	return has(store.Blocked) && !has(store.Pending), nil
}

// planners lists the members who wait for their plans to be approved.
func (t *Tx) planners() []store.MemberName {
	var names []store.MemberName
	for _, m := range t.workers() {
		if m.Gate == store.PlanSubmitted && m.State.AwaitsReply() {
			names = append(names, m.Name)
		}
	}
	return names
}
