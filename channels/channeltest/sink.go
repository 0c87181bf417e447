package channeltest

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"roost/channels"
)

// ErrStoreDown is how a Sink fails after FailNext.
var ErrStoreDown = errors.New("the store is down")

// Intake is all that an adapter has reported to a Sink.
type Intake struct {
	Messages []channels.Message // accepted, once each, in order of arrival
	Repeats  int                // messages dropped as already seen
	Failures int                // calls of Accept that failed
	Alive    int                // proofs of life
}

// Sink is a channels.Sink that tests can wait on. The zero value is ready.
type Sink struct {
	mu       sync.Mutex
	intake   Intake
	marks    channels.Marks
	failNext bool
	changed  chan struct{}
}

// FailNext makes the next Accept that carries a message fail and store nothing.
func (s *Sink) FailNext() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failNext = true
}

// Accept implements channels.Sink. It knows a message by its chat and id.
func (s *Sink) Accept(messages []channels.Message, marks channels.Marks) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.wake()
	if s.failNext && len(messages) > 0 {
		s.failNext = false
		s.intake.Failures++
		return ErrStoreDown
	}
	for _, m := range messages {
		same := func(seen channels.Message) bool { return seen.ID == m.ID && seen.Address == m.Address }
		if slices.ContainsFunc(s.intake.Messages, same) {
			s.intake.Repeats++
		} else {
			s.intake.Messages = append(s.intake.Messages, m)
		}
	}
	if s.marks == nil {
		s.marks = channels.Marks{}
	}
	maps.Copy(s.marks, marks)
	maps.DeleteFunc(s.marks, func(_, value string) bool { return value == "" })
	return nil
}

// Marks implements channels.Sink.
func (s *Sink) Marks() (channels.Marks, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	marks := channels.Marks{}
	maps.Copy(marks, s.marks)
	return marks, nil
}

// Alive implements channels.Sink.
func (s *Sink) Alive() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intake.Alive++
	s.wake()
}

// Now returns the intake so far.
func (s *Sink) Now() Intake {
	intake, _ := s.watch()
	return intake
}

// Await waits until done holds, and fails the test if it never does.
func (s *Sink) Await(tb testing.TB, what string, done func(Intake) bool) Intake {
	tb.Helper()
	return await(tb, what, s.watch, done)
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

func (s *Sink) wake() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func (s *Sink) watch() (Intake, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.intake, s.changed
}

func await[State any](tb testing.TB, what string, watch func() (State, <-chan struct{}), done func(State) bool) State {
	tb.Helper()
	timeout := time.After(patience)
	for {
		state, changed := watch()
		if done(state) {
			return state
		}
		select {
		case <-changed:
		case <-timeout:
			tb.Fatalf("gave up waiting for %s; so far: %+v", what, state)
		}
	}
}
