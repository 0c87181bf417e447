package store

import (
	"testing"

	"roost/config"
	"roost/store/kv/bolt"
)

func TestFormat1SessionsAreExposedUnlessTheyAreKnownToBeHarmless(t *testing.T) {
	s, _ := counting(t, firstFormatStore(t), bolt.Options{})
	exposed := func(k SessionKey) bool {
		session, err := Read(s, func(tx *Tx) (Session, error) { return tx.Session(k) })
		must(t, err)
		return session.Exposed
	}
	same(t, exposed("main/telegram/default/direct:700000001"), false)

	histories := map[SessionKey]Message{
		"main/person/fetched":           {Speaker: Assistant, Calls: []ToolCall{{Name: "web_fetch"}}},
		"main/person/mcp":               {Speaker: Assistant, Calls: []ToolCall{{Name: "list_mail"}}},
		"main/person/attached":          {Speaker: User, Text: "[Attached: file]"},
		"main/telegram/default/group:1": {Speaker: User, Text: "hello"},
	}
	must(t, s.Update(func(tx *Tx) error {
		for k, message := range histories {
			if err := tx.Append(Item{ID: 99, Session: k}, message); err != nil {
				return err
			}
		}
		return markExposedSessions(tx)
	}))
	for k := range histories {
		same(t, exposed(k), true)
	}
}

func TestAMarkCoversWhatIsInAFolderAndMovesWithTheHome(t *testing.T) {
	s, _ := counting(t, tempFile(t), bolt.Options{})
	must(t, s.Update(func(tx *Tx) error { return tx.MarkOutside(config.Home{Dir: "/old"}, "/old/a/site") }))
	for path, want := range map[string]bool{"/home/a/site": true, "/home/a/site/x/y": true, "/home/a": true, "/home/a/sites": false, "/home/b": false} {
		got, err := Read(s, func(tx *Tx) (bool, error) { return tx.HoldsOutside(config.Home{Dir: "/home"}, path) })
		must(t, err)
		same(t, got, want)
	}
}
