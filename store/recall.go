package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"roost/config"
	"roost/internal/search"
	"roost/store/fulltext"
)

// Searcher is someone who searches an agent's past conversations.
type Searcher struct {
	Agent  config.AgentID
	Scopes []Scope
	// Session is where they search from. What its model sees already is not found.
	Session Session
}

// corpora are the conversations of the searcher's scopes, and what the owners of those scopes have said in groups.
func (s Searcher) corpora() []corpus {
	var corpora []corpus
	for _, scope := range s.Scopes {
		corpora = append(corpora, conversationsOf(s.Agent, scope))
		if scope.isPersonal() {
			corpora = append(corpora, groupWordsOf(s.Agent, scope))
		}
	}
	return corpora
}

func (s Searcher) inSight(session SessionKey, position Seq) bool {
	return session == s.Session.Key && position >= s.Session.Floor
}

// needs reports that a backlog may hold something for the searcher to find.
func (s Searcher) needs(b backlog) bool {
	if s.inSight(b.Session, b.From) {
		return false
	}
	scope := b.Session.scope()
	return slices.Contains(s.Scopes, scope) || scope.IsGroup() && slices.ContainsFunc(s.Scopes, Scope.isPersonal)
}

// Recalled is a line of a past conversation.
type Recalled struct {
	// Place orders the lines of one result.
	Place search.Place
	At    time.Time
	Text  string
	// Speaker is User or Assistant. Name and Sender say which user, in a group.
	Speaker Speaker
	Name    string
	Sender  Sender
	// Elsewhere reports the searcher's own words from a group.
	Elsewhere bool
	// Typed reports that a person wrote Text themselves, and Exposed that it may hold outside text.
	Typed   bool
	Exposed bool
	Source  Source
}

// Recall lists up to limit lines of past conversations that bear on a query, best first.
// It first indexes whatever it must, so it finds all that was said in turns that have ended.
func (s *Store) Recall(ctx context.Context, by Searcher, query string, limit int) ([]Recalled, error) {
	if err := s.indexBacklogs(ctx, key(SessionOf(by.Agent)), by.needs); err != nil {
		return nil, err
	}
	return Read(s, func(tx *Tx) ([]Recalled, error) {
		r := recollection{Searcher: by, tx: tx, searched: by.corpora()}
		return r.find(query, limit)
	})
}

// conversation is the lines of a session on one day, with no reset or summary between them.
type conversation struct {
	session SessionKey
	floor   Seq
	day     int
}

func (l line) conversation() conversation { return conversation{l.Session, l.Floor, l.At.YearDay()} }

// recollection is the state of one search.
type recollection struct {
	Searcher
	tx       *Tx
	searched []corpus
	// conversations are those that the matches are in. A search.Place has an index into them.
	conversations []conversation
}

func (r *recollection) find(query string, limit int) ([]Recalled, error) {
	const mostMatches = 200
	// Enough are taken to leave that many, should the best of them be in the model's sight.
	inSight := int(min(r.Session.Length-r.Session.Floor, mostMatches))
	ranking := fulltext.Rank(openCorpora(r.tx, r.searched), search.QueryStems(query), mostMatches+inSight)
	var found []Recalled
	for _, place := range search.RankDialogue(r.matches(ranking.Hits), ranking.Rarities) {
		if len(found) == limit {
			break
		}
		if l, ok := r.lineAt(place); ok {
			found = append(found, r.recalled(l, place))
		}
	}
	return found, r.tx.err
}

func (r *recollection) matches(hits []fulltext.Hit) []search.Match {
	var matches []search.Match
	for _, h := range hits {
		l, ok := r.line(Seq(h.ID))
		if !ok {
			continue
		}
		i := slices.Index(r.conversations, l.conversation())
		if i < 0 {
			i = len(r.conversations)
			r.conversations = append(r.conversations, l.conversation())
		}
		place := search.Place{Conversation: i, Line: int(l.Number)}
		matches = append(matches, search.Match{Place: place, Score: h.Score, Terms: h.Terms, Asks: l.Asks, Echo: l.Echo})
	}
	return matches
}

// line reads a line if the searcher may find it. Every line of a result passes here. A failure is left in tx.err.
func (r *recollection) line(id Seq) (line, bool) {
	l, found, _ := linesTable.get(r.tx, idKey(id))
	if !found || r.inSight(l.Session, l.Position) {
		return line{}, false
	}
	return l, slices.ContainsFunc(l.corpora(), func(c corpus) bool { return slices.Contains(r.searched, c) })
}

func (r *recollection) lineAt(place search.Place) (line, bool) {
	within := r.conversations[place.Conversation]
	id, found, _ := lineOrderTable.get(r.tx, keyOf(within.session).at(Seq(place.Line))) // a failure poisons tx
	if !found {
		return line{}, false
	}
	l, ok := r.line(id)
	return l, ok && l.conversation() == within
}

func (r *recollection) recalled(l line, place search.Place) Recalled {
	m := linesIn(r.tx).messageOf(l)
	scope := l.Session.scope()
	raw := strings.TrimSpace(m.Text[min(l.Start, len(m.Text)):min(l.End, len(m.Text))])
	// An older release did not record exposure. Of its messages, only a person's plain words in private are known to be harmless.
	unknown := m.At == 0 && (m.Speaker != User || scope.IsGroup() || bringsOutsideText(m) || strings.HasPrefix(m.Text, "["))
	return Recalled{
		Place: place, At: l.At, Text: l.text(m), Speaker: m.Speaker, Name: l.Name, Sender: l.Sender,
		Elsewhere: !slices.Contains(r.Scopes, scope),
		Typed:     slices.ContainsFunc(m.Spans, func(s Span) bool { return strings.Contains(m.Text[s.Start:s.End], raw) }),
		Exposed:   m.Exposed || unknown,
		Source:    r.sourceOf(l, m),
	}
}

// sourceOf is the person who said a line, or for whom it was passed on, or else its place. A failure is left in tx.err.
func (r *recollection) sourceOf(l line, m Message) Source {
	if l.Sender != "" {
		return Source{Sender: l.Sender}
	}
	if sender, found, _ := sentForTable.get(r.tx, keyOf(l.Session).at(l.Position)); found && sender.scope() != l.Session.scope() {
		return Source{Sender: sender}
	}
	return Source{At: TurnPoint{Session: l.Session, Run: m.Run, Position: l.Position}}
}
