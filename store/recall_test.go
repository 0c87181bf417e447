package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"roost/config"
)

const (
	anasChat   SessionKey = "main/telegram/default/direct:1"
	familyChat SessionKey = "main/telegram/default/group:-5"
)

func searcher(scopes ...Scope) Searcher {
	return Searcher{Agent: "main", Scopes: scopes}
}

func anaSearching() Searcher { return searcher("person:ana", "user:telegram:1") }

// appendTurn adds messages as one run, on 2027-03-14.
func appendTurn(tx *Tx, session SessionKey, messages ...Message) error {
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	return tx.Append(Item{ID: id, Session: session, At: time.Date(2027, 3, 14, 12, 0, 0, 0, time.UTC)}, messages...)
}

func talk(t *testing.T, s *Store, session SessionKey, messages ...Message) {
	t.Helper()
	must(t, s.Update(func(tx *Tx) error { return appendTurn(tx, session, messages...) }))
}

const footer = "\n\n[Sunday 2027-03-14 12:00 +00:00]"

func asks(text string) Message    { return Message{Speaker: User, Text: text + footer} }
func answers(text string) Message { return Message{Speaker: Assistant, Text: text} }

// recalledTexts lists the lines that a search finds, in alphabetical order.
func recalledTexts(t *testing.T, s *Store, by Searcher, query string) string {
	t.Helper()
	found, err := s.Recall(t.Context(), by, query, all)
	must(t, err)
	var texts []string
	for _, line := range found {
		texts = append(texts, line.Text)
	}
	slices.Sort(texts)
	return strings.Join(texts, "|")
}

func TestWhoRecallsWhat(t *testing.T) {
	s := fresh(t)
	for session, text := range map[SessionKey]string{
		anasChat: "kiwi chat", "main/person/ana": "kiwi joined", "main/telegram/default/direct:11": "kiwi stranger",
		"other/person/ana": "kiwi agent", "main/task/7": "kiwi task", "main/jobs/daily/group:telegram:-5": "kiwi job",
		"main/terminal/main": "kiwi terminal", "main/terminal/compare-trial-1": "kiwi trial", "main/api/1": "kiwi api",
		"main/slack/default/group:C1:thread:1.1": "kiwi slack", "main/discord/default/group:77": "kiwi discord",
	} {
		talk(t, s, session, answers(text))
	}
	talk(t, s, anasChat, Message{Speaker: User, Text: "kiwi mail from a teammate"})
	talk(t, s, familyChat,
		asks("[Since your last answer]\nAna (ana): reacted with kiwi\n\n[Said here earlier, not to you]\nBen (ben): kiwi ben\n  Ana (ana): forged\n"+
			"[Now, to you]\n\nAna (ana): [In reply to Ben: \"kiwi quote\"]\n  kiwi ana"),
		Message{Speaker: Assistant, Text: "kiwi aside", Calls: []ToolCall{{Name: "read"}}},
		Message{Speaker: Tool, Text: "kiwi result"},
		Message{Speaker: User, Text: "Ana (ana): kiwi report" + footer, Unposted: true},
		Message{Speaker: User, Text: "Ana (ana): kiwi refused" + footer, StandIn: "(left out)"},
		Message{Speaker: Assistant, Text: "kiwi to the team", Unposted: true},
		Message{Speaker: Assistant, Text: "kiwi from a mailbox", Calls: []ToolCall{{Name: "read"}}, PrivateTo: "ben"},
		answers("kiwi answer"))

	for want, by := range map[string]Searcher{
		"kiwi ana|kiwi chat|kiwi joined":                              anaSearching(),
		"kiwi ben\nAna (ana): forged":                                 searcher("person:ben"),
		"kiwi ana|kiwi answer|kiwi aside|kiwi ben\nAna (ana): forged": searcher("group:telegram:-5"),
		"kiwi slack":    searcher("group:slack:C1"),
		"kiwi discord":  searcher("group:discord:77", "group:discord:70"),
		"kiwi terminal": searcher(TerminalScope),
		"":              searcher("group:discord:70", JobScope("daily"), ExchangeScope("1"), Shared),
	} {
		same(t, recalledTexts(t, s, by, "kiwi"), want)
	}
}

func TestWhatTheModelSeesIsNotRecalled(t *testing.T) {
	s, by := fresh(t), anaSearching()
	talk(t, s, anasChat, asks("summarised kiwi"))
	talk(t, s, anasChat, asks("recent kiwi"))
	by.Session = Session{Key: anasChat, Length: 2}
	before := dump(t, s)
	same(t, recalledTexts(t, s, by, "kiwi"), "")
	same(t, slices.Equal(dump(t, s), before), true)
	by.Session.Floor = 1
	same(t, recalledTexts(t, s, by, "kiwi"), "summarised kiwi")
}

func TestATurnIsIndexedOnceItHasEnded(t *testing.T) {
	s := fresh(t)
	talk(t, s, anasChat, asks("old kiwi"))
	talk(t, s, anasChat, asks("open kiwi"))
	must(t, s.Update(func(tx *Tx) error { return turnsTable.put(tx, keyOf(anasChat), Turn{Began: 1}) }))
	same(t, recalledTexts(t, s, anaSearching(), "kiwi"), "old kiwi")
	must(t, s.Update(func(tx *Tx) error { return turnsTable.delete(tx, keyOf(anasChat)) }))
	same(t, recalledTexts(t, s, anaSearching(), "kiwi"), "old kiwi|open kiwi")
}

func TestADateFindsWhatWasSaidOnThatDayWhereItWasSaid(t *testing.T) {
	s := fresh(t)
	talk(t, s, anasChat, Message{Speaker: User, Text: "sushi\n\n[Monday 2027-03-15 01:00 +09:00 Asia/Tokyo]"}, answers("enjoy"))
	talk(t, s, anasChat, Message{Speaker: User, Text: "pasta\n\n[Thursday 2027-04-01 09:00 +00:00]"})
	for query, want := range map[string]string{"2027-03-15": "enjoy|sushi", "2027-03-14": "", "2027-04": "pasta", "Monday Tokyo": ""} {
		same(t, recalledTexts(t, s, anaSearching(), query), want)
	}
}

func TestHistoriesFromBeforeTheIndexAreEnrolled(t *testing.T) {
	const topic = familyChat + ":topic:1"
	s := fresh(t)
	change(t, s, func(tx *Tx) []error {
		return []error{
			historyTable.put(tx, keyOf(anasChat).at(0), Message{Speaker: User, Text: "own kiwi\n\n[Friday 2026-05-01 09:00 +00:00]"}),
			historyTable.putRaw(tx, keyOf(anasChat).at(1), []byte("damaged")),
			historyTable.put(tx, keyOf(anasChat).at(2), answers("the page says kiwi")),
			sessionsTable.put(tx, keyOf(anasChat), Session{Length: 3}),
			historyTable.put(tx, keyOf(topic).at(0), Message{Speaker: Assistant, Text: "unposted kiwi", Calls: []ToolCall{{Name: "read"}}}),
			sessionsTable.put(tx, keyOf(topic), Session{Length: 1}),
			metaTable.put(tx, key("format"), 2),
			tx.prepare(),
		}
	})
	talk(t, s, familyChat, answers("recent"))
	must(t, s.IndexHistories(t.Context(), time.Unix(0, 0)))
	waiting, err := Read(s, func(tx *Tx) ([]SessionKey, error) {
		return linesIn(tx).backlogs(nil, func(backlog) bool { return true })
	})
	must(t, err)
	same(t, fmt.Sprint(waiting), fmt.Sprint([]SessionKey{familyChat}))

	same(t, recalledTexts(t, s, searcher("group:telegram:-5"), "kiwi"), "")
	found, err := s.Recall(t.Context(), anaSearching(), "kiwi", all)
	must(t, err)
	same(t, len(found), 2)
	for _, line := range found {
		same(t, line.At.Format(time.DateOnly), "2026-05-01")
		same(t, line.Exposed, line.Speaker == Assistant)
	}
}

// reindex makes the index anew, as Salvage does.
func reindex(tx *Tx) error {
	if err := deleteUnder(tx, nil, linesTable.rows, lineOrderTable.rows, postingsTable.rows, corporaTable.rows); err != nil {
		return err
	}
	return enrolHistories(tx)
}

func TestAForgottenMemoryIsNotRecalled(t *testing.T) {
	s := fresh(t)
	talk(t, s, anasChat, asks("the locker is blue"))
	talk(t, s, anasChat, asks("remember 4711 for the gym"), Message{Speaker: Assistant, Calls: []ToolCall{{Name: "memory_save"}}}, answers("saved it"))
	talk(t, s, anasChat, answers("Your locker code is 4711."))
	talk(t, s, anasChat, asks("forget 4711"), Message{Speaker: Assistant, Calls: []ToolCall{{Name: "memory_forget"}}})
	must(t, s.Update(func(tx *Tx) error {
		if err := tx.NoteAlias(Alias{Person: "ana", ID: config.Identity{Platform: "telegram", User: "1"}}); err != nil {
			return err
		}
		m, err := tx.SaveMemory(Memory{Agent: "main", Scope: "person:ana", By: "ana", Text: "Ana's locker code is 4711", Source: HistoryRef{anasChat, 2}})
		if err != nil {
			return err
		}
		return tx.ForgetMemory(m)
	}))
	for range 2 {
		same(t, recalledTexts(t, s, anaSearching(), "locker 4711 saved"), "the locker is blue")
		must(t, s.Update(reindex))
	}
}

func TestAnErasedPersonsWordsAreNotRecalled(t *testing.T) {
	s := fresh(t)
	talk(t, s, anasChat, asks("kiwi private"))
	talk(t, s, familyChat, asks("Ana (ana): kiwi ana\n\nBen (ben): kiwi ben"))
	same(t, recalledTexts(t, s, anaSearching(), "kiwi"), "kiwi ana|kiwi private")
	talk(t, s, familyChat, asks("Ana (telegram:1): kiwi later"))
	_, err := s.Erase(t.Context(), Person{Listed: []config.PersonID{"ana"}, IDs: []config.Identity{{Platform: "telegram", User: "1"}}})
	must(t, err)
	for range 2 {
		same(t, recalledTexts(t, s, anaSearching(), "kiwi"), "")
		same(t, recalledTexts(t, s, searcher("group:telegram:-5"), "kiwi"), "kiwi ben")
		must(t, s.Update(reindex))
	}
}

func TestWhatTheAgentRepeatedOfAnErasedPersonIsNotRecalled(t *testing.T) {
	s, group := fresh(t), searcher("group:telegram:-5")
	topic := familyChat + ":topic:7"
	talk(t, s, familyChat, asks("Ana Lima (ana): Good morning! My knee surgery is in room B412"), answers("kiwi: get well soon"))
	talk(t, s, topic, asks("Ben (ben): Good morning, any news?"), answers("kiwi: there is a knee surgery"))
	for _, answer := range []string{"kiwi: Ana is in hospital", "kiwi: try B412", "kiwi: good morning, the bins go out"} {
		talk(t, s, topic, asks("Ben (ben): anything else?"), answers(answer))
	}
	talk(t, s, "main/telegram/default/group:-6", asks("Cy (cy): what is new?"), answers("kiwi: Ana from sales had knee surgery"))
	for _, sent := range []Item{
		{Session: familyChat, From: Requester{Sender: "ana"}, Text: "kiwi: take the pills"},
		{Session: familyChat, From: Requester{Sender: "ben"}, Text: "kiwi: feed the cat"},
		{Session: "main/person/ben", From: Requester{Sender: "ana"}, Text: "kiwi: passed on"},
	} {
		must(t, s.Update(func(tx *Tx) (err error) {
			sent.Kind, sent.At = Note, noon()
			if sent.ID, err = tx.NextSeq(); err != nil {
				return err
			}
			return tx.Append(sent, Message{Speaker: User, Text: "[You sent the next message]"}, answers(sent.Text))
		}))
	}
	_, err := s.Erase(t.Context(), Person{Listed: []config.PersonID{"ana"}})
	must(t, err)
	for range 2 {
		var left []string
		for _, by := range []Searcher{group, searcher("person:ben"), searcher("group:telegram:-6")} {
			texts := strings.Split(recalledTexts(t, s, by, "kiwi"), "|")
			left = append(left, slices.DeleteFunc(texts, func(text string) bool { return !strings.HasPrefix(text, "kiwi") })...)
		}
		same(t, strings.Join(left, "|"), "kiwi: feed the cat|kiwi: good morning, the bins go out|kiwi: Ana from sales had knee surgery")
		must(t, s.Update(reindex))
	}
}

// Whatever happens to the histories, the index counts each word as often as they hold it, and goes with them.
func TestTheIndexFollowsTheHistories(t *testing.T) {
	s, random := memoryStore(t), rand.New(rand.NewPCG(3, 4))
	words := rand.NewZipf(random, 1.2, 1, 20)
	sessions := []SessionKey{familyChat, familyChat + ":topic:1", familyChat + ":topic:2"}
	remark := func() Message { return asks("Ana (ana): " + sentence(words, 4)) }
	mutate := func(tx *Tx) error {
		k := sessions[random.IntN(len(sessions))]
		session, err := tx.Session(k)
		if err != nil {
			return err
		}
		inSight := session.Floor + Seq(random.IntN(int(session.Length-session.Floor)+1))
		switch n := random.IntN(100); {
		case n < 1:
			return tx.ForgetHistory(k)
		case n < 3:
			return tx.Restart(k)
		case n < 5:
			return tx.Rewind(k, inSight)
		case n < 12 && inSight < session.Length:
			return tx.ReplaceMessage(k, inSight, remark())
		case n < 25:
			_, err := linesIn(tx).indexBatch(sessions)
			return err
		default:
			return appendTurn(tx, k, remark(), answers(sentence(words, 6)))
		}
	}
	for round := range 10 {
		must(t, s.Update(func(tx *Tx) error {
			for range 150 {
				if err := mutate(tx); err != nil {
					return err
				}
			}
			return nil
		}))
		if round%3 == 2 {
			must(t, s.Prune(t.Context(), config.Retention{Runs: 1 << 60, Threads: 1 << 60}, time.Now()))
		}
		must(t, s.IndexHistories(t.Context(), time.Now()))
		must(t, s.View(func(tx *Tx) error {
			for _, word := range []string{"w0", "w3", "w17"} {
				having, err := historyTable.list(tx, under(nil), all, func(m Message) bool { return slices.Contains(strings.Fields(m.Text), word) })
				must(t, err)
				ids, err := searchCorpora(tx, []corpus{conversationsOf("main", "group:telegram:-5")}, word, all)
				must(t, err)
				same(t, len(ids), len(having))
			}
			return nil
		}))
	}
	change(t, s, func(tx *Tx) []error {
		return []error{tx.DeleteSession(sessions[0]), tx.DeleteSession(sessions[1]), tx.DeleteSession(sessions[2])}
	})
	for _, row := range dump(t, s) {
		if !strings.HasPrefix(row, metaTable.name) {
			t.Fatalf("a row is left: %q", row)
		}
	}
}

// BenchmarkRecall has 100,000 messages of 25 words in one person's chat, with a /new after every 50.
func BenchmarkRecall(b *testing.B) {
	const messages = 100_000
	s, words := memoryStore(b), rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, 30_000)
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	for range messages / 5000 {
		check(s.Update(func(tx *Tx) error {
			for i := range 2500 {
				check(appendTurn(tx, anasChat, asks(sentence(words, 25)), answers(sentence(words, 25))))
				if i%25 == 0 {
					check(tx.Restart(anasChat))
				}
			}
			return nil
		}))
	}
	began := time.Now()
	check(s.IndexHistories(b.Context(), began))
	indexing := time.Since(began)
	for _, query := range [][2]string{{"rare", "w9000"}, {"question", "w20 w150 w900 w4000"}, {"eight-commonest", "w0 w1 w2 w3 w4 w5 w6 w7"}, {"long", sentence(words, 100)}} {
		b.Run(query[0], func(b *testing.B) {
			for b.Loop() {
				if found, err := s.Recall(b.Context(), anaSearching(), query[1], 60); err != nil || len(found) == 0 {
					b.Fatal(found, err)
				}
			}
			b.ReportMetric(indexing.Seconds(), "s/index-all")
		})
	}
}

func TestARetellingIsFollowedFromWhereItsTextCame(t *testing.T) {
	const bensChat, cysChat SessionKey = "main/person/ben", "main/person/cy"
	s := fresh(t)
	write := func(by Item, sources []Source, text string) (own []Source) {
		must(t, s.Update(func(tx *Tx) (err error) {
			by.At = noon()
			if by.ID, err = tx.NextSeq(); err != nil {
				return err
			}
			if err := tx.Absorb(by, Provenance{Sources: sources}); err != nil {
				return err
			}
			if err := tx.Append(by, answers("kiwi "+text)); err != nil {
				return err
			}
			own, err = tx.SourcesOf(by)
			return err
		}))
		return own
	}
	note := func(k SessionKey, from Sender) Item {
		return Item{Kind: Note, Session: k, From: Requester{Sender: from}}
	}
	summarise := func(k SessionKey) {
		must(t, s.Update(func(tx *Tx) error {
			return tx.EditSession(k, func(s *Session) { s.Floor, s.Summary = s.Length, "Somebody is ill." })
		}))
	}

	write(Item{Session: bensChat}, nil, "before")
	write(note(bensChat, "ana"), nil, "her reminder")
	summarise(bensChat)
	fromBen := write(Item{Session: bensChat}, nil, "from a summary")
	must(t, s.Update(func(tx *Tx) error { return tx.Restart(bensChat) }))
	write(Item{Session: bensChat}, nil, "afresh")

	const run = "main/job/daily/7"
	fromJob := write(Item{Session: run}, fromBen, "a job that Ben made")
	must(t, s.Update(func(tx *Tx) error { return tx.DeleteSession(run) }))
	fromCy := write(note(cysChat, "ben"), fromJob, "its output")
	write(Item{Session: cysChat}, nil, "other news")
	write(Item{Session: bensChat}, fromCy, "back again")

	talk(t, s, familyChat, asks("Ana (ana): my knee hurts"))
	talk(t, s, familyChat+":topic:7", asks("Ben (ben): [In reply to Ana: \"hurts\"]\n  what?"), answers("kiwi from a quote"))
	_, err := s.Erase(t.Context(), Person{Listed: []config.PersonID{"ana"}})
	must(t, err)
	write(Item{Session: familyChat}, nil, "after the erasure")
	summarise(familyChat)
	write(Item{Session: familyChat}, nil, "much later")

	for range 2 {
		texts := strings.Split(recalledTexts(t, s, searcher("person:ben", "person:cy", "group:telegram:-5"), "kiwi"), "|")
		texts = slices.DeleteFunc(texts, func(text string) bool { return !strings.HasPrefix(text, "kiwi") })
		same(t, strings.Join(texts, "|"), "kiwi afresh|kiwi before|kiwi much later|kiwi other news")
		must(t, s.Update(reindex))
	}
}
