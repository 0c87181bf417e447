package store

import (
	"context"
	"slices"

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
	if by.Kind == Note {
		if err := notedTable.put(x.tx, keyOf(by.Session).at(position), struct{}{}); err != nil {
			return err
		}
	}
	return sentForTable.put(x.tx, keyOf(by.Session).at(position), by.From.Sender)
}

// eraseLines unlists what the person said in groups, and what the agent said for them, of them or with their words in sight.
// Their own lines go last, because an erasure that is cut short needs those to find the others again.
func eraseLines(ctx context.Context, s *Store, e *erasure) error {
	if err := s.indexBacklogs(ctx, nil, func(backlog) bool { return true }); err != nil {
		return err
	}
	t := traces{Person: e.Person, reach: newReach(), groups: map[corpus]transcript.Fingerprint{}}
	if err := linesTable.sweepRecords(ctx, s.View, t.add); err != nil {
		return err
	}
	if err := linesTable.sweepRecords(ctx, s.View, t.discount); err != nil {
		return err
	}
	if err := historyTable.sweep(ctx, s.View, t.addQuotes); err != nil {
		return err
	}
	if err := t.reach.follow(ctx, s, e); err != nil {
		return err
	}
	if err := t.reach.markHistories(s); err != nil {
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
	reach  reach
	groups map[corpus]transcript.Fingerprint
}

func (t traces) add(tx *Tx, _ key, l line) error {
	if !t.Is(l.Sender) {
		return nil
	}
	m := linesIn(tx).messageOf(l)
	t.reach.addArrival(l.Session, l.Position, m.Run)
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

// addQuotes finds the person's words in others' replies to them. A platform gives only a name with a quote.
func (t traces) addQuotes(_ *Tx, k key, data []byte) error {
	session := SessionKey(k.parts()[0])
	fingerprint, spokeThere := t.groups[conversationsOf(session.Agent(), session.scope())]
	if !spokeThere {
		return nil
	}
	var m Message
	readable := unmarshal(data, &m) == nil // a damaged message must not stop an erasure
	if readable && m.Speaker == User && slices.ContainsFunc(transcript.Quotes(m.Text), fingerprint.Matches) {
		t.reach.addArrival(session, k.seq(), m.Run)
	}
	return nil
}

// isRepeatedBy reports a line of the agent's that may hold the person's words. A failure is left in tx.err.
func (t traces) isRepeatedBy(tx *Tx, l line) bool {
	if l.Sender != "" {
		return false
	}
	m := linesIn(tx).messageOf(l)
	if m.Speaker != Assistant {
		return false
	}
	if t.reach.turns[turnRef{l.Session, m.Run}] {
		return true
	}
	if t.reach.covers(tx, TurnPoint{l.Session, m.Run, l.Position}) && !linesIn(tx).isNoted(l) {
		return true
	}
	fingerprint, spokeThere := t.groups[l.chatCorpus()]
	return spokeThere && fingerprint.Matches(m.Text) // all of a message, since its other lines go on with the subject
}
