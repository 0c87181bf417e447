package store

import (
	"fmt"
	"testing"
)

func TestMigrationWithholdsFromGuestsWhatTheGroupNeverSaw(t *testing.T) {
	const group SessionKey = "main/telegram/default/group:-5"
	file := tempFile(t)
	s := openAt(t, file)
	change(t, s, func(tx *Tx) []error {
		return []error{
			tx.Append(Item{ID: 1, Session: group},
				Message{Speaker: User, Text: "question"}, Message{Speaker: Assistant, Text: "waiting"},
				Message{Speaker: User, Text: "mail"}, Message{Speaker: Assistant, Text: "answer"}),
			tx.Append(Item{ID: 2, Session: group}, Message{Speaker: User, Text: "[Background task: x]"}, Message{Speaker: Assistant, Text: "report"}),
			tx.EditSession(group, func(session *Session) { session.Summary = "all of it" }),
			metaTable.put(tx, key("format"), 1),
		}
	})
	s = reopen(t, s, file)
	same(t, do(t, s, func(tx *Tx) (Session, error) { return tx.Session(group) }).SummaryForMembers, true)
	var posted []string
	for _, message := range do(t, s, func(tx *Tx) ([]Message, error) { return tx.History(group, 0) }) {
		if !message.Unposted {
			posted = append(posted, message.Text)
		}
	}
	same(t, fmt.Sprint(posted), "[question answer report]")
}
