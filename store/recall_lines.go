package store

import (
	"slices"
	"time"

	"roost/config"
	"roost/store/fulltext"
	"roost/store/transcript"
)

// This file picks the messages that a search may find, and records their lines. Package transcript reads their text.

// line is what a search of conversations finds: what one speaker said at once, or a part of it if it is long.
// It holds no words, but points into the history.
type line struct {
	ID      Seq        `json:"id"`
	Session SessionKey `json:"session"`
	// Number counts the session's lines, so that neighbours have neighbouring numbers.
	Number Seq `json:"n"`
	// Position is the message's. Part counts its speakers, and Start and End are offsets in its text.
	Position Seq `json:"position"`
	Part     int `json:"part,omitempty"`
	Start    int `json:"start,omitempty"`
	End      int `json:"end"`
	// Floor is where the last reset or summary before it left the session's floor.
	Floor Seq       `json:"floor,omitempty"`
	At    time.Time `json:"at"`
	// Name and Sender are set for a person in a group.
	Name   string `json:"name,omitempty"`
	Sender Sender `json:"sender,omitempty"`
	// Asks reports that it ends with a question.
	Asks bool `json:"asks,omitempty"`
	// Echo reports a line from a turn that searched the past, and so mostly repeats it.
	Echo bool `json:"echo,omitempty"`
}

// text is the line's words, given its message.
func (l line) text(m Message) string {
	return transcript.Part{Start: l.Start, End: l.End, Sender: string(l.Sender)}.Words(m.Text)
}

// indexed includes the speaker's name and the date, by which people ask for what was said.
func (l line) indexed(m Message) fulltext.Text {
	return textOf(l.ID, l.Name+"\n"+l.text(m)+"\n"+l.At.Format(time.DateOnly))
}

// linesOfTurn cuts the messages of one run into lines, and sets all but their ID, Number and Floor.
// lastKnown is the time for messages that tell none.
func linesOfTurn(session SessionKey, turn []positioned, lastKnown time.Time) []line {
	if usesTool(turn, "memory_forget") { // such a turn nearly always spells out what is to be forgotten
		return nil
	}
	inGroup := session.scope().IsGroup()
	echo := usesTool(turn, "memory_search")
	at := lastKnown
	if turn[0].At != 0 {
		at = time.Unix(turn[0].At, 0)
	}
	var lines []line
	for _, m := range turn {
		if clock, found := transcript.Clock(m.Text); found && m.Speaker == User {
			at = clock
		}
		for i, part := range partsOf(m.Message, inGroup) {
			for _, piece := range part.Lines(m.Text) {
				lines = append(lines, line{
					Session: session, Position: m.position, Part: i, Start: piece.Start, End: piece.End, At: at,
					Name: piece.Name, Sender: Sender(piece.Sender), Asks: transcript.Asks(piece.Words(m.Text)), Echo: echo,
				})
			}
		}
	}
	return lines
}

// positioned is a message with its position in the history.
type positioned struct {
	Message
	position Seq
}

func usesTool(turn []positioned, name config.ToolName) bool {
	return slices.ContainsFunc(turn, func(m positioned) bool {
		return slices.ContainsFunc(m.Calls, func(call ToolCall) bool { return call.Name == name })
	})
}

// partsOf finds what was said in a message. Tools' results are left out, and so is a message that a provider refused.
func partsOf(m Message, inGroup bool) []transcript.Part {
	switch {
	case m.Speaker == Tool || m.StandIn != "" || IsSilence(m.Text):
		return nil
	case inGroup && !wasPosted(m): // so a group's index holds nothing that its guests may not see
		return nil
	case m.Speaker == Assistant:
		return []transcript.Part{{End: len(m.Text)}}
	case inGroup:
		return transcript.GroupParts(m.Text, string(OwnSender)) // the agent's posts are indexed where they were sent
	default:
		return transcript.DirectParts(m.Text)
	}
}

// wasPosted reports that a group has seen a message's text. An older release did not post the words beside a tool call.
func wasPosted(m Message) bool {
	return !m.Unposted && m.PrivateTo == "" && (len(m.Calls) == 0 || m.At != 0)
}
