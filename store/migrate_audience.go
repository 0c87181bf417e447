package store

import (
	"bytes"
	"strings"
)

// Format 1 did not record which parts of a group's history its guests may see. These steps withhold whatever is in doubt.

func markSummariesForMembers(tx *Tx) error {
	var summarised []key
	for k, session := range readable[Session](tx, sessionsTable.rows) {
		if session.Summary != "" {
			summarised = append(summarised, bytes.Clone(k))
		}
	}
	for _, k := range summarised {
		if err := sessionsTable.edit(tx, k, func(s *Session) { s.SummaryForMembers = true }); err != nil {
			return err
		}
	}
	return tx.err
}

// markUnpostedMessages marks background tasks' results, and what came in after a run's first answer, as a team's mail does.
func markUnpostedMessages(tx *Tx) error {
	var unposted []key
	var previous Message
	var previousKey key
	for k, message := range readable[Message](tx, historyTable.rows) {
		k = bytes.Clone(k)
		midRun := message.Speaker == User && message.Run == previous.Run && previous.Speaker != User
		if midRun && previous.Speaker == Assistant { // a lead's words before it waited for its team
			unposted = append(unposted, previousKey)
		}
		if midRun || message.Speaker == User && strings.Contains(message.Text, "[Background task") {
			unposted = append(unposted, k)
		}
		previous = message
		previousKey = k
	}
	for _, k := range unposted {
		if err := historyTable.edit(tx, k, func(m *Message) { m.Unposted = true }); err != nil {
			return err
		}
	}
	return tx.err
}
