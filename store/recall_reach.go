package store

import (
	"context"
	"maps"
	"slices"
)

// reach is where a person's words have been in a model's sight, so that whatever it wrote there may retell them.
//
// Their own words count from when they came into a conversation until its next reset, since summaries carry them on.
// A text that the agent wrote with those in sight counts only for the turns that read it elsewhere. If that lasted
// too, one daily reminder would take every answer in its chat out of the search.
//
// To add something twice changes nothing, so a transaction may be repeated.
type reach struct {
	// arrivals are the positions at which their words came into each history.
	arrivals map[SessionKey]map[Seq]bool
	turns    map[turnRef]bool
}

type turnRef struct {
	session SessionKey
	run     Seq
}

func newReach() reach {
	return reach{arrivals: map[SessionKey]map[Seq]bool{}, turns: map[turnRef]bool{}}
}

func (r reach) addArrival(k SessionKey, position, run Seq) {
	if r.arrivals[k] == nil {
		r.arrivals[k] = map[Seq]bool{}
	}
	r.arrivals[k][position] = true
	r.turns[turnRef{k, run}] = true
}

// covers reports that the person's words were in sight at some point. A failure is left in tx.err.
func (r reach) covers(tx *Tx, at TurnPoint) bool {
	if r.turns[turnRef{at.Session, at.Run}] {
		return true
	}
	if len(r.arrivals[at.Session]) == 0 {
		return false
	}
	reset := tx.lastReset(at.Session, at.Position)
	for position := range r.arrivals[at.Session] {
		if reset <= position && position <= at.Position {
			return true
		}
	}
	return false
}

// lastReset is where a history last started afresh, up to a position. A failure is left in tx.err.
func (tx *Tx) lastReset(k SessionKey, upTo Seq) Seq {
	for _, f := range floorsTable.records(tx, before(keyOf(k), upTo+1)) {
		if f.Reset {
			return f.Position
		}
	}
	return 0
}

// follow adds the conversations that the person's words were brought into, directly or by way of others.
func (r reach) follow(ctx context.Context, s *Store, e *erasure) error {
	err := sentForTable.sweepRecords(ctx, s.View, func(tx *Tx, k key, sender Sender) error {
		if e.Is(sender) {
			l := line{Session: SessionKey(k.parts()[0]), Position: k.seq()}
			r.addArrival(l.Session, l.Position, linesIn(tx).messageOf(l).Run)
		}
		return tx.err
	})
	if err != nil {
		return err
	}
	for known := -1; known != r.size(); {
		known = r.size()
		err := readingsTable.sweepRecords(ctx, s.View, func(tx *Tx, _ key, read reading) error {
			retold := func(source Source) bool { return source.Sender == "" && r.covers(tx, source.At) }
			if slices.ContainsFunc(read.Sources, e.isOwn) {
				r.addArrival(read.Session, read.Position, read.Run)
			} else if slices.ContainsFunc(read.Sources, retold) {
				r.turns[turnRef{read.Session, read.Run}] = true
			}
			return tx.err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r reach) size() int {
	size := len(r.turns)
	for _, positions := range r.arrivals {
		size += len(positions)
	}
	return size
}

// markHistories notes where the person's words stay, since the agent can go on retelling them after the erasure.
func (r reach) markHistories(s *Store) error {
	for k, positions := range r.arrivals {
		last := slices.Max(slices.Collect(maps.Keys(positions)))
		if err := s.Update(func(tx *Tx) error { return erasedWordsTable.put(tx, keyOf(k).at(last), struct{}{}) }); err != nil {
			return err
		}
	}
	return nil
}

// seesErasedWords reports a line that the agent wrote with an erased person's words above the floor. A failure is left in tx.err.
func (x lineIndex) seesErasedWords(l line, m Message) bool {
	if m.Speaker != Assistant {
		return false
	}
	for k := range erasedWordsTable.scan(x.tx, before(keyOf(l.Session), l.Position)) {
		return k.seq() >= l.Floor && !x.isNoted(l)
	}
	return false
}

func (x lineIndex) isNoted(l line) bool { return notedTable.has(x.tx, keyOf(l.Session).at(l.Position)) }
