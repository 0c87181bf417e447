package teams

import (
	"errors"
	"slices"

	"roost/store"
)

const causeStalled = "everyone was waiting for someone else"

// wake gives a turn to each member who has something to do and none yet.
func (s *Tx) wake() error {
	if s.State == store.Active {
		over, err := s.overLimit()
		if over != "" && err == nil {
			err = s.close(over)
		}
		if err != nil {
			return err
		}
	}
	if err := s.stopHalted(); err != nil || s.State == store.Ended {
		return err
	}
	members := s.present()
	unowned, err := s.tx.ReadyTasks(s.Name, "", len(members))
	spare := len(unowned)
	for _, m := range members[1:] {
		if m.Awake || s.State != store.Active {
			continue
		}
		called, unread := s.called(m)
		if err = errors.Join(err, unread); !called && spare > 0 && m.Task == 0 && m.Awaits == "" && s.takesAny(m) {
			called, spare = true, spare-1
		}
		if called {
			err = errors.Join(err, s.rouse(m))
		}
	}
	return errors.Join(err, s.wakeLead(), s.rest())
}

// called reports that a member has mail that wakes, or is free for a task that is theirs.
func (s *Tx) called(m *store.Member) (bool, error) {
	if _, wakes := s.tx.HasMail(s.Name, m.Name); wakes || m.Task != 0 || m.Awaits != "" {
		return wakes, nil
	}
	own, err := s.tx.ReadyTasks(s.Name, m.Name, 1)
	return len(own) > 0, err
}

// takesAny reports whether a member takes up tasks that have no owner. Until the lead
// has been given a request, those are left to people and scripts.
func (s *Tx) takesAny(m *store.Member) bool {
	return s.Request.Led && m.Name != s.Lead && !m.Leaving
}

func (s *Tx) rouse(m *store.Member) error {
	m.Awake = true
	request := s.Request
	return s.tx.Enqueue(store.Item{
		Kind: store.Teamwork, Session: m.Session, Agent: m.Agent, At: s.now, Model: m.Model,
		From: request.From, ReplyTo: request.ReplyTo, Origin: request.Origin,
	})
}

// wakeLead disturbs the lead only for what needs it, and otherwise once all is quiet.
func (s *Tx) wakeLead() error {
	lead := s.Member(s.Lead)
	if lead.Awake && s.Ticket == 0 {
		return nil
	}
	needed, err := s.leadNeeded()
	if !needed && err == nil && s.Ticket != 0 {
		needed, err = s.quiet()
	}
	switch {
	case !needed || err != nil:
		return err
	case s.Ticket == 0:
		return s.rouse(lead)
	}
	ticket := s.Ticket
	s.Ticket = 0
	return s.tx.Enqueue(store.Item{
		Kind: store.Answer, Session: lead.Session, Agent: lead.Agent, At: s.now, From: s.Request.From, Ticket: ticket, Text: textNews,
	})
}

const textNews = "[News from the team]"

func (s *Tx) leadNeeded() (bool, error) {
	called, err := s.called(s.Member(s.Lead))
	if called || err != nil || s.State == store.Closing {
		return true, err
	}
	if unread, _ := s.tx.HasMail(s.Name, s.Lead); !unread || s.Request.Began.IsZero() {
		return false, nil
	}
	return s.quiet()
}

// quiet reports that nobody but the lead can move things on.
func (s *Tx) quiet() (bool, error) {
	if slices.ContainsFunc(s.present()[1:], func(m *store.Member) bool { return m.Awake || m.Awaits == store.Operator }) {
		return false, nil
	}
	board, err := s.tx.Board(s.Name)
	return !slices.ContainsFunc(board, func(t store.BoardTask) bool { return t.Status == store.InProgress && t.Holder == store.Operator }), err
}

// stalled reports that a quiet team has work that waits on work that nobody is doing.
func (s *Tx) stalled() (bool, error) {
	if slices.ContainsFunc(s.present(), func(m *store.Member) bool { return m.Awaits != "" }) {
		return true, nil
	}
	board, err := s.tx.Board(s.Name)
	has := func(status store.TaskStatus) bool {
		return slices.ContainsFunc(board, func(t store.BoardTask) bool { return t.Status == status })
	}
	return has(store.Blocked) && !has(store.Pending), err
}

// planners lists the members who wait for their plans to be approved.
func (s *Tx) planners() (names []store.MemberName) {
	for _, m := range s.present() {
		if m.Gate == store.PlanSubmitted && m.Awaits != "" {
			names = append(names, m.Name)
		}
	}
	return names
}

// AtWork reports that a team has begun, and that one of its members has a turn.
func AtWork(team store.Team) bool {
	return !team.Request.Began.IsZero() && slices.ContainsFunc(team.Members, func(m store.Member) bool { return m.Awake })
}
