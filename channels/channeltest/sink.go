package channeltest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"roost/channels"
)

// ErrStoreDown is how a Sink fails after FailNext.
var ErrStoreDown = errors.New("the store is down")

// Intake is all that an adapter has reported to a Sink.
type Intake struct {
	Messages []channels.Message // accepted, once each, in order of arrival
	Events   []channels.Message // likewise, the edits, reactions and skipped events
	Repeats  int                // messages dropped as already seen
	Failures int                // calls of Accept that failed
	Alive    int                // proofs of life
}

// Sink is a channels.Sink that tests can wait on. The zero value is ready.
type Sink struct {
	// Decline, if set, says why an invitation is not welcome. It must be set before the adapter listens.
	Decline func(invitation channels.Message) (reason string)

	watched
	intake   Intake
	cursors  channels.Cursors
	failNext bool
}

// FailNext makes the next Accept that carries a message fail and store nothing.
func (s *Sink) FailNext() { s.change(func() { s.failNext = true }) }

// Accept implements channels.Sink. It knows a message by its chat and id.
func (s *Sink) Accept(messages []channels.Message, cursors channels.Cursors) (err error) {
	s.change(func() { err = s.store(messages, cursors) })
	return err
}

func (s *Sink) store(messages []channels.Message, cursors channels.Cursors) error {
	if s.failNext && len(messages) > 0 {
		s.failNext = false
		s.intake.Failures++
		return ErrStoreDown
	}
	for _, m := range messages {
		same := func(seen channels.Message) bool {
			return seen.Kind != channels.Edited && seen.ID == m.ID && seen.Address == m.Address
		}
		switch {
		case m.Kind == channels.Edited:
			s.intake.Events = append(s.intake.Events, m)
		case slices.ContainsFunc(s.intake.Messages, same), slices.ContainsFunc(s.intake.Events, same):
			s.intake.Repeats++
		case m.Kind == channels.Reacted, m.Kind == channels.Unreacted, m.Kind == channels.Skipped:
			s.intake.Events = append(s.intake.Events, m)
		default:
			s.intake.Messages = append(s.intake.Messages, m)
		}
	}
	if s.cursors == nil {
		s.cursors = channels.Cursors{}
	}
	maps.Copy(s.cursors, cursors)
	maps.DeleteFunc(s.cursors, func(_, value string) bool { return value == "" })
	return nil
}

// Cursors implements channels.Sink.
func (s *Sink) Cursors() (channels.Cursors, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cursors := channels.Cursors{}
	maps.Copy(cursors, s.cursors)
	return cursors, nil
}

// Declines implements channels.Sink.
func (s *Sink) Declines(invitation channels.Message) (string, error) {
	if s.Decline == nil {
		return "", nil
	}
	return s.Decline(invitation), nil
}

// Alive implements channels.Sink.
func (s *Sink) Alive() { s.change(func() { s.intake.Alive++ }) }

// Now returns the intake so far.
func (s *Sink) Now() Intake {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.intake
}

// Await waits until done holds, and fails the test if it never does.
func (s *Sink) Await(tb testing.TB, what string, done func(Intake) bool) Intake {
	tb.Helper()
	return await(tb, what, &s.watched, s.Now, done)
}

// AwaitMessage waits for the first message that contains text.
func (s *Sink) AwaitMessage(tb testing.TB, text string) channels.Message {
	tb.Helper()
	index := func(in Intake) int {
		return slices.IndexFunc(in.Messages, func(m channels.Message) bool { return strings.Contains(m.Text, text) })
	}
	intake := s.Await(tb, "a message containing "+text, func(in Intake) bool { return index(in) >= 0 })
	return intake.Messages[index(intake)]
}

// AwaitEvent waits for the first edit, reaction or skipped event of a kind.
func (s *Sink) AwaitEvent(tb testing.TB, kind channels.MessageKind) channels.Message {
	tb.Helper()
	index := func(in Intake) int {
		return slices.IndexFunc(in.Events, func(m channels.Message) bool { return m.Kind == kind })
	}
	intake := s.Await(tb, fmt.Sprint("an event of kind ", kind), func(in Intake) bool { return index(in) >= 0 })
	return intake.Events[index(intake)]
}
