package store

import (
	"slices"
	"strings"

	"roost/config"
)

// markExposedSessions decides for the sessions of format 1, which recorded no provenance.
// A session counts as exposed unless all that its model sees is known to be harmless.
func markExposedSessions(tx *Tx) error {
	var exposed []Session
	for k, session := range readable[Session](tx, sessionsTable.rows) {
		if mayBeExposed(tx, k, session) {
			session.Key = SessionKey(k.parts()[0])
			exposed = append(exposed, session)
		}
	}
	for _, session := range exposed {
		session.Exposed = true
		if err := sessionsTable.put(tx, keyOf(session.Key), session); err != nil {
			return err
		}
	}
	return tx.err
}

func mayBeExposed(tx *Tx, k key, session Session) bool {
	if session.Summary != "" {
		return true
	}
	place := session.Key.place()
	onePerson := strings.Contains(place, "/direct:") || strings.HasPrefix(place, "person/") || strings.HasPrefix(place, "terminal/")
	for _, data := range historyTable.scan(tx, startingAt(k, k.at(session.Floor))) {
		var message Message
		if !onePerson || unmarshal(data, &message) != nil || bringsOutsideText(message) {
			return true
		}
	}
	return false
}

func bringsOutsideText(message Message) bool {
	harmless := []config.ToolName{"write", "edit", "message", "cron", "memory_save", "memory_search", "memory_forget"}
	if slices.ContainsFunc(message.Calls, func(call ToolCall) bool { return !slices.Contains(harmless, call.Name) }) {
		return true
	}
	headings := []string{"[Attached: ", "[Forwarded from", "[In reply to", "[Said here earlier", "[Job ", "[A request to", "[You sent the next"}
	hasHeading := slices.ContainsFunc(headings, func(heading string) bool { return strings.Contains(message.Text, heading) })
	return message.Speaker == User && (hasHeading || len(message.Images) > 0)
}
