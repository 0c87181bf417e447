package agents

import (
	"fmt"
	"slices"
	"strings"

	"roost/agents/exposure"
	"roost/config"
	"roost/internal/excerpt"
	"roost/store"
)

// editedMark keeps the model from taking its own earlier answer for a mistake.
const editedMark = " [edited since you first read it]"

// maxEventBytes is how much of an edit the model is shown, if the message itself is out of its sight.
const maxEventBytes = 4 << 10

// applyEdits gives messages their new words, and retires the edits. Only the session's own goroutine
// applies them, so a waiting item cannot be changed just as a turn reads it. begun are the open turn's items.
func applyEdits(tx *store.Tx, session store.SessionKey, edits []store.Item, begun []store.Seq) error {
	for _, edit := range edits {
		if !tx.Pending(edit) { // it was erased after the inbox was read
			continue
		}
		inbox, err := tx.Inbox(session)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(inbox, func(item store.Item) bool { return item.ID == edit.Edits })
		if i >= 0 && !slices.Contains(begun, edit.Edits) {
			err = tx.UpdateItem(reworded(inbox[i], edit.Text))
		} else {
			err = editHistory(tx, edit)
		}
		if err != nil {
			return err
		}
	}
	return tx.Retire(session, edits...)
}

// reworded keeps what stands before the person's own words, such as a quote.
func reworded(item store.Item, words string) store.Item {
	before := item.Text[:len(item.Text)-item.WordBytes]
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += "\n"
	}
	item.Text = before + words
	item.WordBytes = len(words)
	return item
}

// editHistory corrects the message in place. If the model cannot see it there, it hears of the edit with the next message.
func editHistory(tx *store.Tx, edit store.Item) error {
	session, err := tx.Session(edit.Session)
	if err != nil {
		return err
	}
	if err := tx.Absorb(edit, store.Provenance{Exposed: edit.From.Role < config.Member, Links: exposure.TypedLinks(edit.Text)}); err != nil {
		return err
	}
	message, position, found, err := tx.FindSpoken(edit.Session, edit.Edits)
	if err != nil {
		return err
	}
	if !found {
		return announceEdit(tx, edit)
	}
	words := edit.Text
	if !edit.ReplyTo.Direct() {
		words = indent(words)
	}
	message, changed := replaceWords(message, edit.Edits, words)
	if !changed {
		return nil
	}
	if err := tx.ReplaceMessage(edit.Session, position, message); err != nil {
		return err
	}
	if summarised := position < session.Floor && session.Summary != ""; summarised {
		return announceEdit(tx, edit)
	}
	return nil
}

func replaceWords(message store.Message, receipt store.Seq, words string) (_ store.Message, changed bool) {
	i := slices.IndexFunc(message.Spans, func(s store.Span) bool { return s.Receipt == receipt })
	span := message.Spans[i]
	if strings.TrimSuffix(message.Text[span.Start:span.End], editedMark) == words {
		return message, false
	}
	words += editedMark
	growth := len(words) - (span.End - span.Start)
	message.Text = message.Text[:span.Start] + words + message.Text[span.End:]
	message.Spans[i].End += growth
	for later := i + 1; later < len(message.Spans); later++ {
		message.Spans[later].Start += growth
		message.Spans[later].End += growth
	}
	return message, true
}

func announceEdit(tx *store.Tx, edit store.Item) error {
	event := store.Remark{
		Receipt: edit.Edits, Author: edit.From.Name, Sender: edit.From.Sender, At: edit.At, Trusted: edit.From.Role >= config.Member,
		Text: fmt.Sprintf("edited an earlier message to read %q", excerpt.Marked(edit.Text, maxEventBytes)),
	}
	return tx.EditSession(edit.Session, func(s *store.Session) {
		s.Events = slices.DeleteFunc(s.Events, func(earlier store.Remark) bool { return earlier.Receipt == edit.Edits })
		s.AddEvent(event)
	})
}
