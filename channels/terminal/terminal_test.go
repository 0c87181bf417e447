package terminal_test

import (
	"testing"

	"roost/channels"
	"roost/channels/terminal"
)

func TestALineGetsItsOwnRepliesAndOnlyTheLatestDraft(t *testing.T) {
	term := terminal.New()
	mine, other := term.OpenAt(t.Context(), terminal.AddressOf("main", "a")), term.OpenAt(t.Context(), terminal.AddressOf("main", "b"))
	term.DraftText(mine.Address, "an")
	term.DraftText(mine.Address, "an answer")
	if draft := <-mine.Drafts; draft != "an answer" || len(other.Drafts) > 0 {
		t.Errorf("the draft is %q, and the other line has %d", draft, len(other.Drafts))
	}
	go func() { _, _ = term.Send(t.Context(), channels.Outgoing{To: mine.Address, Key: "mine"}) }()
	select {
	case <-mine.Replies:
	case <-other.Replies:
		t.Error("the reply reached the other line")
	}
}

func TestAProgramSeesNoActivityAndItsReplyIsRefusedOnceItHasLeft(t *testing.T) {
	term := terminal.New()
	program, person := term.OpenAt(t.Context(), terminal.AddressOf(terminal.Programs, "c")), term.OpenAt(t.Context(), terminal.AddressOf("main", "d"))
	term.DraftActivity(program.Address, "using read")
	if len(program.Drafts) > 0 {
		t.Error("a program was shown activity")
	}
	program.Close()
	person.Close()
	_, ofProgram := term.Send(t.Context(), channels.Outgoing{To: program.Address})
	_, ofPerson := term.Send(t.Context(), channels.Outgoing{To: person.Address})
	if !channels.FailedAs(ofProgram, channels.Refused) || ofPerson != nil {
		t.Errorf("got %v for the program and %v for the person", ofProgram, ofPerson)
	}
}
