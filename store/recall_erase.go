package store

import (
	"context"

	"roost/store/transcript"
)

// This file takes an erased person out of the searches of other people's conversations, whose messages stay.
// Their own direct conversations have gone with their sessions.

// sentForTable says for whom the agent wrote a message that answers nobody in its conversation,
// such as a job's output or what it passed on.
var sentForTable = table[Sender]{rows{name: "sentFor"}} // key: session, position

// noteSentFor records whose work a message of the agent's is, unless the conversation itself shows that.
func (x lineIndex) noteSentFor(by Item, position Seq, m Message) error {
	if by.Kind.Traits().FromPerson || m.Speaker != Assistant || m.Text == "" || by.From.Sender == "" || by.Session.scope() == "" {
		return nil
	}
	return sentForTable.put(x.tx, keyOf(by.Session).at(position), by.From.Sender)
}

// eraseLines unlists what the person said in groups, and what the agent said to them, for them or of them.
// Their own lines go last, because an erasure that is cut short needs those to find the others again.
func eraseLines(ctx context.Context, s *Store, e *erasure) error {
	if err := s.indexBacklogs(ctx, nil, func(backlog) bool { return true }); err != nil {
		return err
	}
	t := traces{Person: e.Person, turns: map[turnRef]bool{}, groups: map[corpus]transcript.Fingerprint{}}
	if err := linesTable.sweepRecords(ctx, s.View, t.add); err != nil {
		return err
	}
	if err := linesTable.sweepRecords(ctx, s.View, t.discount); err != nil {
		return err
	}
	if err := unlistEach(ctx, s, t.isRepeatedBy); err != nil {
		return err
	}
	return unlistEach(ctx, s, func(_ *Tx, l line) bool { return e.Is(l.Sender) })
}

func unlistEach(ctx context.Context, s *Store, picks func(*Tx, line) bool) error {
	return linesTable.sweepRecords(ctx, s.Update, func(tx *Tx, _ key, l line) error {
		if !picks(tx, l) {
			return tx.err
		}
		return linesIn(tx).unlist(l)
	})
}

// traces are what a person has left in groups. To add or discount a line twice changes nothing, so a transaction may be repeated.
type traces struct {
	Person
	// turns are those in which the model read their words.
	turns  map[turnRef]bool
	groups map[corpus]transcript.Fingerprint
}

type turnRef struct {
	session SessionKey
	run     Seq
}

func (t traces) add(tx *Tx, _ key, l line) error {
	if !t.Is(l.Sender) {
		return nil
	}
	m := linesIn(tx).messageOf(l)
	t.turns[turnRef{l.Session, m.Run}] = true
	if _, known := t.groups[l.chatCorpus()]; !known {
		t.groups[l.chatCorpus()] = transcript.NewFingerprint()
	}
	t.groups[l.chatCorpus()].Add(l.Name, l.text(m))
	return tx.err
}

func (t traces) discount(tx *Tx, _ key, l line) error {
	if fingerprint, spokeThere := t.groups[l.chatCorpus()]; spokeThere && l.Sender != "" && !t.Is(l.Sender) {
		fingerprint.Discount(l.Name, l.text(linesIn(tx).messageOf(l)))
	}
	return tx.err
}

// isRepeatedBy reports a line of the agent's that may hold the person's words. A failure is left in tx.err.
func (t traces) isRepeatedBy(tx *Tx, l line) bool {
	if l.Sender != "" {
		return false
	}
	if sender, found, _ := sentForTable.get(tx, keyOf(l.Session).at(l.Position)); found && t.Is(sender) {
		return true
	}
	fingerprint, spokeThere := t.groups[l.chatCorpus()]
	if !spokeThere {
		return false
	}
	m := linesIn(tx).messageOf(l)
	return t.turns[turnRef{l.Session, m.Run}] || fingerprint.Matches(m.Text) // all of a message, since its other lines go on with the subject
}
